import type { Report } from '../model/diagnostic.ts';
import type { Position, Text } from '../model/position.ts';
import type { Column, TargetColumn } from '../model/project.ts';
import { isNumber, type Type, typeName } from '../model/type.ts';
import { constantOf, type Expr, type Field, type Traits } from '../rule/expr.ts';
import { type CodeSet, holdsCodes, matchingOf } from '../rule/meaning/code-set.ts';
import { caseResults, codesAs } from '../rule/meaning/infer.ts';
import { conversionHint, measureOf, warnOfUndeclared } from '../rule/meaning/infer-units.ts';
import { differentUnits, type Measure, parseUnit, type Unit, unitHint } from '../rule/meaning/unit.ts';
import type { Vocabulary } from '../rule/meaning/vocabulary.ts';
import type { Context } from './context.ts';

type Typed = Pick<Field, 'type' | 'traits'>;

function declaredUnit(written: Text, type: Type, report: Report): Unit | undefined {
  const unit = parseUnit(written.value);
  // Text may hold a number that a rule casts.
  const fitting = isNumber(type) || type.kind === 'text' || type.kind === 'unknown';
  if (!unit) report('invalid-value', written, `\`${written.value}\` is not a unit.`, unitHint);
  else if (!fitting) report('invalid-value', written, `\`unit\` is for numbers, and this is ${typeName(type)}.`);
  return fitting ? unit : undefined;
}

function declaredCodes(written: Text, column: Typed, vocabulary: Vocabulary, report: Report): CodeSet | undefined {
  const set = vocabulary.codeSet(written.value, (message, hint) => report('unknown-name', written, message, hint));
  if (!set || column.type.kind === 'unknown') return undefined;
  const problem = holdsCodes(column.type)
    ? set.problem(matchingOf(column))
    : `\`codes\` is for text and integers, and this is ${typeName(column.type)}.`;
  if (problem) report('invalid-value', written, problem);
  return problem ? undefined : set;
}

/** The constants that a rule may give as they are. */
function constantResults(rule: Expr): string[] {
  if (rule.kind === 'case') return caseResults(rule.args).flatMap(constantResults);
  if (rule.kind === 'coalesce') return rule.args.flatMap(constantResults);
  const value = constantOf(rule);
  return value === undefined ? [] : [value];
}

function refuseStrangers(values: readonly string[], at: Position, column: Typed, report: Report): void {
  const set = column.traits.codes;
  for (const value of values)
    if (set && !set.has(value, matchingOf(column))) report('unknown-code', at, ...set.stranger(value));
}

/** The unit of a place that declares one and is filled by a rule, which must give it. */
export function storedUnit(
  written: Text,
  type: Type,
  rule: Expr,
  at: Position,
  context: Pick<Context, 'vocabulary' | 'report'>,
): Unit | undefined {
  const { vocabulary, report } = context;
  const unit = declaredUnit(written, type, report);
  if (!unit || !vocabulary) return unit;
  const [given] = differentUnits(measureOf(rule), unit) ?? [];
  if (given) {
    const message = `This value is in ${given.name}, but is stored as ${unit.name}.`;
    report('unit-mismatch', at, message, conversionHint(vocabulary, given, unit));
  }
  warnOfUndeclared([rule], unit, { vocabulary, report: (code, message, hint) => report(code, at, message, hint) });
  return unit;
}

function withCodes(
  column: Column,
  typed: Typed,
  unit: Measure | undefined,
  inherited: CodeSet | undefined,
  context: Context,
): Traits {
  const { vocabulary, report } = context;
  const codes = column.codes && vocabulary ? declaredCodes(column.codes, typed, vocabulary, report) : inherited;
  const traits =
    unit === typed.traits.unit && codes === typed.traits.codes ? typed.traits : { ...typed.traits, unit, codes };
  if (column.default) refuseStrangers([column.default.value], column.default, { type: typed.type, traits }, report);
  return traits;
}

/** A source column's traits, with its unit and its codes. */
export function sourceTraits(dataset: string, column: Column, typed: Typed, context: Context): Traits {
  if (!context.vocabulary) return typed.traits;
  const undeclared: Measure = { kind: 'undeclared', column: `${dataset}.${column.name.value}` };
  const unit = column.unit ? declaredUnit(column.unit, typed.type, context.report) : undeclared;
  return withCodes(column, typed, column.broken ? undefined : unit, undefined, context);
}

/** An output column's traits, with the unit and the codes that it declares or has from its rule. */
export function outputTraits(column: TargetColumn, typed: Typed, rule: Expr, context: Context): Traits {
  if (!context.vocabulary) return typed.traits;
  const at = column.rule ?? column.value ?? column.name;
  const unit = column.unit ? storedUnit(column.unit, typed.type, rule, at, context) : measureOf(rule);
  const traits = withCodes(column, typed, unit, codesAs(rule, typed.type), context);
  if (column.codes) refuseStrangers(constantResults(rule), at, { type: typed.type, traits }, context.report);
  return traits;
}

/** The set that an output's values must be tested against: its own, unless its rule proves that they are in it. */
export function unprovedCodes(field: Field, rule: Expr): CodeSet | undefined {
  const set = field.traits.codes;
  if (!set || rule.kind === 'constant') return undefined;
  const stricter = rule.traits.ignoreCase && !field.traits.ignoreCase;
  return codesAs(rule, field.type) === set && !stricter ? undefined : set;
}
