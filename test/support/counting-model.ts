/** What the steps mean, in plain JavaScript and with nothing taken from the planner. */

/** `x` is a value that cannot be made. */
export type Cell = number | null | 'x';
export type Table = readonly (readonly [Cell, Cell, Cell])[];

/** `x` and `y` name columns. A step that adds one calls it `as`. */
export type Step = { readonly x: string; readonly y: string; readonly as: string } & (
  | { readonly kind: 'filter' | 'latest' | 'aggregate' | 'union' | 'inline' | 'window' }
  | { readonly kind: 'derive'; readonly rule: 'coalesce' | 'div' | 'try' }
  | { readonly kind: 'join'; readonly inner: boolean; readonly many: boolean; readonly strict: boolean }
);

export interface Mapping {
  readonly policy: 'quarantine' | 'warn';
  readonly steps: readonly Step[];
  readonly columns: readonly string[];
  readonly key: string | undefined;
}

interface Row {
  /** The driving rows that it was made from. */
  readonly sources: readonly number[];
  readonly cells: Readonly<Record<string, Cell>>;
  rejected: boolean;
}

const cell = (row: Row, name: string): Cell => row.cells[name] ?? null;
const having = (row: Row, name: string, value: Cell): Row => ({ ...row, cells: { ...row.cells, [name]: value } });
const rank = (value: Cell) => (typeof value === 'number' ? value : -Infinity);

function compute(rule: 'coalesce' | 'div' | 'try', x: Cell, y: Cell): Cell {
  if (rule === 'try') return x === 'x' ? null : x;
  if (rule === 'coalesce') return x ?? y;
  if (x === 'x' || y === 'x') return 'x';
  if (x === null || y === null) return null;
  return y === 0 ? 'x' : Math.trunc(x / y);
}

export function expected({ policy, steps, columns, key }: Mapping, driving: Table, other: Table) {
  const [lost, reached] = [new Set<number>(), new Set<number>()];
  let read = 0;
  const readRows = (table: Table): Row[] =>
    table.map(([a, b, c]) => ({ sources: [read++], cells: { a, b, c }, rejected: false }));
  function reject(row: Row): void {
    row.rejected = true;
    for (const source of row.sources) lost.add(source);
  }
  function use(rows: readonly Row[], name: string, decides: boolean): void {
    if (decides || policy === 'quarantine') rows.filter((row) => cell(row, name) === 'x').forEach(reject);
  }
  function arrive(rows: readonly Row[]): Row[] {
    for (const source of rows.flatMap(({ sources }) => sources)) reached.add(source);
    return rows.filter(({ rejected }) => !rejected);
  }
  const groups = (rows: readonly Row[], name: string) =>
    [...new Set(rows.map((row) => cell(row, name)))].map((value) => rows.filter((row) => cell(row, name) === value));
  const highest = (rows: readonly Row[], name: string) => Math.max(...rows.map((row) => rank(cell(row, name))));
  const max = (rows: readonly Row[], name: string) => (highest(rows, name) < 0 ? null : highest(rows, name));

  function join(row: Row, { x, as, inner, many, strict }: Extract<Step, { kind: 'join' }>): Row[] {
    const value = cell(row, x);
    if (value === 'x') return [having(row, as, 'x')];
    const matches = other.filter(([a]) => a !== null && a === value);
    if (matches.length === 1 || (many && matches.length > 0)) return matches.map(([, b]) => having(row, as, b));
    const doubtful = !strict && value !== null && other.some(([a]) => a === 'x');
    if (matches.length === 0 && !strict && !doubtful) return inner ? [] : [having(row, as, null)];
    if (inner || policy === 'quarantine') reject(row);
    return [having(row, as, 'x')];
  }

  function latest(group: readonly Row[], { x, y }: Step): Row[] {
    if (group.some((row) => cell(row, x) === 'x')) return [];
    const ranked = group.filter((row) => cell(row, y) !== 'x');
    const winners = ranked.filter((row) => rank(cell(row, y)) === highest(ranked, y));
    if (winners.length > 1 || ranked.length < group.length) winners.forEach(reject);
    return winners;
  }

  function apply(rows: Row[], step: Step): Row[] {
    const { x, y, as } = step;
    if (!['inline', 'union', 'derive'].includes(step.kind)) use(rows, x, true);
    if (['latest', 'window', 'aggregate'].includes(step.kind)) use(rows, y, step.kind === 'latest');
    switch (step.kind) {
      case 'inline':
        return rows;
      case 'union':
        return [...rows, ...readRows(other)];
      case 'derive':
        return rows.map((row) => having(row, as, compute(step.rule, cell(row, x), cell(row, y))));
      case 'filter':
        return rows.filter((row) => cell(row, x) === 'x' || rank(cell(row, x)) > 0);
      case 'join':
        return rows.flatMap((row) => join(row, step));
      case 'latest':
        return groups(rows, x).flatMap((group) => latest(group, step));
      case 'window':
        return groups(rows, x).flatMap((group) => {
          const sound = group.filter(({ rejected }) => !rejected);
          return group.map((row) => having(row, as, row.rejected ? 'x' : max(sound, y)));
        });
      case 'aggregate':
        return groups(arrive(rows), x).map((group) => ({
          sources: group.flatMap(({ sources }) => sources),
          cells: { ...group[0]?.cells, [as]: max(group, y) },
          rejected: false,
        }));
    }
  }

  const rows = steps.reduce(apply, readRows(driving));
  for (const name of columns) use(rows, name, false);
  for (const group of key ? groups(rows, key) : [])
    if (group.length > 1 || group.some((row) => key && typeof cell(row, key) !== 'number')) group.forEach(reject);
  const lines = arrive(rows).map((row) =>
    columns.map((name) => (cell(row, name) === 'x' ? '' : cell(row, name))).join(),
  );
  const accepted = [...reached].filter((source) => !lost.has(source)).length;
  return { counts: { read, accepted, quarantined: lost.size, filtered: read - accepted - lost.size }, lines };
}
