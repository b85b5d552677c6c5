import type { CheckedSource, CheckedTarget } from '../check/checked.ts';
import { present } from '../model/errors.ts';
import { TRUE } from '../sql/build.ts';
import type { Query, Select } from '../sql/tree.ts';
import { flow, namedOutputs, plannerFor, rawShape, renamed } from './flow.ts';
import { type Judged, judge, type Staging } from './judge.ts';
import { outputFaults } from './outputs.ts';
import { emit } from './query/emit.ts';
import { charged, type Planner } from './rows.ts';
import type { Setting } from './setting.ts';

export interface JudgedOutput {
  readonly judged: Judged;
  /** The rows that load, under the target's column names. */
  readonly rows: Select;
}

/** Plans a target up to the fate of each output row. */
export function judgeOutput(planner: Planner, target: CheckedTarget, staging?: Staging): JudgedOutput {
  const made = flow(planner, target);
  const wanted = namedOutputs(made, target.columns);
  const judged = judge(
    planner,
    charged(planner, made, outputFaults(made, target.columns)),
    wanted,
    target.together,
    staging,
  );
  return {
    judged,
    rows: emit(judged.segment.layer, renamed(judged, wanted), {
      where: judged.accepted === TRUE ? undefined : judged.accepted,
    }),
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
  const layer = planner.graph.layer('written', { ...rawShape(planner, source), defs: [] });
  const { with: named = [] } = emit(layer, []);
  const { from } = present(named.at(-1)).query as Select;
  return { kind: 'select', with: named.slice(0, -1), star: true, columns: [], ...(from && { from }), limit: 0 };
}
