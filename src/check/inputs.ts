import type { CheckedDataset, CheckedSource, CheckedTarget } from './checked.ts';

export const isStored = (dataset: CheckedDataset): dataset is CheckedTarget =>
  dataset.kind === 'target' && dataset.load !== 'inline';

export const isFile = (dataset: CheckedDataset): dataset is CheckedSource =>
  dataset.kind === 'source' && dataset.definition.file !== undefined;

/** All that a dataset's own SQL reads, through inline targets and `sql` sources. Each comes after what it reads. */
export function inputsOf(reader: CheckedDataset, found = new Set<CheckedDataset>()): Set<CheckedDataset> {
  for (const dataset of reader.reads) {
    if (found.has(dataset)) continue;
    if (!isStored(dataset)) inputsOf(dataset, found);
    found.add(dataset);
  }
  return found;
}
