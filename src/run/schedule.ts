import type { CheckedDataset, CheckedTarget } from '../check/checked.ts';
import { reachable } from '../model/reachable.ts';

/** For each chosen target, the nearest chosen targets above it, even where what lies between was not chosen. */
function prerequisites(targets: readonly CheckedTarget[]): Map<CheckedTarget, CheckedTarget[]> {
  const chosen = new Set<CheckedDataset>(targets);
  return new Map(
    targets.map((target) => {
      const seen = reachable(target.reads, (dataset) => (chosen.has(dataset) ? [] : dataset.reads));
      return [target, [...seen].filter((dataset): dataset is CheckedTarget => chosen.has(dataset))];
    }),
  );
}

/** Gives each target to a free worker once all above it are done. `work` gets the results of those, and must not throw. */
export async function schedule<Worker, Result>(
  targets: readonly CheckedTarget[],
  workers: readonly Worker[],
  work: (worker: Worker, target: CheckedTarget, above: readonly Result[]) => Promise<Result>,
): Promise<Result[]> {
  const needs = prerequisites(targets);
  const free = [...workers];
  const waiting: ((worker: Worker) => void)[] = [];
  const results = new Map<CheckedTarget, Promise<Result>>();

  async function start(target: CheckedTarget): Promise<Result> {
    const above = await Promise.all((needs.get(target) ?? []).flatMap((other) => results.get(other) ?? []));
    const worker = free.pop() ?? (await new Promise<Worker>((resolve) => waiting.push(resolve)));
    try {
      return await work(worker, target, above);
    } finally {
      const next = waiting.shift();
      if (next) next(worker);
      else free.push(worker);
    }
  }

  for (const target of targets) results.set(target, start(target));
  return Promise.all(results.values());
}
