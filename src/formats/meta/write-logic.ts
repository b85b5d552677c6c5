import type { CheckedJoin, CheckedTarget, OutputColumn, Scan } from '../../check/checked.ts';
import { qualifiersOf } from '../../check/directory.ts';
import { lastPart, nameKey } from '../../model/names.ts';
import type { JoinStep, TargetColumn } from '../../model/project.ts';
import { typeName } from '../../model/type.ts';
import { conjuncts, type Expr, type Field, fieldsOf, operandsOf } from '../../rule/expr.ts';
import { parseRule } from '../../rule/parse.ts';
import type { NameNode, Node } from '../../rule/syntax.ts';
import { ruleName } from '../../rule/written.ts';
import { columnOf, nodesOf, withNames } from './rule-text.ts';

interface Input {
  readonly source: string;
  readonly col: string;
}

/** Finds the datasets that the names in a target's rules belong to. */
export class Inputs {
  private readonly scans: readonly Scan[];
  private readonly owners = new Map<Field, Scan>();

  /** The outputs that hold an input just as it is. */
  private readonly copies = new Map<Field, Field>();
  /** Whether a rule reads an output that differs from the input of its name. */
  readonly areShadowed: boolean;

  constructor({ from, steps, outputs }: CheckedTarget) {
    this.scans = [from, ...steps.flatMap((step) => (step.kind === 'join' ? step.scan : []))];
    for (const scan of this.scans) for (const field of scan.fields) this.owners.set(field, scan);
    const meaning = ({ type, traits, pii }: Field) => [typeName(type), traits.timezone, traits.ignoreCase, pii].join();
    for (const { field, rule, default: fallback } of outputs)
      if (rule.kind === 'field' && !fallback && meaning(field) === meaning(rule.field))
        this.copies.set(field, rule.field);
    const names = new Set([...this.owners.keys()].map(({ name }) => nameKey(name)));
    const shadows = outputs
      .map(({ field }) => field)
      .filter((field) => names.has(nameKey(field.name)) && this.copies.get(field)?.name !== field.name);
    this.areShadowed = outputs.some(({ rule }) => fieldsOf(rule).some((field) => shadows.includes(field)));
  }

  /** Nothing for a computed column, or for one of a dataset that its name alone does not pick out of the row. */
  of(field: Field | undefined): Input | undefined {
    const scan = field && this.owners.get(field);
    if (!scan) return undefined;
    const { name } = scan.dataset;
    const isRival = (other: Scan) =>
      other !== scan && (other.dataset === scan.dataset || nameKey(other.alias) === nameKey(name));
    return this.scans.some(isRival) ? undefined : { source: name, col: field.name };
  }

  /** How a rule names a column that it copies. */
  spelling(field: Field): string {
    const scan = this.owners.get(field);
    return scan && scan.alias !== lastPart(scan.dataset.name) ? ruleName(scan.alias, field.name) : ruleName(field.name);
  }

  named({ parts }: NameNode, rule: Expr): Input | undefined {
    const [name, qualifier] = [nameKey(parts.at(-1) ?? ''), nameKey(parts.slice(0, -1).join('.'))];
    const found = fieldsOf(rule).filter((field) => {
      const scan = this.owners.get(field);
      const calledBy = scan ? [nameKey(scan.alias), ...qualifiersOf(scan.dataset.definition)] : [];
      return (
        [field.name, field.label].some((each) => each !== undefined && nameKey(each) === name) &&
        (qualifier === '' || calledBy.includes(qualifier))
      );
    });
    const inputs = new Set(found.map((field) => this.copies.get(field) ?? field));
    return inputs.size === 1 ? this.of([...inputs][0]) : undefined;
  }

  /** The condition of a join under full names, and the dataset on its left. Nothing where it cannot be said so. */
  condition({ on, scan }: CheckedJoin, step: JoinStep | undefined): { left: string; text: string } | undefined {
    const left = fieldsOf(on)
      .filter((field) => !scan.fields.includes(field))
      .map((field) => this.of(field))[0]?.source;
    const full = (input: Input | undefined) => input && columnOf(input.source, input.col);
    if (left === undefined || !this.of(scan.fields[0])) return undefined;
    if (step?.on) {
      const root = parseRule(step.on.value);
      const isFound = nodesOf(root).every((node) => node.kind !== 'name' || this.named(node, on));
      return isFound
        ? { left, text: withNames(step.on.value, root, (node) => full(this.named(node, on))).trim() }
        : undefined;
    }
    const pairs = conjuncts(on).map((part) =>
      part.kind === 'call' && part.builtin.name === '='
        ? operandsOf(part).map((side) => (side.kind === 'field' ? full(this.of(side.field)) : undefined))
        : [undefined],
    );
    return pairs.flat().includes(undefined)
      ? undefined
      : { left, text: pairs.map((pair) => pair.join(' = ')).join(' and ') };
  }
}

/** A constant as JSON, with its digits as they were written. */
function constantJson(node: Node): string | undefined {
  if (node.kind === 'string') return JSON.stringify(node.value);
  if (node.kind === 'null') return 'null';
  const isJson = node.kind === 'boolean' || (node.kind === 'number' && /^-?(?:0|[1-9]\d*)(?:\.\d+)?$/.test(node.value));
  return isJson ? node.value : undefined;
}

type Logic = readonly [kind: string, payload: string];

function specific(root: Node, { rule, field }: OutputColumn, inputs: Inputs): Logic | undefined {
  const inputOf = (node: Node | undefined) => (node?.kind === 'name' ? inputs.named(node, rule) : undefined);
  const copied = inputOf(root);
  if (copied) return ['copy', JSON.stringify(copied)];
  // A text that is converted by its column's `format` or `timezone` is more than a constant.
  const constant = root.kind === 'string' && field.type.kind !== 'text' ? undefined : constantJson(root);
  if (constant) return ['const', `{"value":${constant}}`];
  if (root.kind !== 'call' || root.over) return undefined;
  const [set, code] = [root.args[0], inputOf(root.args[1])];
  if (root.name === 'lookup' && root.args.length === 2 && set?.kind === 'string' && code)
    return ['lookup', JSON.stringify({ name: set.value, source: code.source, from: code.col })];
  if (root.name !== '||' && root.name !== 'coalesce') return undefined;
  const parts = root.args.map((node) => {
    const [input, value] = [inputOf(node), constantJson(node)];
    return input ? JSON.stringify(input) : value && `{"const":${value}}`;
  });
  return parts.includes(undefined) ? undefined : [root.name === '||' ? 'concat' : 'coalesce', `[${parts.join(',')}]`];
}

/** The most specific kind that fits a column, with its payload. Nothing for one that no rule fills. */
export function logicFor(output: OutputColumn, column: TargetColumn | undefined, inputs: Inputs): Logic | undefined {
  if (column?.value) return ['const', JSON.stringify({ value: column.value.value })];
  const sql = column?.sql && (column.sql.default ?? Object.values(column.sql)[0]);
  if (sql) return ['sql', sql.value];
  if (column?.rule) return specific(parseRule(column.rule.value), output, inputs) ?? ['sql', column.rule.value];
  const [copied] = fieldsOf(output.rule);
  const input = inputs.of(copied);
  return input ? ['copy', JSON.stringify(input)] : copied && ['sql', inputs.spelling(copied)];
}
