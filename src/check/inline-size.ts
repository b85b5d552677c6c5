import type { Report } from '../model/diagnostic.ts';
import type { CheckedDataset } from './checked.ts';
import { scansOf } from './inputs.ts';

const [mostUses, deepest] = [1000, 250];

/** Every use of another dataset, as often as it occurs. */
const usedBy = (dataset: CheckedDataset): readonly CheckedDataset[] =>
  dataset.kind === 'source' ? dataset.reads : scansOf(dataset).map((scan) => scan.dataset);

/** Inline targets and `sql` sources are written out at each use. Each dataset comes after those that it reads. */
export function checkInlineSizes(datasets: Iterable<CheckedDataset>, report: Report): void {
  const sizes = new Map<CheckedDataset, { readonly uses: number; readonly depth: number }>();
  for (const dataset of datasets) {
    const inner = usedBy(dataset).flatMap((used) => sizes.get(used) ?? []);
    const uses = inner.reduce((sum, each) => sum + each.uses, 0);
    const depth = inner.reduce((most, each) => Math.max(most, each.depth), 0);
    if (uses > mostUses || depth > deepest) {
      const message = `Written out, \`${dataset.name}\` reads inline targets and \`sql\` sources more than ${mostUses} times, or more than ${deepest} deep.`;
      report('too-large', dataset.definition.name, message, 'Store one of them, with `load: table`.');
    } else if (dataset.kind === 'target' ? dataset.load === 'inline' : dataset.sql)
      sizes.set(dataset, { uses: uses + 1, depth: depth + 1 });
  }
}
