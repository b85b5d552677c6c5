import { resolveLogic } from '../formats/meta/logic.ts';
import { exactCell } from '../formats/sheet/book/exact.ts';
import { meansNothing } from '../formats/sheet/cells.ts';
import { escaped, noBreak } from '../formats/sheet/formula-guard.ts';
import { headingOf, type Role, sourceLayer } from '../formats/sheet/roles.ts';
import { isCopyPhrase } from '../formats/sheet/rule-text.ts';
import { present } from '../model/errors.ts';
import { nameKey } from '../model/names.ts';
import { ruleName, textConstant } from '../rule/written.ts';

/** A page of a database, with each cell under the header that it has in the sheet. */
export interface PageRow {
  readonly url: string;
  readonly cells: ReadonlyMap<string, string>;
}

/** A row of the sheet. */
export interface Line {
  readonly cells: Map<string, string>;
  readonly mistake?: { readonly message: string; readonly text: string };
}

const untrimmedRoles: readonly Role[] = ['default', 'format', 'label'];
/** These speak of one row's rule, so a row that wins never takes them from one that loses. */
const ruleRoles: readonly Role[] = ['rule', 'ruleKind', 'sql', 'load', 'reviewedBy', 'approvedBy'];

function isOfTheRule(header: string): boolean {
  const heading = headingOf(header);
  return (
    header === 'Business Description' ||
    heading?.layer === sourceLayer ||
    ruleRoles.some((role) => role === heading?.role)
  );
}

/** A box that nobody ticked. It is written as `no`, but gives way to what another row of the column says. */
export const unticked = '☐';

export const cell = ({ cells }: Pick<PageRow, 'cells'>, header: string) => cells.get(header)?.trim() ?? '';
const hasLogic = (row: PageRow) => cell(row, 'Logic Kind') + cell(row, 'Logic Payload') !== '';
const precedenceOf = (row: PageRow) => Number(cell(row, 'Precedence'));

function mistakeIn(row: PageRow): Line['mistake'] {
  const wrong = ['Precedence', 'Order'].find((header) => !Number.isFinite(Number(cell(row, header))));
  if (wrong) return { message: `${wrong} is not a number.`, text: cell(row, wrong) };
  if (hasLogic(row) && cell(row, 'Rule') !== '')
    return { message: 'The row has both a Rule and a Logic Kind or Payload. Keep one.', text: cell(row, 'Rule') };
  for (const [header, text] of row.cells) {
    if (escaped(text.trim()).startsWith(noBreak) && untrimmedRoles.some((role) => role === headingOf(header)?.role))
      return { message: `${header} mixes a leading sign with apostrophes, which a CSV file cannot keep.`, text };
  }
  return undefined;
}

/** What the row says, or else the highest row of its column that says something. */
function inherited(header: string, winner: PageRow, rows: readonly PageRow[]): string {
  const ranked = [winner, ...rows.toSorted((a, b) => precedenceOf(b) - precedenceOf(a))];
  const given = ranked.map((row) => cell(row, header)).filter(Boolean);
  return given.find((text) => text !== unticked) ?? given[0] ?? '';
}

/** A type or a flag holds for the column, on whichever of its rows it stands. */
function cellsOf(winner: PageRow, rows: readonly PageRow[]): Map<string, string> {
  const cells = new Map([['Page', winner.url]]);
  for (const [header, own] of winner.cells) {
    const text = rows.length === 1 || isOfTheRule(header) ? own : inherited(header, winner, rows);
    cells.set(header, text === unticked ? 'no' : text);
  }
  return cells;
}

/** A mistake is written as a `todo`, so that its target does not run without the column after a later `check`. */
function faulty(row: PageRow, rows: readonly PageRow[], mistake: NonNullable<Line['mistake']>): Line {
  return { cells: cellsOf(row, rows).set('Rule Kind', 'todo').set('Rule', mistake.message), mistake };
}

/** As in meta tables, `system.table` stands for the one declared `system.schema.table`. */
function fullName(written: string, declared: readonly string[]): string {
  const isSame = (name: string) => nameKey(name) === nameKey(written);
  const [only, other] = declared.filter((name) => isSame(name.replace(/\.[^.]+\./, '.')));
  return only && !other ? only : written;
}

/** The one line that the rows of a target column come to. */
export function lineOf(rows: readonly PageRow[], declared: readonly string[]): Line {
  for (const row of rows) {
    const mistake = mistakeIn(row);
    if (mistake) return faulty(row, rows, mistake);
  }
  const logic = resolveLogic(
    rows.map((row) => ({
      kind: hasLogic(row) ? cell(row, 'Logic Kind') : 'sql',
      payload: hasLogic(row) ? cell(row, 'Logic Payload') : ruleOf(row),
      precedence: precedenceOf(row),
    })),
    (name) => fullName(name, declared),
  );
  if ('problem' in logic) {
    const row = present(rows[logic.row]);
    return faulty(row, rows, { message: logic.problem, text: cell(row, 'Logic Payload') || cell(row, 'Rule') });
  }
  const winner = present(rows[logic.winner]);
  const cells = cellsOf(winner, rows);
  if (hasLogic(winner)) {
    const kind = cell(winner, 'Logic Kind').toLowerCase();
    const table = kind === 'lookup' ? inherited('Source Table', winner, rows) : cell(winner, 'Source Table');
    // By itself, a column's name could be read as a phrase or as a text in quotes.
    const isOneTable = !/^(?:|none)$|,/i.test(table) && !meansNothing(table);
    const isBareCopy = kind === 'copy' && logic.sources.length === 0 && isOneTable;
    const text = isBareCopy ? `${ruleName(...table.split('.'))}.${logic.text}` : logic.text;
    // Only with no Rule Kind does a bare name mean a column of the row's own source table.
    const readsTable = table && logic.kind === 'rule' && !isCopyPhrase(text) && !meansNothing(text);
    cells.set('Rule Kind', readsTable ? '' : logic.kind).set('Rule', text);
    cells.set('Source Table', table || [...new Set(logic.sources.map((name) => fullName(name, declared)))].join(', '));
  }
  const [kind, rule = ''] = [cells.get('Rule Kind')?.trim().toLowerCase(), cells.get('Rule')];
  // A value is not trimmed, so it would keep a no-break space.
  if (kind === 'value' && escaped(exactCell(rule)).startsWith(noBreak))
    cells.set('Rule Kind', 'rule').set('Rule', textConstant(rule));
  return { cells };
}

/** What a row with no Logic Kind gives to a lookup above it. */
function ruleOf(row: PageRow): string {
  const [kind, rule] = [cell(row, 'Rule Kind').toLowerCase(), cell(row, 'Rule')];
  if (kind === 'value') return textConstant(rule);
  if (rule && !isCopyPhrase(rule)) return rule;
  return ruleName(...(cell(row, 'Source Column') || cell(row, 'Target Column')).split('.'));
}
