import type { CheckedAggregate, CheckedCheck, Definition } from '../../check/checked.ts';
import { present } from '../../model/errors.ts';
import { toText } from '../../rule/convert/to-text.ts';
import type { Expr, Field } from '../../rule/expr.ts';
import { form, not, op, or, ordered, text, unordered } from '../../sql/build.ts';
import type { Sql } from '../../sql/tree.ts';
import { anyOf, faultsOf, settle, sound, type Value } from '../faults.ts';
import { jsonObject } from '../json.ts';
import { acceptedLayer, judge } from '../judge.ts';
import { lower } from '../lower.ts';
import { redacted } from '../masks.ts';
import { Bench } from '../query/bench.ts';
import { emit } from '../query/emit.ts';
import type { Def, Layer } from '../query/layer.ts';
import { fieldValue, type Planner, type Rows, unjudged } from '../rows.ts';
import { aggregateCall } from '../windows.ts';
import { comparable, gathersIn, keysFor, nameOf, Work } from '../work.ts';

/** Computes measures over groups. `argument` gives an aggregate's argument as a column of the input. */
function measure(
  planner: Planner,
  input: Layer,
  by: readonly (Definition & { readonly sql: Sql })[],
  measures: readonly Definition[],
  argument: (expr: Expr) => Sql,
): { layer: Layer; values: Map<Field, Value> } {
  const { graph, setting } = planner;
  const defs: Def[] = [];
  function grouped(name: string, sql: Sql): Sql {
    const reference = graph.column(name);
    defs.push({ name: reference.name, sql });
    return reference;
  }
  const values = new Map<Field, Value>();
  const keys = by.flatMap(({ field, rule, sql }) => {
    const key = comparable(sql, rule);
    // Of several spellings that count as one, the lowest stands for the group.
    const value = sound(
      grouped(field.name, key === sql ? sql : unordered(form('min($1)', ordered(sql, field.type)), field.type)),
    );
    values.set(field, value);
    if (rule.kind === 'field') values.set(rule.field, value);
    return keysFor(setting, key, field.type);
  });
  const bench = new Bench(graph);
  for (const { field, rule } of measures) {
    const value = lower(rule, {
      setting,
      subject: field.name,
      field: (used) => fieldValue({ values }, used),
      share: (sql) => bench.share(`${field.name}_part`, sql),
      gather: (expr) => ({
        args: expr.args.map(argument),
        apply: (name, ...args) => grouped(`${field.name}_${name}`, aggregateCall(name, args, expr)),
      }),
    });
    values.set(field, { ...value, sql: bench.name(field.name, value.sql) });
  }
  return { layer: bench.finish('measure', graph.layer('aggregate', { kind: 'group', input, by: keys, defs })), values };
}

export function aggregate(planner: Planner, rows: Rows, { by, measures, together }: CheckedAggregate): Rows {
  const work = new Work(planner, rows);
  const inputs = new Map<Expr, Sql>();
  // A constant becomes a column too, since `group by 1` would mean something else.
  const asColumn = (name: string, sql: Sql) =>
    sql.kind === 'literal' ? work.bench.define(name, sql) : work.bench.name(name, sql);
  for (const { field, rule } of by) inputs.set(rule, asColumn(field.name, work.decide(rule, field.name).sql));
  for (const { field, rule } of measures) {
    for (const arg of gathersIn(rule).flatMap(({ args }) => args)) {
      const value = work.lower(arg, field.name);
      work.charge(faultsOf([value]));
      inputs.set(arg, asColumn(nameOf(arg, field.name), settle(value)));
    }
  }
  const wanted = [...new Set(inputs.values())];
  const texts = new Set([...inputs].flatMap(([{ type }, sql]) => (type.kind === 'text' ? sql : [])));
  const judged = judge(
    planner,
    work.done('prepare'),
    wanted.map((sql, index) => ({
      sql,
      as: sql.kind === 'column' ? sql.name : `value_${index}`,
      isText: texts.has(sql),
    })),
    together,
  );
  const staged = (expr: Expr) => present(judged.columns[wanted.indexOf(present(inputs.get(expr)))]);
  const { layer, values } = measure(
    planner,
    acceptedLayer(planner, judged),
    by.map((each) => ({ ...each, sql: staged(each.rule) })),
    measures,
    staged,
  );

  const described = (value: (definition: Definition) => Sql) =>
    jsonObject(by.map((each) => [each.field.name, toText(value(each), each.field.type)]));
  const groupOf = (value: (definition: Definition) => Sql) =>
    op(
      '||',
      text(`${planner.segments.length}`),
      described((each) => comparable(value(each), each.rule)),
    );
  const after = ({ field }: Definition) => fieldValue({ values }, field).sql;
  return {
    layer,
    values,
    ...unjudged,
    sourceRow: jsonObject(
      by.map((each) => {
        const written = toText(after(each), each.field.type);
        return [each.field.name, planner.graph.secrecyOf(written) === 'concealed' ? redacted(written) : written];
      }),
    ),
    feeds: [{ segment: judged.segment, group: groupOf(({ rule }) => staged(rule)) }],
    origin: groupOf(after),
    distinct: by.map(after),
  };
}

/** Plans the checks that are about a whole load, over rows whose values are all that there is to see. */
export function planLoadChecks(planner: Planner, rows: Rows, checks: readonly CheckedCheck[]): void {
  for (const check of planner.mode === 'query' ? [] : checks) {
    const work = new Work(planner, rows);
    const inputs = new Map(
      gathersIn(check.rule).flatMap(({ args }) =>
        args.map((arg) => [arg, work.bench.name(check.name, settle(work.lower(arg, check.name)))]),
      ),
    );
    const field: Field = { name: check.name, type: check.rule.type, traits: check.rule.traits };
    const { layer, values } = measure(planner, work.done('prepare').layer, [], [{ field, rule: check.rule }], (arg) =>
      present(inputs.get(arg)),
    );
    const { sql, faults } = fieldValue({ values }, field);
    planner.loadChecks.set(check, emit(layer, [{ sql: or(not(sql), anyOf(faults)) }]));
  }
}
