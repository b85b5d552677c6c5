import type { Field } from '../rule/expr.ts';
import type { CheckedDataset, CheckedSource, CheckedTarget } from './checked.ts';

export const isStored = (dataset: CheckedDataset): dataset is CheckedTarget =>
  dataset.kind === 'target' && dataset.load !== 'inline';

export const isFile = (dataset: CheckedDataset): dataset is CheckedSource =>
  dataset.kind === 'source' && dataset.definition.file !== undefined;

/** The columns that a dataset holds. `_file` and `_row` are not among them. */
export const storedFields = (dataset: CheckedDataset): readonly Field[] =>
  dataset.kind === 'source' ? dataset.contract.map(({ field }) => field) : dataset.columns;

/** The lists that never repeat, apart from the key. */
export const uniqueBesideKey = ({ unique, key }: CheckedDataset): (readonly Field[])[] =>
  unique.filter((list) => list.length !== key.length || list.some((field) => !key.includes(field)));

/** All that a dataset's own SQL reads, through inline targets and `sql` sources. Each comes after what it reads. */
export function inputsOf(reader: CheckedDataset, found = new Set<CheckedDataset>()): Set<CheckedDataset> {
  for (const dataset of reader.reads) {
    if (found.has(dataset)) continue;
    if (!isStored(dataset)) inputsOf(dataset, found);
    found.add(dataset);
  }
  return found;
}
