import type { CheckedDataset, CheckedTarget } from '../check/checked.ts';
import { scansOf } from '../check/inputs.ts';
import { definitionsIn } from '../check/origins.ts';
import { weaklyMemoized } from '../model/memoized.ts';
import type { Expr, Field } from '../rule/expr.ts';

/** Whether a rule's value is a date key or a run's number, or a copy of what `identifies` accepts. */
function passesOn(rule: Expr, identifies: (field: Field) => boolean): boolean {
  if (rule.kind === 'field') return identifies(rule.field);
  if (rule.kind === 'convert') return rule.spelling.format !== undefined || passesOn(rule.args[0], identifies);
  if (rule.kind === 'apply')
    return passesOn(rule.body, (param) =>
      rule.args.some((arg, place) => rule.params[place] === param && passesOn(arg, identifies)),
    );
  return rule.kind === 'run id' || (rule.kind === 'call' && rule.builtin.name === 'date_key');
}

function copiedIdentifiers(target: CheckedTarget, own: ReadonlySet<Field>): Field[] {
  const found = new Set([
    ...own,
    ...scansOf(target).flatMap(({ dataset, fields }) => {
      const theirs = identifiersOf(dataset);
      return fields.filter((_, place) => theirs.has(dataset.columns[place]?.name ?? ''));
    }),
  ]);
  // A definition comes after those that it uses. A default stands in for a copy, and does not undo it.
  for (const [field, rules] of definitionsIn(target)) {
    const computed = rules.filter(({ kind }, place) => place === 0 || kind !== 'constant');
    if (computed.every((rule) => passesOn(rule, (used) => found.has(used)))) found.add(field);
  }
  return [...target.columns, ...target.outputs.map(({ field }) => field)].filter((field) => found.has(field));
}

/** The names of the columns that say which thing and not how much, and so need no unit. */
export const identifiersOf: (dataset: CheckedDataset) => ReadonlySet<string> = weaklyMemoized(
  (dataset: CheckedDataset) => {
    const own = new Set([
      ...dataset.key,
      ...dataset.relationships.flatMap(({ fields }) => fields),
      ...(dataset.kind === 'target' ? dataset.parents.flatMap(({ relationship }) => relationship.fields) : []),
      ...dataset.columns.filter(({ traits }) => traits.codes),
      ...(dataset.kind === 'source'
        ? dataset.provenance
        : (dataset.keeping?.surrogates.map(({ field }) => field) ?? [])),
    ]);
    const fields = dataset.kind === 'source' ? [...own] : copiedIdentifiers(dataset, own);
    return new Set(fields.map(({ name }) => name));
  },
);
