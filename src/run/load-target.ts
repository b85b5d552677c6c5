import type { CheckedTarget } from '../check/checked.ts';
import type { Session } from '../engine/warehouse.ts';
import { beside, errorsSuffix } from '../model/placement.ts';
import { errorsColumns } from '../plan/errors-table.ts';
import { planLoad } from '../plan/load.ts';
import { inferencesOf } from '../plan/loads/placeholders.ts';
import { sliceableKey } from '../plan/loads/slices.ts';
import { ours } from '../plan/ownership.ts';
import { transaction } from '../plan/statements.ts';
import { withUndo } from '../plan/undo/keep.ts';
import { column, op, select, table } from '../sql/build.ts';
import { type Attempt, attempt, type Loader, sampleFaults } from './attempt.ts';
import { commitJournaled } from './delta/journal.ts';
import { holding } from './holding.ts';
import type { TargetResult } from './results.ts';
import { logResults } from './run-log.ts';
import { send } from './send.ts';
import { type Recording, startRecording } from './undo/recording.ts';
import { copyViewsAbove } from './view-copies.ts';

const shownFaults = 5;

async function commit(
  loader: Loader,
  session: Session,
  target: CheckedTarget,
  { plan, faulty, result }: Attempt,
  recording: Recording,
): Promise<TargetResult> {
  const { printer, setting, signal } = loader;
  const faults = faulty ? plan.faults() : undefined;
  if (faults) await send(loader, session, faults.record);
  const recorded = select(
    errorsColumns.slice(1).map(({ name }) => column(name)),
    { from: table(beside(setting.place(target.name), errorsSuffix)), where: op('=', column('run_id'), setting.runId) },
  );
  const sample = faults && (await sampleFaults(loader, session, recorded, shownFaults, { plan, target }));
  const change = result.status === 'loaded' ? [...(faulty ? plan.ifFaulty : []), ...plan.apply] : plan.discard;
  const logged = {
    ...result,
    fingerprint: loader.fingerprints?.get(target.name),
    undo: result.status === 'loaded' ? await recording.recordOf(plan) : undefined,
  };
  signal?.throwIfAborted();
  await send(loader, session, [...change, ...logResults(setting.runId, [logged])]);
  const lease = loader.leases?.get(printer.table(setting.place(target.name)));
  // On its own, so that a server whose client was killed meanwhile rolls back.
  await (lease
    ? commitJournaled(loader, session, lease, target, logged)
    : send(loader, session, [transaction('commit')]));
  return { ...result, ...sample };
}

/** Loads one target in one transaction, with its faults and its line in the run log. */
export async function loadTarget(shared: Loader, session: Session, target: CheckedTarget): Promise<TargetResult> {
  const place = shared.setting.place(target.name);
  const { traces, dialect } = shared.setting;
  // Without a transaction, a table and the log of what it quarantined agree only while its lease is free.
  const traced = dialect.can.transactions ? [] : traces.filter(({ reader }) => reader === target);
  const others = [...inferencesOf(target).map(({ into }) => into), ...traced.map(({ above }) => above)];
  const result = await holding(
    shared,
    session,
    [place, ...others.map(({ name }) => shared.setting.place(name))],
    async (loader) => {
      const found = ours(loader.setting.found(place));
      const key = found ? sliceableKey(target, found) : [];
      const cuts = found && key.length > 0 ? await loader.warehouse.keyCuts?.(session, found, key) : undefined;
      const viewCopies = await copyViewsAbove(loader, session, target);
      const recording = await startRecording(loader, session, target);
      return attempt(
        loader,
        session,
        target,
        (given, mode) => {
          const setting = { ...given, cuts, viewCopies, undoable: recording.keeps };
          return withUndo(target, setting, planLoad(target, setting, mode), loader.undo?.definitions.get(target));
        },
        (staged) => commit(loader, session, target, staged, recording),
      );
    },
  );
  if (result.status === 'loaded') shared.relations.wrote(target, place);
  return result;
}
