import { present } from '../../model/errors.ts';
import type { TableName } from '../../model/stored.ts';
import {
  and,
  cast,
  column,
  derived,
  form,
  literal,
  NULL,
  noneIn,
  op,
  select,
  TRUE,
  table as tableFrom,
  text,
  unless,
  when,
} from '../../sql/build.ts';
import { noRows } from '../../sql/spark/statements.ts';
import type { ColumnDefinition, From, Output, Query, Select, Sql, Statement } from '../../sql/tree.ts';
import { passed } from '../loads/kept.ts';

/** What a table would hold after some changes, as queries. The table itself is not touched. */
export interface Draft {
  readonly table: TableName;
  readonly columns: readonly ColumnDefinition[];
  /** The columns that tell its rows apart. */
  readonly identity: readonly ColumnDefinition[];
  /** The new rows and those taken from the table: each with its state, and with the identity that it has there. */
  readonly rows: Query | undefined;
  /** How many stored rows are among `rows`. With `all`, they are the whole table. */
  readonly taken: 'none' | 'some' | 'all';
}

type State = 'kept' | 'updated' | 'deleted' | 'new';
type Change<Kind extends Statement['kind']> = Extract<Statement, { kind: Kind }>;

const [stateName, matchedName] = ['_mapwright_state', '_mapwright_matched'];
const wasName = (index: number) => `_mapwright_was_${index + 1}`;
const is = (state: State, from?: string) => op('=', column(stateName, from), text(state));
const isNot = (state: State, from?: string) => op('<>', column(stateName, from), text(state));
const bookkeeping = ({ identity }: Draft, from?: string) =>
  passed([{ name: stateName }, ...identity.map((_, index) => ({ name: wasName(index) }))], from);

const asSelect = (rows: Query): Select => select([], { star: true, from: derived(rows, 'so_far') });
const withRows = (draft: Draft, more: Select): Draft => ({
  ...draft,
  rows: draft.rows ? { kind: 'union', parts: [asSelect(draft.rows), more] } : more,
});

function standsFor({ identity }: Draft, drafted: string): Sql {
  return and(
    isNot('new', drafted),
    ...identity.map(({ name }, index) =>
      form('$1 is not distinct from $2', column(name, 'stored'), column(wasName(index), drafted)),
    ),
  );
}

const notTaken = (draft: Draft): Sql =>
  draft.rows && draft.taken === 'some' ? noneIn(derived(draft.rows, 'drafted'), standsFor(draft, 'drafted')) : TRUE;

/** Takes over the stored rows that pass a test, in which they are called `stored`, so that they can be changed. */
export function take(draft: Draft, among: Sql): Draft {
  if (draft.taken === 'all') return draft;
  const outputs = [
    ...passed(draft.columns, 'stored'),
    { sql: text('kept'), as: stateName },
    ...draft.identity.map(({ name }, index) => ({ sql: column(name, 'stored'), as: wasName(index) })),
  ];
  const taken = select(outputs, { from: tableFrom(draft.table, 'stored'), where: and(among, notTaken(draft)) });
  return { ...withRows(draft, taken), taken: 'some' };
}

/** From here on, the table is written anew. */
export const takeAll = (draft: Draft): Draft => ({ ...take(draft, TRUE), taken: 'all' });

export const emptied = (draft: Draft): Draft => ({ ...draft, identity: [], rows: undefined, taken: 'all' });

const nothing = ({ type }: ColumnDefinition) => (type.kind === 'unknown' ? NULL : literal(null, type));
const typed = (sql: Sql, { type }: ColumnDefinition) =>
  type.kind === 'unknown' || (type.kind === 'text' && sql !== NULL) ? sql : cast(sql, type);

export function insert(draft: Draft, { columns, rows }: Change<'insert'>): Draft {
  const from: From =
    'kind' in rows
      ? { kind: 'query', query: rows, as: 'added', columns }
      : { kind: 'values', rows, as: 'added', columns };
  const given = new Set(columns.map((name) => name.toLowerCase()));
  const outputs = [
    ...draft.columns.map((each) => ({
      sql: given.has(each.name.toLowerCase()) ? typed(column(each.name), each) : nothing(each),
      as: each.name,
    })),
    { sql: text('new'), as: stateName },
    ...draft.identity.map((each, index) => ({ sql: nothing(each), as: wasName(index) })),
  ];
  return withRows(draft, select(outputs, { from }));
}

/** The rows again, each beside the row of `other` that it matches. `outputs` gets the test of whether it is changed. */
function matching(
  draft: Draft,
  as: string,
  other: From | undefined,
  where: Sql,
  outputs: (hit: Sql) => readonly Output[],
  stays: (hit: Sql) => Sql | undefined = () => undefined,
): Draft {
  if (!draft.rows) return draft;
  const [from, live] = [derived(draft.rows, as), and(isNot('deleted', as), where)];
  if (!other) return { ...draft, rows: select(outputs(live), { from, where: stays(live) }) };
  const marked = derived(select([{ sql: TRUE, as: matchedName }], { star: true, from: other }), present(other.as));
  const joins = [{ type: 'left', from: marked, on: live }] as const;
  const hit = column(matchedName);
  return { ...draft, rows: select(outputs(hit), { from, joins, where: stays(hit) }) };
}

const restated = (draft: Draft, as: string, hit: Sql, state: State) =>
  bookkeeping(draft, as).map((each) =>
    each.as === stateName ? { ...each, sql: when(hit, text(state), each.sql) } : each,
  );

export function update(draft: Draft, { as = 'stored', set, from, where }: Change<'update'>): Draft {
  const values = new Map(set.map((each) => [each.as.toLowerCase(), each.sql]));
  return matching(draft, as, from, where, (hit) => [
    ...draft.columns.map((each) => {
      const [value, old] = [values.get(each.name.toLowerCase()), column(each.name, as)];
      return { sql: value ? when(hit, typed(value, each), old) : old, as: each.name };
    }),
    ...restated(draft, as, and(hit, isNot('new', as)), 'updated'),
  ]);
}

export function remove(draft: Draft, { as = 'stored', using, where = TRUE }: Change<'delete'>): Draft {
  return matching(
    draft,
    as,
    using,
    where,
    (hit) => [...passed(draft.columns, as), ...restated(draft, as, hit, 'deleted')],
    (hit) => unless(and(hit, is('new', as))),
  );
}

type Alteration = Change<'add column' | 'retype column' | 'rename column' | 'drop column'>;

function altered(columns: readonly ColumnDefinition[], change: Alteration): [ColumnDefinition, Sql][] {
  const same = columns.map((each): [ColumnDefinition, Sql] => [each, column(each.name)]);
  switch (change.kind) {
    case 'add column':
      return [...same, [change.column, literal(null, change.column.type)]];
    case 'drop column':
      return same.filter(([{ name }]) => name !== change.column);
    case 'rename column':
      return same.map(([each, sql]) => [each.name === change.column ? { ...each, name: change.to } : each, sql]);
    case 'retype column':
      return same.map(([each, sql]) =>
        each.name === change.column.name ? [change.column, cast(sql, change.column.type)] : [each, sql],
      );
  }
}

/** The columns change in the commit that changes the rows, so every row is written again. */
export function alter(before: Draft, change: Alteration): Draft {
  const draft = takeAll(before);
  const pairs = altered(draft.columns, change);
  const outputs = [...pairs.map(([{ name }, sql]) => ({ sql, as: name })), ...bookkeeping(draft)];
  return {
    ...draft,
    columns: pairs.map(([each]) => each),
    rows: draft.rows && select(outputs, { from: derived(draft.rows, 'unaltered') }),
  };
}

/** The rows of a draft that are not deleted, in the table's columns. */
export const ownRows = ({ rows, columns }: Draft): Select | undefined =>
  rows && select(passed(columns), { from: derived(rows, 'drafted'), where: isNot('deleted') });

/** What a query of the table would give if the draft were committed. */
export function wholeTable(draft: Draft): Query {
  const own = ownRows(draft);
  if (draft.taken === 'all') return own ?? noRows(draft.columns);
  const rest = select(passed(draft.columns), { from: tableFrom(draft.table, 'stored'), where: notTaken(draft) });
  return own ? { kind: 'union', parts: [rest, own] } : rest;
}

/** The one statement that makes a table with the draft's columns hold the draft's rows. */
export function commitOf(draft: Draft, partition: string | undefined): Statement[] {
  const { table, rows, taken } = draft;
  const columns = draft.columns.map(({ name }) => name);
  if (taken === 'all') return [{ kind: 'overwrite', table, partition, query: wholeTable(draft) }];
  if (!rows) return [];
  if (taken === 'none') return [{ kind: 'insert', table, columns, rows: present(ownRows(draft)) }];
  const changed = select([], { star: true, from: derived(rows, 'drafted'), where: isNot('kept') });
  const as = 'changed';
  return [
    {
      kind: 'merge',
      table,
      as: 'stored',
      using: derived(changed, as),
      on: standsFor(draft, as),
      columns,
      isDeleted: is('deleted', as),
      isNew: is('new', as),
    },
  ];
}
