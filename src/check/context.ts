import type { Report } from '../model/diagnostic.ts';
import type { Position, Text } from '../model/position.ts';
import type { Mask, Playbook, Policy } from '../model/project.ts';
import type { Vocabulary } from '../rule/meaning/vocabulary.ts';
import type { CheckedDataset, CheckedParam } from './checked.ts';
import type { Concepts } from './concepts.ts';
import type { Dataset, Directory } from './directory.ts';
import type { Functions } from './functions.ts';
import type { JoinGap } from './joins/gap.ts';
import type { NameIndex } from './name-index.ts';

/** What the check of one dataset may ask of the project. */
export interface Context {
  readonly report: Report;
  readonly directory: Directory;
  readonly params: NameIndex<CheckedParam>;
  readonly vocabulary: Vocabulary | undefined;
  readonly concepts: Concepts;
  /** Absent where the project defines none. */
  readonly functions: Functions | undefined;
  readonly onError: Policy;
  readonly playbook: Playbook;
  /** By level, in lower case. */
  readonly masking: ReadonlyMap<string, Mask>;
  /** The datasets that some join adds placeholders to. */
  readonly inferredInto: ReadonlySet<Dataset>;
  readonly gaps: JoinGap[];
  /** Checks another dataset first. Undefined, after a report, if it leads back to one that is being checked. */
  readonly need: (dataset: Dataset, at: Position) => CheckedDataset | undefined;
}

/** The dataset of a name, checked. Undefined after a report. `reader` is not among those that a short name may mean. */
export function datasetNamed(name: Text, { directory, need }: Context, reader?: Dataset): CheckedDataset | undefined {
  const dataset = directory.find(name, reader);
  return dataset && need(dataset, name);
}
