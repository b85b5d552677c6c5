import { isNumber } from '../../model/type.ts';
import { constantOf, type Expr } from '../expr.ts';
import { differentUnits, type Measure, multiplied, plain, ratio, type Unit } from './unit.ts';
import type { Vocabulary } from './vocabulary.ts';

/** How findings about the operands of one operation are reported. */
export interface Meeting {
  readonly vocabulary: Vocabulary;
  readonly report: (code: 'unit-mismatch' | 'unit-unresolved', message: string, hint: string, operand: Expr) => void;
}

export function measureOf(expr: Expr): Measure | undefined {
  return expr.kind === 'constant' || expr.kind === 'param' ? (expr.traits.unit ?? plain) : expr.traits.unit;
}

export function conversionHint({ conversions }: Vocabulary, from: Unit, to: Unit): string {
  return conversions.between(from, to)
    ? `Write \`convert(…, '${to.name}')\`.`
    : `If one is a multiple of the other, declare that under \`units\` and write \`convert(…, '${to.name}')\`.`;
}

/** Warns, once in a project, of each column with no unit that meets one. */
export function warnOfUndeclared(operands: readonly Expr[], unit: Unit, { vocabulary, report }: Meeting): void {
  for (const operand of operands) {
    const measure = measureOf(operand);
    if (measure?.kind !== 'undeclared' || !isNumber(operand.type) || vocabulary.unresolved.has(measure)) continue;
    vocabulary.unresolved.add(measure);
    const hint = 'Declare its `unit` in the source. A ratio has `unit: 1`.';
    report('unit-unresolved', `\`${measure.column}\` has no unit, but meets a value in ${unit.name}.`, hint, operand);
  }
}

const firstUnit = (measures: readonly (Measure | undefined)[]) => measures.find((each) => each?.kind === 'unit');

/** The measure of a result whose operands have no unit. */
function withoutUnits(measures: readonly (Measure | undefined)[]): Measure | undefined {
  return measures.find((each) => each?.kind === 'undeclared') ?? (measures.includes(undefined) ? undefined : plain);
}

/** The measure of values that are added, compared or merged. `false`, after a report, if they disagree. */
export function sharedMeasure(operands: readonly Expr[], meeting: Meeting): Measure | undefined | false {
  const measures = operands.map(measureOf);
  const unit = firstUnit(measures);
  if (!unit) return withoutUnits(measures);
  for (const operand of operands) {
    const [other] = differentUnits(measureOf(operand), unit) ?? [];
    if (!other) continue;
    const hint = conversionHint(meeting.vocabulary, other, unit);
    meeting.report('unit-mismatch', `This is in ${other.name}, but it meets ${unit.name}.`, hint, operand);
    return false;
  }
  warnOfUndeclared(operands, unit, meeting);
  return unit;
}

/** The measure of a product, or with an exponent of -1 of a quotient. */
export function productMeasure(operands: readonly Expr[], exponent: 1 | -1, meeting: Meeting): Measure | undefined {
  const measures = operands.map(measureOf);
  const unit = firstUnit(measures);
  if (!unit) return withoutUnits(measures);
  warnOfUndeclared(operands, unit, meeting);
  const [a, b] = measures.map((each) => (each?.kind === 'plain' ? ratio : each));
  return a?.kind === 'unit' && b?.kind === 'unit' ? multiplied(a, b, exponent) : undefined;
}

export function powerMeasure(operands: readonly Expr[]): Measure | undefined {
  const measures = operands.map(measureOf);
  const [base] = measures;
  if (base?.kind !== 'unit') return withoutUnits(measures.filter((each) => each?.kind !== 'unit'));
  if (base.name === ratio.name) return base;
  const exponent = Number(constantOf(operands[1]));
  return Number.isInteger(exponent) && Math.abs(exponent) < 100 ? multiplied(ratio, base, exponent) : undefined;
}
