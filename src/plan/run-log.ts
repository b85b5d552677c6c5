import { metaSchema } from '../model/placement.ts';
import type { StoredTable, TableName } from '../model/stored.ts';
import { type Type, types } from '../model/type.ts';
import { and, anyIn, column, form, integer, noneIn, op, select, subquery, table, text, when } from '../sql/build.ts';
import type { ColumnDefinition, Query, Sql, Statement } from '../sql/tree.ts';
import type { Gate } from './loads/strategy.ts';
import { ensureTable } from './ownership.ts';

/** The version of what Mapwright keeps in a warehouse. It rises when an older Mapwright would misread that. */
export const warehouseFormat = 1;

const named = (name: string): TableName => ({ schema: metaSchema, name });
const definitions = (columns: Readonly<Record<string, Type>>): ColumnDefinition[] =>
  Object.entries(columns).map(([name, type]) => ({ name, type }));

export const metaTables = {
  run: named('run'),
  runTarget: named('run_target'),
  format: named('format'),
  state: named('state'),
  held: named('held'),
};

export const countNames = ['read', 'accepted', 'filtered', 'quarantined', 'inserted', 'updated', 'deleted'] as const;

const runColumns = {
  run_id: types.bigint,
  project: types.text,
  load_time: types.timestamptz,
  started_at: types.timestamptz,
  finished_at: types.timestamptz,
  status: types.text,
};

const runTargetColumns = {
  run_id: types.bigint,
  target: types.text,
  status: types.text,
  ...(Object.fromEntries(countNames.map((name) => [name, types.bigint])) as Record<(typeof countNames)[number], Type>),
  message: types.text,
  finished_at: types.timestamptz,
  undo: types.text,
  fingerprint: types.text,
};

const stateColumns = { target: types.text, name: types.text, value: types.text };
const heldColumns = { run_id: types.bigint, target: types.text, reader: types.text, key: types.text };

function shape<Columns extends Readonly<Record<string, Type>>>(columns: Columns, ...identity: (keyof Columns)[]) {
  const all = definitions(columns);
  return { columns: all, identity: all.filter(({ name }) => identity.includes(name)) };
}

const shapes = new Map([
  [metaTables.run.name, shape(runColumns, 'run_id')],
  [metaTables.runTarget.name, shape(runTargetColumns, 'run_id', 'target')],
  [metaTables.state.name, shape(stateColumns, 'target', 'name')],
  [metaTables.held.name, shape(heldColumns)],
]);

/** The columns of a table of the run log, and those of them that tell its rows apart. */
export const metaShapeOf = ({ schema, name }: TableName) => (schema === metaSchema ? shapes.get(name) : undefined);

export function createRunLog(found: (table: TableName) => StoredTable | undefined, longestKey?: number): Statement[] {
  const key: Type = longestKey ? { kind: 'text', length: longestKey } : types.text;
  const { run, runTarget, format, state, held } = metaTables;
  const stamp: Statement = {
    kind: 'insert',
    table: format,
    columns: ['version'],
    rows: select([integer(warehouseFormat)], {
      where: noneIn(table(format)),
    }),
  };
  return [
    ...ensureTable(found(run), run, definitions(runColumns), 'run log'),
    ...ensureTable(found(runTarget), runTarget, definitions(runTargetColumns), 'run log'),
    ...ensureTable(found(state), state, definitions(stateColumns), 'state'),
    ...ensureTable(found(held), held, definitions({ ...heldColumns, key }), 'state'),
    ...ensureTable(found(format), format, definitions({ version: types.integer }), 'format'),
    ...(found(format) ? [] : [stamp]),
  ];
}

function highest(name: string, from: TableName): Query {
  return select([{ sql: form('coalesce(max($1), 0)', column(name)), as: name }], { from: table(from) });
}

export const lastRunId: Query = highest('run_id', metaTables.run);
export const storedFormat: Query = highest('version', metaTables.format);

export const newerFormat: Gate = {
  when: op('>', subquery(storedFormat), integer(warehouseFormat)),
  message: 'The warehouse is in a newer format than this script knows.',
  hint: '',
};

type Row<Columns> = Readonly<Partial<Record<keyof Columns, Sql>>>;

function insertRows(into: TableName, rows: readonly Readonly<Record<string, Sql>>[]): Statement {
  return {
    kind: 'insert',
    table: into,
    columns: Object.keys(rows[0] ?? {}),
    rows: rows.map((row) => Object.values(row)),
  };
}

export const logRun = (row: Row<typeof runColumns>): Statement => insertRows(metaTables.run, [row]);

/** Opens a run under the next id, for SQL that has no program around it to find that. */
export function logNextRun(row: Omit<Row<typeof runColumns>, 'run_id'>, where?: Sql): Statement {
  return {
    kind: 'insert',
    table: metaTables.run,
    columns: ['run_id', ...Object.keys(row)],
    rows: select([op('+', subquery(lastRunId), integer(1)), ...Object.values(row)], { where }),
  };
}

export const logTargets = (rows: readonly Row<typeof runTargetColumns>[]): Statement =>
  insertRows(metaTables.runTarget, rows);

export const notLoaded = op('<>', column('status'), text('loaded'));

/** How a run ended, by the lines of its targets. */
export const runStatus = (inRun: Sql): Sql =>
  when(anyIn(table(metaTables.runTarget), and(inRun, notLoaded)), text('failed'), text('succeeded'));

export function closeRuns(where: Sql, status: Sql, finishedAt: Sql): Statement {
  return {
    kind: 'update',
    table: metaTables.run,
    set: [
      { as: 'status', sql: status },
      { as: 'finished_at', sql: finishedAt },
    ],
    where,
  };
}

export const closeRun = (runId: Sql, status: Sql, finishedAt: Sql): Statement =>
  closeRuns(op('=', column('run_id'), runId), status, finishedAt);

/** The targets that quarantined rows the last time that they were run. */
export const troubledTargets: Query = select([column('target')], {
  from: table(metaTables.runTarget),
  groupBy: [column('target')],
  having: form('max(case when $1 > 0 then $2 end) = max($2)', column('quarantined'), column('run_id')),
});
