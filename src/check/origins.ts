import { reachable } from '../model/reachable.ts';
import { scaleOf } from '../model/type.ts';
import { type Expr, type Field, fieldsOf } from '../rule/expr.ts';
import type { CheckedStep, CheckedTarget, Definition, Scan } from './checked.ts';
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
function copied(rule: Expr): Field | undefined {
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

/** The stored columns that a field of a target is made from, or is a copy of, through any inline targets. */
export function originsOf(target: CheckedTarget, field: Field, follow: 'any' | 'copies'): Field[] {
  const definitions = definitionsIn(target);
  const fields = reachable([field], (each) =>
    (definitions.get(each) ?? []).flatMap((rule) => (follow === 'any' ? fieldsOf(rule) : (copied(rule) ?? []))),
  );

  return scansOf(target).flatMap(({ dataset, fields: own }) => {
    const columns = own.flatMap((each, place) => (fields.has(each) ? (dataset.columns[place] ?? []) : []));
    return dataset.kind === 'target' && dataset.load === 'inline'
      ? columns.flatMap((column) => originsOf(dataset, column, follow))
      : columns;
  });
}
