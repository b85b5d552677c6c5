import type { CheckedCheck, Constraints } from '../check/checked.ts';
import { toText } from '../rule/convert/to-text.ts';
import { type Field, fieldsOf } from '../rule/expr.ts';
import { and, coalesce, isNull, not, TRUE, text, unless, when } from '../sql/build.ts';
import type { Sql } from '../sql/tree.ts';
import { codeFault } from './codes.ts';
import { anyOf, type Fault, isVoiding, type Value, withPolicy } from './faults.ts';
import { shown } from './lower.ts';
import { fieldValue, type Unique } from './rows.ts';
import { comparable, type Work } from './work.ts';

/** The value that each test of a required column is about. */
const tested = new WeakMap<Sql, Sql>();

/** Where a value is NULL and none of its faults says why. Undefined if it is a copy of one that has this test. */
function unexplainedNull(work: Work, name: string, sql: Sql, faults: readonly Fault[]): Sql | undefined {
  const earlier = faults.filter(({ site }) => site.code === 'required');
  if (earlier.length > 1 && earlier.some(({ when }) => tested.get(when) === sql)) return undefined;
  const explained = anyOf(faults.filter((fault) => isVoiding(fault) || fault.site.code === 'required'));
  const test = and(isNull(sql), unless(work.short(`${name}_faulty`, explained)));
  // It gets a name, or its SQL would double with each inline target that the value goes through.
  const named = earlier.length > 1 ? work.bench.share(`${name}_missing`, test) : test;
  if (named.kind !== 'literal') tested.set(named, sql);
  return named;
}

/** A column's final value: NULL where it could not be made, with its default, and faulty where it is required. */
export function finalValue(
  work: Work,
  name: string,
  field: Field,
  given: Value,
  { required, default: fallback, onError }: Constraints,
): Value {
  const filled = fallback
    ? when(unless(work.voided(given.faults, name)), coalesce(given.sql, work.lower(fallback, field.name).sql))
    : work.settle(given, name);
  const sql = required || given.faults.length > 0 ? work.bench.share(name, filled) : work.bench.name(name, filled);
  const faults = withPolicy(given.faults, onError);
  const asStored = given.asStored === true && sql === given.sql;
  if (!required) return { sql, faults, settled: true, asStored };
  const site = {
    code: 'required',
    column: field.name,
    message: 'The column is required, but has no value.',
    value: text(null),
  } as const;
  const missing = fallback ? undefined : unexplainedNull(work, name, sql, given.faults);
  const absent: Fault[] = missing ? [{ site, when: missing, policy: onError, decisive: true }] : [];
  // A required value that could not be made cannot load as NULL.
  const strict = faults.map((fault) => (isVoiding(fault) ? { ...fault, decisive: true } : fault));
  return { sql, faults: [...strict, ...absent], settled: true, asStored };
}

/** The faults of a check: those of the values that it uses, and its own where it is false. */
export function checkFaults(work: Work, { name, written, rule, onError }: CheckedCheck, value?: Sql): readonly Fault[] {
  const result = work.lower(rule, name);
  const fields = fieldsOf(rule);
  const seen =
    value ??
    shown(
      fields.map((field) => fieldValue(work, field).sql),
      fields.map(({ type }) => type),
    );
  const site = {
    code: 'check_failed',
    column: name,
    message: `The check \`${written}\` is false.`,
    value: seen,
  } as const;
  const failed = work.bench.name(`${name}_failed`, and(not(result.sql), unless(work.voided(result.faults, name))));
  return withPolicy([...result.faults, { site, when: failed }], onError);
}

/** Adds the faults of each column's checks and codes to its value. All checks see the values as they were before any of them. */
export function addColumnChecks(
  work: Work,
  columns: readonly (Constraints & { readonly field: Field })[],
  asRead?: ReadonlyMap<Field, Sql>,
): void {
  const checked = columns
    .filter(({ checks, codes }) => checks.length > 0 || codes)
    .map(({ field, checks, codes, onError }) => {
      const value = fieldValue(work, field);
      const own = checks.flatMap((check) =>
        checkFaults(work, check, asRead?.get(field) ?? toText(value.sql, field.type)),
      );
      // Another column's fault leaves this value unchecked, but does not take it away.
      const foreign = (fault: Fault) => isVoiding(fault) && !value.faults.some(({ site }) => site === fault.site);
      const added = own.map((fault) => (foreign(fault) ? { ...fault, voids: false } : fault));
      if (codes) added.push(codeFault(work, field, value, codes, onError, asRead?.get(field)));
      return [field, { ...value, faults: [...new Set([...value.faults, ...added])] }] as const;
    });
  for (const [field, value] of checked) work.values.set(field, value);
}

export function uniqueOver(
  work: Work,
  fields: readonly Field[],
  ofDrivingRows: boolean,
  policy: Unique['policy'],
): Unique {
  const values = fields.map((field) => fieldValue(work, field).sql);
  return {
    names: fields.map(({ name }) => name).join(', '),
    keys: fields.map((field) => work.bench.name(`${field.name}_key`, comparable(fieldValue(work, field).sql, field))),
    types: fields.map(({ type }) => type),
    shown: shown(
      values,
      fields.map(({ type }) => type),
    ),
    among: TRUE,
    ofDrivingRows,
    policy,
  };
}
