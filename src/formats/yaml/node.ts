import type { Report } from '../../model/diagnostic.ts';
import type { Position, Text } from '../../model/position.ts';

/** A scalar is the text that was typed, and goes into the model as it is. */
export interface Scalar extends Text {
  readonly kind: 'scalar';
  /** A `cell` comes from a sheet, where no punctuation has a meaning and `null` is a word. */
  readonly style: 'plain' | 'single' | 'double' | 'block' | 'cell';
}

export interface List extends Position {
  readonly kind: 'list';
  readonly items: readonly Node[];
}

export interface Entry {
  readonly key: Scalar;
  readonly value: Node;
}

export interface Mapping extends Position {
  readonly kind: 'map';
  /** It is written in `{ }`. */
  readonly flow: boolean;
  /** Each key once, with `<<` merged in. */
  readonly entries: readonly Entry[];
}

/** Nothing was written. It has the position of its key. */
export interface Empty extends Position {
  readonly kind: 'empty';
}

/** What stands in place of a mistake that was reported. */
export interface Broken extends Position {
  readonly kind: 'broken';
}

export type Node = Scalar | List | Mapping | Empty | Broken;

/** Where reading puts what it cannot use. */
export interface Findings {
  readonly report: Report;
  /** Becomes `Project.unparsed`. */
  readonly unparsed: string[];
}

export function broken({ file, start, end }: Position): Broken {
  return { kind: 'broken', file, start, end };
}

/** The text of the file from the start of `first` to the end of `last`. */
export function written(first: Position, last: Position = first): string {
  return first.file.text.slice(first.start, last.end);
}

export const nullWord = /^(?:~|null|Null|NULL)$/;

/** Whether other YAML tools would read the node as null, although something was typed. */
export function spellsNull(node: Node): boolean {
  return node.kind === 'scalar' && node.style === 'plain' && nullWord.test(node.value);
}

export function isNothing(node: Node): boolean {
  return node.kind === 'empty' || spellsNull(node);
}
