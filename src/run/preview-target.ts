import type { CheckedTarget } from '../check/checked.ts';
import type { Rows, Session } from '../engine/warehouse.ts';
import { planTrial } from '../plan/load.ts';
import { derived, select } from '../sql/build.ts';
import { attempt, type Loader, rollBack, sampleFaults } from './attempt.ts';
import { loadAside } from './load-aside.ts';
import type { TargetResult } from './results.ts';
import { ask } from './send.ts';

export interface Trial {
  readonly result: TargetResult;
  readonly rows: Rows['rows'];
}

/** Stages a target in temporary tables, and gives its first rows and faults. */
export async function previewTarget(
  loader: Loader,
  session: Session,
  target: CheckedTarget,
  limit: number,
): Promise<Trial> {
  const { plan, faulty, result } = await attempt(
    loader,
    session,
    target,
    (setting, mode) => planTrial(target, setting, mode),
    async (staged) => staged,
  );
  const faults = faulty ? plan.faults() : undefined;
  const sample = faults && (await sampleFaults(loader, session, faults.query, Math.max(limit, 1), { plan, target }));
  const first = select([], { star: true, from: derived(plan.rows, 'previewed'), limit });
  const { rows } = await ask(loader, session, [first]);
  await rollBack(session, loader);
  return { result: { ...result, ...sample }, rows };
}

/** Computes a target that has never been loaded, for the preview of one below it. */
export const standIn = (
  loader: Loader,
  session: Session,
  target: CheckedTarget,
  place: number,
): Promise<TargetResult> => loadAside(loader, session, target, { name: `mapwright_preview_${place}` });
