import type { CheckedUnion } from '../../check/checked.ts';
import { types } from '../../model/type.ts';
import type { Field } from '../../rule/expr.ts';
import { FALSE, form, integer, literal, op, over, TRUE, when } from '../../sql/build.ts';
import type { Sql } from '../../sql/tree.ts';
import { only, type Value } from '../faults.ts';
import type { Def } from '../query/layer.ts';
import { under } from '../read-stored.ts';
import { type Planner, type Rows, uniquesAmong } from '../rows.ts';
import { Work } from '../work.ts';

export const rowNumber = over(form('row_number()'), { partition: [] });

/** Numbers for the rows of two sides that never meet. */
export const sideId = (id: Sql, side: 0 | 1): Sql => op('+', op('*', id, integer(2)), integer(side));

export function union(planner: Planner, rows: Rows, { scan, columns }: CheckedUnion): Rows {
  const { graph } = planner;
  const more = under(planner.read(planner, scan.dataset, `${scan.alias}_`), scan.dataset.columns, scan.fields);
  const [first, second] = [new Work(planner, rows), new Work(planner, more)];
  const [defs, otherDefs]: [Def[], Def[]] = [[], []];
  function both(name: string, left: Sql, right: Sql): Sql {
    const reference = graph.column(name);
    defs.push({ name: reference.name, sql: left });
    otherDefs.push({ name: reference.name, sql: right });
    return reference;
  }
  const isFirst = both('in_first', TRUE, FALSE);
  const isSecond = form('not $1', isFirst);

  const values = new Map<Field, Value>();
  for (const { field, left, right } of columns) {
    const [a, b] = [first.lower(left, field.name), second.lower(right, field.name)];
    const faults = [...only(isFirst, a.faults), ...only(isSecond, b.faults)];
    values.set(field, {
      sql: both(field.name, a.sql, b.sql),
      faults,
      settled: a.settled === true && b.settled === true,
    });
  }
  const id = (rows.id || more.id) && both('row_id', sideId(rows.id ?? rowNumber, 0), sideId(more.id ?? rowNumber, 1));
  const noOrigin = literal(null, types.text);
  const origin = (rows.origin || more.origin) && when(isFirst, rows.origin ?? noOrigin, more.origin ?? noOrigin);
  const aside = rows.aside === FALSE && more.aside === FALSE ? FALSE : both('set_aside', rows.aside, more.aside);
  const [input, other] = [first.done('align').layer, second.done('align').layer];
  return {
    layer: graph.layer(`union_${scan.alias}`, { kind: 'union', input, other, defs, otherDefs }),
    values,
    charges: [...only(isFirst, rows.charges), ...only(isSecond, more.charges)],
    pending: [...only(isFirst, rows.pending), ...only(isSecond, more.pending)],
    uniques: [...uniquesAmong(rows, isFirst), ...uniquesAmong(more, isSecond)],
    aside,
    sourceRow: when(isFirst, rows.sourceRow, more.sourceRow),
    feeds: [...rows.feeds, ...more.feeds],
    thinned: rows.thinned || more.thinned,
    id,
    origin,
  };
}
