import { type Expr, type Field, fieldsOf, operandsOf } from '../../rule/expr.ts';
import type { CheckedJoin, CheckedStep, CheckedUnion } from '../checked.ts';

export type Combination = CheckedJoin | CheckedUnion;

/** What a value is made from: the driving row, one joined dataset, or the rows as they are once combined. */
export type Need = 'driving' | CheckedJoin | 'combined';

/** The steps that made the rows, which an aggregate starts anew. */
const sinceAggregate = (steps: readonly CheckedStep[]) =>
  steps.slice(steps.findLastIndex(({ kind }) => kind === 'aggregate') + 1);

/** The joins and unions that the user wrote. */
export const combinations = (steps: readonly CheckedStep[]): Combination[] =>
  sinceAggregate(steps).filter(
    (step): step is Combination => step.kind === 'union' || (step.kind === 'join' && !step.automatic),
  );

const seeNull = new Set([
  ...['is null', 'is not null', 'is distinct from', 'and', 'or', 'in', 'between'],
  ...['concat', 'concat_ws', 'greatest', 'least'],
]);

/** Whether a rule may give a value where a join found no row, which it could not do before that join. */
function answersMiss(rule: Expr): boolean {
  if (rule.kind === 'case' || rule.kind === 'coalesce' || rule.kind === 'sql') return true;
  if (rule.kind === 'apply' && answersMiss(rule.body)) return true;
  return (rule.kind === 'call' && seeNull.has(rule.builtin.name)) || operandsOf(rule).some(answersMiss);
}

const hasWindow = (rule: Expr): boolean => rule.kind === 'gather' || operandsOf(rule).some(hasWindow);

const merged = (needs: readonly Need[]): Need =>
  needs.every((need) => need === needs[0]) ? (needs[0] ?? 'driving') : 'combined';

/** What a rule needs that stands after these steps. */
export function needOf(rule: Expr, steps: readonly CheckedStep[]): Need {
  const needs = new Map<Field, Need>();
  let [combined, full] = [false, false];
  const ofFields = (fields: readonly Field[]) => merged(fields.map((field) => needs.get(field) ?? 'driving'));
  function of(expr: Expr): Need {
    if (combined && hasWindow(expr)) return 'combined';
    const fields = fieldsOf(expr);
    const need = ofFields(fields);
    const mayBeMissing = full || (typeof need === 'object' && need.type === 'left' && need.missing !== 'fault');
    return mayBeMissing && (fields.length === 0 || answersMiss(expr)) ? 'combined' : need;
  }
  for (const step of sinceAggregate(steps)) {
    if (step.kind === 'derive') for (const column of step.columns) needs.set(column.field, of(column.rule));
    if (step.kind === 'union') {
      for (const { field, left } of step.columns) if (of(left) !== 'driving') needs.set(field, 'combined');
      combined = true;
    }
    if (step.kind !== 'join') continue;
    const { fields } = step.scan;
    // What a reference leads to is at hand wherever that reference is.
    const need = step.automatic ? ofFields(fieldsOf(step.on).filter((field) => !fields.includes(field))) : step;
    for (const field of fields) needs.set(field, need);
    combined ||= !step.automatic;
    full ||= step.type === 'full';
  }
  return of(rule);
}
