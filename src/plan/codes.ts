import type { CheckedDataset, Constraints } from '../check/checked.ts';
import { toText } from '../rule/convert/to-text.ts';
import type { Field } from '../rule/expr.ts';
import { type CodeSet, matchingOf } from '../rule/meaning/code-set.ts';
import { isCode, unknownCodeMessage } from '../rule/meaning/code-sql.ts';
import { and, not, unless } from '../sql/build.ts';
import type { Sql } from '../sql/tree.ts';
import { anyOf, type Fault, type Value } from './faults.ts';
import type { Work } from './work.ts';

/** The fault of a column's final value where it is outside a set. The value stays, so that `warn` can load it. */
export function codeFault(
  work: Work,
  field: Field,
  { sql, faults }: Value,
  set: CodeSet,
  policy: Constraints['onError'],
  asRead: Sql = toText(sql, field.type),
): Fault {
  const outside = not(isCode(set, sql, matchingOf(field)));
  // One value is reported once, unless the earlier fault would let it in.
  const said = anyOf(
    faults.filter((fault) => fault.site.message === unknownCodeMessage(set) && fault.policy === policy),
  );
  return {
    site: { code: 'unknown_code', column: field.name, message: unknownCodeMessage(set), value: asRead },
    when: work.bench.share(`${field.name}_unknown`, and(outside, unless(said))),
    policy,
  };
}

const warning = new WeakMap<CheckedDataset, boolean>();

/** Whether a `warn` may have let a code outside its set into a dataset. Its readers must then test its codes again. */
export function mayHoldUnknownCodes(dataset: CheckedDataset): boolean {
  let warns = warning.get(dataset);
  if (warns === undefined) {
    const columns = dataset.kind === 'source' ? dataset.contract : dataset.outputs;
    // A stored input is tested again as it is read, under this dataset's own policy.
    const inlined = dataset.reads.filter((input) => input.kind === 'source' || input.load === 'inline');
    warns =
      (dataset.kind === 'target' && (dataset.onError ?? dataset.projectOnError) === 'warn') ||
      columns.some(({ onError }) => onError === 'warn') ||
      inlined.some(mayHoldUnknownCodes);
    warning.set(dataset, warns);
  }
  return warns;
}
