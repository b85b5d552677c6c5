import type { Field } from '../rule/expr.ts';
import type { CheckedDataset, CheckedProject, CheckedSource, CheckedTarget, Scan } from './checked.ts';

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

/** The file sources that some target reads. */
export const filesRead = ({ targets }: CheckedProject): Set<CheckedSource> =>
  new Set(targets.flatMap((target) => [...inputsOf(target)].filter(isFile)));

/** The inline targets whose steps are a part of a target's SQL. */
export const inlinedIn = (target: CheckedTarget): CheckedTarget[] =>
  [...inputsOf(target)].flatMap((dataset) => (dataset.kind === 'target' && dataset.load === 'inline' ? dataset : []));

/** What a target's own steps read. One with a mistake may have no `from`. */
export const scansOf = ({ from, steps }: CheckedTarget): Scan[] =>
  [from, ...steps.flatMap((step) => ('scan' in step ? step.scan : []))].filter(Boolean);
