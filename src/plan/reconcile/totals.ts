import { decimal, isExact, maxPrecision, scaleOf, type Type, types, wholeDigits } from '../../model/type.ts';
import { toText } from '../../rule/convert/to-text.ts';
import type { Field } from '../../rule/expr.ts';
import { cast, column, form, inBoth, integer, not, op, text, typeOf, when } from '../../sql/build.ts';
import type { Sql } from '../../sql/tree.ts';

/** A column's total, as aggregates that cannot overflow and the way to put their values together. */
export interface Total {
  readonly parts: readonly Sql[];
  read(cells: readonly (string | null)[]): string | null;
}

/** A number's digits, with this many after the point. */
function unscaled(written: string, scale: number): bigint {
  const [whole = '', fraction = ''] = written.split('.');
  return BigInt(whole + fraction.padEnd(scale, '0'));
}

function scaled(digits: bigint, scale: number): string {
  const written = String(digits < 0n ? -digits : digits).padStart(scale + 1, '0');
  const point = written.length - scale;
  return `${digits < 0n ? '-' : ''}${written.slice(0, point)}${scale > 0 ? '.' : ''}${written.slice(point)}`;
}

/** The digits beyond these depend on the order of adding. */
const rounded = (value: number) => String(Number(value.toPrecision(12)));

/** So many digits leave room for the sum of ten billion rows. */
const roomyDigits = maxPrecision - 10;
const halfDigits = 20;

function exactSum(value: Sql, scale: number): Sql {
  const type = decimal(maxPrecision, scale);
  return cast(form({ ...inBoth('sum($1)'), spark: 'sum(cast($1 as $2))' }, value, typeOf(type)), type);
}

/** The two halves of the digits are added apart. */
function wideTotal(value: Sql, type: Type): Total {
  const without = (written: Sql, mark: string) => form('replace($*)', written, text(mark), text(''));
  const digits = form('lpad($*)', without(without(toText(value, type), '-'), '.'), integer(2 * halfDigits), text('0'));
  const half = (start: number) => {
    const size = cast(form('substr($*)', digits, integer(start), integer(halfDigits)), decimal(halfDigits, 0));
    return exactSum(when(op('<', value, integer(0)), op('-', integer(0), size), size), 0);
  };
  return {
    parts: [half(1), half(halfDigits + 1)],
    read: ([high, low]) =>
      high && low ? scaled(BigInt(high) * 10n ** BigInt(halfDigits) + BigInt(low), scaleOf(type)) : null,
  };
}

/** Postgres raises an error when a sum of doubles overflows, so huge values are added apart, and smaller. */
function doubleTotal(value: Sql): Total {
  const modest = form('abs($1) < 1e150', value);
  const huge = when(not(modest), form('$1 / 1e150', value));
  return {
    parts: [when(modest, value), huge].map((part) => cast(form('sum($1)', part), types.double)),
    read: ([small, large]) => (small || large ? rounded(Number(small ?? 0) + Number(large ?? 0) * 1e150) : null),
  };
}

export function totalOf({ name, type }: Field): Total {
  const value = column(name);
  if (!isExact(type)) return doubleTotal(value);
  if (wholeDigits(type) + scaleOf(type) > roomyDigits) return wideTotal(value, type);
  return { parts: [exactSum(value, scaleOf(type))], read: ([sum = null]) => sum };
}

/** One number less another. It is exact unless `inexact` says that one is a double. */
export function differenceOf(current: string, certified: string, inexact: boolean): string {
  if (inexact) return current === certified ? '0' : rounded(Number(current) - Number(certified));
  const scale = Math.max(...[current, certified].map((written) => written.split('.')[1]?.length ?? 0));
  return scaled(unscaled(current, scale) - unscaled(certified, scale), scale);
}
