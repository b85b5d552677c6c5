import type { CheckedDataset, CheckedProject, CheckedTarget } from '../check/checked.ts';
import { isStored } from '../check/inputs.ts';
import { UsageError } from '../model/errors.ts';
import { caseless, suggest } from '../model/names.ts';
import { reachable } from '../model/reachable.ts';

export function findTarget({ targets, sources }: CheckedProject, name: string): CheckedTarget {
  const lower = caseless(name);
  const exact = targets.filter((target) => caseless(target.name) === lower);
  const [found, another] =
    exact.length > 0 ? exact : targets.filter((target) => caseless(target.name).endsWith(`.${lower}`));
  if (found && another)
    throw new UsageError(`\`${name}\` could be more than one target.`, `Write ${found.name} or ${another.name}.`);
  if (found) return found;
  if (sources.some((source) => caseless(source.name) === lower))
    throw new UsageError(`\`${name}\` is a source, not a target.`, `\`run ${name}+\` loads what reads it.`);
  throw new UsageError(
    `There is no target \`${name}\`.`,
    suggest(
      name,
      targets.map((target) => target.name),
    ),
  );
}

export const above = (dataset: CheckedDataset): Set<CheckedDataset> => reachable([dataset], ({ reads }) => reads);

function readersIn({ sources, targets }: CheckedProject): (dataset: CheckedDataset) => readonly CheckedDataset[] {
  const readers = new Map<CheckedDataset, CheckedDataset[]>([...sources, ...targets].map((dataset) => [dataset, []]));
  for (const reader of readers.keys()) for (const dataset of reader.reads) readers.get(dataset)?.push(reader);
  return (dataset) => readers.get(dataset) ?? [];
}

/** The stored targets that patterns such as `+name` choose, in dependency order. No pattern chooses all. */
export function selectTargets(project: CheckedProject, patterns: readonly string[]): CheckedTarget[] {
  if (patterns.length === 0) return project.targets.filter(isStored);
  const chosen = new Set(
    patterns.flatMap((pattern) => {
      const name = pattern.replace(/^\+|\+$/g, '');
      const [up, down] = [pattern.startsWith('+'), pattern.endsWith('+')];
      const named =
        (down && project.sources.find((source) => caseless(source.name) === caseless(name))) ||
        findTarget(project, name);
      if (!up && !down && !isStored(named))
        throw new UsageError(
          `\`${name}\` is inline, so it is not loaded by itself.`,
          `Use \`preview ${name}\`, or \`run ${name}+\` for what reads it.`,
        );
      return [named, ...(up ? above(named) : []), ...(down ? reachable([named], readersIn(project)) : [])];
    }),
  );
  return project.targets.filter((target) => chosen.has(target) && isStored(target));
}
