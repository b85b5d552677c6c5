import type { Definition } from '../../check/checked.ts';
import { type Expr, fieldsOf } from '../../rule/expr.ts';
import { and, FALSE, form, or, over, text, unless } from '../../sql/build.ts';
import type { Sql } from '../../sql/tree.ts';
import { anyOf, deciding, type Fault, rejectedBy } from '../faults.ts';
import type { Planner, Rows } from '../rows.ts';
import { gathersIn, Work } from '../work.ts';

/** The faults of a value whose windows leave out a rejected row. */
function lackingRows(work: Work, { aside }: Rows, { field: { name }, rule }: Definition): Fault[] {
  const message = 'A row of its window is faulty.';
  const site = { code: 'group_rejected', column: name, message, value: text(null), voids: true } as const;
  return (['block', 'quarantine'] as const).flatMap((policy) => {
    const lost = and(anyOf(work.charges.filter((charge) => charge.policy === policy)), unless(aside));
    if (lost === FALSE) return [];
    const windows = gathersIn(rule).map((each) => {
      const partition = work.prepareWindow(each, name).partition.filter(({ kind }) => kind !== 'literal');
      return work.bench.define(`${name}_partial`, over(form('bool_or($1)', lost), { partition }));
    });
    return { site, when: and(or(...windows), unless(work.rejected())), policy };
  });
}

export function derive(planner: Planner, rows: Rows, columns: readonly Definition[]): Rows {
  const work = new Work(planner, rows);
  const waiting = new Map(columns.map((column) => [column.field, column]));
  const ready = ({ rule }: Definition) => fieldsOf(rule).every((field) => !waiting.has(field));
  function define({ field, rule }: Definition, unknown: readonly Fault[] = []): void {
    const made = work.lower(rule, field.name);
    const value = unknown.length > 0 ? { sql: made.sql, faults: [...made.faults, ...unknown] } : made;
    work.values.set(field, { ...value, sql: work.bench.name(field.name, value.sql) });
    waiting.delete(field);
  }
  // Windows wait for each other, so that the order of the columns does not decide which rows they leave out.
  while (waiting.size > 0) {
    for (const column of waiting.values()) if (gathersIn(column.rule).length === 0 && ready(column)) define(column);
    const windowed = [...waiting.values()].filter(ready);
    for (const { field, rule } of windowed) for (const each of gathersIn(rule)) work.prepareWindow(each, field.name);
    // A rejected row is in no window, so it has no value that a key or a later step could take for real.
    const unknown = work.charges
      .filter(({ policy }) => policy !== 'warn')
      .map((charge) => ({ ...charge, voids: true }));
    for (const column of windowed)
      define(column, planner.joined ? [...unknown, ...lackingRows(work, rows, column)] : unknown);
  }
  return work.done('derive');
}

/** Keeps the rows that pass, and the rejected ones. Where `unsure`, a row that fails is not known to be unwanted. */
export function keepWhere(work: Work, rows: Rows, name: string, passes: Sql, unsure: Sql): Rows {
  const rejected = work.short('faulty', rejectedBy(work.charges));
  if (rejected === FALSE) return work.done(name, passes);
  const test = work.bench.share('passes', passes);
  const aside = work.flag('set_aside', or(rows.aside, and(unless(test), unless(unsure))));
  return { ...work.done(name, or(test, rejected)), aside };
}

export function filter(planner: Planner, rows: Rows, rule: Expr): Rows {
  const work = new Work(planner, rows);
  const { sql, faults } = work.lower(
    rule,
    fieldsOf(rule)
      .map(({ name }) => name)
      .join(', ') || 'filter',
  );
  work.charge(deciding(faults));
  return keepWhere(work, rows, 'filter', sql, work.voided(faults, 'filter'));
}
