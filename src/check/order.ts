import type { CheckedDataset } from './checked.ts';
import { type Dataset, type Directory, isTarget } from './directory.ts';

function namedInputs(dataset: Dataset, directory: Directory): Dataset[] {
  if (!isTarget(dataset)) return [];
  const names = dataset.steps.flatMap((step) =>
    step.kind === 'join' ? [step.dataset] : step.kind === 'union' ? step.datasets : [],
  );
  return [...(dataset.from ? [dataset.from] : []), ...names].flatMap(({ value }) =>
    directory.matching(value).slice(0, 1),
  );
}

/** Each dataset after those that it names, found without recursion so that a chain may be of any length. */
export function inputsFirst(directory: Directory): Dataset[] {
  const order: Dataset[] = [];
  const seen = new Set<Dataset>();
  const stack = directory.datasets.map((dataset) => ({ dataset, opened: false })).reverse();
  for (let top = stack.pop(); top; top = stack.pop()) {
    const { dataset, opened } = top;
    if (opened) order.push(dataset);
    if (opened || seen.has(dataset)) continue;
    seen.add(dataset);
    stack.push({ dataset, opened: true });
    for (const input of namedInputs(dataset, directory).reverse()) stack.push({ dataset: input, opened: false });
  }
  return order;
}

/** Datasets that stand after all that they read, moved so that the lowest `order` comes first where there is a choice. */
export function inDeclaredOrder(datasets: readonly CheckedDataset[]): readonly CheckedDataset[] {
  if (datasets.every(({ definition }) => definition.order === undefined)) return datasets;
  const rank = ({ definition }: CheckedDataset) => definition.order ?? Number.MAX_SAFE_INTEGER;
  const placed = new Set<CheckedDataset>();
  // A source that reads nothing holds no target back, whatever its own place.
  const isReady = ({ reads }: CheckedDataset) =>
    reads.every((input) => placed.has(input) || (input.kind === 'source' && input.reads.length === 0));
  const waiting = datasets.toSorted((a, b) => rank(a) - rank(b));
  while (waiting.length > 0)
    for (const next of waiting.splice(Math.max(waiting.findIndex(isReady), 0), 1)) placed.add(next);
  return [...placed];
}
