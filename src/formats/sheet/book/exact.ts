import type { Scalar } from '../../yaml/node.ts';

/** What spreadsheets drop, change or take for an escape, wherever it stands in a cell. */
const fragile = /(?!\n)[\p{Cc}\p{Cs}\u2028\u2029\uFEFF\uFFFE\uFFFF]|_(?=x[0-9a-f]{1,4}_)/giu;
const errorValue = /^#[A-Z][A-Z_/0]*[!?]?$/;

/** A text in double quotes, with the escapes that JSON and YAML share. */
export function inQuotes(text: string): string {
  return JSON.stringify(text).replace(fragile, (each) => `\\u${each.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

/** Quotes count only where they are needed, so `"Order Id"` in a rule stays the name that it is. */
function unquoted(cell: string, reserved?: RegExp): string | undefined {
  if (!/^"(?:[^"\\\p{Cc}]|\\["\\/bfnrt]|\\u[0-9a-fA-F]{4})*"$/u.test(cell)) return undefined;
  const text: string = JSON.parse(cell);
  return needsQuotes(text, reserved) ? text : undefined;
}

export function needsQuotes(text: string, reserved?: RegExp): boolean {
  if (text === '' || text !== text.trim() || text.search(fragile) >= 0) return true;
  return errorValue.test(text) || reserved?.test(text) === true || unquoted(text, reserved) !== undefined;
}

/** The cell that reads back as exactly this text. `reserved` matches the texts that mean something else there. */
export function exactCell(text: string, reserved?: RegExp): string {
  return needsQuotes(text, reserved) ? inQuotes(text) : text;
}

/** The text that `exactCell` wrote. */
export function exactValue(cell: Scalar, reserved?: RegExp): Scalar {
  const value = cell.value.startsWith('"') ? unquoted(cell.value, reserved) : undefined;
  return value === undefined ? cell : { ...cell, value, offsets: () => [] };
}
