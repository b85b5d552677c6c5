import type { Report } from '../model/diagnostic.ts';
import { suggest } from '../model/names.ts';
import type { Text } from '../model/position.ts';
import type { Column, Dataset } from '../model/project.ts';
import { isDated, type Type, typeName, types } from '../model/type.ts';
import { parseType } from '../model/type-spelling.ts';
import { checkCondition, type RuleContext } from '../rule/check-rule.ts';
import { readConstant, spellingHint } from '../rule/constants.ts';
import { type DateFormat, formatHint, parseDateFormat, readingProblem } from '../rule/date-format.ts';
import { constant, type Expr, type Field, invalid, operandsOf, partsOf, type Traits } from '../rule/expr.ts';
import { zoneProblem } from '../rule/zones.ts';
import type { CheckedCheck } from './checked.ts';
import { indexOf } from './name-index.ts';

export function declaredType(written: Text, report: Report): Type {
  const type = parseType(written.value);
  if (!('problem' in type)) return type;
  report('unknown-type', written, type.problem, type.hint);
  return types.unknown;
}

export function declaredConstant(written: Text, type: Type, report: Report): Expr {
  const value = readConstant(written.value, type);
  if (value !== undefined) return constant(value, type);
  report(
    'type-mismatch',
    written,
    `\`${written.value}\` is not a value of type ${typeName(type)}.`,
    spellingHint(type),
  );
  return invalid;
}

/** What a column says of itself, over what it would inherit. */
export function declaredTraits({ timezone, caseSensitive }: Column, inherited: Traits, report: Report): Traits {
  if (!timezone && caseSensitive === undefined) return inherited;
  const hint = timezone && zoneProblem(timezone.value);
  if (timezone && hint) report('invalid-value', timezone, `\`${timezone.value}\` is not a time zone.`, hint);
  return {
    ...inherited,
    timezone: hint ? 'UTC' : (timezone?.value ?? inherited.timezone),
    ...(timezone && { declaresZone: true }),
    ignoreCase: caseSensitive === undefined ? inherited.ignoreCase : !caseSensitive,
  };
}

/** The `format` of a column that converts between these types. */
export function declaredFormat(written: Text, from: Type, to: Type, report: Report): DateFormat | undefined {
  const temporal = (type: Type) => isDated(type) || type.kind === 'time' || type.kind === 'unknown';
  const format = parseDateFormat(written.value);
  if (typeof format === 'string') {
    report('invalid-value', written, format, formatHint);
    return undefined;
  }
  const reads = !temporal(from) && to.kind !== 'unknown';
  const problem =
    reads && (temporal(to) ? readingProblem(format, to) : '`format` is for dates and times, and this column has none.');
  if (problem) report('invalid-value', written, problem);
  return format;
}

/** The columns that a key such as `key` or `unique` lists. Empty if one is not found. */
export function listedFields(
  names: readonly Text[],
  columns: readonly Field[],
  incomplete: boolean,
  report: Report,
): Field[] {
  const fields = names.flatMap((name) => {
    const found = indexOf(columns).find(name.value);
    if (found.length > 1)
      report('ambiguous-name', name, `\`${name.value}\` could be more than one column.`, 'Spell it exactly.');
    if (found.length === 0 && !incomplete) {
      report(
        'unknown-name',
        name,
        `This dataset has no column \`${name.value}\`.`,
        name.value.includes(',')
          ? `A list goes in brackets: \`[${name.value}]\`.`
          : suggest(
              name.value,
              columns.map((column) => column.name),
            ),
      );
    }
    return found.slice(0, 1);
  });
  return fields.length === names.length ? [...new Set(fields)] : [];
}

export function columnChecks({ name, check = [], onError }: Column, context: RuleContext): CheckedCheck[] {
  return check.map((rule) => ({ name: name.value, written: rule.value, rule: checkCondition(rule, context), onError }));
}

/** The columns that a rule reads outside its aggregates. */
export function ungatheredFields(expr: Expr): Field[] {
  if (expr.kind === 'field') return [expr.field];
  return expr.kind === 'gather' ? [] : operandsOf(expr).flatMap(ungatheredFields);
}

export const gathers = (expr: Expr): boolean => partsOf(expr).some(({ kind }) => kind === 'gather');

/** A dataset's `checks`: those about one row, and those that aggregate and so are about the whole load. */
export function datasetChecks(
  { checks = [] }: Dataset,
  context: RuleContext,
): { rowChecks: CheckedCheck[]; loadChecks: CheckedCheck[] } {
  const rowChecks: CheckedCheck[] = [];
  const loadChecks: CheckedCheck[] = [];
  for (const { name, rule: written, onError } of checks) {
    const rule = checkCondition(written, { ...context, allows: 'aggregates' });
    const whole = gathers(rule);
    const [loose] = whole ? ungatheredFields(rule) : [];
    if (loose)
      context.report(
        'misplaced',
        written,
        `This check is about the whole load, but \`${loose.name}\` is about one row.`,
        'Put it inside an aggregate, such as `max(…)`.',
      );
    if (whole && onError && onError !== 'block')
      context.report('invalid-value', name, 'A check of the whole load always blocks.', 'Remove its `on_error`.');
    (whole ? loadChecks : rowChecks).push({ name: name.value, written: written.value, rule, onError });
  }
  return { rowChecks, loadChecks };
}
