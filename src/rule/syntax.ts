import type { FrameBound } from '../sql/tree.ts';

/** Offsets into the rule's text. */
export interface Span {
  readonly start: number;
  readonly end: number;
}

export interface WindowNode {
  readonly partition: readonly Node[];
  readonly order: readonly {
    readonly by: Node;
    readonly descending: boolean;
    readonly nulls: 'first' | 'last' | undefined;
  }[];
  readonly frame: readonly [FrameBound, FrameBound] | undefined;
}

/** Operators are calls too, named by their symbol or keywords. */
export interface CallNode extends Span {
  readonly kind: 'call';
  readonly name: string;
  readonly nameSpan: Span;
  readonly args: readonly Node[];
  /** In a long sum, the `+` or `-` before each argument but the first. */
  readonly signs?: readonly (Span & { readonly key: string })[];
  readonly star?: boolean;
  readonly distinct?: boolean;
  readonly ignoreNulls?: boolean;
  readonly over?: WindowNode | undefined;
}

export interface NameNode extends Span {
  readonly kind: 'name';
  /** The qualifier's parts, then the name. */
  readonly parts: readonly string[];
  /** Where the last part starts. */
  readonly lastStart: number;
}

/** A rule as it was written. */
export type Node =
  | CallNode
  | NameNode
  | (Span &
      (
        | { readonly kind: 'number' | 'string' | 'boolean'; readonly value: string }
        | { readonly kind: 'null' }
        | { readonly kind: 'typed'; readonly type: string; readonly value: string }
        | { readonly kind: 'cast'; readonly operand: Node; readonly type: string; readonly typeSpan: Span }
        /** `args` alternate between a test and its result; an odd last one is the `else`. */
        | { readonly kind: 'case'; readonly args: readonly Node[] }
      ));

export class RuleSyntaxError extends Error {
  readonly span: Span;
  readonly hint: string | undefined;

  constructor(span: Span, message: string, hint?: string) {
    super(message);
    this.span = span;
    this.hint = hint;
  }
}
