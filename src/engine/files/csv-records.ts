import { isBlank } from '../../model/blank-headers.ts';
import { MapwrightError } from '../../model/errors.ts';
import { escapePattern } from '../../model/escape-pattern.ts';
import { countLineEnds, decode, type TextFile } from './text-file.ts';

/** One row of a CSV file, as it was written. */
export interface CsvRecord {
  readonly text: string;
  /** Empty for the last row of a file that has no final line end. */
  readonly lineEnd: string;
  /** The line on which it starts, from 1. */
  readonly line: number;
  /** A quote in it is never closed, or is closed in the middle of a cell on a later line. */
  readonly runaway: boolean;
}

/** Ctrl-Z, with which `copy` on Windows ends the files that it joins. */
const endMark = '\u001a';

export const maxRowLength = 16 * 1024 * 1024;

/** Where the quoted cell that opens at `quote` closes, or -1. */
function closingQuote(text: string, quote: number): number {
  let close = text.indexOf('"', quote + 1);
  while (close >= 0 && text[close + 1] === '"') close = text.indexOf('"', close + 2);
  return close;
}

/** Like DuckDB, takes a quote for the opening one only at the start of a cell, or after one space there. */
function opensCell(text: string, quote: number, rowStart: number, separator: string): boolean {
  const startsCell = (at: number) => at === rowStart || text.endsWith(separator, at);
  return startsCell(quote) || (text[quote - 1] === ' ' && startsCell(quote - 1));
}

function pastSpaces(text: string, start: number, separator: string): number {
  let next = start;
  while (text[next] === ' ' && separator !== ' ') next++;
  return next;
}

function endsCell(text: string, at: number, separator: string): boolean {
  return at === text.length || text[at] === '\n' || text[at] === '\r' || text.startsWith(separator, at);
}

/** Splits text into rows. Unless the text is `whole`, a row that may go on past its end is left out. */
export function* splitRecords(text: string, separator: string, whole: boolean, firstLine = 1): Generator<CsvRecord> {
  const landmark = /["\r\n]/g;
  for (let start = 0, line = firstLine; start < text.length; ) {
    let end = text.length;
    let quoted = false;
    let unclosed = false;
    let stray = false;
    let afterQuotes = -1;
    landmark.lastIndex = start;
    while (!unclosed && landmark.test(text)) {
      const at = landmark.lastIndex - 1;
      if (text[at] !== '"') {
        end = at;
        break;
      }
      // DuckDB also opens the quotes again at a quote that follows the closing one and spaces.
      if (at !== afterQuotes && !opensCell(text, at, start, separator)) continue;
      const close = closingQuote(text, at);
      quoted = true;
      unclosed = close < 0;
      afterQuotes = pastSpaces(text, close + 1, separator);
      stray ||= !unclosed && !endsCell(text, afterQuotes, separator);
      landmark.lastIndex = close + 1;
    }
    if (!whole && end >= text.length - 1) return;
    const row = text.slice(start, end);
    const lineEnd = text.startsWith('\r\n', end) ? '\r\n' : text.charAt(end);
    const innerLines = quoted ? countLineEnds(row) : 0;
    yield { text: row, lineEnd, line, runaway: unclosed || (stray && innerLines > 0) };
    line += innerLines + 1;
    start = end + lineEnd.length;
  }
}

export function splitCells(row: string, separator: string): string[] {
  if (!row.includes('"')) return row.split(separator);
  const cells: string[] = [];
  for (let start = 0; start <= row.length; ) {
    const quote = pastSpaces(row, start, separator);
    const close = row[quote] === '"' ? closingQuote(row, quote) : -1;
    const next = row.indexOf(separator, Math.max(start, close));
    const end = next < 0 ? row.length : next;
    if (close < 0) cells.push(row.slice(start, end));
    else cells.push(row.slice(quote + 1, close).replaceAll('""', '"') + row.slice(close + 1, end).trimEnd());
    start = end + separator.length;
  }
  return cells;
}

/** Whether a row with the wrong number of cells can be passed over. */
export const holdsNothing = (row: string, separator: string): boolean =>
  splitCells(row.replaceAll(endMark, ''), separator).every(isBlank);

/** Blank, like the cell that it stands for. The engine tells `""` from nothing only if it may also forgive extra cells. */
export const emptyMark = '\f\f';

/** Gives a function that writes `emptyMark` in each cell of a row that has only its quotes. */
export function markEmpty(separator: string): (row: string) => string {
  const quotedCell = new RegExp(`((?:^|${escapePattern(separator)}) ?)"([^"]*(?:""[^"]*)*)"`, 'g');
  const marked = (cell: string, before: string, inside: string) => (inside ? cell : `${before}"${emptyMark}"`);
  return (row) => (row.includes('""') ? row.replace(quotedCell, marked) : row);
}

export function unclosedQuote(file: string, line: number): MapwrightError {
  return new MapwrightError(
    `${file}, line ${line}, opens a quote that is never closed, so the rows after it cannot be told apart.`,
    'Close the quote. Inside a quoted cell, a quote is written twice: "5"" nail".',
  );
}

export const rowTooLong = (file: string, line: number) =>
  new MapwrightError(`${file}, line ${line}, is longer than the 16 MB that a row can be.`);

/** All rows of a file in batches. The first row's text keeps no byte order mark, whose length is `markLength`. */
export async function* readRecords(
  file: TextFile,
  separator: string,
): AsyncGenerator<{ readonly records: readonly CsvRecord[]; readonly markLength: number }> {
  let pending = '';
  let line = 1;
  let markLength: number | undefined;
  for await (const { text } of decode(file)) {
    pending += markLength === undefined ? text.replace(/^\uFEFF+/, '') : text;
    markLength ??= text.length - pending.length;
    const records = [...splitRecords(pending, separator, false, line)];
    const last = records.at(-1);
    if (last) line = last.line + countLineEnds(last.text) + 1;
    pending = pending.slice(records.reduce((length, record) => length + record.text.length + record.lineEnd.length, 0));
    yield { records, markLength };
    if (pending.length <= maxRowLength) continue;
    if (pending.includes('"')) throw unclosedQuote(file.name, line);
    throw rowTooLong(file.name, line);
  }
  yield { records: [...splitRecords(pending, separator, true, line)], markLength: markLength ?? 0 };
}
