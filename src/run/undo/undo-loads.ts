import type { Session } from '../../engine/warehouse.ts';
import { MapwrightError, present } from '../../model/errors.ts';
import { hasColumns } from '../../plan/loads/describe.ts';
import { ours } from '../../plan/ownership.ts';
import { closeRun, logTargets, metaTables } from '../../plan/run-log.ts';
import { nestedLoops, transaction } from '../../plan/statements.ts';
import { allRows } from '../../plan/undo/keep.ts';
import { latestLoads, markRolledBack, restored, rolledBack } from '../../plan/undo/log.ts';
import type { UndoRecord } from '../../plan/undo/record.ts';
import { dropCopies, undoing } from '../../plan/undo/restore.ts';
import { integer, text } from '../../sql/build.ts';
import type { Loader } from '../attempt.ts';
import { locked } from '../locked.ts';
import { clock, openRun } from '../run-log.ts';
import { ask, records, send } from '../send.ts';
import type { LoggedLoad } from './obstacles.ts';

/** The loads of the project's latest run that loaded anything, in the order in which they ran. */
export async function readLoads(loader: Loader, session: Session, project: string): Promise<LoggedLoad[]> {
  const hasLog = ours(loader.setting.found(metaTables.runTarget));
  const rows = hasLog ? records(await ask(loader, session, [latestLoads(project)])) : [];
  const loads = rows.map((row) => ({
    run: Number(row.run_id),
    target: row.target ?? '',
    status: row.status ?? '',
    record: row.undo ? JSON.parse(row.undo) : undefined,
    overtaken: row.overtaken === 'true',
  }));
  if (!loads[0]) throw new MapwrightError(`No run of ${project} has loaded anything into this warehouse.`);
  if (loads.every(({ status }) => status === rolledBack))
    throw new MapwrightError(
      `Run ${loads[0].run} is rolled back already, and only the latest run can be.`,
      'To load an earlier mapping again, use `run --certified N`.',
    );
  return loads.sort((a, b) => (a.record?.order ?? 0) - (b.record?.order ?? 0));
}

/** What hangs on the tables that must be made anew to get their old columns. */
async function attachmentsOf({ setting, warehouse }: Loader, session: Session, kept: readonly UndoRecord[]) {
  const statements: string[] = [];
  for (const before of kept.flatMap((each) => each.before)) {
    if (before.was !== 'table') continue;
    const [found, { columns }] = [setting.found(before.table), present(setting.found(before.copy))];
    if (found?.kind === 'table' && !hasColumns(found, columns))
      statements.push(...((await warehouse.attachments?.(session, found, columns)) ?? []));
  }
  return statements;
}

/** Undoes loads whose tables are held, and gives the id of the run that logs it. */
export async function undoLoads(
  loader: Loader,
  session: Session,
  project: string,
  loads: readonly LoggedLoad[],
): Promise<number> {
  const { printer, setting, warehouse } = loader;
  const kept = loads.map(({ record }) => present(record));
  const definitions = new Map<string, string>();
  for (const before of kept.flatMap((each) => each.before)) {
    if (before.was !== 'view') continue;
    const { rows } = await ask(loader, session, [allRows(before.copy)]);
    definitions.set(printer.table(before.copy), rows[0]?.[0] ?? '');
  }
  const attachments = await attachmentsOf(loader, session, kept);
  const id = await locked(loader, session, metaTables.run, async () => {
    const catalog = await warehouse.catalog(undefined, Object.values(metaTables));
    return openRun(loader, session, catalog, { project, loadTime: setting.now, schemas: [] });
  });
  const { run } = present(loads[0]);
  const lines = loads.map(({ target }) => ({
    run_id: integer(id),
    target: text(target),
    status: text(restored),
    message: text(`Its load in run ${run} was undone.`),
    finished_at: clock(),
  }));
  try {
    await send(loader, session, [
      transaction('begin'),
      ...nestedLoops(loader.setting.dialect, 'off'),
      ...undoing(kept, (copy) => present(definitions.get(printer.table(copy))), setting),
    ]);
    for (const statement of attachments) await session.execute(statement);
    await send(loader, session, [
      markRolledBack(
        run,
        loads.map(({ target }) => target),
      ),
      logTargets(lines),
      closeRun(integer(id), text('rollback'), clock()),
    ]);
    await send(loader, session, [transaction('commit')]);
  } catch (error) {
    const failed = [transaction('rollback'), closeRun(integer(id), text('failed'), clock())];
    await send(loader, session, failed).catch(() => undefined);
    throw error;
  }
  // Only now, since without transactions a rollback that was cut off is finished by the next.
  const copies = dropCopies(kept);
  if (copies.length > 0) await send(loader, session, copies);
  return id;
}
