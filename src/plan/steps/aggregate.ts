import type { CheckedAggregate, CheckedCheck, Definition } from '../../check/checked.ts';
import { present } from '../../model/errors.ts';
import { toText } from '../../rule/convert/to-text.ts';
import type { Expr, Field } from '../../rule/expr.ts';
import { and, FALSE, form, not, op, or, ordered, TRUE, text, unless, unordered } from '../../sql/build.ts';
import type { Sql } from '../../sql/tree.ts';
import { anyOf, type Fault, faultsOf, only, type Site, settle, sound, type Value, voided } from '../faults.ts';
import { jsonObject } from '../json.ts';
import { acceptedLayer, judge } from '../judge.ts';
import { lower, shown } from '../lower.ts';
import { redacted } from '../masks.ts';
import { Bench } from '../query/bench.ts';
import { emit } from '../query/emit.ts';
import type { Def, Layer } from '../query/layer.ts';
import { charged, fieldValue, type Planner, type Rows, unjudged } from '../rows.ts';
import { aggregateCall } from '../windows.ts';
import { comparable, gathersIn, keysFor, nameOf, Work } from '../work.ts';

/**
 * Computes measures over groups. `argument` gives an aggregate's argument as a column of the input, and `any` says of
 * each of the `tests` whether it holds for a row of the group.
 */
function measure(
  planner: Planner,
  input: Layer,
  by: readonly (Definition & { readonly sql: Sql })[],
  measures: readonly Definition[],
  argument: (expr: Expr) => Sql,
  tests: readonly Sql[] = [],
): { layer: Layer; values: Map<Field, Value>; any: Sql[] } {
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
  const any = tests.map((test) => (test === FALSE ? FALSE : grouped('any_row', form('bool_or($1)', test))));
  const layer = bench.finish('measure', graph.layer('aggregate', { kind: 'group', input, by: keys, defs }));
  return { layer, values, any };
}

/**
 * Makes a group's measures faulty if it has a rejected row, and the group itself if it has no other. `unreadable` says
 * of each `by` whether it could not be made.
 */
function withLostRows(
  planner: Planner,
  groups: Rows,
  { by, measures }: CheckedAggregate,
  [anyRejected = FALSE, anyAccepted = FALSE, ...unreadable]: readonly Sql[],
): Rows {
  const site: Site = {
    code: 'group_rejected',
    column: by.map(({ field }) => field.name).join(', ') || null,
    message: 'A row that goes into this aggregate is faulty.',
    value:
      by.length > 0
        ? shown(
            by.map(({ field }) => fieldValue(groups, field).sql),
            by.map(({ field }) => field.type),
          )
        : text(null),
    voids: true,
  };
  const lost = (when: Sql): Fault[] => (when === FALSE ? [] : [{ site, when, policy: 'quarantine' }]);
  const values = new Map(groups.values);
  for (const { field } of measures) {
    const { sql, faults } = fieldValue(groups, field);
    values.set(field, { sql, faults: [...only(unless(anyRejected), faults), ...lost(anyRejected)] });
  }
  for (const [index, { field }] of by.entries())
    values.set(field, { ...fieldValue(groups, field), faults: lost(present(unreadable[index])) });
  return charged(planner, { ...groups, values }, lost(and(anyRejected, unless(anyAccepted))));
}

export function aggregate(planner: Planner, rows: Rows, step: CheckedAggregate): Rows {
  const { by, measures, together } = step;
  const work = new Work(planner, rows);
  const inputs = new Map<Expr, Sql>();
  // A constant becomes a column too, since `group by 1` would mean something else.
  const asColumn = (name: string, sql: Sql) =>
    sql.kind === 'literal' ? work.bench.define(name, sql) : work.bench.name(name, sql);
  const keyFaults = by.map(({ field, rule }) => {
    const { sql, faults } = work.decide(rule, field.name);
    inputs.set(rule, asColumn(field.name, sql));
    return faults;
  });
  for (const { field, rule } of measures) {
    for (const arg of gathersIn(rule).flatMap(({ args }) => args)) {
      const value = work.lower(arg, field.name);
      work.charge(faultsOf([value]));
      inputs.set(arg, asColumn(nameOf(arg, field.name), settle(value)));
    }
  }
  // Rejected rows stay in a joined aggregate, to spoil their groups.
  const marks = planner.joined ? [rows.aside, ...keyFaults.map(voided)].map((test) => work.flag('mark', test)) : [];
  const wanted = [...new Set([...inputs.values(), ...marks.filter(({ kind }) => kind !== 'literal')])];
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
  const spoils = planner.joined && judged.accepted !== TRUE;
  const [aside = FALSE, ...unreadable] = marks.map((mark) => judged.columns[wanted.indexOf(mark)] ?? mark);
  const { layer, values, any } = measure(
    planner,
    acceptedLayer(planner, spoils ? { ...judged, accepted: unless(aside) } : judged),
    by.map((each) => ({ ...each, sql: staged(each.rule) })),
    measures,
    staged,
    spoils ? [unless(judged.accepted), judged.accepted, ...unreadable] : [],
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
  const groups: Rows = {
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
  return spoils ? withLostRows(planner, groups, step, any) : groups;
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
