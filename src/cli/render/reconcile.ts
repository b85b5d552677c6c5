import type { Cell, ExampleRow, ReconciledTarget, ReconciledTotal, ReconcileResult, ShapeChange } from '../../index.ts';
import type { Colors } from '../output.ts';
import { type GridCell, renderGrid } from './grid.ts';
import { clip, counted, grouped, printable } from './text.ts';

const sides = ['certified', 'current'] as const;
const right = (title: string) => ({ title, alignRight: true });
const longestLine = 400;

/** Quotes show what would not be seen: an empty text, blanks at its ends, or the word NULL. */
const spelt = (cell: Cell) => (cell === null ? 'NULL' : /^$|^\s|\s$|^NULL$/.test(cell) ? `"${cell}"` : cell);

const described = (row: ExampleRow) =>
  Object.entries(row)
    .map(([name, cell]) => `${name}=${spelt(cell)}`)
    .join(', ');

const lines = (texts: readonly string[]) => texts.map((text) => `${printable(clip(text, longestLine))}\n`).join('');

const indented = (text: string) => text.replace(/^(?=.)/gm, '  ');

const statusCell = (status: ReconciledTarget['status'], colors: Colors): GridCell => ({
  text: status,
  paint: status === 'same' ? colors.green : colors.red,
});

function changeLine({ kind, column, certified, current }: ShapeChange): string {
  if (column === null) return `The ${kind} was ${certified ?? 'none'}, and is ${current ?? 'none'}.`;
  if (certified && current) return `The column ${column} was ${certified}, and is ${current}.`;
  return `The column ${column} is ${current ? 'added' : 'removed'}.`;
}

function findings(target: ReconciledTarget): string[] {
  const { certified, current, status, matched_by } = target;
  const stopped = sides.flatMap((side) => {
    const load = target[side];
    return load && load.status !== 'loaded'
      ? [`The ${side} side would not load (${load.status}). ${load.message}`]
      : [];
  });
  const lone = sides.flatMap((side) => {
    const { count, examples } = target[`only_${side}`];
    const heading = `${counted(count, 'row')} only in the ${side} result${examples.length > 0 ? ':' : '.'}`;
    return count > 0 ? [heading, ...examples.map((row) => `  ${described(row)}`)] : [];
  });
  const quarantined =
    certified && current && status === 'different' && certified.quarantined !== current.quarantined
      ? [`Quarantined rows: ${grouped(certified.quarantined)} certified, ${grouped(current.quarantined)} current.`]
      : [];
  const keyless = lone.length > 0 && !matched_by ? ['No key serves both sides, so whole rows are compared.'] : [];
  return [...stopped, ...target.changes.map(changeLine), ...quarantined, ...keyless, ...lone];
}

function columnsGrid({ columns }: ReconciledTarget, colors: Colors): Promise<string> {
  const rows = columns.flatMap(({ name, count, examples }) => {
    const cells = examples.map(({ key, certified, current }) => [described(key), spelt(certified), spelt(current)]);
    const [first = [], ...more] = cells;
    return [[name, grouped(count), ...first], ...more.map((example) => ['', '', ...example])];
  });
  const titles = columns.some(({ examples }) => examples.length > 0) ? ['example', ...sides] : [];
  return renderGrid(
    [{ title: 'column' }, right('rows'), ...titles.map((title) => ({ title }))],
    rows.map((row) => row.map((text) => ({ text }))),
    colors,
  );
}

const valueTitles = [...sides, 'difference'].map(right);

const valueCells = ({ certified, current, difference }: ReconciledTotal): GridCell[] =>
  [certified, current, difference].map((cell) => ({ text: cell ?? '' }));

async function details(target: ReconciledTarget, colors: Colors): Promise<string> {
  const totals = target.totals.map((total) => [{ text: total.name }, ...valueCells(total)]);
  const parts = [
    lines(findings(target)),
    target.columns.length > 0 ? await columnsGrid(target, colors) : '',
    totals.length > 0 ? await renderGrid([{ title: 'total' }, ...valueTitles], totals, colors) : '',
  ].filter(Boolean);
  return parts.length > 0 ? `${colors.bold(printable(target.name))}\n${indented(parts.join('\n'))}` : '';
}

function summary(targets: readonly ReconciledTarget[], colors: Colors): Promise<string> {
  const titles = ['certified rows', 'current rows', 'only certified', 'only current', 'differing'];
  const rows = targets.map((target) => {
    const { name, status, certified, current, only_certified, only_current, differing } = target;
    const found =
      status === 'same' || status === 'different' ? [only_certified.count, only_current.count, differing] : [];
    const counts = [certified?.rows, current?.rows, ...found];
    return [
      { text: name },
      statusCell(status, colors),
      ...counts.map((count) => ({ text: typeof count === 'number' ? grouped(count) : '' })),
    ];
  });
  return renderGrid([{ title: 'target' }, { title: 'result' }, ...titles.map(right)], rows, colors);
}

export async function renderReconciled(
  { ok, certified, targets, metrics }: ReconcileResult,
  colors: Colors,
): Promise<string> {
  // Equal totals are the evidence that nothing changed, but would bury what did.
  const detailed = ok ? targets : targets.filter(({ status }) => status !== 'same');
  const parts = await Promise.all(detailed.map((target) => details(target, colors)));
  if (targets.length > 0) parts.push(await summary(targets, colors));
  if (metrics.length > 0) {
    const rows = metrics.map((each) => [{ text: each.name }, statusCell(each.status, colors), ...valueCells(each)]);
    const notes = metrics.flatMap(({ name, notes }) => notes.map((note) => `${name}: ${note}`));
    parts.push(
      (await renderGrid([{ title: 'metric' }, { title: 'result' }, ...valueTitles], rows, colors)) + lines(notes),
    );
  }
  const verdict = `The current mapping ${ok ? 'gives the same as' : 'does not give the same as'} certified model ${certified}.\n`;
  return [...parts.filter(Boolean), verdict].join('\n');
}
