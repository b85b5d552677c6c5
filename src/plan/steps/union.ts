import type { CheckedStep, CheckedUnion } from '../../check/checked.ts';
import { present } from '../../model/errors.ts';
import { typeName, types } from '../../model/type.ts';
import { type Field, fieldsOf } from '../../rule/expr.ts';
import { FALSE, form, integer, literal, not, op, over, TRUE, when } from '../../sql/build.ts';
import type { Sql } from '../../sql/tree.ts';
import { only, type Value } from '../faults.ts';
import type { Def } from '../query/layer.ts';
import { under } from '../read/stored.ts';
import { type Planner, type Rows, uniquesAmong } from '../rows.ts';
import { Work } from '../work.ts';

export const rowNumber = over(form('row_number()'), { partition: [] });

/** Numbers for the rows of two sides that never meet. */
export const sideId = (id: Sql, side: 0 | 1): Sql => op('+', op('*', id, integer(2)), integer(side));

export interface Unions {
  readonly kind: 'unions';
  readonly steps: CheckedUnion[];
}

export type Step = Exclude<CheckedStep, CheckedUnion> | Unions;

/** Rows, with what they give to each column of the union. */
interface Side {
  readonly rows: Rows;
  readonly values: readonly Value[];
  readonly alias: string;
}

function sideOf(planner: Planner, rows: Rows, { scan, columns }: CheckedUnion, which: 'left' | 'right'): Side {
  const work = new Work(planner, rows);
  const values = columns.map((column) => work.lower(column[which], column.field.name));
  return { rows: { ...rows, layer: work.done('align').layer }, values, alias: scan.alias };
}

function appended({ graph }: Planner, first: Side, second: Side, fields: readonly Field[]): Side {
  const [{ rows }, { rows: more, alias }] = [first, second];
  const [defs, otherDefs]: [Def[], Def[]] = [[], []];
  function both(name: string, left: Sql, right: Sql): Sql {
    const reference = graph.column(name);
    defs.push({ name: reference.name, sql: left });
    otherDefs.push({ name: reference.name, sql: right });
    return reference;
  }
  const isFirst = both('in_first', TRUE, FALSE);
  const isSecond = not(isFirst);

  const values = fields.map(({ name }, index): Value => {
    const [a, b] = [present(first.values[index]), present(second.values[index])];
    const faults = [...only(isFirst, a.faults), ...only(isSecond, b.faults)];
    return { sql: both(name, a.sql, b.sql), faults, settled: a.settled === true && b.settled === true };
  });
  const id = (rows.id || more.id) && both('row_id', sideId(rows.id ?? rowNumber, 0), sideId(more.id ?? rowNumber, 1));
  const noOrigin = literal(null, types.text);
  const origin = (rows.origin || more.origin) && when(isFirst, rows.origin ?? noOrigin, more.origin ?? noOrigin);
  const aside = rows.aside === FALSE && more.aside === FALSE ? FALSE : both('set_aside', rows.aside, more.aside);
  const united: Rows = {
    layer: graph.layer(`union_${alias}`, { kind: 'union', input: rows.layer, other: more.layer, defs, otherDefs }),
    values: new Map(fields.map((field, index) => [field, present(values[index])])),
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
  return { rows: united, values, alias };
}

/** Whether a union takes the columns of the one before it as they are. */
function goesOnFrom(earlier: CheckedUnion, { columns }: CheckedUnion): boolean {
  return columns.every(({ field, left }, index) => {
    const before = earlier.columns[index]?.field;
    return before && fieldsOf(left)[0] === before && typeName(before.type) === typeName(field.type);
  });
}

/** The steps, with each run of unions that may be made in any grouping as one item. */
export function withUnionsTogether(steps: readonly CheckedStep[]): Step[] {
  const items: Step[] = [];
  for (const step of steps) {
    const last = items.at(-1);
    if (step.kind !== 'union') items.push(step);
    else if (last?.kind === 'unions' && goesOnFrom(present(last.steps.at(-1)), step)) last.steps.push(step);
    else items.push({ kind: 'unions', steps: [step] });
  }
  return items;
}

/** Each union lists the columns of all that is under it, so halves are united, and not one dataset after another. */
export function union(planner: Planner, rows: Rows, { steps }: Unions): Rows {
  const reads = steps.map(({ scan: { dataset, alias, fields } }) =>
    under(planner.read(planner, dataset, `${alias}_`), dataset.columns, fields),
  );
  const fields = present(steps.at(-1)).columns.map(({ field }) => field);
  function united(sides: readonly Side[]): Side {
    if (sides.length === 1) return present(sides[0]);
    const half = Math.ceil(sides.length / 2);
    return appended(planner, united(sides.slice(0, half)), united(sides.slice(half)), fields);
  }
  return united([
    sideOf(planner, rows, present(steps[0]), 'left'),
    ...steps.map((step, index) => sideOf(planner, present(reads[index]), step, 'right')),
  ]).rows;
}
