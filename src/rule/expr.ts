import { type Type, types } from '../model/type.ts';
import type { FrameBound } from '../sql/tree.ts';
import type { Builtin } from './builtins/builtin.ts';
import type { DateFormat } from './date-format.ts';
import type { CodeSet } from './meaning/code-set.ts';
import type { Measure } from './meaning/unit.ts';

/** What is known of a value beyond its type. It follows the value through the rules that keep its meaning. */
export interface Traits {
  readonly timezone?: string | undefined;
  /** A column says the zone, where a day would otherwise only have that of its moment. */
  readonly declaresZone?: boolean | undefined;
  readonly ignoreCase?: boolean | undefined;
  readonly unit?: Measure | undefined;
  /** Wherever the value is outside this set, it carries a fault. */
  readonly codes?: CodeSet | undefined;
}

/** A column of the row that a rule sees. Its identity, not its name, tells it from others. */
export interface Field {
  readonly name: string;
  readonly label?: string | undefined;
  readonly description?: string | undefined;
  readonly type: Type;
  readonly traits: Traits;
  /** It answers to its exact name only, so that `_row` does not take `row`. */
  readonly exact?: boolean;
  /** It says when, or in which run, its row was loaded, so a new value is not a change. */
  readonly stamp?: boolean;
  /** A rule gave it its size, as the most that the rule could need, and nobody declared it. */
  readonly computed?: boolean;
  /** The levels of the personal data in it. */
  readonly pii?: readonly string[] | undefined;
}

/** How text spells a value. */
export interface Spelling {
  readonly format?: DateFormat | undefined;
  readonly decimal?: string | undefined;
  readonly thousands?: string | undefined;
  /** The zone in which wall-clock readings and instants meet. */
  readonly timezone?: string | undefined;
  /** ISO dates and times are read too, beside `format`. */
  readonly alsoIso?: boolean | undefined;
  /** The engine wrote the text from a typed value, so `1.000` cannot mean a thousand. */
  readonly printed?: boolean;
}

export interface WindowSpec {
  readonly partition: readonly Expr[];
  readonly order: readonly {
    readonly by: Expr;
    readonly descending: boolean;
    readonly nulls: 'first' | 'last' | undefined;
  }[];
  readonly frame: readonly [FrameBound, FrameBound] | undefined;
}

/** Text that a user wrote in an engine's own SQL, with references between its pieces. */
export type RawText<Reference> = Readonly<
  Record<string, { readonly texts: readonly string[]; readonly references: readonly Reference[] }>
>;

export type Expr = {
  readonly type: Type;
  readonly traits: Traits;
  /** The concepts that it is written out from. */
  readonly concepts?: readonly string[];
} & (
  | { readonly kind: 'field'; readonly field: Field }
  /** `value` is spelt as `--format csv` spells it. */
  | { readonly kind: 'constant'; readonly value: string | null }
  | { readonly kind: 'param'; readonly name: string }
  /** The load time. With `time` it says when history is read, and `--as-of` or `--known-at` moves it. */
  | { readonly kind: 'now'; readonly time?: 'valid' | 'recorded' }
  | { readonly kind: 'run id' }
  | { readonly kind: 'call'; readonly builtin: Builtin; readonly args: readonly Expr[] }
  /** `args` alternate between a test and its result; an odd last one is the `else`. */
  | { readonly kind: 'case'; readonly args: readonly Expr[] }
  | { readonly kind: 'coalesce' | 'try'; readonly args: readonly Expr[] }
  | { readonly kind: 'convert'; readonly args: readonly [Expr]; readonly spelling: Spelling }
  /** An aggregate, or with `over` a window function. */
  | {
      readonly kind: 'gather';
      readonly builtin: Builtin;
      readonly args: readonly Expr[];
      readonly distinct: boolean;
      readonly ignoreNulls: boolean;
      readonly over: WindowSpec | undefined;
    }
  /** A call of one of the project's functions. Its `body` reads `params` and nothing else. */
  | {
      readonly kind: 'apply';
      readonly name: string;
      readonly params: readonly Field[];
      readonly body: Expr;
      readonly args: readonly Expr[];
    }
  | { readonly kind: 'sql'; readonly sql: RawText<Expr> }
  /** A mistake that has been reported. Nothing more is said about what contains it. */
  | { readonly kind: 'invalid' }
);

export type Gather = Extract<Expr, { kind: 'gather' }>;

export const noTraits: Traits = {};

export const invalid: Expr = { kind: 'invalid', type: types.unknown, traits: noTraits };

export function constant(value: string | null, type: Type): Expr {
  return { kind: 'constant', value, type, traits: noTraits };
}

export function read(field: Field): Expr {
  return { kind: 'field', field, type: field.type, traits: field.traits };
}

/** The value of a constant that is not NULL. */
export function constantOf(expr: Expr | undefined): string | undefined {
  return expr?.kind === 'constant' ? (expr.value ?? undefined) : undefined;
}

export function operandsOf(expr: Expr): readonly Expr[] {
  if (expr.kind === 'sql') return Object.values(expr.sql).flatMap(({ references }) => references);
  if (expr.kind === 'gather' && expr.over)
    return [...expr.args, ...expr.over.partition, ...expr.over.order.map(({ by }) => by)];
  return 'args' in expr ? expr.args : [];
}

/** The expression and everything in it, outermost first. */
export function partsOf(expr: Expr, found: Expr[] = []): Expr[] {
  found.push(expr);
  for (const operand of operandsOf(expr)) partsOf(operand, found);
  return found;
}

export function fieldsOf(expr: Expr): Field[] {
  const fields = new Set<Field>();
  for (const part of partsOf(expr)) if (part.kind === 'field') fields.add(part.field);
  return [...fields];
}

/** The conditions that must all hold for this one to. */
export function conjuncts(expr: Expr): readonly Expr[] {
  return expr.kind === 'call' && expr.builtin.name === 'and' ? expr.args.flatMap(conjuncts) : [expr];
}
