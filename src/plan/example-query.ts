import type { CheckedFunction } from '../check/functions.ts';
import { present } from '../model/errors.ts';
import type { TableName } from '../model/stored.ts';
import { toText } from '../rule/convert/to-text.ts';
import { column } from '../sql/build.ts';
import type { Query } from '../sql/tree.ts';
import { type Site, settle, sound } from './faults.ts';
import { lower } from './lower.ts';
import { Bench } from './query/bench.ts';
import { emit } from './query/emit.ts';
import { Graph } from './query/layer.ts';
import type { Setting } from './setting.ts';

export const placeColumn = 'place';
export const argumentColumn = (index: number): string => `argument_${index + 1}`;

/** A function over a table of arguments. A row has its place, its result, and whether it has the fault of each site. */
export function exampleQuery(
  { name, params, body }: CheckedFunction,
  table: TableName,
  setting: Setting,
): { query: Query; sites: readonly Site[] } {
  const graph = new Graph();
  const bench = new Bench(graph);
  const stored = [placeColumn, ...params.map((_, index) => argumentColumn(index))];
  const defs = stored.map((each) => ({ name: graph.column(each).name, sql: column(each) }));
  const [place, ...args] = defs.map((def) => column(def.name));
  const share = (sql: Parameters<Bench['share']>[1]) => bench.share('part', sql);
  const value = lower(body, {
    setting,
    subject: name,
    field: (field) => sound(present(args[params.indexOf(field)])),
    share,
  });
  const outputs = [present(place), toText(share(settle(value)), body.type), ...value.faults.map(({ when }) => when)];
  const layer = bench.finish('applied', graph.layer('examples', { kind: 'table', table, defs }));
  return {
    query: emit(
      layer,
      outputs.map((sql, index) => ({ sql, as: `output_${index}` })),
    ),
    sites: value.faults.map(({ site }) => site),
  };
}
