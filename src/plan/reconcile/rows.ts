import type { TableName } from '../../model/stored.ts';
import { types } from '../../model/type.ts';
import { toText } from '../../rule/convert/to-text.ts';
import {
  and,
  COUNT,
  cast,
  choose,
  coalesce,
  column,
  countIf,
  derived,
  FALSE,
  form,
  integer,
  isNull,
  op,
  or,
  ordered,
  select,
  TRUE,
  table,
  unless,
  when,
} from '../../sql/build.ts';
import type { From, Ordering, Output, Query, Select, Sql } from '../../sql/tree.ts';
import { redacted } from '../masks.ts';
import { tolerance } from './numbers.ts';
import { bothSides, type ColumnPair, commonValue, type Side, sides } from './pairing.ts';
import type { BothSides } from './sides.ts';

export interface ComparedColumn extends ColumnPair {
  readonly personal: boolean;
  /** It is a double whose last digits mean nothing. */
  readonly wavers: boolean;
}

/** Two tables whose rows meet by a key, which repeats in neither. */
export interface Meeting {
  readonly tables: BothSides<TableName>;
  readonly key: readonly ComparedColumn[];
  readonly keyHasNulls: boolean;
  readonly values: readonly ComparedColumn[];
}

/** It holds the rows that do not agree. Its `surplus` says how many more of each the current side has. */
export const differences: TableName = { name: 'mapwright_differences' };

const surplus = column('surplus');
const surplusOf = { certified: op('-', integer(0), surplus), current: surplus };
const isOnlyIn = (side: Side) => op('>', surplusOf[side], integer(0));
const met = op('=', surplus, integer(0));

const [keyName, valueName] = [(index: number) => `key_${index}`, (index: number) => `value_${index}`];
const sideName = (side: Side) => `${side}_side`;

const keyOutputs = (key: readonly ColumnPair[], side: Side): Required<Output>[] =>
  key.map((pair, index) => ({ sql: commonValue(pair, side), as: keyName(index) }));

const keyColumns = (key: readonly ColumnPair[], from?: string) => key.map((_, index) => column(keyName(index), from));

function shown(value: Sql, type: ColumnPair['type'], { personal }: ComparedColumn): Sql {
  return personal ? redacted(value) : toText(value, type);
}

const shownKey = (key: readonly ComparedColumn[], from?: string) =>
  key.map((pair, index) => shown(column(keyName(index), from), pair.type, pair));

/** A query in Postgres has room for 1,664 values, those that it sorts by included. */
const mostSorted = 32;

const inOrder = (key: readonly ColumnPair[], from?: string): Ordering[] =>
  key.slice(0, mostSorted).map(({ type }, index) => ({ by: ordered(column(keyName(index), from), type) }));

/** One row: how many keys repeat on a side, and how many have a NULL in them. */
export function keyTrial(from: TableName, key: readonly ColumnPair[], side: Side): Query {
  const outputs = keyOutputs(key, side);
  const groupBy = outputs.map(({ sql }) => sql);
  const groups = select([...outputs, { sql: COUNT, as: 'times' }], { from: table(from), groupBy });
  return select([countIf(op('>', column('times'), integer(1))), countIf(or(...keyColumns(key).map(isNull)))], {
    from: derived(groups, 'grouped'),
  });
}

// Postgres hashes no `is not distinct from`, but its arrays take NULLs for equal.
const sameOrBothNull = { duckdb: '$1 is not distinct from $2', postgres: 'array[$1] = array[$2]', spark: '$1 <=> $2' };

function sameKey({ key, keyHasNulls }: Meeting, a: string, b: string): Sql {
  return and(
    ...key.map(({ type }, index) => {
      const values = [a, b].map((from) => column(keyName(index), from));
      return keyHasNulls ? form(sameOrBothNull, ...values.map((value) => cast(value, type))) : op('=', ...values);
    }),
  );
}

function sideOf({ tables, key }: Meeting, side: Side, values: readonly Sql[]): From {
  const outputs = [...keyOutputs(key, side), ...values.map((sql, index) => ({ sql, as: valueName(index) }))];
  return derived(select([...outputs, { sql: TRUE, as: 'there' }], { from: table(tables[side]) }), sideName(side));
}

function differ({ wavers }: ComparedColumn, a: Sql, b: Sql): Sql {
  const distinct = form('$1 is distinct from $2', a, b);
  // Outside this range the arithmetic could raise an error, or meet an infinity.
  const inRange = and(...[a, b].map((value) => form('abs($1) between 1e-150 and 1e150', value)));
  return when(wavers ? inRange : FALSE, form(`abs($1 - $2) > abs($1) * ${tolerance}`, a, b), distinct);
}

/** The key of each row that does not agree, with a flag for each value that differs. */
export function differencesByKey(meeting: Meeting): Query {
  const { key, values } = meeting;
  const of = (name: string) => sides.map((side) => column(name, sideName(side))) as [Sql, Sql];
  const [certified, current] = of('there');
  const lack = choose(
    [
      [isNull(certified), integer(1)],
      [isNull(current), integer(-1)],
    ],
    integer(0),
  );
  const flags = values.map((pair, index) => ({ sql: differ(pair, ...of(valueName(index))), as: valueName(index) }));
  const keys = key.map((_, index) => ({ sql: coalesce(...of(keyName(index))), as: keyName(index) }));
  const rows = bothSides((side) =>
    sideOf(
      meeting,
      side,
      values.map((pair) => commonValue(pair, side)),
    ),
  );
  const joined = select([...keys, ...flags, { sql: lack, as: 'surplus' }], {
    from: rows.certified,
    joins: [{ type: 'full', from: rows.current, on: sameKey(meeting, sideName('certified'), sideName('current')) }],
  });
  const where = or(unless(met), ...flags.map(({ as }) => column(as)));
  return select([], { star: true, from: derived(joined, 'compared'), where });
}

/** Each row that the sides do not have equally often. All its columns are its key. */
export function differencesOfMultisets(tables: BothSides<TableName>, columns: readonly ColumnPair[]): Query {
  const parts = sides.map((side) =>
    select([...keyOutputs(columns, side), { sql: integer(side === 'current' ? 1 : -1), as: 'weight' }], {
      from: table(tables[side]),
    }),
  );
  const [keys, sum] = [keyColumns(columns), form('sum($1)', column('weight'))];
  return select([...keys, { sql: cast(sum, types.bigint), as: 'surplus' }], {
    from: derived({ kind: 'union', parts }, 'both_sides'),
    groupBy: keys.length > 0 ? keys : undefined,
    having: op('<>', sum, integer(0)),
  });
}

/** One row: the rows that only the certified side has, and only the current; those that differ; and in each value. */
export function differenceCounts(values: readonly ColumnPair[]): Query {
  const lone = sides.map((side) => form('sum($1)', when(isOnlyIn(side), surplusOf[side])));
  const flagged = values.map((_, index) => countIf(and(met, column(valueName(index)))));
  return select([...lone, countIf(met), ...flagged], { from: table(differences) });
}

function firstKeys(key: readonly ColumnPair[], where: Sql, limit: number): From {
  const columns = key.length > 0 ? keyColumns(key) : [surplus];
  return derived(select(columns, { from: table(differences), where, orderBy: inOrder(key), limit }), 'picked');
}

export const loneExamples = (key: readonly ComparedColumn[], side: Side, limit: number): Query =>
  select(shownKey(key), { from: firstKeys(key, isOnlyIn(side), limit), orderBy: inOrder(key, 'picked') });

/** The first rows that differ in some of the values: the place of the value, what each side has in it, and the key. */
export function differingExamples(meeting: Meeting, wanted: readonly ComparedColumn[], limit: number): Query {
  const { key, values } = meeting;
  const parts = wanted.map((pair, place): Select => {
    const from = firstKeys(key, and(met, column(valueName(values.indexOf(pair)))), limit);
    return select([{ sql: integer(place), as: 'place' }, ...keyColumns(key)], { from });
  });
  const place = column('place', 'examples');
  const valueOn = (side: Side) =>
    choose(
      wanted.map((pair, index) => [
        op('=', place, integer(index)),
        shown(column(valueName(index), sideName(side)), pair[side].type, pair),
      ]),
    );
  return select([place, ...sides.map(valueOn), ...shownKey(key, 'examples')], {
    from: derived({ kind: 'union', parts }, 'examples'),
    joins: sides.map((side) => ({
      type: 'inner',
      from: sideOf(
        meeting,
        side,
        wanted.map((pair) => column(pair[side].name)),
      ),
      on: sameKey(meeting, 'examples', sideName(side)),
    })),
    orderBy: inOrder(key, 'examples'),
  });
}
