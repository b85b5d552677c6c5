import type { CheckedDataset, CheckedTarget } from '../check/checked.ts';
import { inputsOf, isFile, isStored } from '../check/inputs.ts';
import type { Session } from '../engine/warehouse.ts';
import { DataError, MapwrightError, Refusal } from '../model/errors.ts';
import { reachable } from '../model/reachable.ts';
import { emptyResult, type Loader, rollBack } from './attempt.ts';
import type { RunEvent, TargetResult } from './results.ts';
import { schedule } from './schedule.ts';

const todos = new WeakMap<CheckedDataset, CheckedTarget | undefined>();

/** The target, at or above this dataset, that has a rule still in prose. */
function todoAbove(dataset: CheckedDataset): CheckedTarget | undefined {
  if (!todos.has(dataset))
    todos.set(
      dataset,
      dataset.kind === 'target' && dataset.todo.length > 0 ? dataset : dataset.reads.map(todoAbove).find(Boolean),
    );
  return todos.get(dataset);
}

/** Reading a view runs its SQL, and that of the views above it, on all that they read. */
function meetsPersonalData(target: CheckedTarget): boolean {
  const viewsRead = (reader: CheckedTarget) =>
    [...inputsOf(reader)].filter(isStored).filter(({ load }) => load === 'view');
  return [...reachable([target], viewsRead)].some(
    (reader) =>
      reader.personal.all.size > 0 || [...inputsOf(reader)].some((input) => isFile(input) && input.personalFile),
  );
}

function reasonToSkip(target: CheckedTarget, above: readonly TargetResult[]): MapwrightError | undefined {
  const unfinished = todoAbove(target);
  if (unfinished)
    return new MapwrightError(
      `${unfinished.name} has a rule that is still a todo: ${unfinished.todo.join(', ')}.`,
      'Write it as a rule.',
    );
  const stopped = above.find(({ status }) => status !== 'loaded');
  if (!stopped) return undefined;
  return new MapwrightError(stopped.status === 'skipped' ? (stopped.message ?? '') : `${stopped.name} did not load.`);
}

/** Works through targets in dependency order. One that does not load stops those below it, and no others. */
export async function runTargets(
  loader: Loader,
  sessions: readonly Session[],
  targets: readonly CheckedTarget[],
  { signal, onProgress }: { readonly signal?: AbortSignal; readonly onProgress?: (event: RunEvent) => void },
  load: (session: Session, target: CheckedTarget) => Promise<TargetResult>,
): Promise<TargetResult[]> {
  const busy = new Set<Session>();
  let interrupting: NodeJS.Timeout | undefined;
  // A statement that is still waiting for a thread misses the first interrupt.
  const interrupt = () => {
    interrupting = setInterval(() => busy.forEach((session) => void session.interrupt()), 10);
  };
  const stopped = new MapwrightError('The run was stopped.');

  async function settle(
    session: Session,
    target: CheckedTarget,
    above: readonly TargetResult[],
  ): Promise<TargetResult> {
    const reason = signal?.aborted ? stopped : reasonToSkip(target, above);
    if (reason) return emptyResult(loader, target, 'skipped', reason);
    onProgress?.({ kind: 'started', target: target.name });
    busy.add(session);
    try {
      return await load(session, target).finally(() => busy.delete(session));
    } catch (error) {
      await rollBack(session, loader);
      if (signal?.aborted) return emptyResult(loader, target, 'skipped', stopped);
      if (error instanceof DataError && meetsPersonalData(target))
        return emptyResult(loader, target, 'failed', error.discreet);
      if (error instanceof MapwrightError)
        return emptyResult(loader, target, error instanceof Refusal ? 'blocked' : 'failed', error);
      throw error;
    }
  }

  signal?.addEventListener('abort', interrupt);
  onProgress?.({ kind: 'planned', targets: targets.map(({ name }) => name) });
  try {
    return await schedule(targets, sessions, async (session, target, above: readonly TargetResult[]) => {
      const started = performance.now();
      const result = {
        ...(await settle(session, target, above)),
        seconds: Math.round(performance.now() - started) / 1000,
      };
      onProgress?.({ kind: 'finished', result });
      return result;
    });
  } finally {
    signal?.removeEventListener('abort', interrupt);
    clearInterval(interrupting);
  }
}
