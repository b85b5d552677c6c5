// What the site's data files hold. The browser's code shares these types, so this file imports nothing.

export type Kind = 'source' | 'target' | 'function' | 'codes' | 'param' | 'concept' | 'metric' | 'product';

export type ColumnEntry = readonly [name: string, label?: string, description?: string];

/** Something that has a page. Ids count through the entries, each followed by its columns. */
export interface Entry {
  readonly kind: Kind;
  readonly name: string;
  readonly label?: string | undefined;
  readonly description?: string | undefined;
  readonly owner?: string | undefined;
  /** A word or two on what sort it is, such as its load. */
  readonly sort?: string | undefined;
  readonly columns?: readonly ColumnEntry[];
}

export interface Todo {
  readonly id: number;
  readonly text: string;
  readonly place: string;
}

export interface Catalogue {
  readonly project: string;
  readonly env: string;
  readonly dialect: string;
  readonly entries: readonly Entry[];
  readonly todos: readonly Todo[];
}

/** For each id, its inputs: an id, then the bits of its roles. */
export interface Graph {
  readonly roles: readonly string[];
  readonly directRoles: number;
  readonly inputs: readonly (readonly number[])[];
}

export type Style = 'code' | 'note' | 'tag' | 'good' | 'warn' | 'bad';

/** A number links to that id. */
export type Part = string | number | readonly [Style, string] | readonly ['indirect', number];
export type Cell = string | readonly Part[];

export interface Table {
  readonly kind: 'table';
  readonly title: string;
  readonly note?: string | undefined;
  /** A column that is empty in every row is not shown. */
  readonly head: readonly string[];
  readonly rows: readonly (readonly Cell[])[];
  /** The rows are the entry's columns, in their order, and each is headed by its name. */
  readonly ofColumns?: boolean;
}

export interface Stage {
  readonly step: string;
  readonly input?: number;
  readonly lines: readonly Part[];
}

export type Section =
  | Table
  | { readonly kind: 'pipeline'; readonly title: string; readonly stages: readonly Stage[] }
  | { readonly kind: 'code' | 'text'; readonly title: string; readonly text: string };

export interface Page {
  readonly facts: readonly (readonly [string, Cell])[];
  readonly sections: readonly Section[];
}

export interface TargetRun {
  readonly target: string;
  readonly run: number;
  readonly status: string;
  readonly finished: string;
  /** Empty where no row was read, as in a rollback. */
  readonly counts: Readonly<Record<string, number>>;
  readonly faults: readonly (readonly [fault: string, column: string, action: string, count: number])[];
}

/** `note` says why there are no runs. */
export interface Runs {
  readonly targets: readonly TargetRun[];
  readonly note?: string;
}

export interface Finding {
  readonly severity: string;
  readonly code: string;
  readonly message: string;
  readonly hint: string | null;
  readonly place: string;
  /** The line before, in and after what is meant. */
  readonly excerpt?: readonly [string, string, string];
}

export interface Status {
  /** Only a served site has one. It changes with each save. */
  readonly version?: number;
  readonly findings: readonly Finding[];
}

export interface DataFiles {
  readonly catalogue: Catalogue;
  readonly graph: Graph;
  /** For each id, the text that defines it. */
  readonly rules: readonly string[];
  readonly runs: Runs;
  readonly status: Status;
  readonly [shard: `pages-${number}`]: readonly Page[];
}

export const pagesInShard = 25;
