import { present } from '../model/errors.ts';
import { nameKey } from '../model/names.ts';
import type { Expr } from '../rule/expr.ts';
import { and, COUNT, FALSE, form, integer, not, notNull, op, or, over, TRUE, unless } from '../sql/build.ts';
import type { Query, Sql } from '../sql/tree.ts';
import type { Fault, Site } from './faults.ts';
import { shown } from './lower.ts';
import { emit } from './query/emit.ts';
import type { Layer } from './query/layer.ts';
import type { Planner, Rows, Unique } from './rows.ts';
import { comparable, keysFor, nameOf, Work } from './work.ts';

/** Returns a row if the keys repeat among the rows where `among` holds. */
export function repeats(layer: Layer, keys: readonly Sql[], among: Sql, id?: Sql): Query {
  const having = id ? op('<>', form('min($1)', id), form('max($1)', id)) : op('>', COUNT, integer(1));
  const groupBy = keys.filter(({ kind }) => kind !== 'literal');
  return emit(layer, [{ sql: integer(1) }], { where: and(among, ...keys.map(notNull)), groupBy, having });
}

/** Leaves out the lists that are proved, and those that another list already covers. */
export function openUniques({ uniques, distinct, unrepeated, id }: Rows): Unique[] {
  const within = (keys: readonly Sql[], others: readonly Sql[]) => keys.every((key) => others.includes(key));
  const same = (a: Unique, b: Unique) =>
    within(a.keys, b.keys) &&
    within(b.keys, a.keys) &&
    (a.among === b.among || b.among === TRUE) &&
    (!id || !b.ofDrivingRows);
  return uniques.filter(
    (unique, index) =>
      ![distinct, unrepeated].some((keys) => keys && within(keys, unique.keys)) &&
      !uniques.slice(index + 1).some((later) => same(unique, later)),
  );
}

/** Charges every row of a repeated key. */
export function chargeRepeats(planner: Planner, rows: Rows): Rows {
  if (rows.uniques.length === 0) return rows;
  const work = new Work(planner, rows);
  const found = new Map<string, Sql>();
  const open = openUniques(rows);
  const faults = open.map(({ names, keys, types, shown: value, among, ofDrivingRows, policy }): Fault => {
    const counted = and(among, unless(rows.aside));
    const grouping = keys.flatMap((sql, index) => keysFor(planner.setting, sql, types[index]));
    const window = { partition: [...grouping, work.flag('counted', counted)].filter(({ kind }) => kind !== 'literal') };
    const id = ofDrivingRows && rows.id;
    const several = id
      ? op('<>', over(form('min($1)', id), window), over(form('max($1)', id), window))
      : op('>', over(COUNT, window), integer(1));
    const repeated = work.bench.define('repeated', and(several, counted, ...keys.map(notNull)));
    const site: Site = { code: 'duplicate_key', column: names, message: `Another row has the same ${names}.`, value };
    // A repeat that breaks the same key in the source and in the target is one fault.
    const earlier = found.get(nameKey(names)) ?? FALSE;
    found.set(nameKey(names), or(earlier, repeated));
    return { site, when: and(repeated, unless(earlier)), policy, decisive: true };
  });
  work.charge(faults);
  // Each link of a chain of inline targets would otherwise sort the rows by the same key again.
  const whole = open.find(({ among, ofDrivingRows }) => among === TRUE && !(ofDrivingRows && rows.id));
  return { ...work.done('find_repeats'), uniques: [], unrepeated: rows.unrepeated ?? whole?.keys };
}

export function chargeGroups(planner: Planner, rows: Rows, together: readonly Expr[]): Rows {
  if (together.length === 0) return rows;
  const work = new Work(planner, rows);
  const names = together.map((expr) => nameOf(expr, 'group')).join(', ');
  const values = together.map((expr) => work.decide(expr, nameOf(expr, 'group')).sql);
  const rejected = work.rejected();
  if (rejected === FALSE) return rows;
  const partition = together.flatMap((expr, index) =>
    keysFor(planner.setting, comparable(present(values[index]), expr), expr.type),
  );
  const spoilt = work.bench.define(
    'group_rejected',
    over(form('bool_or($1)', and(rejected, unless(rows.aside))), { partition }),
  );
  const site: Site = {
    code: 'group_rejected',
    column: names,
    message: `Another row with the same ${names} is faulty.`,
    value: shown(
      values,
      together.map(({ type }) => type),
    ),
  };
  work.charge([{ site, when: and(spoilt, not(rejected), ...values.map(notNull)), policy: 'quarantine' }]);
  return work.done('reject_groups');
}
