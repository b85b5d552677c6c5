import { present } from '../../model/errors.ts';
import { suggest } from '../../model/names.ts';
import { decimal, fits, types } from '../../model/type.ts';
import { cast, form, integer, op, text, when } from '../../sql/build.ts';
import type { Sql } from '../../sql/tree.ts';
import { converted, spansZones } from '../coerce.ts';
import { inRange } from '../convert/convert.ts';
import { toLocal } from '../convert/to-text.ts';
import { constant, constantOf, type Expr, invalid } from '../expr.ts';
import type { Builtin, CallCheck, CallSql } from './builtin.ts';
import { extract, onCalendar, zoneFor } from './calendar.ts';

export const secondsIn: Readonly<Record<string, number>> = {
  second: 1,
  minute: 60,
  hour: 3600,
  day: 86_400,
  week: 604_800,
};
export const monthsIn: Readonly<Record<string, number>> = { month: 1, quarter: 3, year: 12 };
const periods = [...Object.keys(secondsIn), ...Object.keys(monthsIn)];

const utc = constant('UTC', types.text);
const withinDay = (period: string) => (secondsIn[period] ?? Infinity) < 86_400;
export const outsideCalendar = 'The result is outside the years 1 to 9999.';
export const periodOf = (call: CallSql) => present(constantOf(call.args[0]));

/** Checks the period that is the first argument, and hands it on in its standard spelling. */
function withPeriod(check: (call: CallCheck, period: Expr, withinDay: boolean) => Expr): (call: CallCheck) => Expr {
  return (call) => {
    const written = present(constantOf(call.args[0]));
    const period = written.toLowerCase().replace(/s$/, '');
    if (periods.includes(period)) return check(call, constant(period, types.text), withinDay(period));
    return call.refuse('wrong-arguments', `\`${written}\` is not a period.`, suggest(written, periods), call.args[0]);
  };
}

/** Applies a change of wall-clock reading to a moment. An instant goes there and back. */
function onReading(call: CallCheck, moment: Expr, zone: Expr | undefined, change: (reading: Expr) => Expr): Expr {
  const reading = onCalendar(call, moment, zone);
  if (reading === invalid) return invalid;
  if (moment.type.kind !== 'timestamptz') return change(reading);
  return { ...call.call('to_instant', change(reading), zoneFor(call, moment, zone)), traits: moment.traits };
}

const truncated = (period: string, moment: Sql) =>
  form('date_trunc($1, $2)', text(period), cast(moment, types.timestamp));
const epoch = (moment: Sql) => form('extract(epoch from $1)', moment);
const monthNumber = (moment: Sql) => form('$1 * 12 + $2 - 1', extract('year', moment), extract('month', moment));

function add(call: CallSql): Sql {
  const [period, given, moment] = [periodOf(call), call.shared(1), call.shared(2)];
  // The calendar has fewer seconds than this, and a larger count could overflow before it is judged.
  const count = fits(call.typeAt(1), types.integer) ? given : call.share(when(inRange(given, decimal(12, 0)), given));
  const months = monthsIn[period];
  const times = (many: Sql, size: number) => (size === 1 ? many : op('*', cast(many, types.bigint), integer(size)));
  const size = months ?? present(secondsIn[period]);
  const steps = times(count, size);
  const within = months
    ? form('$1 + cast($2 as bigint) between 12 and 119999', monthNumber(moment), steps)
    : form('$1 + $2 between -62135596800 and 253402300799', epoch(truncated('second', moment)), steps);
  // Postgres computes a constant even in a branch that is not taken, so the guard goes on the count itself.
  const safe = call.share(when(within, count));
  const unit = months ? 'month' : 'second';
  const moved =
    call.type.kind === 'date' && !months
      ? op('+', moment, cast(times(safe, size / 86_400), types.integer))
      : cast(
          form(
            {
              duckdb: `$1 + to_${unit}s(cast($2 as ${months ? 'integer' : 'bigint'}))`,
              postgres: `$1 + $2 * interval '1 ${unit}'`,
              spark: `$1 + $2 * interval '1' ${unit}`,
            },
            moment,
            times(safe, size),
          ),
          call.type,
        );
  return call.orFault(moved, outsideCalendar);
}

function difference(call: CallSql): Sql {
  const period = periodOf(call);
  const months = monthsIn[period];
  const place = (index: number) => {
    if (months) return monthNumber(call.share(truncated(period, call.value(index))));
    return period === 'day'
      ? cast(call.value(index), types.date)
      : cast(epoch(truncated(period, call.value(index))), types.bigint);
  };
  const apart = op('-', place(2), place(1));
  const size = period === 'day' ? 1 : (months ?? present(secondsIn[period]));
  return cast(
    size === 1 ? apart : form({ duckdb: '$1 // $2', postgres: '$1 / $2', spark: '$1 div $2' }, apart, integer(size)),
    call.type,
  );
}

export const periodFunctions: readonly Builtin[] = [
  {
    name: 'date_trunc',
    doc: {
      usage: 'date_trunc(period, x [, zone])',
      meaning: 'The start of the period. Weeks start on Monday.',
      example: ["date_trunc('month', date '2026-09-18')", '2026-09-01'],
    },
    parameters: ['constant', 'dated', 'zone?'],
    check: withPeriod((call, period, short) => {
      const [moment, zone] = [present(call.args[1]), call.args[2]];
      if (short && moment.type.kind === 'timestamptz') {
        const used = constantOf(period) === 'hour' ? zoneFor(call, moment, zone) : utc;
        return used === invalid ? invalid : call.returns(moment.type, [period, moment, used], moment.traits);
      }
      return onReading(call, moment, zone, (reading) => call.returns(reading.type, [period, reading], reading.traits));
    }),
    sql(call) {
      const zone = constantOf(call.args[2]);
      if (!zone) return cast(truncated(periodOf(call), call.value(1)), call.type);
      // Stepping back from the instant keeps apart the two hours that daylight saving gives one name.
      const reading = call.share(toLocal(call.shared(1), zone));
      return op('-', call.shared(1), op('-', reading, truncated(periodOf(call), reading)));
    },
  },
  {
    name: 'date_add',
    doc: {
      usage: 'date_add(period, n, x [, zone])',
      meaning: "Adds `n` periods. Adding months stops at the month's end.",
      example: ["date_add('month', 1, date '2026-01-31')", '2026-02-28'],
    },
    parameters: ['constant', 'whole', 'dated', 'zone?'],
    check: withPeriod((call, period, short) => {
      const moment = present(call.args[2]);
      const zone = short && moment.type.kind === 'timestamptz' ? utc : call.args[3];
      return onReading(call, moment, zone, (reading) =>
        call.returns(short ? types.timestamp : reading.type, [period, present(call.args[1]), reading], reading.traits),
      );
    }),
    sql: add,
  },
  {
    name: 'date_diff',
    doc: {
      usage: 'date_diff(period, a, b [, zone])',
      meaning: 'How many boundaries of the period lie between `a` and `b`.',
      example: ["date_diff('year', date '2026-12-31', date '2027-01-01')", '1'],
    },
    parameters: ['constant', 'dated', 'dated', 'zone?'],
    check: withPeriod((call, period, short) => {
      const given = call.args.slice(1, 3);
      // A day is the same day on any calendar. Only for hours and less does its midnight matter.
      const isZoned = ({ type, traits }: Expr) => traits.timezone && (short || type.kind !== 'date');
      const apart = spansZones(given.filter(isZoned)) || given.some(({ type }) => type.kind === 'timestamptz');
      const ends = given.map((end) =>
        apart && end.type.kind !== 'timestamptz' && isZoned(end) ? converted(end, types.timestamptz, end.traits) : end,
      );
      // Elapsed hours do not depend on the zone, and a change of clocks must not add one.
      const elapsed = short && ends.every(({ type }) => type.kind === 'timestamptz');
      const instants = ends.some(({ type }) => type.kind === 'timestamptz');
      const zone = elapsed
        ? utc
        : (call.args[3] ??
          ends.flatMap(({ type, traits }) =>
            type.kind === 'timestamptz' && traits.timezone ? [constant(traits.timezone, types.text)] : [],
          )[0]);
      const readings = ends.map((end) =>
        instants && end.type.kind !== 'timestamptz' ? end : onCalendar(call, end, zone),
      );
      return readings.includes(invalid)
        ? invalid
        : call.returns(short ? { kind: 'bigint', bound: 4e11 } : { kind: 'integer', bound: 4e6 }, [
            period,
            ...readings,
          ]);
    }),
    sql: difference,
  },
];
