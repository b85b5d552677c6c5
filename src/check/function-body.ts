import type { FunctionDefinition, Slot } from '../model/library.ts';
import { suggest } from '../model/names.ts';
import { type Position, type Text, within } from '../model/position.ts';
import { type Type, types } from '../model/type.ts';
import { checkConversion, checkRule, type FunctionLibrary } from '../rule/check-rule.ts';
import { constant, type Expr, type Field, invalid, noTraits, read } from '../rule/expr.ts';
import { measureOf } from '../rule/meaning/infer-units.ts';
import { storedUnit } from './column-meaning.ts';
import type { Context } from './context.ts';
import { declaredType } from './declarations.ts';
import { indexOf } from './name-index.ts';
import { checkRawSql } from './raw-sql.ts';
import { expandTemplate } from './template.ts';

export type Surroundings = Pick<Context, 'report' | 'vocabulary'>;

export function slotField({ name, type: written, unit, label, description }: Slot, around: Surroundings): Field {
  const type = written ? declaredType(written, around.report) : types.unknown;
  const traits = unit ? { unit: storedUnit(unit, type, invalid, unit, around) } : noTraits;
  return { name: name.value, label, description, type, traits };
}

function implementation(
  { name, rule, sql }: FunctionDefinition,
  params: readonly Field[],
  { report, vocabulary }: Surroundings,
  functions: FunctionLibrary,
): Expr {
  const names = params.map((param) => param.name);
  function param(wanted: string, at: Position): Expr {
    const [found] = indexOf(params).find(wanted);
    if (found) return read(found);
    const hint = suggest(wanted, names) ?? 'A function sees only its `params`.';
    report('unknown-name', at, `\`${name.value}\` has no parameter \`${wanted}\`.`, hint);
    return invalid;
  }
  if (rule) {
    return checkRule(rule, {
      report,
      vocabulary,
      functions,
      resolve: (node, text) => param(node.parts.join('.'), within(text, node.start, node.end)),
    });
  }
  if (!sql) return constant(null, types.null);
  const variants = Object.entries(sql).flatMap(([dialect, written]): [string, Text][] => {
    const expanded = expandTemplate(written, names, report);
    return expanded ? [[dialect, expanded]] : [];
  });
  const raw = checkRawSql(Object.fromEntries(variants), (reference) => param(reference.value, reference), report);
  return variants.length < Object.keys(sql).length
    ? invalid
    : { kind: 'sql', sql: raw, type: types.unknown, traits: noTraits };
}

/** What a function gives for these parameters, in the type and the unit of its result. NULL until it is implemented. */
export function checkBody(
  definition: FunctionDefinition,
  params: readonly Field[],
  returns: Type,
  around: Surroundings,
  functions: FunctionLibrary,
): Expr {
  const given = implementation(definition, params, around, functions);
  const at = definition.rule ?? definition.name;
  const declared = definition.returns?.unit;
  const inferred = definition.rule && around.vocabulary ? measureOf(given) : undefined;
  const unit = declared ? storedUnit(declared, returns, given, at, around) : inferred;
  const result = checkConversion(given, returns, {}, at, around.report);
  return result === invalid ? invalid : { ...result, traits: unit ? { unit } : noTraits };
}
