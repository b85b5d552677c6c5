import { present } from '../../model/errors.ts';
import { type Type, types } from '../../model/type.ts';
import { cast, coalesce, form, literal } from '../../sql/build.ts';
import type { Form, Sql } from '../../sql/tree.ts';
import { converted } from '../coerce.ts';
import { toInstant } from '../convert/read-moment.ts';
import { formatted, toLocal } from '../convert/to-text.ts';
import { type DateFormat, formatHint, parseDateFormat, readingProblem } from '../date-format.ts';
import { constant, constantOf, type Expr, invalid, noTraits } from '../expr.ts';
import type { Builtin, CallCheck } from './builtin.ts';

export function zoneFor(call: CallCheck, moment: Expr, given: Expr | undefined): Expr {
  const zone = constantOf(given) ?? moment.traits.timezone ?? call.zone;
  if (zone) return constant(zone, types.text);
  const hint = "Give the zone as the last argument, such as 'UTC', or set `timezone` on the column.";
  return call.refuse(
    'needs-timezone',
    'An instant falls on different days and hours in different time zones.',
    hint,
    moment,
  );
}

/** The wall-clock reading that a calendar function works on. */
export function onCalendar(call: CallCheck, moment: Expr, zone: Expr | undefined): Expr {
  const { type, traits } = moment;
  if (type.kind === 'timestamptz') return call.call('to_local', moment, zoneFor(call, moment, zone));
  if (!zone || constantOf(zone) === traits.timezone) return moment;
  if (type.kind === 'timestamp' && traits.timezone)
    return call.call('to_local', converted(moment, types.timestamptz, traits), zone);
  if (traits.timezone) {
    const message = `This is a day in ${traits.timezone}, so it cannot be moved to ${constantOf(zone)}.`;
    return call.refuse('needs-timezone', message, 'Take the day in that zone, with `date(x, zone)`.', moment);
  }
  const hint =
    type.kind === 'timestamp'
      ? 'Leave the zone out, or set `timezone` on the column to say where it was read.'
      : 'Leave the zone out.';
  return call.refuse(
    'needs-timezone',
    `This ${type.kind} is in no time zone, so it cannot be moved to one.`,
    hint,
    zone,
  );
}

export const extract = (part: string, moment: Sql): Sql => form(`cast(extract(${part} from $1) as integer)`, moment);

function part(name: string, meaning: string, example: string, type: Type, sql: Form): Builtin {
  const ofClock = ['hour', 'minute', 'second'].includes(name);
  return {
    name,
    doc: {
      usage: `${name}(x [, zone])`,
      meaning,
      example: [`${name}(timestamptz '2026-09-18T23:30:15Z', 'Asia/Tokyo')`, example],
    },
    parameters: [ofClock ? 'any' : 'dated', 'zone?'],
    check(call) {
      const moment = present(call.args[0]);
      if (ofClock && !['time', 'timestamp', 'timestamptz'].includes(moment.type.kind)) {
        return call.refuse('type-mismatch', `\`${name}\` needs a time or a timestamp.`, undefined, moment);
      }
      const local = onCalendar(call, moment, call.args[1]);
      const { timezone } = local.traits;
      return local === invalid
        ? invalid
        : call.returns(type, [local], type.kind === 'date' && timezone ? { timezone } : noTraits);
    },
    sql,
  };
}

const numbered = (name: string, meaning: string, example: string, bound: number, field = name) =>
  part(name, meaning, example, { kind: 'integer', bound }, `cast(extract(${field} from $1) as integer)`);

function formatAt(call: CallCheck, reads?: Type): DateFormat | undefined {
  const format = parseDateFormat(present(constantOf(call.args[1])));
  const problem = typeof format === 'string' ? format : reads && readingProblem(format, reads);
  if (!problem) return format as DateFormat;
  call.refuse('wrong-arguments', problem, formatHint, call.args[1]);
  return undefined;
}

function parsing(name: string, type: Type, example: readonly [string, string]): Builtin {
  return {
    name,
    doc: {
      usage: `${name}(x, format)`,
      meaning: `Reads a ${type.kind} strictly. A leading zero is optional beside a separator.`,
      example,
    },
    parameters: ['shown', 'constant'],
    check(call) {
      const format = formatAt(call, type);
      return format ? converted(present(call.args[0]), type, { format }, noTraits) : invalid;
    },
  };
}

const now: Expr = { kind: 'now', type: types.timestamptz, traits: noTraits };

export const calendar: readonly Builtin[] = [
  {
    name: 'now',
    aliases: ['getdate', 'sysdate', 'current_timestamp'],
    doc: {
      usage: 'now()',
      meaning: 'The load time: one instant for the whole run.',
      example: ["now() > timestamptz '2000-01-01T00:00:00Z'", 'true'],
    },
    parameters: [],
    check: () => now,
  },
  {
    // The end of a version. With no NULL to test for, a join on it stays a plain comparison.
    name: 'or forever',
    parameters: ['dated'],
    check: (call) => call.returns(present(call.args[0]).type, call.args, call.args[0]?.traits),
    sql: (call) => coalesce(call.value(0), literal('infinity', call.type)),
  },
  {
    name: 'today',
    doc: {
      usage: 'today(zone)',
      meaning: 'The date of the load time.',
      example: ["today('UTC') = date(now(), 'UTC')", 'true'],
    },
    parameters: ['zone?'],
    check: (call) => call.call('date', now, ...call.args),
  },
  part('date', 'The calendar day.', '2026-09-19', types.date, 'cast($1 as date)'),
  part(
    'date_key',
    'The day as a number.',
    '20260919',
    { kind: 'integer', bound: 99991231 },
    'cast(extract(year from $1) * 10000 + extract(month from $1) * 100 + extract(day from $1) as integer)',
  ),
  numbered('year', 'The year.', '2026', 9999),
  numbered('quarter', 'The quarter, 1 to 4.', '3', 4),
  numbered('month', 'The month, 1 to 12.', '9', 12),
  numbered('week', 'The ISO week.', '38', 53),
  numbered('day', 'The day of the month.', '19', 31),
  numbered('weekday', 'The day of the week. Monday is 1.', '6', 7, 'isodow'),
  numbered('hour', 'The hour, 0 to 23.', '8', 24),
  numbered('minute', 'The minute.', '30', 59),
  part(
    'second',
    'The whole second.',
    '15',
    { kind: 'integer', bound: 59 },
    'cast(floor(extract(second from $1)) as integer)',
  ),
  parsing('parse_date', types.date, ["parse_date('1/9/2026', 'DD/MM/YYYY')", '2026-09-01']),
  parsing('parse_timestamp', types.timestamp, [
    "parse_timestamp('18 Sep 2026 1:05 PM', 'DD Mon YYYY HH12:MI AM')",
    '2026-09-18T13:05:00',
  ]),
  {
    name: 'format_date',
    doc: {
      usage: 'format_date(x, format [, zone])',
      meaning: 'Writes a date, time or timestamp, in English.',
      example: ["format_date(date '2026-09-18', 'Dy DD Month YYYY')", 'Fri 18 September 2026'],
    },
    parameters: ['any', 'constant', 'zone?'],
    check(call) {
      const moment = present(call.args[0]);
      if (!['date', 'time', 'timestamp', 'timestamptz'].includes(moment.type.kind)) {
        return call.refuse('type-mismatch', '`format_date` needs a date, a time or a timestamp.', undefined, moment);
      }
      const local = onCalendar(call, moment, call.args[2]);
      return formatAt(call, moment.type.kind === 'time' ? moment.type : undefined) && local !== invalid
        ? call.returns(types.text, [local, present(call.args[1])])
        : invalid;
    },
    sql: (call) =>
      formatted(call.value(0), call.typeAt(0), parseDateFormat(present(constantOf(call.args[1]))) as DateFormat),
  },
  {
    name: 'to_instant',
    doc: {
      usage: 'to_instant(x, zone)',
      meaning: 'The instant of a wall-clock reading. One that daylight saving skips or repeats is a fault.',
      example: ["to_instant(timestamp '2026-07-01 12:00:00', 'Europe/Amsterdam')", '2026-07-01T10:00:00Z'],
    },
    parameters: ['dated', 'zone'],
    check: (call) =>
      call.args[0]?.type.kind === 'timestamptz'
        ? call.refuse(
            'type-mismatch',
            'This is an instant already.',
            'For its reading in a zone, use `to_local`.',
            call.args[0],
          )
        : call.returns(types.timestamptz),
    sql(call) {
      const zone = present(constantOf(call.args[1]));
      const instant = toInstant(cast(call.shared(0), types.timestamp), zone, call.share);
      return zone === 'UTC' ? instant : call.orFault(instant, `Daylight saving skips or repeats this time in ${zone}.`);
    },
  },
  {
    name: 'to_local',
    doc: {
      usage: 'to_local(x, zone)',
      meaning: 'What clocks in the zone read at an instant.',
      example: ["to_local(timestamptz '2026-07-01T10:00:00Z', 'Europe/Amsterdam')", '2026-07-01T12:00:00'],
    },
    parameters: ['dated', 'zone'],
    check(call) {
      const [moment, zone] = [present(call.args[0]), call.args[1]];
      return moment.type.kind === 'timestamptz'
        ? call.returns(types.timestamp, call.args, { timezone: constantOf(zone) })
        : onCalendar(call, moment, zone);
    },
    sql: (call) => toLocal(call.value(0), present(constantOf(call.args[1]))),
  },
];
