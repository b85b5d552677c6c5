import type { CheckedTarget } from '../check/checked.ts';
import type { TableName } from '../model/stored.ts';
import { type Type, types } from '../model/type.ts';
import { toText } from '../rule/convert/to-text.ts';
import {
  and,
  cast,
  column,
  form,
  inBoth,
  integer,
  literal,
  noneIn,
  not,
  op,
  or,
  select,
  subquery,
  table,
  text,
} from '../sql/build.ts';
import type { Query, Sql, Statement } from '../sql/tree.ts';
import { tableOf } from './loads/kept.ts';
import { metaTables } from './run-log.ts';
import type { Setting } from './setting.ts';

/** One value that a target remembers between loads, as a row of `meta.state`. */
export interface State {
  /** NULL until it is first written. */
  readonly value: Sql;
  write(value: Sql): Statement[];
}

/** Teradata casts a moment only with a blank before its time, and an offset in digits. */
function fromState(written: Sql, type: Type): Sql {
  const hasClock = type.kind === 'timestamp' || type.kind === 'timestamptz';
  const teradata = "oreplace(oreplace($1, 'T', ' '), 'Z', '+00:00')";
  return cast(hasClock ? form({ ...inBoth('$1'), teradata }, written) : written, type);
}

export const counterPrefix = 'counter ';

export const ownerName = ({ schema, name }: TableName): string => `${schema}.${name}`;

/** The names under which a target has rows in `meta.state`. */
export const ownersOf = (target: CheckedTarget, setting: Pick<Setting, 'place'>): string[] => [
  ...new Set([setting.place(target.name), tableOf(target, setting)].map(ownerName)),
];

const ownedBy = (owners: readonly string[]): Sql =>
  or(...owners.map((owner) => op('=', column('target'), text(owner))));

const beginning = { ...inBoth('substr($1, 1, $2)'), teradata: 'substr($1, 1, $2)' };

export const nameStarts = (prefix: string): Sql =>
  op('=', form(beginning, column('name'), integer(prefix.length)), text(prefix));

/** Counters outlive their table, so that no surrogate is given twice. */
export const isMark = not(nameStarts(counterPrefix));

export const forgetState = (owners: readonly string[], where: Sql): Statement => ({
  kind: 'delete',
  table: metaTables.state,
  where: and(ownedBy(owners), where),
});

export const stateRows = (owners: readonly string[]): Query =>
  select(
    ['target', 'name', 'value'].map((name) => column(name)),
    { from: table(metaTables.state), where: ownedBy(owners) },
  );

function writeState(owner: Sql, name: Sql, value: Sql): Statement[] {
  const where = stateRow(owner, name);
  const rows = select([owner, name], { where: noneIn(table(metaTables.state), where) });
  return [
    { kind: 'insert', table: metaTables.state, columns: ['target', 'name'], rows },
    { kind: 'update', table: metaTables.state, set: [{ as: 'value', sql: value }], where },
  ];
}

const stateRow = (owner: Sql, name: Sql) => and(op('=', column('target'), owner), op('=', column('name'), name));

/** Writes rows of `meta.state` as they were read. */
export const replaceState = (rows: readonly (readonly (string | null)[])[]): Statement[] =>
  rows.flatMap(([owner = null, name = null, value = null]) => writeState(text(owner), text(name), text(value)));

export function stateOf({ forgetful }: Setting, owner: TableName, name: string, type: Type): State {
  if (forgetful) return { value: literal(null, type), write: () => [] };
  const key = [text(ownerName(owner)), text(name)] as const;
  const stored = select([column('value')], { from: table(metaTables.state), where: stateRow(...key) });
  return { value: fromState(subquery(stored), type), write: (value) => writeState(...key, toText(value, type)) };
}

export const latestLoadTime = (setting: Setting, owner: TableName): State =>
  stateOf(setting, owner, 'load time', types.timestamptz);
