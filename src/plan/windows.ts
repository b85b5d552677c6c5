import { present } from '../model/errors.ts';
import { types } from '../model/type.ts';
import type { Gather } from '../rule/expr.ts';
import { butInSpark, cast, coalesce, form, integer, isNull, op, over, when } from '../sql/build.ts';
import type { Dialect } from '../sql/dialect.ts';
import type { FrameBound, Sql, Window } from '../sql/tree.ts';

/** Postgres gives a bare text or NULL no type, and a function that takes any type cannot choose one. */
const typed = (arg: Sql): Sql =>
  arg.kind === 'literal' && (arg.type.kind === 'text' || arg.type.kind === 'null')
    ? form({ duckdb: '$1', postgres: 'cast($1 as text)', spark: '$1', teradata: (same) => same }, arg)
    : arg;

export function aggregateCall(name: string, args: readonly Sql[], { distinct }: Gather): Sql {
  return form(
    `${name}(${distinct ? 'distinct ' : ''}${name === 'count' && args.length === 0 ? '*' : '$*'})`,
    ...args.map(typed),
  );
}

const ownFrames: Readonly<Record<string, Window['frame']>> = { lag: ['unbounded', -1], lead: [1, 'unbounded'] };

/**
 * `ignore nulls` on an engine that lacks it. Counting says which of the partition's values are in the frame, and the one
 * that is wanted is looked up among them. Collecting each frame would take time with the square of the partition.
 */
function skippingNulls(name: string, args: readonly Sql[], window: Window, share: (sql: Sql) => Sql): Sql {
  const [given, steps = integer(1), otherwise] = args;
  const value = typed(present(given));
  const { partition } = window;
  const frame = ownFrames[name] ?? window.frame;
  // Rows that tie must come in one order in all the windows.
  const order = [{ by: share(over(form('row_number()'), { partition, order: window.order })) }];
  const counted = (within: Window) => share(over(form('count($1)', value), within));
  const upTo = (end: FrameBound) => counted({ partition, order, frame: ['unbounded', end] });
  const before = frame && frame[0] !== 'unbounded' ? upTo(frame[0] - 1) : integer(0);
  const through = frame ? upTo(frame[1]) : counted(window);
  const fromEnd = name === 'lag' || name === 'last_value';
  const wanted = fromEnd ? op('-', op('+', through, integer(1)), steps) : op('+', before, steps);
  const place = when(op('>=', op('-', through, before), steps), cast(wanted, types.integer));
  const picked = over(form('nth_value($*)', value, place), {
    partition,
    order: [{ by: isNull(value) }, ...order],
    frame: ['unbounded', 'unbounded'],
  });
  return otherwise ? coalesce(picked, otherwise) : picked;
}

export function windowCall(
  name: string,
  args: readonly Sql[],
  expr: Gather,
  window: Window,
  dialect: Dialect,
  share: (sql: Sql) => Sql,
): Sql {
  const { distinct, ignoreNulls } = expr;
  if ((dialect.can.ignoresNulls || !ignoreNulls) && (dialect.can.distinctWindows || !distinct)) {
    return over(ignoreNulls ? form(`${name}($* ignore nulls)`, ...args) : aggregateCall(name, args, expr), window);
  }
  if (ignoreNulls) return skippingNulls(name, args, window, share);
  const value = present(args[0]);
  if (!window.frame) {
    // Such a frame starts with the partition, so each value counts at its first row.
    const place = share(over(form('row_number()'), { ...window, partition: [...window.partition, value] }));
    return over(form(`${name}($1)`, when(op('=', place, integer(1)), typed(value))), window);
  }
  const collected = share(over(form('array_agg($1)', typed(value)), window));
  const among = (items: string) => `(select ${name}(distinct _item) from ${items}($1) as _items (_item))`;
  return form(butInSpark(among('unnest'), among('explode')), collected);
}
