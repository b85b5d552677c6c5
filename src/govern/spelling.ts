import type { CheckedDataset, CheckedStep, Scan } from '../check/checked.ts';
import { snakeCase } from '../formats/yaml/record.ts';
import { typeName } from '../model/type.ts';
import { type Expr, type Field, partsOf, type RawText } from '../rule/expr.ts';

const quote = JSON.stringify;

/** A part of a definition as its author would write it, without positions. Undefined if it says nothing. */
export function spelt(value: unknown): string | undefined {
  if (value === undefined || value === null) return undefined;
  if (typeof value !== 'object') return String(value);
  if (Array.isArray(value)) return value.length > 0 ? `[${value.map(spelt).join(', ')}]` : undefined;
  if ('start' in value) return 'value' in value ? String(value.value) : undefined;
  const parts = Object.entries(value).flatMap(([key, each]) => {
    const text = spelt(each);
    return text === undefined ? [] : `${snakeCase(key)}: ${text}`;
  });
  return parts.length > 0 ? `{ ${parts.sort().join(', ')} }` : undefined;
}

export const unordered = (items: readonly string[]): string | undefined =>
  items.length > 0 ? quote(items.toSorted()) : undefined;

export function rawText<Reference>(sql: RawText<Reference>, name: (reference: Reference) => string): string {
  const texts = Object.entries(sql).map(([dialect, { texts, references }]) =>
    // Only the ends are trimmed: a line break before a reference may end a comment.
    quote([dialect, texts.join('\0').replaceAll('\r\n', '\n').trim(), references.map(name)]),
  );
  return texts.sort().join();
}

/** Spells checked rules with each name resolved, so that labels, aliases and the way a rule is typed do not show. */
export class Speller {
  readonly #names = new Map<Field, string>();
  readonly #taken = new Map<string, number>();
  #concepts: string[] = [];
  #copies: ReadonlyMap<Field, Expr> | undefined;
  readonly #codes: (name: string) => string;
  readonly #param: (name: string) => string;
  /** All but the automatic joins, which are a part of the names of their columns. */
  readonly steps: string[] = [];
  /** The rules of derived columns and measures. */
  readonly derived = new Map<string, { readonly field: Field; readonly rule: string; readonly concepts: string[] }>();

  constructor(codes: (name: string) => string, param: (name: string) => string) {
    this.#codes = codes;
    this.#param = param;
  }

  /** The concepts in what was spelt since the last call, derived columns aside. */
  takeConcepts(): string[] {
    return this.#concepts.splice(0);
  }

  #distinct(name: string): string {
    const count = (this.#taken.get(name) ?? 0) + 1;
    this.#taken.set(name, count);
    return count > 1 ? `${name}#${count}` : name;
  }

  name(fields: readonly Field[], qualifier: string): void {
    for (const field of fields) this.#names.set(field, `${qualifier}.${quote(field.name)}`);
  }

  scan({ dataset, fields, knownAt }: Pick<Scan, 'dataset' | 'fields' | 'knownAt'>): string {
    const name = this.#distinct(dataset.name);
    this.name(fields, name);
    return knownAt ? `${name} known at ${this.rule(knownAt)}` : name;
  }

  readonly #list = (rules: readonly Expr[]) => rules.map(this.rule).join(', ');

  readonly rule = (expr: Expr): string => {
    if (expr.concepts) this.#concepts.push(...expr.concepts);
    switch (expr.kind) {
      case 'field': {
        const copy = this.#copies?.get(expr.field);
        return copy ? this.rule(copy) : (this.#names.get(expr.field) ?? quote(expr.field.name));
      }
      case 'constant':
        return expr.value === null ? 'null' : `${expr.type.kind} ${quote(expr.value)}`;
      case 'param':
        return `params.${expr.name}(${this.#param(expr.name)})`;
      case 'now':
      case 'run id':
      case 'invalid':
        return expr.kind;
      case 'call': {
        const { name, codes } = expr.builtin;
        const zones = expr.args.map(({ traits }) => traits.timezone ?? '').join('');
        return `${name}${codes ? this.#codes(codes) : ''}(${this.#list(expr.args)})${zones}`;
      }
      case 'case':
      case 'coalesce':
      case 'try':
        return `${expr.kind}(${this.#list(expr.args)})`;
      case 'convert': {
        const { format, decimal, thousands, timezone } = expr.spelling;
        const how = spelt({ format: format?.written, decimal, thousands, timezone }) ?? '';
        return `cast(${this.#list(expr.args)} as ${typeName(expr.type)}${how})`;
      }
      case 'gather': {
        const { builtin, distinct, ignoreNulls, over } = expr;
        const order = over?.order.map(({ by, descending, nulls }) => [this.rule(by), descending, nulls]);
        const window = over ? ` over ${quote([this.#list(over.partition), order, over.frame])}` : '';
        return `${builtin.name}(${distinct ? 'distinct ' : ''}${this.#list(expr.args)}${ignoreNulls ? ' ignore nulls' : ''})${window}`;
      }
      case 'apply':
        return `apply(${expr.params.map(({ name }) => quote(name))} => ${this.rule(expr.body)}; ${this.#list(expr.args)})`;
      case 'sql':
        return `sql(${rawText(expr.sql, this.rule)})`;
    }
  };

  /** The rule of an output, in which an earlier output that only copies an input is that input. */
  output(rule: Expr, copies: ReadonlyMap<Field, Expr>): string {
    this.#copies = copies;
    const text = this.rule(rule);
    this.#copies = undefined;
    return text;
  }

  #define(field: Field, rule: Expr): void {
    const name = this.#distinct(field.name);
    // A window sees the rows that are left at its step.
    const place = partsOf(rule).some(({ kind }) => kind === 'gather' || kind === 'sql') ? `@${this.steps.length}` : '';
    const outer = this.takeConcepts();
    this.derived.set(name, { field, rule: this.rule(rule) + place, concepts: this.takeConcepts() });
    this.#concepts = outer;
    this.#names.set(field, `derived.${quote(name)}`);
  }

  step(step: CheckedStep): void {
    const said = this.#step(step);
    if (said) this.steps.push(said);
  }

  #step(step: CheckedStep): string | null {
    switch (step.kind) {
      case 'derive':
        for (const { field, rule } of step.columns) this.#define(field, rule);
        return null;
      case 'filter':
        return `filter ${this.rule(step.rule)}`;
      case 'join': {
        const { scan, type, missing, many, onError, automatic } = step;
        const name = automatic ? scan.dataset.name : this.scan(scan);
        if (automatic) this.name(scan.fields, name);
        const join = `${type} join ${name} on ${this.rule(step.on)} ${quote([missing, many, onError])}`;
        if (automatic) this.name(scan.fields, `(${join})`);
        return automatic ? null : join;
      }
      case 'aggregate': {
        const by = unordered(step.by.map(({ rule }) => this.rule(rule)));
        for (const { field, rule } of step.by) this.#names.set(field, `by(${this.rule(rule)})`);
        for (const { field, rule } of step.measures) this.#define(field, rule);
        return `aggregate ${by} ${this.#list(step.together)}`;
      }
      case 'latest':
        return `latest ${unordered(step.per.map(this.rule))} by ${this.#list(step.by)}`;
      case 'union': {
        const name = this.scan(step.scan);
        for (const { field, left, right } of step.columns)
          this.#names.set(field, `union(${this.rule(left)}, ${this.rule(right)})`);
        return `union ${name}`;
      }
      case 'moments':
        return `moments ${this.#list([step.first, step.last])} ${step.every}`;
    }
  }
}

export const nameOf = ({ name }: Pick<CheckedDataset, 'name'>): string => name;

/** The columns that a spelt rule reads, in turn. Quotes are escaped where one spelling lies in another. */
export const columnsIn = (spelling: string): string =>
  spelling.match(/[\p{L}\p{M}\p{N}_#]*\.\\*"[^"]*"/gu)?.join() ?? '';
