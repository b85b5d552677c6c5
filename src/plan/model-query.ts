import type { CheckedSource, CheckedTarget } from '../check/checked.ts';
import { present } from '../model/errors.ts';
import { and, coalesce, FALSE, TRUE, unless } from '../sql/build.ts';
import type { Output, Query, Select } from '../sql/tree.ts';
import { flow, namedOutputs, plannerFor, rawShape, renamed } from './flow.ts';
import { type Judged, judge, type Staging } from './judge.ts';
import { sparingMember } from './loads/conflicts.ts';
import { own } from './loads/kept.ts';
import { clearForChecks } from './masks.ts';
import { emit } from './query/emit.ts';
import { charged, fieldValue, type Planner, type Rows } from './rows.ts';
import type { Setting } from './setting.ts';
import { outputFaults } from './sound-rows.ts';

export interface JudgedOutput {
  readonly judged: Judged;
  /** The mapped columns, then what else the load must know of each row. */
  readonly outputs: readonly Required<Output>[];
  /** The rows that load, under the target's column names. */
  readonly rows: Select;
}

/** Plans a target up to the fate of each output row. `extend` adds what its load has against a row. */
export function judgeOutput(
  planner: Planner,
  target: CheckedTarget,
  staging?: Staging,
  extend = (rows: Rows) => rows,
): JudgedOutput {
  const made = extend(sparingMember(flow(planner, target), target));
  const { mapped, keeping } = target;
  const extras = [
    keeping?.effective && { sql: fieldValue(made, keeping.effective.field).sql, as: own.effective },
    keeping?.deleted && { sql: coalesce(fieldValue(made, keeping.deleted.field).sql, FALSE), as: own.deleted },
    planner.increments[0] && { sql: planner.increments[0].value, as: own.since },
  ].filter((extra) => extra !== undefined);
  const clear = clearForChecks(target).map((field, index) => ({
    sql: fieldValue(made, field).sql,
    as: `_mapwright_clear_${index + 1}`,
  }));
  const wanted = [...namedOutputs(made, mapped), ...clear, ...extras];
  const judged = judge(planner, charged(planner, made, outputFaults(made, mapped)), wanted, target.together, staging);
  const outputs = renamed(judged, wanted);
  const where = and(judged.accepted, unless(outputs.find(({ as }) => as === own.deleted)?.sql ?? FALSE));
  return {
    judged,
    outputs,
    rows: emit(judged.segment.layer, outputs.slice(0, mapped.length), { where: where === TRUE ? undefined : where }),
  };
}

/** A target as one SELECT, which leaves out the rows that a load would quarantine and raises on those that would block. */
export function modelQuery(target: CheckedTarget, setting: Setting): Query {
  return judgeOutput(plannerFor(target, setting, 'query'), target).rows;
}

/** A query with the columns of a source's `sql` and no rows, from which the engine tells their names and types. */
export function probeQuery(source: CheckedSource, setting: Setting): Query {
  const planner = plannerFor(
    { name: source.name, onError: 'quarantine', projectOnError: 'quarantine' },
    setting,
    'query',
  );
  const layer = planner.graph.layer('written', { ...rawShape(planner, source).shape, defs: [] });
  const { with: named = [] } = emit(layer, []);
  const { from } = present(named.at(-1)).query as Select;
  return { kind: 'select', with: named.slice(0, -1), star: true, columns: [], ...(from && { from }), limit: 0 };
}
