import { present } from '../model/errors.ts';
import { weaklyMemoized } from '../model/memoized.ts';
import { reachable } from '../model/reachable.ts';
import { scaleOf } from '../model/type.ts';
import { type Expr, type Field, fieldsOf } from '../rule/expr.ts';
import type { CheckedDataset, CheckedStep, CheckedTarget, Definition, Scan } from './checked.ts';
import { scansOf } from './inputs.ts';

export const definedBy = (step: CheckedStep): readonly Definition[] =>
  step.kind === 'derive' ? step.columns : step.kind === 'aggregate' ? [...step.by, ...step.measures] : [];

/** For each column that a target's steps or outputs define, the rules that it may come from. */
export function definitionsIn({ steps, outputs }: CheckedTarget): Map<Field, readonly Expr[]> {
  const definitions = new Map<Field, readonly Expr[]>();
  for (const step of steps) {
    if (step.kind === 'union') for (const { field, left, right } of step.columns) definitions.set(field, [left, right]);
    for (const { field, rule } of definedBy(step)) definitions.set(field, [rule]);
  }
  for (const { field, rule, default: fallback } of outputs)
    definitions.set(field, fallback ? [rule, fallback] : [rule]);
  return definitions;
}

/** The field that a rule copies, so that both print alike. */
export function copied(rule: Expr): Field | undefined {
  if (rule.kind === 'field') return rule.field;
  const [inner] = rule.kind === 'convert' ? rule.args : [];
  const family = ({ type }: Expr) =>
    ['smallint', 'integer', 'bigint'].includes(type.kind) ? 'integer' : `${type.kind} ${scaleOf(type)}`;
  return inner && family(inner) === family(rule) ? copied(inner) : undefined;
}

/** The column of a scan that a field is a copy of. */
export function originIn(scan: Scan, field: Field, definitions: Map<Field, readonly Expr[]>): Field | undefined {
  const place = scan.fields.indexOf(field);
  if (place >= 0) return scan.dataset.columns[place];
  const copies = (definitions.get(field) ?? []).map(copied);
  return copies.includes(undefined)
    ? undefined
    : copies.map((copy) => copy && originIn(scan, copy, definitions)).find(Boolean);
}

interface Tracing {
  readonly definitions: Map<Field, readonly Expr[]>;
  /** The columns of the scans, in their order. */
  readonly inputs: Map<Field, { readonly dataset: CheckedDataset; readonly column: Field; readonly place: number }>;
  /** Many paths may lead to one column of an inline target, so each is traced once. */
  readonly found: Record<'any' | 'copies', Map<Field, readonly Field[]>>;
}

const tracingOf = weaklyMemoized((target: CheckedTarget): Tracing => {
  const inputs: Tracing['inputs'] = new Map();
  for (const { dataset, fields } of scansOf(target))
    for (const [at, field] of fields.entries())
      inputs.set(field, { dataset, column: present(dataset.columns[at]), place: inputs.size });
  return { definitions: definitionsIn(target), inputs, found: { any: new Map(), copies: new Map() } };
});

/** The stored columns that a field of a target is made from, or is a copy of, through any inline targets. */
export function originsOf(target: CheckedTarget, field: Field, follow: 'any' | 'copies'): readonly Field[] {
  const { definitions, inputs, found } = tracingOf(target);
  const known = found[follow].get(field);
  if (known) return known;

  const fields = reachable([field], (each) =>
    (definitions.get(each) ?? []).flatMap((rule) => (follow === 'any' ? fieldsOf(rule) : (copied(rule) ?? []))),
  );
  const columns = [...fields]
    .flatMap((each) => inputs.get(each) ?? [])
    .sort((a, b) => a.place - b.place)
    .flatMap(({ dataset, column }) =>
      dataset.kind === 'target' && dataset.load === 'inline' ? originsOf(dataset, column, follow) : column,
    );
  const origins = [...new Set(columns)];
  found[follow].set(field, origins);
  return origins;
}
