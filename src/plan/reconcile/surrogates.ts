import type { CheckedTarget } from '../../check/checked.ts';
import type { TableName } from '../../model/stored.ts';
import { types } from '../../model/type.ts';
import {
  and,
  coalesce,
  column,
  derived,
  FALSE,
  form,
  integer,
  literal,
  noneIn,
  op,
  over,
  select,
  subquery,
  table,
  unless,
  when,
} from '../../sql/build.ts';
import type { From, Query, Sql, Statement } from '../../sql/tree.ts';
import { changing, keptBy } from '../loads/kept.ts';
import { isMember } from '../member.ts';
import type { Setting } from '../setting.ts';
import { createAs, dropTable } from '../statements.ts';
import { comparable } from '../work.ts';
import { bothSides, type ColumnPair, columnPairs, commonValue, haveSameKey, pairsOf, type Side } from './pairing.ts';
import type { BothSides } from './sides.ts';

const renumbering: TableName = { name: 'mapwright_renumbering' };

/** What a surrogate stands for after a first load, if the column is one. */
function standsFor(target: CheckedTarget, { name }: { readonly name: string }): 'key' | 'version' | undefined {
  const surrogate = target.keeping?.surrogates.find(({ field }) => field.name === name);
  return surrogate && (surrogate.of === 'version' && target.load === 'dual_history' ? 'version' : 'key');
}

/** A placeholder is the only version of its key, and its start moves when an earlier moment is asked for. */
const startOf = ({ inferredInto }: CheckedTarget) =>
  when(
    inferredInto ? column('is_inferred') : FALSE,
    literal('0001-01-01T00:00:00Z', types.timestamptz),
    column('valid_from'),
  );

/** The `old` and the `new` of each current number that must change. */
function newNumbers(
  targets: BothSides<CheckedTarget>,
  tables: BothSides<TableName>,
  key: readonly ColumnPair[],
  surrogate: ColumnPair,
): Query {
  const identityOf = (side: Side): Sql[] => [
    ...key.map((pair) => {
      const ignoreCase = pair.certified.traits.ignoreCase && pair.current.traits.ignoreCase;
      return comparable(commonValue(pair, side), { type: pair.type, traits: { ignoreCase } });
    }),
    ...(standsFor(targets[side], surrogate[side]) === 'version' ? [startOf(targets[side])] : []),
  ];
  const greatest = (side: Side) => form('max($1)', column(surrogate[side].name));
  const numbered = bothSides((side): From => {
    const parts = identityOf(side).map((sql, index) => ({ sql, as: `part_${index}` }));
    const where = unless(isMember(targets[side], ({ name }) => column(name)));
    const clauses = { from: table(tables[side]), where, groupBy: parts.map(({ sql }) => sql) };
    return derived(select([...parts, { sql: greatest(side), as: 'given' }], clauses), `${side}_side`);
  });
  const [theirs, ours] = [
    (name: string) => column(name, 'certified_side'),
    (name: string) => column(name, 'current_side'),
  ];
  const on = and(...identityOf('current').map((_, index) => op('=', theirs(`part_${index}`), ours(`part_${index}`))));
  const highest = bothSides((side) =>
    coalesce(subquery(select([greatest(side)], { from: table(tables[side]) })), integer(0)),
  );
  const beyond = op(
    '+',
    form('greatest($*)', highest.certified, highest.current),
    over(form('row_number()'), { partition: [], order: [{ by: ours('given') }] }),
  );
  const outputs = (number: Sql) => [
    { sql: ours('given'), as: 'old_number' },
    { sql: number, as: 'new_number' },
  ];
  const shared = select(outputs(theirs('given')), {
    from: numbered.current,
    joins: [{ type: 'inner', from: numbered.certified, on }],
    where: op('<>', theirs('given'), ours('given')),
  });
  // A number beyond the certified ones stays, since a target below may hold it already.
  const where = and(op('<=', ours('given'), highest.certified), noneIn(numbered.certified, on));
  return { kind: 'union', parts: [shared, select(outputs(beyond), { from: numbered.current, where })] };
}

/**
 * Gives each key or version of the current table the surrogate that it has in the certified one, and the others numbers
 * that the certified one lacks. Without this, one more row would move every later number, and all that refer to them.
 */
export function alignSurrogates(
  targets: BothSides<CheckedTarget>,
  tables: BothSides<TableName>,
  setting: Setting,
): Statement[] {
  const { certified, current } = targets;
  const pairs = columnPairs(targets);
  const key = pairsOf(pairs, 'current', current.key);
  if (!key || !haveSameKey(targets)) return [];
  return pairs.flatMap((pair): Statement[] => {
    const meaning = standsFor(current, pair.current);
    if (!meaning || meaning !== standsFor(certified, pair.certified)) return [];
    const { name } = pair.current;
    const from = table(renumbering, 'numbers');
    const set = [{ as: name, sql: column('new_number', 'numbers') }];
    const where = op('=', column(name, 'stored'), column('old_number', 'numbers'));
    return [
      createAs(renumbering, newNumbers(targets, tables, key, pair)),
      ...changing(keptBy(current, setting), from),
      { kind: 'update', table: tables.current, as: 'stored', set, from, where },
      dropTable(renumbering),
    ];
  });
}
