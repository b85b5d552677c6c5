import {
  type DecimalType,
  decimal,
  fits,
  type IntegerType,
  isExact,
  isInteger,
  maxPrecision,
  scaleOf,
  type Type,
  types,
  wholeDigits,
} from '../../model/type.ts';
import { and, cast, choose, form, integer, literal, matches, not, op, own, TRUE, text, when } from '../../sql/build.ts';
import { doubleText, refuse } from '../../sql/teradata/expression-forms.ts';
import type { Sql } from '../../sql/tree.ts';
import { exactResult } from '../builtins/arithmetic.ts';
import type { CallSql } from '../builtins/builtin.ts';
import { dividendLimit, quotientScale } from '../builtins/division.ts';
import { noPower, overflow } from '../builtins/doubles.ts';
import { rowCount, wideSum } from '../builtins/gathering.ts';
import { inRange, type Share } from '../convert/convert.ts';
import { isAnyNumber, isWholeNumber, plainDecimal, stepOf } from '../convert/read-number.ts';
import { constantOf } from '../expr.ts';
import type { Calls } from './rules.ts';
import { length, substr } from './texts.ts';

type Exact = IntegerType | DecimalType;

/**
 * DECIMAL arithmetic overflows at a size that the server sets, and rounds halves to even. NUMBER has 38 digits wherever
 * the point is, so a result that fits its type is exact, and one that does not can be seen not to.
 */
export const asNumber = (value: Sql): Sql => own('cast($1 as number)', value);

/** A constant has at most 38 digits, and the limit of the longest type has 39. */
function within(value: Sql, type: Exact): Sql {
  if (isInteger(type) || wholeDigits(type) < maxPrecision) return inRange(value, type);
  return own('abs($1) * 0.1 < $2', value, integer(10n ** BigInt(maxPrecision - 1)));
}

/** A NUMBER as the type of the call. */
function fitted(call: CallSql, result: Sql, mayOverflow: boolean): Sql {
  if (!mayOverflow || !isExact(call.type)) return cast(result, call.type);
  const made = call.share(result);
  return call.orFault(cast(when(within(made, call.type), made), call.type), overflow);
}

export function narrowed(value: Sql, from: Type, to: Exact): Sql {
  const number = asNumber(value);
  const sameDigits = scaleOf(from) > scaleOf(to) ? own('$1 = trunc($1, $2)', number, integer(scaleOf(to))) : TRUE;
  const roomy = wholeDigits(from) <= maxPrecision && fits(isInteger(from) ? from : decimal(wholeDigits(from), 0), to);
  // The test goes inside the cast, since a constant may be computed even in a branch that is not taken.
  return cast(when(and(sameDigits, roomy ? TRUE : within(number, to)), value), to);
}

const found = (value: Sql, pattern: string) => own("regexp_substr($1, $2, 1, 1, 'c')", value, text(pattern));
const sign = (value: Sql) => own("case when substr($1, 1, 1) = '-' then -1 else 1 end", value);
const noPoint = decimal(maxPrecision, 0);

/** A cast would take `1,2`, `$1` and empty text, and would round, so it only gets digits that fit. */
export function readInteger(value: Sql, type: IntegerType, pointIsKnown: boolean, share: Share): Sql {
  const short = and(isWholeNumber(value, pointIsKnown), matches(value, '[+-]?0*[0-9]{1,19}(?:\\.0*)?'));
  const digits = when(short, own("coalesce($1, '0')", found(value, '[1-9][0-9]*')));
  const number = share(op('*', cast(digits, noPoint), sign(value)));
  return cast(when(inRange(number, type), number), type);
}

export function readDecimal(value: Sql, type: DecimalType, share: Share): Sql {
  const isPlain = share(matches(value, plainDecimal(type)));
  // In any other spelling the point is moved in the text.
  const other = share(when(and(not(isPlain), isAnyNumber(value)), value));
  const digits = share(
    own("trim(leading '0' from coalesce(regexp_replace($1, '[eE].*|[^0-9]', '', 1, 0, 'c'), ''))", other),
  );
  const size = share(
    own(
      'character_length($1) - coalesce(character_length($2) - 1, 0) + coalesce(cast(substr($3, 2) as integer), 0) + $4',
      digits,
      found(other, '[.][0-9]*'),
      found(other, '[eE].*'),
      integer(type.scale),
    ),
  );
  const unscaled = cast(substr(op('||', digits, text('0'.repeat(maxPrecision))), integer(1), size), noPoint);
  const exact = and(
    op('<=', length(own("trim(trailing '0' from $1)", digits)), size),
    op('<=', size, integer(type.precision)),
  );
  return choose([
    [isPlain, cast(when(isPlain, value), type)],
    [form('$1 is null', other), literal(null, type)],
    [op('=', length(digits), integer(0)), cast(integer(0), type)],
    [exact, cast(op('*', asNumber(unscaled), stepOf(type.scale), sign(other)), type)],
  ]);
}

// Teradata aborts where a double overflows, so a result is judged by its logarithm first.
const byLogarithm = (logarithm: string, result: string) =>
  `when ${logarithm} < -708.39 then 0 when ${logarithm} < 709.782712893 then ${result} end`;
const halves = (operator: string) =>
  `case when abs($1) < 1e290 or abs($2) < 1e290 then $1 ${operator} $2 when abs($1 / 2 ${operator} $2 / 2) < 8.98846567431157e307 then $1 ${operator} $2 end`;

const onDoubles = {
  '+': halves('+'),
  '-': halves('-'),
  '*': `case when $1 = 0 or $2 = 0 then $1 * $2 ${byLogarithm('ln(abs($1)) + ln(abs($2))', '$1 * $2')}`,
  '/': `case when $1 = 0 then $1 / $2 ${byLogarithm('ln(abs($1)) - ln(abs($2))', '$1 / $2')}`,
  power: `case when $1 is null or ($1 = 0 and $2 < 0) or ($1 < 0 and $2 <> floor($2)) then null when $2 = 0 then 1 when $1 = 0 or abs($1) = 1 then power($1, $2) when abs($2) > 1e300 then case when ln(abs($1)) * sign($2) < 0 then 0 end ${byLogarithm('$2 * ln(abs($1))', 'power($1, $2)')}`,
};

const arithmetic = (operator: '+' | '-' | '*') => (call: CallSql) => {
  if (call.type.kind === 'double')
    return call.orFault(own(onDoubles[operator], call.shared(0), call.shared(1)), overflow);
  const { overflows } = exactResult(operator, call.typeAt(0), call.typeAt(1));
  if (isInteger(call.type) && !overflows) return op(operator, cast(call.value(0), types.bigint), call.value(1));
  return fitted(call, op(operator, asNumber(call.shared(0)), call.shared(1)), overflows);
};

/** `a / b` cut after some places, as a whole number. Taking the remainder off first leaves nothing to round. */
function cutQuotient(a: Sql, aType: Type, b: Sql, bType: Type, places: number): { sql: Sql; limited: boolean } {
  const dividend = places > 0 ? op('*', asNumber(a), integer(10n ** BigInt(places))) : asNumber(a);
  const limit = dividendLimit(aType, bType, places);
  const sql = own('($1 - ($1 mod $2)) / $2', dividend, b);
  return { sql: when(limit ? within(asNumber(a), limit) : TRUE, sql), limited: limit !== undefined };
}

function quotient(call: CallSql, a: Sql, aType: Type, b: Sql, bType: Type): Sql {
  const { sql, limited } = cutQuotient(a, aType, b, bType, quotientScale + 1);
  const result = cast(own('round($1 * $2, $3)', sql, stepOf(quotientScale + 1), integer(quotientScale)), call.type);
  return limited ? call.orFault(result, overflow) : result;
}

const signChange = (spelling: string) => (call: CallSql) =>
  isInteger(call.type)
    ? fitted(call, own(spelling, asNumber(call.shared(0))), call.type.bound === undefined)
    : own(spelling, call.value(0));

const rounding = (name: string) => (call: CallSql) => {
  const places = Number(constantOf(call.args[1]) ?? 0);
  const result = own(`${name}($1, $2)`, asNumber(call.shared(0)), integer(places));
  return fitted(call, result, name === 'round' && wholeDigits(call.type) <= wholeDigits(call.typeAt(0)));
};

const toWhole = (name: string) => (call: CallSql) =>
  cast(own(`${name}($1)`, call.type.kind === 'double' ? call.value(0) : asNumber(call.value(0))), call.type);

const total = (call: CallSql) => call.gather('sum', asNumber(call.value(0)));
const totalMayOverflow = (type: Type) => wideSum(type).precision === maxPrecision;

export const numberCalls: Calls = {
  '+': arithmetic('+'),
  '-': arithmetic('-'),
  '*': arithmetic('*'),
  '/': (call) =>
    call.type.kind === 'double'
      ? call.orFault(own(onDoubles['/'], call.shared(0), call.divisor(1)), overflow)
      : quotient(call, call.shared(0), call.typeAt(0), call.divisor(1), call.typeAt(1)),
  div(call) {
    const { sql, limited } = cutQuotient(call.shared(0), call.typeAt(0), call.divisor(1), call.typeAt(1), 0);
    return fitted(call, sql, limited || call.typeAt(0).kind === 'bigint');
  },
  mod: (call) => cast(own('$1 mod $2', asNumber(call.shared(0)), call.divisor(1)), call.type),
  negate: signChange('0 - $1'),
  abs: signChange('abs($1)'),
  round: rounding('round'),
  trunc: rounding('trunc'),
  floor: toWhole('floor'),
  ceil: toWhole('ceiling'),
  power: (call) => call.orFault(own(onDoubles.power, call.shared(0), call.shared(1)), noPower),
  'as double': (call) =>
    isInteger(call.typeAt(0)) || fits(call.typeAt(0), types.double)
      ? cast(call.value(0), types.double)
      : refuse('A decimal of more than 15 digits may not become the nearest double.'),
  'as printed': () => refuse(`A double is rounded by its digits. ${doubleText}`, 'Use a decimal.'),
  sum(call) {
    const from = call.typeAt(0);
    if (from.kind === 'double') return undefined;
    return fitted(call, total(call), from.kind === 'bigint' || totalMayOverflow(from));
  },
  avg(call) {
    const from = call.typeAt(0);
    if (from.kind === 'double') return undefined;
    const count = call.gather('count', call.value(0));
    return quotient(call, total(call), wideSum(from), when(op('>', count, integer(0)), count), rowCount);
  },
};
