import type { CheckedDataset, CheckedProject, CheckedTarget } from '../../check/checked.ts';
import { inputsOf, isStored } from '../../check/inputs.ts';
import { UsageError } from '../../model/errors.ts';
import { reachable } from '../../model/reachable.ts';
import { metricAsTarget } from '../../plan/reconcile/metric.ts';
import { bothSides, sides, type Twins, twinsIn } from '../../plan/reconcile/pairing.ts';
import type { BothSides } from '../../plan/reconcile/sides.ts';
import { selectTargets } from '../selection.ts';

export interface Selection {
  readonly targets: readonly Twins<CheckedTarget>[];
  readonly metrics: readonly Twins<CheckedTarget>[];
  /** Each model, with its chosen metrics among its targets. */
  readonly projects: BothSides<CheckedProject>;
  /** What each side must compute, in dependency order. */
  readonly needed: BothSides<readonly CheckedTarget[]>;
}

/** A name need be known to only one side. */
function chosenBy(projects: BothSides<CheckedProject>, pattern: string): CheckedTarget[] {
  const refusals: UsageError[] = [];
  const chosen = sides.flatMap((side) => {
    try {
      return selectTargets(projects[side], [pattern]);
    } catch (error) {
      if (!(error instanceof UsageError)) throw error;
      refusals.push(error);
      return [];
    }
  });
  if (refusals.length === sides.length) throw refusals.at(-1);
  return chosen;
}

/** The targets that patterns choose on either side, and the metrics that read them. No pattern chooses all. */
export function selectTwins(models: BothSides<CheckedProject>, patterns: readonly string[]): Selection {
  const named = new Set<CheckedDataset>(patterns.flatMap((pattern) => chosenBy(models, pattern)));
  const isChosen = (twins: Twins<CheckedTarget>, test: (target: CheckedTarget) => boolean) =>
    patterns.length === 0 || sides.some((side) => twins[side] && test(twins[side]));
  const targets = twinsIn(bothSides((side) => models[side].targets.filter(isStored))).filter((twins) =>
    isChosen(twins, (target) => named.has(target)),
  );
  const metrics = twinsIn(bothSides((side) => models[side].metrics))
    .map((twins) => ({ name: twins.name, ...bothSides((side) => twins[side] && metricAsTarget(twins[side])) }))
    .filter((twins) => isChosen(twins, (metric) => [...inputsOf(metric)].some((input) => named.has(input))));
  const projects = bothSides((side) => ({
    ...models[side],
    targets: [...models[side].targets, ...metrics.flatMap((twins) => twins[side] ?? [])],
  }));
  const needed = bothSides((side) => {
    const found = reachable<CheckedDataset>(
      [...targets, ...metrics].flatMap((twins) => twins[side] ?? []),
      ({ reads }) => reads,
    );
    return projects[side].targets.filter((target) => found.has(target) && isStored(target));
  });
  return { targets, metrics, projects, needed };
}
