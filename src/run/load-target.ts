import type { CheckedTarget } from '../check/checked.ts';
import type { TargetResult } from '../commands/results.ts';
import type { Session } from '../engine/warehouse.ts';
import { beside, errorsSuffix } from '../model/placement.ts';
import type { TableName } from '../model/stored.ts';
import { errorsColumns } from '../plan/errors-table.ts';
import { planLoad } from '../plan/load.ts';
import { lock, transaction } from '../plan/statements.ts';
import { column, op, select, table } from '../sql/build.ts';
import { type Attempt, attempt, type Loader, rollBack, sampleFaults } from './attempt.ts';
import { logResults } from './run-log.ts';

const shownFaults = 5;

async function commit(
  loader: Loader,
  session: Session,
  target: CheckedTarget,
  { plan, faulty, result }: Attempt,
  signal: AbortSignal | undefined,
): Promise<TargetResult> {
  const { printer, setting } = loader;
  const faults = faulty ? plan.faults() : undefined;
  if (faults) await session.execute(printer.script(faults.record));
  const recorded = select(
    errorsColumns.slice(1).map(({ name }) => column(name)),
    { from: table(beside(setting.place(target.name), errorsSuffix)), where: op('=', column('run_id'), setting.runId) },
  );
  const sample = faults && (await sampleFaults(loader, session, recorded, shownFaults));
  const change = result.status === 'loaded' ? [...(faulty ? plan.dropRejected : []), ...plan.apply] : plan.discard;
  signal?.throwIfAborted();
  await session.execute(printer.script([...change, ...logResults(setting.runId, [result])]));
  // On its own, so that a server whose client was killed meanwhile rolls back.
  await session.execute(printer.statement(transaction('commit')));
  return { ...result, ...sample };
}

/** Works on a target's tables while no other run does, and with what is in the warehouse by then. */
export async function holding<Result>(
  loader: Loader,
  session: Session,
  place: TableName,
  work: (loader: Loader) => Promise<Result>,
): Promise<Result> {
  const { printer, setting, warehouse } = loader;
  if (!setting.dialect.can.sharesWarehouse) return work(loader);
  await session.execute(printer.script(lock(setting.dialect, 'take', place)));
  try {
    const catalog = await warehouse.catalog(place);
    const near = ({ schema, name }: TableName) =>
      schema === place.schema && (name === place.name || name.startsWith(`${place.name}__`));
    return await work({
      ...loader,
      setting: { ...setting, found: (name) => (near(name) ? catalog.find(name) : setting.found(name)) },
    });
  } catch (error) {
    await rollBack(session, loader);
    throw error;
  } finally {
    // A lost connection has released it.
    await session.execute(printer.script(lock(setting.dialect, 'release', place))).catch(() => undefined);
  }
}

/** Loads one target in one transaction, with its faults and its line in the run log. */
export async function loadTarget(
  shared: Loader,
  session: Session,
  target: CheckedTarget,
  signal: AbortSignal | undefined,
): Promise<TargetResult> {
  const place = shared.setting.place(target.name);
  const result = await holding(shared, session, place, (loader) =>
    attempt(
      loader,
      session,
      target,
      (setting, mode) => planLoad(target, setting, mode),
      (staged) => commit(loader, session, target, staged, signal),
    ),
  );
  if (result.status === 'loaded') shared.relations.wrote(target, place);
  return result;
}
