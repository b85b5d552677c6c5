import type { CheckedJoin, Inference } from '../../check/checked.ts';
import { present } from '../../model/errors.ts';
import type { Field } from '../../rule/expr.ts';
import { and, form, notNull, ordered, TRUE, unless, unordered, when } from '../../sql/build.ts';
import type { Sql } from '../../sql/tree.ts';
import { anyOf, faultsOf, rejectedBy, type Value } from '../faults.ts';
import { memberValue } from '../member.ts';
import { emit } from '../query/emit.ts';
import type { Planner, Rows } from '../rows.ts';
import { comparable, keysFor, Work } from '../work.ts';

/** Notes the keys that sound rows ask a join for, each with the earliest moment. */
export function noteAsked(planner: Planner, rows: Rows, inference: Inference): void {
  const { into, key, moment } = inference;
  const work = new Work(planner, rows);
  const values = [...key, ...(moment ? [moment] : [])].map((expr) => work.lower(expr, 'asked'));
  const sqls = values.map(({ sql }) => work.bench.define('asked', sql));
  const compared = into.key.map((field, index) => comparable(present(sqls[index]), field));
  const keys = into.key.map((field, index) => {
    const sql = present(sqls[index]);
    return {
      sql: compared[index] === sql ? sql : unordered(form('min($1)', ordered(sql, field.type)), field.type),
      as: field.name,
    };
  });
  const groupBy = compared.flatMap((sql, index) => keysFor(planner.setting, sql, into.key[index]?.type));
  const start = moment ? [{ sql: form('min($1)', present(sqls.at(-1))), as: 'valid_from' }] : [];
  const where = and(...sqls.map(notNull), unless(anyOf(faultsOf(values))), unless(rejectedBy(rows.charges)));
  planner.asked.push({
    inference,
    stages: [...planner.stages],
    query: emit(work.done('asked').layer, [...keys, ...start], { where, groupBy }),
  });
}

/** Gives a row the values of the joined target's unknown member, except where it `keeps` those that were joined. */
export function orMember(
  { scan: { dataset, fields } }: CheckedJoin,
  keeps: Sql,
  brought: readonly [Field, Value][],
): readonly [Field, Value][] {
  if (dataset.kind === 'source' || keeps === TRUE) return brought;
  return brought.map(([field, value]) => {
    const column = present(dataset.columns[fields.indexOf(field)]);
    return dataset.unknownMember?.has(column)
      ? [field, { sql: when(keeps, value.sql, memberValue(dataset, column)), faults: value.faults }]
      : [field, value];
  });
}
