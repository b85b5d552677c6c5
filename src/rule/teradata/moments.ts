import { present } from '../../model/errors.ts';
import { decimal, fits, type Type, types } from '../../model/type.ts';
import { cast, integer, op, own, text, when } from '../../sql/build.ts';
import type { Sql } from '../../sql/tree.ts';
import type { CallSql } from '../builtins/builtin.ts';
import { monthsIn, outsideCalendar, periodOf, secondsIn } from '../builtins/periods.ts';
import { inRange } from '../convert/convert.ts';
import { toInstant } from '../convert/read-moment.ts';
import { toLocal } from '../convert/to-text.ts';
import { type DateFormat, days, months, parseDateFormat } from '../date-format.ts';
import { constantOf } from '../expr.ts';
import type { Calls } from './rules.ts';

// An interval has at most four digits, so everything here is counted in numbers from the first day, which is a Monday.
export const firstDay = "date '0001-01-01'";
const secondsInDay = 86_400;

const dayOf = (moment: Sql) => cast(moment, types.date);
const dayNumber = (moment: Sql) => own(`$1 - ${firstDay}`, dayOf(moment));
const monthNumber = (moment: Sql) => own('extract(year from $1) * 12 + extract(month from $1) - 13', moment);
export const weekday = (moment: Sql): Sql => own('($1 mod 7) + 1', dayNumber(moment));
const wholeSecond = 'cast(floor(extract(second from $1)) as integer)';
const microsecond = 'cast(extract(second from $1) * 1000000 as integer) mod 1000000';
const minutesAsSeconds = 'extract(hour from $1) * 3600 + extract(minute from $1) * 60';

/** The first day of a month, counted from 0. */
export const monthStart = (number: Sql): Sql => own(`add_months(${firstDay}, $1)`, number);

/** The manuals say that an interval is multiplied as an integer, so a second's fraction is counted apart. */
export function afterSeconds(start: Sql, seconds: Sql, microseconds?: Sql): Sql {
  const whole = own("$1 + $2 * interval '00:00:01.000000' hour to second", start, seconds);
  return microseconds ? own("$1 + $2 * interval '00:00:00.000001' hour to second", whole, microseconds) : whole;
}

const clockSeconds = (moment: Sql, type: Type) =>
  type.kind === 'date' ? integer(0) : own(`${minutesAsSeconds} + ${wholeSecond}`, moment);
const secondNumber = (moment: Sql, type: Type) =>
  own(`cast($1 as bigint) * ${secondsInDay} + $2`, dayNumber(moment), clockSeconds(moment, type));

/** How many whole periods lie before the one that a moment is in. */
function periodNumber(period: string, moment: Sql, type: Type): Sql {
  const seconds = secondsIn[period] ?? 0;
  const [count, size] = seconds
    ? seconds < secondsInDay
      ? [secondNumber(moment, type), seconds]
      : [dayNumber(moment), seconds / secondsInDay]
    : [monthNumber(moment), present(monthsIn[period])];
  return size === 1 ? count : own('$1 / $2', count, integer(size));
}

function truncated(period: string, moment: Sql, type: Type): Sql {
  const [size, seconds = 0] = [monthsIn[period], secondsIn[period]];
  if (size) return cast(monthStart(op('*', periodNumber(period, moment, type), integer(size))), type);
  if (period === 'week') return cast(own('$1 - $2 + 1', dayOf(moment), weekday(moment)), type);
  const midnight = cast(dayOf(moment), type);
  if (period === 'day' || type.kind === 'date') return midnight;
  return afterSeconds(midnight, own('$1 / $2 * $2', clockSeconds(moment, type), integer(seconds)));
}

function add(call: CallSql): Sql {
  const [period, given, moment, from] = [periodOf(call), call.shared(1), call.shared(2), call.typeAt(2)];
  const size = monthsIn[period] ?? present(secondsIn[period]);
  // The calendar has fewer seconds than this, and a larger count could overflow before it is judged.
  const count = fits(call.typeAt(1), types.integer) ? given : when(inRange(given, decimal(12, 0)), given);
  const steps = op('*', cast(count, types.bigint), ...(size > 1 ? [integer(size)] : []));
  const fitting = (start: Sql, last: number) =>
    call.share(when(own(`$1 + $2 between 0 and ${last}`, start, steps), steps));
  if (monthsIn[period]) {
    const moved = own('add_months($1, cast($2 as integer))', moment, fitting(monthNumber(moment), 119_987));
    return call.orFault(cast(moved, call.type), outsideCalendar);
  }
  const safe = fitting(secondNumber(moment, from), 315_537_897_599);
  const day = own(`$1 + cast($2 / ${secondsInDay} as integer)`, dayOf(moment), safe);
  if (call.type.kind === 'date') return call.orFault(day, outsideCalendar);
  const seconds = own(`$1 + cast($2 mod ${secondsInDay} as integer)`, clockSeconds(moment, from), safe);
  const fraction = from.kind === 'date' ? undefined : own(microsecond, moment);
  return call.orFault(afterSeconds(cast(day, types.timestamp), seconds, fraction), outsideCalendar);
}

/** TO_CHAR would take names from the server's locale. */
function nameAt(names: readonly string[], width: number, place: Sql): Sql {
  const all = names.map((name) =>
    name
      .replace(/^./, (first) => first.toUpperCase())
      .slice(0, width)
      .padEnd(width),
  );
  return own(`trim(trailing ' ' from substr($1, $2 * ${width} - ${width - 1}, ${width}))`, text(all.join('')), place);
}

export function formatted(value: Sql, type: Type, { pieces }: DateFormat): Sql {
  const moment = type.kind === 'date' ? cast(value, types.timestamp) : value;
  const written = pieces.map((piece) => {
    if (typeof piece === 'string') return text(piece);
    const width = /[AB]/.test(piece.strftime) ? 9 : 3;
    if (piece.part === 'weekday') return nameAt(days, width, weekday(value));
    if (piece.postgres.includes('Mon')) return nameAt(months, width, own('extract(month from $1)', value));
    if (piece.part === 'half') return own("substr('AMPM', extract(hour from $1) / 12 * 2 + 1, 2)", moment);
    return own(`cast(to_char($1, '${piece.part === 'fraction' ? 'FF6' : piece.postgres}') as varchar(6))`, moment);
  });
  const joined = written.length > 0 ? op('||', ...written) : text('');
  return pieces.every((piece) => typeof piece === 'string') ? when(own('$1 is not null', value), joined) : joined;
}

const part = (spelling: string) => (call: CallSql) => own(spelling, call.shared(0));

export const momentCalls: Calls = {
  ...Object.fromEntries(
    ['year', 'month', 'day', 'hour', 'minute'].map((name) => [name, part(`extract(${name} from $1)`)]),
  ),
  second: part(wholeSecond),
  quarter: part('(extract(month from $1) + 2) / 3'),
  date: (call) => dayOf(call.value(0)),
  date_key: part('extract(year from $1) * 10000 + extract(month from $1) * 100 + extract(day from $1)'),
  weekday: (call) => weekday(call.value(0)),
  week(call) {
    // A week belongs to the year of its Thursday.
    const thursday = call.share(own('$1 + (4 - $2)', dayOf(call.shared(0)), weekday(call.shared(0))));
    return own('($1 - $2) / 7 + 1', thursday, truncated('year', thursday, types.date));
  },
  format_date: (call) =>
    formatted(call.shared(0), call.typeAt(0), parseDateFormat(present(constantOf(call.args[1]))) as DateFormat),
  date_trunc(call) {
    const zone = constantOf(call.args[2]);
    if (!zone) return truncated(periodOf(call), call.shared(1), call.type);
    const reading = call.share(toLocal(call.value(1), zone));
    return toInstant(truncated(periodOf(call), reading, types.timestamp), zone, call.share);
  },
  date_add: add,
  date_diff(call) {
    const place = (at: number) => periodNumber(periodOf(call), call.shared(at), call.typeAt(at));
    return cast(op('-', place(2), place(1)), call.type);
  },
};
