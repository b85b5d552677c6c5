/** Stands for a key with nothing after it, as in a column that is copied. */
export const blank = Symbol('blank');

/**
 * What an importer makes: the sections of a model file, as they are written in YAML. Names that people chose are the
 * keys of a `Map`, which keeps their order whatever they are. A key whose value is `undefined` is left out, and `null`
 * is the rule that gives NULL.
 */
export type Written = string | boolean | null | typeof blank | readonly Written[] | ReadonlyMap<string, Written> | Keys;

export interface Keys {
  readonly [key: string]: Written | undefined;
}

type Section = 'sources' | 'targets' | 'codes' | 'units' | 'concepts' | 'functions' | 'metrics' | 'products';

export type Definitions = { readonly [Name in Section]?: ReadonlyMap<string, Written> };

/** What the user must know of an import: work that is left, a part that was left out, or a choice that was made. */
export interface ImportNote {
  readonly kind: 'todo' | 'skipped' | 'note';
  /** The place in what was imported, such as `Orders!C5` or `line 12`. */
  readonly where: string;
  readonly message: string;
}

export interface Imported {
  readonly definitions: Definitions;
  readonly notes: readonly ImportNote[];
  /** What was found, by plural noun in the order in which it is printed, such as `{ targets: 3, columns: 41 }`. */
  readonly counts: Readonly<Record<string, number>>;
}

/** A list to write, or nothing where it is empty. */
export const some = <T>(items: readonly T[]): readonly T[] | undefined => (items.length > 0 ? items : undefined);
