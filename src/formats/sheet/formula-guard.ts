import { parsed } from '../../rule/written.ts';

export const noBreak = '\u00a0';

/** Writers of CSV put an apostrophe before text that a spreadsheet would run as a formula. A rule may start so too. */
export const unescaped = (cell: string): string => (/^'[=+\-@]/.test(cell) && !parsed(cell) ? cell.slice(1) : cell);

/** Keeps a spreadsheet from computing a text. Where `unescaped` would be misled, a no-break space serves, which is trimmed. */
export function escaped(text: string): string {
  const cell = /^[=+\-@]/.test(text) ? `'${text}` : text;
  return unescaped(cell) === text ? cell : noBreak + text;
}
