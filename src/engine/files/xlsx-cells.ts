import type { CellValue } from 'hucre/xlsx';

const msPerDay = 86_400_000;

/** Excel keeps and shows 15 significant digits. What a double has beyond them is noise from its arithmetic. */
const plainNumber = new Intl.NumberFormat('en-US', { maximumSignificantDigits: 15, useGrouping: false });

/** A number format without its quoted text, escapes, colours and locale, and without its later sections. */
const codesOf = (format: string) => format.replace(/"[^"]*"|\\.|\[(?![hms]+\])[^\]]*\]|AM\/PM|;.*/gi, '');

function numberText(value: number, format: string, decimalPoint: string): string {
  const padded = Number.isSafeInteger(value) && value >= 0 ? format.replace(/["\\]|;.*/g, '') : '';
  // Formats such as 00000 and 000-00-0000 are how a sheet keeps the leading zeros of a code.
  if (/^0[0 -]*0$/.test(padded)) {
    const digits = [...String(value)];
    const shown = [...padded].reverse().map((code) => (code === '0' ? (digits.pop() ?? '0') : code));
    return digits.join('') + shown.reverse().join('');
  }
  if (Number.isSafeInteger(value)) return String(value);
  const rounded = plainNumber.format(value);
  // A program wrote this, and a double has lost its last digits. With an exponent it is a fault in an integer column.
  const isCut = Number.isInteger(value) && Number(rounded) !== value;
  return (isCut ? value.toExponential() : rounded).replace('.', decimalPoint);
}

const clockOf = (date: Date) =>
  date
    .toISOString()
    .slice(-13, -1)
    .replace(/\.?0*$/, '');

function dateText(date: Date, format: string, dayZero: number): string {
  if (Number.isNaN(date.getTime())) return '#NUM!';
  const codes = codesOf(format);
  const elapsed = date.getTime() - dayZero;
  const isDuration = /\[[hms]+\]/i.test(codes);
  if (isDuration && elapsed >= msPerDay) {
    // Past day 60 the 1900 system has counted a 29 February that the calendar has not.
    const leapDay = dayZero < Date.UTC(1904, 0, 1) && elapsed >= 60 * msPerDay ? msPerDay : 0;
    return Math.floor((elapsed + leapDay) / 3_600_000) + clockOf(date).slice(2);
  }
  if (elapsed >= 0 && elapsed < msPerDay && !/[dy]/i.test(codes) && /[hs]/i.test(codes)) return clockOf(date);
  const day = date.toISOString().slice(0, -14);
  return date.getTime() % msPerDay === 0 ? day : `${day}T${clockOf(date)}`;
}

export interface CellSpelling {
  readonly decimalPoint: string;
  readonly dateSystem: '1900' | '1904';
}

/** A cell's value as text that converts without loss. */
export function cellText(value: CellValue, format: string, { decimalPoint, dateSystem }: CellSpelling): string {
  if (typeof value === 'number') return numberText(value, format, decimalPoint);
  if (!(value instanceof Date)) return String(value ?? '');
  return dateText(value, format, dateSystem === '1904' ? Date.UTC(1904, 0, 1) : Date.UTC(1899, 11, 31));
}
