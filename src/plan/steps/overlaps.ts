import { and, form, integer, notNull, op, over } from '../../sql/build.ts';
import type { Query, Sql } from '../../sql/tree.ts';
import { Bench } from '../query/bench.ts';
import { emit } from '../query/emit.ts';
import type { Graph, Layer } from '../query/layer.ts';

export interface Span {
  readonly start: Sql;
  readonly end: Sql;
  readonly inclusive: boolean;
}

/** Returns a row if two versions of one key are valid at once. If any two are, two neighbours are. */
export function overlaps(
  graph: Graph,
  layer: Layer,
  keys: readonly Sql[],
  among: Sql,
  { start, end, inclusive }: Span,
): Query {
  const before = inclusive ? '<=' : '<';
  const versions = new Bench(graph).finish('versions', layer, and(among, op(before, start, end), ...keys.map(notNull)));
  const bench = new Bench(graph);
  const previousEnd = bench.define(
    'previous_end',
    over(form('lag($1)', end), { partition: keys, order: [{ by: start }] }),
  );
  return emit(bench.finish('neighbours', versions), [{ sql: integer(1) }], { where: op(before, start, previousEnd) });
}
