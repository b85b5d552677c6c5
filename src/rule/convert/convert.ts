import {
  type DecimalType,
  decimal,
  fits,
  type IntegerType,
  isDated,
  isExact,
  isInteger,
  isNumber,
  maxPrecision,
  scaleOf,
  type Type,
  typeName,
  types,
  wholeDigits,
} from '../../model/type.ts';
import {
  amongFew,
  and,
  butInSpark,
  cast,
  choose,
  coalesce,
  FALSE,
  form,
  integer,
  literal,
  op,
  own,
  TRUE,
  text,
  when,
} from '../../sql/build.ts';
import { neverNull } from '../../sql/teradata/expression-forms.ts';
import type { Sql } from '../../sql/tree.ts';
import { truthWords } from '../constants.ts';
import type { Spelling } from '../expr.ts';
import { readDate, readFormatted, readInstant, readTime, readTimestamp, toInstant, wholeDay } from './read-moment.ts';
import { integerRange, readDecimal, readDouble, readInteger, respelt, stepOf } from './read-number.ts';
import { formatted, toLocal, toText } from './to-text.ts';

/** Gives an expression a name, so that it is computed once however often it is used. */
export type Share = (sql: Sql) => Sql;

export interface Conversion {
  /** NULL where the value does not convert exactly. It never raises an error. */
  readonly sql: Sql;
  readonly canFail: boolean;
}

/** The conversions that a further dialect writes in its own way. Each gives NULL where a value does not convert. */
export interface Converters {
  readonly narrowed: (value: Sql, from: Type, to: IntegerType | DecimalType) => Sql;
  readonly readInteger: (value: Sql, type: IntegerType, pointIsKnown: boolean, share: Share) => Sql;
  readonly readDecimal: (value: Sql, type: DecimalType, share: Share) => Sql;
  readonly readDouble: typeof readDouble;
  readonly readDate: (value: Sql, share: Share) => Sql;
  readonly readTime: (value: Sql, share: Share) => Sql;
  readonly readTimestamp: (value: Sql, share: Share) => Sql;
  readonly readInstant: (value: Sql, share: Share) => Sql;
  readonly readFormatted: typeof readFormatted;
  readonly formatted: typeof formatted;
  readonly toText: typeof toText;
  /** The engine has no NaN, no infinity and no year outside 1 to 9999. */
  readonly onlyOrdinary?: true;
  /** Where a value of unknown type cannot be read through its text: the type that it is taken for. */
  readonly assumed?: (value: Sql, to: Type, spelling: Spelling) => readonly [Sql, Type];
  /** Whether the value is of a type that `assumed` reads exactly. */
  readonly isAsAssumed?: (value: Sql, to: Type, spelling: Spelling) => Sql;
}

export const coreConverters: Converters = {
  narrowed,
  readInteger,
  readDecimal,
  readDouble,
  readDate,
  readTime,
  readTimestamp,
  readInstant,
  readFormatted,
  formatted,
  toText,
};

const sure = (sql: Sql): Conversion => ({ sql, canFail: false });
const unsure = (sql: Sql): Conversion => ({ sql, canFail: true });

const blanks = ' \t\u00a0';

const tightTests = ["$1 >= '!'", "$1 < '~'", ...["' '", 'chr(9)', 'chr(160)'].map((end) => `not suffix($1, ${end})`)];

/** The test comes first because trimming copies every value. */
const unlessTight = (value: Sql, slow: Sql) => when(and(...tightTests.map((test) => form(test, value))), value, slow);

/** Text without the spaces around it. */
export function trimmed(value: Sql, emptyIsNull: boolean): Sql {
  const slow = form(emptyIsNull ? "nullif(trim($1, $2), '')" : 'trim($1, $2)', value, text(blanks));
  const teradata = (given: Sql) => {
    const bare = own('ltrim(rtrim($1, $2), $2)', given, text(blanks));
    return emptyIsNull ? form("nullif($1, '')", bare) : neverNull(bare, given);
  };
  return form({ duckdb: unlessTight, postgres: '$2', spark: '$2', teradata }, value, slow);
}

/** Whether a number lies within the range of a narrower type. */
export function inRange(value: Sql, to: IntegerType | DecimalType): Sql {
  if (isInteger(to)) return form('$1 between $2 and $3', value, ...integerRange(to));
  const limit = 10n ** BigInt(wholeDigits(to));
  return and(op('>', value, integer(-limit)), op('<', value, integer(limit)));
}

function narrowed(value: Sql, from: Type, to: IntegerType | DecimalType): Sql {
  const unchanged = butInSpark('$1 = trunc($1, $2)', 'sign($1 % $3) = 0');
  const sameDigits =
    scaleOf(from) > scaleOf(to) ? form(unchanged, value, integer(scaleOf(to)), stepOf(scaleOf(to))) : TRUE;
  const roomy = fits(isInteger(from) ? from : decimal(wholeDigits(from), 0), to);
  if (roomy) return when(sameDigits, cast(value, to));
  const sized = form(
    { duckdb: 'try_cast($1 as $2)', postgres: 'case when $3 then cast($1 as $2) end', spark: 'try_cast($1 as $2)' },
    value,
    { kind: 'type', type: to },
    inRange(value, to),
  );
  return when(sameDigits, sized);
}

function readBoolean(value: Sql): Sql {
  const lower = form(
    { duckdb: 'lower($1)', postgres: 'lower($1 collate "C")', spark: 'lower($1)', teradata: 'lower($1)' },
    value,
  );
  const among = (words: readonly string[]) => amongFew(lower, words.map(text));
  return choose([
    [among(truthWords.true), TRUE],
    [among(truthWords.false), FALSE],
  ]);
}

/** Spark would round a decimal that has 38 places, to make room for the digit of the 0. */
export const comparedWithZero = (operator: '=' | '<>', value: Sql, type: Type): Sql =>
  op(operator, scaleOf(type) < maxPrecision ? value : form(butInSpark('$1', 'sign($1)'), value), integer(0));

function numberAsBoolean(value: Sql, from: Type): Sql {
  // DuckDB raises an error when it compares 1 with a decimal that has no room for it.
  const one = isExact(from) && wholeDigits(from) === 0 ? FALSE : op('=', value, integer(1));
  return choose([
    [comparedWithZero('=', value, from), FALSE],
    [one, TRUE],
  ]);
}

function readMoment(value: Sql, to: Type, spelling: Spelling, share: Share, by: Converters): Sql {
  const { format, timezone, alsoIso } = spelling;
  if (format) {
    const local = by.readFormatted(value, format, share);
    const result = to.kind === 'time' ? local : convert(local, types.timestamp, to, { timezone }, share, by).sql;
    return alsoIso ? coalesce(result, readMoment(value, to, { timezone }, share, by)) : result;
  }
  if (to.kind === 'date') return by.readDate(value, share);
  if (to.kind === 'time') return by.readTime(value, share);
  if (to.kind === 'timestamp') return by.readTimestamp(value, share);
  return timezone
    ? coalesce(by.readInstant(value, share), toInstant(by.readTimestamp(value, share), timezone, share))
    : by.readInstant(value, share);
}

/** Reads text that has been trimmed. */
export function fromText(clean: Sql, to: Type, spelling: Spelling, share: Share, by = coreConverters): Conversion {
  if (to.kind === 'text' && to.length === undefined) return sure(clean);
  const value = share(clean);
  if (to.kind === 'text') return unsure(when(op('<=', form('length($1)', value), integer(to.length ?? 0)), value));
  if (to.kind === 'boolean') return unsure(readBoolean(value));
  if (!isNumber(to)) return unsure(readMoment(value, to, spelling, share, by));
  const digits = share(respelt(value, spelling));
  if (isInteger(to))
    return unsure(
      by.readInteger(digits, to, Boolean(spelling.printed || spelling.decimal || spelling.thousands), share),
    );
  return unsure(to.kind === 'decimal' ? by.readDecimal(digits, to, share) : by.readDouble(digits, share));
}

function betweenMoments(value: Sql, from: Type, to: Type, zone: string, share: Share): Conversion {
  const local =
    from.kind === 'timestamptz' ? toLocal(value, zone) : from.kind === 'date' ? cast(value, types.timestamp) : value;
  if (to.kind === 'timestamptz') return { sql: toInstant(local, zone, share), canFail: zone !== 'UTC' };
  return to.kind === 'date' ? unsure(wholeDay(share(local))) : sure(local);
}

/** Converts a value exactly. Pairs of types with no rule of their own go through the value's text. */
export function convert(
  value: Sql,
  from: Type,
  to: Type,
  spelling: Spelling,
  share: Share,
  by = coreConverters,
): Conversion {
  const { format, timezone } = spelling;
  if (from.kind === 'null') return sure(literal(null, to));
  if (from.kind === 'unknown' && by.assumed && by.isAsAssumed) {
    const [read, type] = by.assumed(value, to, spelling);
    return unsure(when(by.isAsAssumed(value, to, spelling), convert(read, type, to, spelling, share, by).sql));
  }
  if (fits(from, to)) return sure(from.kind === 'text' || typeName(from) === typeName(to) ? value : cast(value, to));
  if (from.kind === 'text')
    return fromText(to.kind === 'text' ? value : trimmed(share(value), false), to, spelling, share, by);
  if (isExact(from) && isExact(to)) return unsure(by.narrowed(share(value), from, to));
  if (from.kind === 'boolean' && isNumber(to))
    return convert(cast(value, types.integer), { kind: 'integer', bound: 1 }, to, {}, share, by);
  const instants = from.kind === 'timestamptz' || to.kind === 'timestamptz';
  if (isDated(from) && isDated(to) && (timezone || !instants))
    return betweenMoments(value, from, to, timezone ?? 'UTC', share);
  if (format && (isDated(from) || from.kind === 'time') && !isDated(to) && to.kind !== 'time') {
    const local = from.kind === 'timestamptz' ? toLocal(value, timezone ?? 'UTC') : value;
    return fromText(by.formatted(local, from, format), to, {}, share, by);
  }
  if (isNumber(from) && to.kind === 'boolean') return unsure(numberAsBoolean(share(value), from));
  const written = by.toText(from.kind === 'double' ? share(value) : value, from);
  if (from.kind === 'double' && isInteger(to)) {
    // A double's text may have an exponent, which only a decimal reads.
    const whole = decimal(19, 0);
    return convert(fromText(written, whole, {}, share, by).sql, whole, to, {}, share, by);
  }
  return fromText(written, to, { format, timezone, alsoIso: !isNumber(from), printed: true }, share, by);
}
