import type { CheckedTarget } from '../check/checked.ts';
import type { Session } from '../engine/warehouse.ts';
import type { TableName } from '../model/stored.ts';
import { planStandIn, planTrial } from '../plan/load.ts';
import { memberValue } from '../plan/member.ts';
import type { Setting } from '../plan/setting.ts';
import { createAs, transaction } from '../plan/statements.ts';
import { derived, select } from '../sql/build.ts';
import type { Query, Statement } from '../sql/tree.ts';
import { attempt, type Loader, type Planning, rollBack, sampleFaults } from './attempt.ts';
import type { TargetResult } from './results.ts';
import { send } from './send.ts';

function withMember(target: CheckedTarget, rows: Query): Query {
  if (!target.unknownMember) return rows;
  const member = select(target.columns.map((field) => memberValue(target, field)));
  return { kind: 'union', parts: [select([], { star: true, from: derived(rows, 'loaded') }), member] };
}

export interface Aside {
  /** Comes before its stage. */
  readonly first?: (setting: Setting) => readonly Statement[];
  /** How many of its faults to give. None by default. */
  readonly faults?: number;
}

/** A target's first load, into a temporary table that the targets below it then read. */
export async function loadAside(
  loader: Loader,
  session: Session,
  target: CheckedTarget,
  table: TableName,
  { first = () => [], faults: limit = 0 }: Aside = {},
): Promise<TargetResult> {
  const planning: Planning = (setting, mode) => {
    const plan = target.keeping ? planStandIn(target, setting, mode, table) : planTrial(target, setting, mode);
    return { ...plan, stage: [...first(setting), ...plan.stage] };
  };
  const { plan, result } = await attempt(loader, session, target, planning, async ({ plan, faulty, result }) => {
    const faults = faulty && limit > 0 ? plan.faults() : undefined;
    const sample = faults && (await sampleFaults(loader, session, faults.query, limit, { plan, target }));
    return { plan, result: { ...result, ...sample } };
  });
  if (result.status !== 'loaded') {
    await rollBack(session, loader);
    return result;
  }
  const fill: readonly Statement[] = target.keeping
    ? plan.apply
    : [createAs(table, withMember(target, plan.rows)), ...plan.discard];
  await send(loader, session, [...fill, transaction('commit')]);
  loader.relations.wrote(target, table);
  return result;
}
