import { nameKey } from '../model/names.ts';

interface Named {
  readonly name: string;
  readonly label?: string | undefined;
  readonly exact?: boolean;
}

const none: readonly never[] = [];

/** Finds things by name or label, ignoring case, spaces and underscores. The exact spelling settles a clash. */
export class NameIndex<T extends Named> {
  readonly items: T[] = [];
  private readonly exact = new Map<string, T | T[]>();
  /** Built when first needed: most names are spelt exactly. */
  private loose: Map<string, T[]> | undefined;

  constructor(items: readonly T[] = none) {
    for (const item of items) this.add(item);
  }

  add(item: T): void {
    this.items.push(item);
    const same = this.exact.get(item.name);
    this.exact.set(item.name, same ? ([] as T[]).concat(same, item) : item);
    if (this.loose) this.file(this.loose, item);
  }

  private file(loose: Map<string, T[]>, item: T): void {
    if (item.exact) return;
    const enter = (key: string) => loose.set(key, loose.get(key)?.concat(item) ?? [item]);
    enter(nameKey(item.name));
    if (item.label !== undefined && nameKey(item.label) !== nameKey(item.name)) enter(nameKey(item.label));
  }

  /** Everything that the name could mean. */
  find(name: string): readonly T[] {
    const exact = this.exact.get(name);
    if (exact) return Array.isArray(exact) ? exact : [exact];
    if (!this.loose) {
      this.loose = new Map();
      for (const item of this.items) this.file(this.loose, item);
    }
    const found = this.loose.get(nameKey(name)) ?? none;
    const labelled = found.length > 1 ? found.filter(({ label }) => label === name) : none;
    return labelled.length === 1 ? labelled : found;
  }
}

const indexes = new WeakMap<readonly Named[], NameIndex<Named>>();

/** Ends the growth of an index, and gives its items as a list that `indexOf` knows. */
export function sealed<T extends Named>(index: NameIndex<T>): readonly T[] {
  indexes.set(index.items, index);
  return index.items;
}

/** The index of a list that does not change. */
export function indexOf<T extends Named>(items: readonly T[]): NameIndex<T> {
  let index = indexes.get(items);
  if (!index) {
    index = new NameIndex<Named>(items);
    indexes.set(items, index);
  }
  return index as NameIndex<T>;
}
