import type { CheckedDataset, CheckedTarget } from '../../check/checked.ts';
import { scansOf } from '../../check/inputs.ts';
import { definitionsIn } from '../../check/origins.ts';
import { identifiersOf } from '../../govern/numbers.ts';
import { reachable } from '../../model/reachable.ts';
import { isNumber } from '../../model/type.ts';
import { type Expr, type Field, fieldsOf, partsOf } from '../../rule/expr.ts';

/** The share by which two sums of the same doubles are taken to differ at most, when they are added in another order. */
export const tolerance = 1e-9;

/** Every part of the rules of a target that a field is made by. */
function partsBehind(target: CheckedTarget, field: Field): Expr[] {
  const definitions = definitionsIn(target);
  const fields = reachable([field], (each) => definitions.get(each)?.flatMap(fieldsOf) ?? []);
  return [...fields].flatMap((each) => definitions.get(each) ?? []).flatMap((rule) => partsOf(rule));
}

/** Whether a column's total means something: it says how much, and not which thing. */
export const isMeasure = (target: CheckedTarget, field: Field): boolean =>
  isNumber(field.type) && !identifiersOf(target).has(field.name);

const addsDoubles = (part: Expr) =>
  part.type.kind === 'double' &&
  (part.kind === 'sql' || (part.kind === 'gather' && ['sum', 'avg'].includes(part.builtin.name)));

const wavering = new WeakMap<Field, boolean>();

/** Whether a double may come from a sum, whose last digits depend on the order in which the engine meets the rows. */
export function wavers(dataset: CheckedDataset, field: Field): boolean {
  if (field.type.kind !== 'double') return false;
  if (dataset.kind === 'source') return dataset.sql !== undefined;
  if (!wavering.has(field)) {
    const parts = partsBehind(dataset, field);
    const scans = scansOf(dataset);
    const reads = (used: Field) => parts.some((part) => part.kind === 'field' && part.field === used);
    const inherits = scans.some(({ dataset: input, fields }) =>
      input.columns.some((column, place) => reads(fields[place] ?? column) && wavers(input, column)),
    );
    wavering.set(field, inherits || parts.some(addsDoubles));
  }
  return wavering.get(field) === true;
}
