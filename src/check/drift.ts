import { spellingOf } from '../formats/catalog/described.ts';
import type { Vendor } from '../formats/catalog/found.ts';
import { chosenType } from '../formats/catalog/vendor-types.ts';
import type { DescribedColumn, DescribedTable } from '../model/described.ts';
import type { Report } from '../model/diagnostic.ts';
import { present } from '../model/errors.ts';
import { mayLack } from '../model/file-format.ts';
import { nearest } from '../model/names.ts';
import type { Position } from '../model/position.ts';
import type { Column } from '../model/project.ts';
import { fits, isExact, isNumber, type Type, typeName } from '../model/type.ts';
import { parseType } from '../model/type-spelling.ts';
import type { CheckedSource, SourceColumn } from './checked.ts';

export type SeenColumn = Pick<DescribedColumn, 'name'> &
  Partial<Pick<DescribedColumn, 'type' | 'spelling' | 'values' | 'required' | 'denied'>>;

/** A table, a query or a file, as it is now. */
export interface Seen {
  /** What messages call it. */
  readonly label: string;
  readonly columns: readonly SeenColumn[];
  /** By declared name, as a run would match them. */
  readonly matched: ReadonlyMap<string, SeenColumn>;
  /** The stored names that a declared column could equally mean. */
  readonly rivals?: (column: Column) => readonly string[];
  /** Whose spelling its types are in. That of a file is DuckDB's. */
  readonly vendor?: Vendor;
  /** Its text columns can say how long they are, so one that does not is wider than a `text(n)`. */
  readonly sizesText?: boolean;
  /** Its column names may be cells of a row, so none is shown. */
  readonly doubtful?: boolean;
  readonly table?: DescribedTable | undefined;
}

/** The targets that would not run without a column, or without all of the source. */
export type Stopped = (column?: string) => readonly string[];

function listed(names: readonly string[]): string {
  const shown = names.slice(0, 12).map((name) => `\`${name.slice(0, 80)}\``);
  return shown.join(', ') + (names.length > shown.length ? ` and ${names.length - shown.length} more` : '');
}

/** Reports what is absent or broken: as an error if a run would stop at it. */
export function reportLoss(
  report: Report,
  [code, at, message, hint]: Parameters<Report>,
  stopped: readonly string[],
): void {
  const effect = stopped.length > 0 ? `This stops ${listed(stopped)}.` : 'No target needs it.';
  report(
    code,
    at,
    `${/[.?!]$/.test(message) ? message : `${message}.`} ${effect}`,
    hint,
    stopped.length > 0 ? 'error' : 'warning',
  );
}

type Difference = 'wider' | 'other' | undefined;

function difference(
  stored: Type,
  { field: { type }, spelling }: SourceColumn,
  source: CheckedSource,
  seen: Seen,
): Difference {
  if (fits(stored, type)) return undefined;
  if (stored.kind === 'text' && type.kind === 'text')
    return stored.length !== undefined || seen.sizesText ? 'wider' : undefined;
  if (isExact(stored) && isNumber(type)) return 'wider';
  // A declaration that says how values are spelt expects to convert them.
  const spelt = isNumber(type) ? (spelling.decimal ?? spelling.thousands) : undefined;
  const expected = spelling.format ?? (stored.kind === 'text' ? (spelt ?? source.definition.nulls?.[0]) : undefined);
  return expected === undefined ? 'other' : undefined;
}

/** For a type that a run reads through its text, what `import` would declare. */
function standIn({ spelling, values }: SeenColumn, { vendor }: Seen): Type | undefined {
  if (spelling === undefined) return undefined;
  const type = parseType(chosenType(spellingOf({ spelling, values }), vendor ?? 'duckdb').type);
  return 'problem' in type ? undefined : type;
}

function compareType(source: CheckedSource, declared: SourceColumn, column: Column, seen: Seen, report: Report): void {
  const { name, type } = declared.field;
  const found = present(seen.matched.get(name));
  const isOpaque = found.type?.kind === 'unknown';
  if (isOpaque && type.kind === 'text' && (type.length === undefined || found.values)) return;
  const stored = isOpaque ? standIn(found, seen) : found.type;
  if (!stored) return;
  const how = difference(stored, declared, source, seen);
  if (!how) return;
  const shown = found.values ? 'an enum' : isOpaque ? found.spelling : typeName(stored);
  const message = `\`${name}\` is ${shown} in ${seen.label}, ${how === 'wider' ? 'which is wider than' : 'not'} ${typeName(type)}.`;
  const hint = `A value that does not convert exactly is a fault. To take it as it is stored, write \`${typeName(stored)}\`.`;
  report('type-drift', column.type ?? column.name, message, hint);
}

function compareColumns(source: CheckedSource, seen: Seen, stopped: Stopped, report: Report): void {
  const claimed = new Set(seen.matched.values());
  const spare = new Set(seen.columns.filter((column) => !claimed.has(column)).map(({ name }) => name));
  const isLoneChange = spare.size === 1 && source.contract.length - seen.matched.size === 1;
  /** A spare column that is named here is not reported as new too. */
  function absence(
    { name: { value: name }, label }: Column,
    rivals: readonly string[],
  ): [message: string, hint: string] {
    for (const rival of rivals) spare.delete(rival);
    if (rivals.length > 1)
      return [`\`${name}\` could be any of ${listed(rivals)} in ${seen.label}.`, 'Spell it exactly as one of them.'];
    const message = `There is no column \`${name}\` in ${seen.label}.`;
    const near = nearest(name, spare) ?? nearest(label ?? name, spare) ?? (isLoneChange ? [...spare][0] : undefined);
    if (near === undefined || seen.doubtful) return [message, 'Mend the data, or remove the column from the source.'];
    spare.delete(near);
    return [message, `If it is now ${listed([near])}, rename the column or make that its \`label\`.`];
  }
  for (const [index, column] of source.definition.columns.entries()) {
    const found = seen.matched.get(column.name.value);
    const lose = (message: string, hint?: string) =>
      reportLoss(report, ['missing-column', column.name, message, hint], stopped(column.name.value));
    if (!found && mayLack(source.definition.file, { name: column.name.value, label: column.label })) continue;
    if (!found) lose(...absence(column, seen.rivals?.(column) ?? []));
    else if (found.denied) lose(`This role has no right to read \`${found.name}\` in ${seen.label}.`);
    else compareType(source, present(source.contract[index]), column, seen, report);
  }
  const added = [...spare].filter((name) => !seen.columns.find((column) => column.name === name)?.denied);
  if (added.length === 0) return;
  const what = added.length === 1 ? `A column of ${seen.label} is` : `${added.length} columns of ${seen.label} are`;
  report(
    'new-column',
    source.definition.name,
    `${what} not declared${seen.doubtful ? '' : `: ${listed(added)}`}.`,
    'Only declared columns are read.',
  );
}

function compareConstraints(source: CheckedSource, { label, matched }: Seen, table: DescribedTable, report: Report) {
  const { definition } = source;
  const found: { at: Position; promise: string; fact: string }[] = [];
  source.contract.forEach(({ field, required, default: fallback }, index) => {
    if (!required || fallback || matched.get(field.name)?.required !== false) return;
    const at = present(definition.columns[index]).name;
    found.push({ at, promise: `\`${field.name}\` is required`, fact: 'allows NULL in it' });
  });
  const enforced = [table.key, ...table.unique].filter(({ length }) => length > 0);
  const written = [definition.key ?? [], ...(definition.unique ?? [])].filter(({ length }) => length > 0);
  source.unique.forEach((fields, index) => {
    const stored = fields.map(({ name }) => matched.get(name)?.name);
    if (stored.includes(undefined) || enforced.some((list) => list.every((name) => stored.includes(name)))) return;
    const isKey = index === 0 && source.key.length > 0;
    found.push({
      at: written[index]?.[0] ?? definition.name,
      promise: `${listed(fields.map(({ name }) => name))} is ${isKey ? 'the key' : 'unique'}`,
      fact:
        isKey && table.key.length > 0
          ? `has the primary key ${listed(table.key)}`
          : 'has no constraint that keeps it unique',
    });
  });
  const hint = 'A run still tests it on the rows that it reads.';
  // A landing table has no constraints by design, and one warning says so.
  if (found.length > 1 && enforced.length === 0 && !table.columns.some(({ required }) => required)) {
    const message = `${label} has no constraints to back what is declared: ${found.map(({ promise }) => promise).join('; ')}.`;
    report('constraint-drift', definition.name, message, hint);
  } else
    for (const { at, promise, fact } of found)
      report('constraint-drift', at, `${promise}, but ${label} ${fact}.`, hint);
}

/** Reports how a source differs from what it declares. */
export function reportDrift(source: CheckedSource, seen: Seen, stopped: Stopped, report: Report): void {
  compareColumns(source, seen, stopped, report);
  // A view has no constraints, whatever its rows are like.
  if (seen.table?.kind === 'table') compareConstraints(source, seen, seen.table, report);
}
