import type { CheckedCheck, Constraints } from '../../check/checked.ts';
import { isInteger, isNumber, type Type, typeName } from '../../model/type.ts';
import { conjuncts, constantOf, type Expr, type Field, type Spelling } from '../../rule/expr.ts';
import { matchingOf } from '../../rule/meaning/code-set.ts';
import { some } from '../definitions.ts';
import { bounds, custom, engineName, javaFormat } from './terms.ts';

export type Json = Record<string, unknown>;

/** What is promised of one stored column. */
export interface Promised {
  readonly field: Field;
  /** The column as its checks name it. */
  readonly checked: Field;
  readonly required: boolean;
  readonly keyPosition: number;
  readonly unique: boolean;
  readonly constraints: Pick<Constraints, 'codes' | 'checks' | 'onError'> | undefined;
  readonly spelling: Spelling | undefined;
  /** Rows that break a check are kept, unless the column says otherwise. */
  readonly warns: boolean;
}

export function customProperties(values: Json): readonly Json[] | undefined {
  return some(Object.entries(values).flatMap(([property, value]) => (value === undefined ? [] : { property, value })));
}

const severity = (warns: boolean): string => (warns ? 'warning' : 'error');

export const ownRule = ({ written }: CheckedCheck, warns: boolean): Json => ({
  type: 'custom',
  engine: engineName,
  implementation: written,
  severity: severity(warns),
});

function logicalType(type: Type): string {
  if (isNumber(type)) return isInteger(type) ? 'integer' : 'number';
  if (type.kind === 'timestamptz') return 'timestamp';
  return ['boolean', 'date', 'time', 'timestamp'].includes(type.kind) ? type.kind : 'string';
}

const widths: Partial<Record<Type['kind'], string>> = { smallint: 'i16', integer: 'i32', bigint: 'i64', double: 'f64' };

function typeOptions({ field: { type, traits }, spelling }: Promised): Json {
  const isMoment = type.kind.startsWith('time');
  return {
    format:
      widths[type.kind] ?? (spelling?.format && !isNumber(type) ? javaFormat(spelling.format.written) : undefined),
    maxLength: type.kind === 'text' ? type.length : undefined,
    timezone: isMoment ? type.kind === 'timestamptz' : undefined,
    defaultTimezone: isMoment ? traits.timezone : undefined,
  };
}

/** A reader of the contract takes its numbers for doubles, so only one that is safe as a double is written as one. */
function numberOf(text: string): number | undefined {
  return text.replace(/\D/g, '').replace(/^0+/, '').length <= 15 ? Number(text) : undefined;
}

/** The option of a logical type that says what a condition says. */
function optionFor(condition: Expr, field: Field): [string, unknown][] | undefined {
  if (condition.kind !== 'call') return undefined;
  const { name } = condition.builtin;
  const [subject, ...rest] = condition.args;
  const values = rest.map(constantOf);
  if (subject?.kind !== 'field' || subject.field !== field || values.includes(undefined)) return undefined;
  if (name === 'matches') return field.traits.ignoreCase ? undefined : [['pattern', `^(?:${values[0]})$`]];
  if (!/^(?:date|time|number|integer)/.test(logicalType(field.type))) return undefined;
  const keys =
    name === 'between'
      ? ['minimum', 'maximum']
      : Object.entries(bounds).flatMap(([key, is]) => (is === name ? key : []));
  const limits = values.map((value = '') => (isNumber(field.type) ? numberOf(value) : value));
  return keys.length > 0 && !limits.includes(undefined) ? keys.map((key, at) => [key, limits[at]]) : undefined;
}

/** The values of `column in (…)`, where the standard would compare them as the rule does. */
function listedIn(rule: Expr, field: Field): readonly unknown[] | undefined {
  if (rule.kind !== 'call' || rule.builtin.name !== 'in' || field.traits.ignoreCase) return undefined;
  const [subject, ...rest] = rule.args;
  const values = rest.map(constantOf).map((value) => (value && isNumber(field.type) ? numberOf(value) : value));
  const isPlain = subject?.kind === 'field' && subject.field === field && field.type.kind !== 'boolean';
  return isPlain && !values.includes(undefined) ? values : undefined;
}

const onlyValues = (validValues: readonly unknown[]): Json => ({
  type: 'library',
  metric: 'invalidValues',
  arguments: { validValues },
  mustBe: 0,
});

export function propertyOf(column: Promised): Json {
  const { field, checked, constraints, keyPosition } = column;
  const { type, traits, pii } = field;
  const warns = constraints?.onError ? constraints.onError === 'warn' : column.warns;
  const options = typeOptions(column);
  const quality: Json[] = [];
  if (constraints?.codes) {
    const matching = matchingOf(field);
    const codes = constraints.codes.spelt(matching);
    const validValues = matching === 'integer' ? codes.map((code) => numberOf(code) ?? code) : codes;
    const exact = onlyValues(validValues);
    // The standard compares exactly, so its metric would refuse values that are loaded.
    const loose = { type: 'text', description: `In any letter case, one of: ${codes.join(', ')}.` };
    quality.push({
      name: constraints.codes.name,
      ...(matching === 'folded' ? loose : exact),
      severity: severity(warns),
    });
  }
  for (const check of constraints?.checks ?? []) {
    const listed = listedIn(check.rule, checked);
    const parts = conjuncts(check.rule).map((part) => optionFor(part, checked));
    const said = parts.flatMap((part) => part ?? []);
    const isNew = said.every(([key], at) => !(key in options) && said.findIndex(([other]) => other === key) === at);
    if (!warns && isNew && !parts.includes(undefined)) Object.assign(options, Object.fromEntries(said));
    else quality.push(listed ? { ...onlyValues(listed), severity: severity(warns) } : ownRule(check, warns));
  }
  return {
    name: field.name,
    businessName: field.label,
    description: field.description,
    logicalType: logicalType(type),
    logicalTypeOptions: Object.values(options).some((value) => value !== undefined) ? options : undefined,
    physicalType: typeName(type).replace(/^text\(/, 'varchar('),
    required: column.required || undefined,
    unique: column.unique || undefined,
    ...(keyPosition > 0 && { primaryKey: true, primaryKeyPosition: keyPosition }),
    classification: pii?.length ? 'pii' : undefined,
    quality: some(quality),
    customProperties: customProperties({
      [custom.pii]: pii?.length === 1 ? pii[0] : some(pii ?? []),
      [custom.unit]: traits.unit?.kind === 'unit' ? traits.unit.name : undefined,
      [custom.caseSensitive]: traits.ignoreCase ? false : undefined,
    }),
  };
}
