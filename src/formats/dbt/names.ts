import { hash } from 'node:crypto';
import type { CheckedDataset, CheckedProject } from '../../check/checked.ts';
import { isStored } from '../../check/inputs.ts';
import { MapwrightError } from '../../model/errors.ts';
import { compareTexts } from '../../model/order.ts';
import { errorsSuffix, type Placement } from '../../model/placement.ts';

/** Gives each name a word that dbt takes, and that is unique in any letter case. One that loses something gets a digest. */
export function wordMaker(): (name: string, suffixes?: readonly string[]) => string {
  const taken = new Set<string>();
  return (name, suffixes = ['']) => {
    const spelt = name.toLowerCase().replaceAll('.', '__').replace(/[ -]/g, '_');
    const plain = spelt
      .replace(/\W+/g, '_')
      .replace(/^(?=\d)/, '_')
      .slice(0, 100);
    const isFree = plain === spelt && suffixes.every((suffix) => !taken.has(plain + suffix));
    const word = isFree ? plain : `${plain}_${hash('sha256', name).slice(0, 8)}`;
    for (const suffix of suffixes) taken.add(word + suffix);
    return word;
  };
}

export interface Names {
  readonly project: string;
  /** A target's model, or a source's table. */
  of(dataset: CheckedDataset): string;
  /** A target's folder, or the group of a source. */
  groupOf(dataset: CheckedDataset): string;
  /** The `ref` or the `source`. */
  call(dataset: CheckedDataset): string;
}

/** dbt writes these names into SQL as they are. */
function refuseUnquotable(dataset: CheckedDataset, place: Placement): void {
  const { schema, name } = place(dataset.name);
  if (/['"\\]/.test(schema) || name.includes('"'))
    throw new MapwrightError(
      `dbt cannot quote the name of \`${dataset.name}\`.`,
      'Leave quotes and backslashes out of its schema, and double quotes out of its name.',
    );
}

export function namesIn({ name, sources, targets }: CheckedProject, place: Placement, isGuest: boolean): Names {
  const [model, group] = [wordMaker(), wordMaker()];
  const groups = new Map<string, { readonly word: string; readonly table: typeof model }>();
  const named = new Map<CheckedDataset, readonly [group: string, name: string]>();
  for (const dataset of [...sources, ...targets].toSorted((a, b) => compareTexts(a.name, b.name))) {
    refuseUnquotable(dataset, place);
    const table = place(dataset.name);
    const within = groups.get(table.schema) ?? { word: group(table.schema), table: wordMaker() };
    groups.set(table.schema, within);
    named.set(
      dataset,
      dataset.kind === 'source'
        ? // The project that it is dropped into may declare the same tables.
          [`${isGuest ? 'mapwright_' : ''}${within.word}`, within.table(table.name)]
        : [within.word, model(dataset.name, isStored(dataset) ? ['', errorsSuffix] : [''])],
    );
  }
  const of = (dataset: CheckedDataset) => named.get(dataset)?.[1] ?? '';
  const groupOf = (dataset: CheckedDataset) => named.get(dataset)?.[0] ?? '';
  return {
    project: wordMaker()(name),
    of,
    groupOf,
    call: (dataset) =>
      dataset.kind === 'source' ? `source('${groupOf(dataset)}', '${of(dataset)}')` : `ref('${of(dataset)}')`,
  };
}
