import { escapePattern } from '../../model/escape-pattern.ts';
import { type DecimalType, decimal, type IntegerType, integerBits, types } from '../../model/type.ts';
import {
  and,
  butInSpark,
  choose,
  form,
  integer,
  literal,
  matches,
  not,
  op,
  or,
  text,
  typeOf,
  when,
} from '../../sql/build.ts';
import type { Sql } from '../../sql/tree.ts';
import type { Spelling } from '../expr.ts';
import { shortestInSpark } from './to-text.ts';

/**
 * The length keeps every match within what Postgres can cast to numeric without an error. It is not in the pattern,
 * where a count as high as this would cost DuckDB milliseconds for each column.
 */
const isSpelt = (value: Sql, pattern: string): Sql =>
  and(op('<=', form('length($1)', value), integer(200)), matches(value, pattern));

export const isAnyNumber = (value: Sql): Sql =>
  isSpelt(value, '[+-]?(?:[0-9]+(?:\\.[0-9]*)?|\\.[0-9]+)(?:[eE][+-]?[0-9]{1,3})?');

/** The digits of a number's text, without its exponent and the zeros around them. */
const digitsOf = (value: Sql) =>
  form(
    butInSpark(
      "trim(regexp_replace($1, '[eE].*|[^0-9]', '', 'g'), '0')",
      "btrim(regexp_replace($1, '[eE].*|[^0-9]', ''), '0')",
    ),
    value,
  );

/** Rewrites a number from a source's own spelling to the standard one. NULL if its groups of thousands are wrong. */
export function respelt(value: Sql, { decimal = '.', thousands }: Spelling): Sql {
  if (decimal === '.' && !thousands) return value;
  const marks = thousands === ' ' ? [' ', '\u00a0', '\u202f'] : thousands ? [thousands] : [];
  const mark = `(?:${marks.map(escapePattern).join('|')})`;
  const grouped = thousands ? `[1-9][0-9]{0,2}(?:${mark}[0-9]{2,3})*${mark}[0-9]{3}|` : '';
  const pattern = `[+-]?(?:${grouped}[0-9]*)(?:${escapePattern(decimal)}[0-9]*)?(?:[eE][+-]?[0-9]+)?`;
  const ungrouped = marks.reduce((rest, each) => form("replace($1, $2, '')", rest, text(each)), value);
  return when(
    matches(value, pattern),
    decimal === '.' ? ungrouped : form("replace($1, $2, '.')", ungrouped, text(decimal)),
  );
}

export function integerRange({ kind }: IntegerType): readonly [Sql, Sql] {
  const limit = 2n ** BigInt(integerBits[kind]);
  return [integer(-limit), integer(limit - 1n)];
}

/** `1.000` is a thousand in half the world, so three zeros are read only when the source says what its point is. */
export const isWholeNumber = (value: Sql, pointIsKnown: boolean): Sql =>
  isSpelt(value, `[+-]?[0-9]+(?:\\.${pointIsKnown ? '0+' : '(?:00?|0000+)'})?`);

export function readInteger(value: Sql, type: IntegerType, pointIsKnown: boolean): Sql {
  const inRange = form(
    {
      duckdb: 'try_cast($1 as $2)',
      postgres: 'case when cast($1 as numeric) between $3 and $4 then cast(cast($1 as numeric) as $2) end',
      spark: "try_cast(substring_index($1, '.', 1) as $2)",
    },
    value,
    typeOf(type),
    ...integerRange(type),
  );
  return when(isWholeNumber(value, pointIsKnown), inRange);
}

/** The smallest step of a decimal with this scale: 0.01 for 2. */
export const stepOf = (scale: number): Sql =>
  scale === 0 ? integer(1) : literal(`0.${'1'.padStart(scale, '0')}`, decimal(scale, scale));

/** The texts that any engine casts to the type without rounding. */
export const plainDecimal = ({ precision, scale }: DecimalType): string =>
  `-?${precision > scale ? `[0-9]{1,${precision - scale}}` : '0'}${scale > 0 ? `(?:\\.[0-9]{1,${scale}})?` : ''}`;

export function readDecimal(value: Sql, type: DecimalType): Sql {
  const { precision, scale } = type;
  const whole = precision - scale;
  // DuckDB rounds in silence, and with an exponent it misjudges what fits, so the point is moved in the text.
  const digits = form(
    butInSpark(
      "ltrim(regexp_replace($1, '[eE].*|[^0-9]', '', 'g'), '0')",
      "regexp_replace($1, '^[-+.0]+|[eE].*|[.]', '')",
    ),
    value,
  );
  const exponent = "coalesce(try_cast(regexp_extract($1, '[eE](.*)', 1) as integer), 0)";
  const lengthBy = (point: string) =>
    `cast(length($2) - length(regexp_extract($1, '${point}([0-9]*)', 1)) + ${exponent} + ${scale} as integer)`;
  const length = form(butInSpark(lengthBy('\\.'), lengthBy('[.]')), value, digits);
  const unscaled = `try_cast(if($1 like '-%', '-0', '0') || rpad($3, $4, '0') as decimal(${precision},0))`;
  const exact = form(
    {
      duckdb: `case when length(rtrim($3, '0')) <= greatest($4, 0) then cast(${unscaled} * $5 as $2) end`,
      postgres: `case when abs(cast($1 as numeric)) < 1e${whole} and min_scale(cast($1 as numeric)) <= ${scale} then cast($1 as $2) end`,
      spark: "case when $3 = '' then cast(0 as $2) when length(btrim($3, '0')) <= $4 then try_cast($1 as $2) end",
    },
    value,
    typeOf(type),
    digits,
    length,
    stepOf(scale),
  );
  return choose([
    [
      matches(value, plainDecimal(type)),
      form(
        { duckdb: 'try_cast($1 as $2)', postgres: 'cast($1 as $2)', spark: 'try_cast($1 as $2)' },
        value,
        typeOf(type),
      ),
    ],
    [isAnyNumber(value), exact],
  ]);
}

/** A fraction is read as the nearest double, as a double's own text is. A whole number must keep every digit. */
export function readDouble(value: Sql, share: (sql: Sql) => Sql): Sql {
  const nearest = share(
    when(
      isAnyNumber(value),
      form(
        {
          duckdb:
            "case when isfinite(try_cast($1 as double)) and (try_cast($1 as double) <> 0 or $2 = '') then try_cast($1 as double) end",
          postgres:
            'case when cast($1 as numeric) = 0 or abs(cast($1 as numeric)) between 2.5e-324 and 1.7976931348623158e308 then cast($1 as double precision) end',
          spark:
            "case when abs(try_cast($1 as double)) < double('inf') and (try_cast($1 as double) <> 0 or $2 = '') then try_cast($1 as double) end",
        },
        value,
        digitsOf(value),
      ),
    ),
  );
  const longWhole = and(op('>', form('length($1)', value), integer(15)), matches(value, '[+-]?[0-9]+(?:\\.0*)?'));
  const printed = form(butInSpark('cast($1 as $2)', shortestInSpark), nearest, typeOf(types.text));
  return when(or(not(longWhole), op('=', digitsOf(value), digitsOf(printed))), nearest);
}
