import type { CheckedTarget } from '../check/checked.ts';
import { copied, definitionsIn, originIn } from '../check/origins.ts';
import { isDated, type Type, types } from '../model/type.ts';
import type { Expr, Field } from '../rule/expr.ts';
import {
  and,
  COUNT,
  cast,
  column,
  derived,
  FALSE,
  form,
  inBoth,
  integer,
  isNull,
  NULL,
  notNull,
  op,
  select,
  subquery,
  table,
  unless,
  when,
} from '../sql/build.ts';
import type { Output, Sql, Statement } from '../sql/tree.ts';
import { settle } from './faults.ts';
import { emit } from './query/emit.ts';
import { fieldValue, type Planner, type Rows } from './rows.ts';
import type { Setting } from './setting.ts';
import { type State, stateOf } from './state.ts';
import { createAs } from './statements.ts';
import { keepWhere } from './steps/filter.ts';
import { Work } from './work.ts';

/** The rows that a load with `since` read, and the value by which it chose them. */
export interface Increment {
  readonly value: Sql;
  readonly highest: Sql;
  readonly mark: State;
  /** The mark was not used, so it starts anew. */
  readonly full: boolean;
  /** True for a row that is read although an earlier load has seen it. */
  readonly seen: Sql;
}

const highestTable = { name: 'mapwright_highest' };

const secondsEarlier = "$1 - $2 * interval '1 second'";
/** An interval has at most four digits in a field. */
const daysAndSeconds = "$1 - $3 * interval '1' day - $4 * interval '1' minute - $5 * interval '1' second";

function markOf(setting: Setting, target: CheckedTarget, { name, type }: Field): State {
  return stateOf(setting, setting.place(target.name), `since ${target.from.dataset.name}.${name} ${type.kind}`, type);
}

function lessLookback(mark: Sql, type: Type, lookback: number): Sql {
  if (lookback === 0) return mark;
  if (type.kind === 'date') return op('-', mark, integer(Math.ceil(lookback / 86_400)));
  if (!isDated(type)) return op('-', mark, integer(lookback));
  const parts = [lookback / 86_400, (lookback % 86_400) / 60, lookback % 60].map((part) => integer(Math.floor(part)));
  const earlier = { ...inBoth(secondsEarlier), teradata: daysAndSeconds };
  return form(earlier, mark, cast(integer(lookback), types.bigint), ...parts);
}

/**
 * Whether a `latest` may need a row that an earlier load has seen, because that row could win against a new one:
 * `always`, or only where it beats a row with no value.
 */
function needsSeenRows(target: CheckedTarget, field: Field): 'always' | 'beside nulls' | 'never' {
  const { from, steps } = target;
  const definitions = definitionsIn(target);
  const isSince = (rule: Expr | undefined) => {
    const copy = rule && copied(rule);
    return copy && originIn(from, copy, definitions) === originIn(from, field, definitions);
  };
  const upToLast = steps.slice(0, steps.findLastIndex(({ kind }) => kind === 'latest') + 1);
  const mixing = upToLast.flatMap((step) => (step.kind === 'latest' && !step.per.some(isSince) ? step : []));
  if (upToLast.some(({ kind }) => kind === 'union') || mixing.some(({ by }) => !isSince(by[0]))) return 'always';
  return mixing.length > 0 ? 'beside nulls' : 'never';
}

/** Leaves out the rows that an earlier load has seen. A row whose value is NULL or faulty is always read. */
export function readSince(planner: Planner, rows: Rows, target: CheckedTarget): Rows {
  const since = target.keeping?.since;
  if (!since) return rows;
  const { setting } = planner;
  const found = setting.found(setting.place(target.name));
  // A new column is empty in all earlier rows, until they are read again.
  const full =
    setting.full || !target.mapped.every(({ name }) => found?.columns.some((stored) => stored.name === name));
  const mark = markOf(setting, target, since.field);
  const work = new Work(planner, rows);
  const value = work.bench.name('since', settle(fieldValue(rows, since.field)));
  const seen = full ? FALSE : op('<', value, lessLookback(mark.value, since.field.type, since.lookback));
  const needed = full ? 'never' : needsSeenRows(target, since.field);
  let { layer } = work.done('since', needed === 'never' && !full ? unless(seen) : undefined);
  if (needed === 'beside nulls') {
    const nulls = subquery(emit(layer, [{ sql: COUNT }], { where: isNull(value) }));
    ({ layer } = new Work(planner, { ...rows, layer }).done('unseen', unless(and(seen, op('=', nulls, integer(0))))));
  }
  let highest = emit(layer, [{ sql: form('max($1)', value) }]);
  if (!setting.dialect.can.stagesInTransaction) {
    // It is noted before the rows are read, so that the mark cannot pass a row that arrives in between.
    const query = { ...highest, columns: highest.columns.map(({ sql }) => ({ sql, as: 'highest' })) };
    planner.stages.push(createAs(highestTable, query));
    highest = select([column('highest')], { from: table(highestTable) });
  }
  planner.increments.push({ value, highest: subquery(highest), mark, full, seen: needed === 'never' ? FALSE : seen });
  return { ...rows, layer, feeds: [{ layer }] };
}

/** After the last `latest`, filters the rows that were read only to compete in it. */
export function dropSeen(planner: Planner, rows: Rows, target: CheckedTarget): Rows {
  const seen = (target.keeping?.since && planner.increments.at(-1)?.seen) ?? FALSE;
  return seen === FALSE ? rows : keepWhere(new Work(planner, rows), rows, 'news', unless(seen), FALSE);
}

/** Moves the mark to the highest value read, but not past a quarantined row, and not at all while `waiting`. */
export function moveMark({ dialect }: Setting, increment: Increment, lowestHeld: Sql, waiting: Sql): Statement[] {
  const inputs: Output[] = [];
  /** A translation repeats the arguments of `greatest` and `least`, so there each query gets a name first. */
  function once(as: string, sql: Sql): Sql {
    if (!dialect.translation || sql.kind === 'literal') return sql;
    inputs.push({ sql, as });
    return column(as);
  }
  const { mark, full } = increment;
  const [before, highest] = [once('mark', mark.value), once('highest', increment.highest)];
  const [lowest, waits] = [once('lowest', lowestHeld), once('waits', waiting)];
  const reached = full ? when(unless(waits), highest) : when(waits, before, form('greatest($*)', before, highest));
  // `least` skips NULL, which here means that there is no mark yet.
  const moved = lowest === NULL ? reached : when(notNull(reached), form('least($*)', reached, lowest));
  const from = derived(select(inputs), 'inputs');
  return mark.write(inputs.length > 0 ? subquery(select([moved], { from })) : moved);
}
