import type { Position, Text } from './position.ts';
import type { RawSql } from './project.ts';

/** A value of an example or a test, under the name of its column or parameter. */
export interface NamedValue {
  readonly name: Text;
  readonly value: Text | null;
}

export interface WrittenRow {
  readonly at: Position;
  readonly values: readonly NamedValue[];
}

/** A parameter of a function, or its result. */
export interface Slot {
  readonly name: Text;
  readonly type?: Text;
  readonly unit?: Text;
  readonly label?: string;
  readonly description?: string;
}

export interface Example {
  readonly at: Position;
  readonly given?: WrittenRow;
  readonly expect?: NamedValue;
  readonly expectFaults?: readonly string[];
}

/** At most one of `rule` and `sql` is set. With neither, it awaits its implementation. */
export interface FunctionDefinition {
  readonly name: Text;
  readonly label?: Text;
  readonly description?: string;
  readonly params?: readonly Slot[];
  readonly returns?: Slot;
  readonly rule?: Text;
  readonly sql?: RawSql;
  readonly examples?: readonly Example[];
  /** A mistake in it was reported, so nothing is said about its calls. */
  readonly broken?: boolean;
}

export interface MappingTest {
  readonly name: Text;
  readonly description?: string;
  readonly target: Text;
  readonly given?: readonly { readonly dataset: Text; readonly rows: readonly WrittenRow[] }[];
  readonly params?: readonly { readonly name: Text; readonly value: Text }[];
  readonly loadTime?: Text;
  readonly expect?: readonly WrittenRow[];
  readonly expectFaults?: readonly string[];
}

export interface LibrarySections {
  readonly functions?: readonly FunctionDefinition[];
  readonly tests?: readonly MappingTest[];
}
