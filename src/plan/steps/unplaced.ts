import type { CheckedJoin } from '../../check/checked.ts';
import { and, FALSE, form, integer, not, or, TRUE, unless } from '../../sql/build.ts';
import type { Sql } from '../../sql/tree.ts';
import { anyOf, deciding, voided } from '../faults.ts';
import { judge } from '../judge.ts';
import { emit } from '../query/emit.ts';
import type { Layer } from '../query/layer.ts';
import { charged, type Feed, type Planner, type Rows, rejectedIn, type Segment } from '../rows.ts';
import { Work } from '../work.ts';
import type { Condition } from './join-condition.ts';

// The rows of a joined dataset of which nobody knows what they would have matched.

/** Joined rows whose values in the condition cannot be read. Any miss might have been one of them. */
export function unreadableRows({ rightFaults }: Condition, { charges }: Rows): Sql {
  return or(voided(rightFaults), anyOf(charges.filter(({ site }) => site.code === 'malformed_row')));
}

/** Adds to every row whether the joined dataset has an unreadable one. */
function withDoubt(
  planner: Planner,
  layer: Layer,
  joined: Layer,
  unreadable: Sql,
  alias: string,
): readonly [Layer, Sql] {
  const { graph, mode, proofs } = planner;
  if (unreadable === FALSE) return [layer, FALSE];
  if (mode === 'trusting') {
    proofs.push(emit(joined, [{ sql: integer(1) }], { where: unreadable }));
    return [layer, FALSE];
  }
  const doubt = graph.column(`${alias}_unreadable`);
  const other = graph.layer(`inspect_${alias}`, {
    kind: 'group',
    input: joined,
    by: [],
    defs: [{ name: doubt.name, sql: form('bool_or($1)', unreadable) }],
  });
  return [graph.layer(`doubt_${alias}`, { kind: 'join', input: layer, other, type: 'cross' }), doubt];
}

/** The segments whose rejected rows never reached the `sql` of a source that these rows come from. */
function beforeSql(feeds: readonly Feed[], isBehind = false): Segment[] {
  return feeds.flatMap((feed) => {
    if ('layer' in feed) return [];
    const [segment, behind] = 'input' in feed ? [feed.input, true] : [feed.segment, isBehind];
    return [...(behind ? [segment] : []), ...beforeSql(segment.feeds, behind)];
  });
}

/** Adds to every row whether a miss is in doubt, because a joined row is unreadable or did not get this far. */
export function withDoubts(
  planner: Planner,
  layer: Layer,
  joined: Rows,
  unreadable: Sql,
  alias: string,
): readonly [Layer, Sql] {
  return beforeSql(joined.feeds).reduce(
    ([so, earlier], segment) => {
      const [marked, doubt] = withDoubt(planner, so, segment.layer, rejectedIn(segment), alias);
      return [marked, or(earlier, doubt)] as const;
    },
    withDoubt(planner, layer, joined.layer, unreadable, alias),
  );
}

/** Under `many`, a row with matches may lack one too, so no miss shows an unreadable row. It is judged by itself. */
export function judgeUnplaced(planner: Planner, { many, type }: CheckedJoin, joined: Rows, condition: Condition): void {
  const where = and(
    unreadableRows(condition, joined),
    condition.rightOnly === TRUE ? TRUE : unless(not(condition.rightOnly)),
  );
  if (!many || type === 'full' || where === FALSE || planner.mode === 'query') return;
  if (planner.mode === 'trusting') {
    planner.proofs.push(emit(joined.layer, [{ sql: integer(1) }], { where }));
    return;
  }
  const rows = new Work(planner, charged(planner, joined, deciding(condition.rightFaults))).done('unplaced', where);
  judge(planner, { ...rows, pending: [], uniques: [], origin: undefined }, [], []);
}
