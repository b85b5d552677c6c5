import type { CheckedTarget } from '../check/checked.ts';
import type { TargetResult } from '../commands/results.ts';
import type { Session } from '../engine/warehouse.ts';
import { beside, errorsSuffix } from '../model/placement.ts';
import { errorsColumns } from '../plan/errors-table.ts';
import { planLoad } from '../plan/load.ts';
import { column, op, select, table } from '../sql/build.ts';
import { attempt, type Loader, sampleFaults, transaction } from './attempt.ts';
import { logResults } from './run-log.ts';

const shownFaults = 5;

/** Loads one target in one transaction, with its faults and its line in the run log. */
export async function loadTarget(
  loader: Loader,
  session: Session,
  target: CheckedTarget,
  signal: AbortSignal | undefined,
): Promise<TargetResult> {
  const { printer, setting } = loader;
  const place = setting.place(target.name);
  const staged = await attempt(loader, session, target, (full, mode) => planLoad(target, full, mode));
  const { plan, faulty } = staged;
  let { result } = staged;
  const faults = faulty ? plan.faults() : undefined;
  if (faults) {
    await session.execute(printer.script(faults.record));
    const recorded = select(
      errorsColumns.slice(1).map(({ name }) => column(name)),
      { from: table(beside(place, errorsSuffix)), where: op('=', column('run_id'), setting.runId) },
    );
    result = { ...result, ...(await sampleFaults(loader, session, recorded, shownFaults)) };
  }
  const change = result.status === 'loaded' ? [...(faulty ? plan.dropRejected : []), ...plan.apply] : plan.discard;
  signal?.throwIfAborted();
  await session.execute(printer.script([...change, ...logResults(setting.runId, [result]), transaction('commit')]));
  if (result.status === 'loaded') loader.relations.wrote(target, place);
  return result;
}
