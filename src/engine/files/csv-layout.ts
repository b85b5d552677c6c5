import { filledWidth, isBlank } from '../../model/blank-headers.ts';
import type { FileRequest } from '../warehouse.ts';
import {
  type CsvRecord,
  holdsNothing,
  markEmpty,
  readRecords,
  splitCells,
  splitRecords,
  unclosedQuote,
} from './csv-records.ts';
import { findHeader, type Header, matchHeaders, noHeader, refuseRowsAbove } from './headers.ts';
import type { Heading, Reader } from './reading.ts';
import { countLineEnds, decode, type Head, readHead, type TextFile, writeCopy } from './text-file.ts';

/** How a file's rows are spelt. Files with equal layouts are read in one call. */
export interface Layout {
  readonly separator: string;
  readonly lineEnd: string;
  /** How many lines stand above the data, the header's included. */
  readonly skip: number;
  /** How many cells a row has. Those past the last header must be empty. */
  readonly width: number;
  readonly headers: readonly string[];
  readonly places: Heading['places'];
  /** A cell with nothing in it is NULL. One that had only its quotes holds `emptyMark`. */
  readonly tellsEmpty?: boolean;
}

export interface CsvFile extends TextFile {
  readonly layout: Layout;
  /**
   * The head was the whole file, and its quotes are all closed. DuckDB drops the rest of a file after an open quote
   * without a word when it reads that file on one thread, as it does with `parallel = false` or with many files.
   */
  readonly quotesChecked: boolean;
}

type Start = Pick<Head, 'text' | 'whole'>;

interface Row extends CsvRecord {
  readonly cells: readonly string[];
}

/** The separators to try, the likeliest first. */
export function separatorsFor(
  { settings, decimal }: FileRequest,
  file: Pick<TextFile, 'name'>,
  head: Pick<Head, 'text'>,
): string[] {
  if (settings.separator) return [settings.separator.value];
  const announced = /^"?sep=([^"\r\n])"?[\r\n]/i.exec(head.text)?.[1];
  const usual = /\.(tsv|tab)(\.gz)?$/i.test(file.name) ? '\t' : /\.psv(\.gz)?$/i.test(file.name) ? '|' : undefined;
  return [...new Set([announced ?? usual ?? (decimal === ',' ? ';' : ','), ',', ';', '\t', '|'])];
}

export function* rowsOf(head: Start, separator: string): Generator<Row> {
  for (const record of splitRecords(head.text, separator, head.whole)) {
    yield { ...record, cells: splitCells(record.text, separator) };
  }
}

export function locateHeader(
  request: FileRequest,
  file: Pick<TextFile, 'name'>,
  head: Start,
): { separator: string; header: Row } {
  let best: (Header<Row> & { separator: string }) | undefined;
  const separators = separatorsFor(request, file, head);
  for (const separator of separators) {
    const found = findHeader(request.columns, rowsOf(head, separator));
    if (found && found.matches > (best?.matches ?? 0)) best = { ...found, separator };
    if (best?.matches === request.columns.length) break;
  }
  if (best?.row.runaway) throw unclosedQuote(file.name, best.row.line);
  if (best) {
    refuseRowsAbove(file.name, best, rowsOf(head, best.separator));
    return { separator: best.separator, header: best.row };
  }
  const first = splitRecords(head.text, separators[0] ?? ',', true).next().value;
  if (first?.runaway) throw unclosedQuote(file.name, first.line);
  const hint = head.text.includes('\0')
    ? 'It has NUL bytes, as UTF-16 does. Set `encoding: utf-16le` or `encoding: utf-16be` on the source.'
    : 'Add a header row, give each column the `label` that the file uses, or set `separator` on the source.';
  throw noHeader(request, file.name, /\S.*/.exec(head.text)?.[0], hint);
}

/** The header's width, unless every row in the head differs from it in the same way, by trailing separators alone. */
function widthOfRows(head: Start, separator: string, header: Row): number {
  const usual = header.cells.length;
  const named = filledWidth(header.cells);
  let width: number | undefined;
  for (const { line, text, cells } of rowsOf(head, separator)) {
    if (line <= header.line || holdsNothing(text, separator)) continue;
    width ??= cells.length;
    if (width === usual || width < named || cells.length !== width || !cells.slice(usual).every(isBlank)) return usual;
  }
  return width ?? usual;
}

/** Copies a file as the engine reads it best: UTF-8, LF between rows, and a plain line for each line above the data. */
export async function normalise(reader: Reader, file: CsvFile): Promise<CsvFile> {
  const { separator, skip, tellsEmpty } = file.layout;
  const written = tellsEmpty ? markEmpty(separator) : String;
  async function* pieces(): AsyncGenerator<string> {
    yield '-\n'.repeat(skip);
    for await (const { records } of readRecords(file, separator)) {
      let piece = '';
      for (const { line, text, runaway } of records) {
        if (runaway) throw unclosedQuote(file.name, line);
        if (line > skip) piece += `${written(text)}\n`;
      }
      yield piece;
    }
  }
  return { ...file, ...(await writeCopy(reader, file.name, pieces())), layout: { ...file.layout, lineEnd: '\n' } };
}

/** DuckDB's `skip` miscounts lines that are inside quotes, or that end differently from the rest. */
function canSkip(head: Head, { separator, skip, lineEnd }: Layout): boolean {
  for (const record of splitRecords(head.text, separator, head.whole)) {
    if (record.line > skip) break;
    if (record.lineEnd !== lineEnd || /[\r\n]/.test(record.text)) return false;
    if (record.line < skip && record.text.includes('"')) return false;
  }
  return true;
}

async function hasQuotePair(file: TextFile): Promise<boolean> {
  let afterQuote = false;
  for await (const { text } of decode(file)) {
    if (text.includes('""') || (afterQuote && text.startsWith('"'))) return true;
    afterQuote = text.endsWith('"');
  }
  return false;
}

export function layoutOf(request: FileRequest, file: Pick<TextFile, 'name'>, head: Start): Layout {
  const { separator, header } = locateHeader(request, file, head);
  const width = widthOfRows(head, separator, header);
  const { columns, tellsEmpty = false } = request;
  return {
    separator,
    lineEnd: header.lineEnd || '\n',
    skip: header.line + countLineEnds(header.text),
    width,
    headers: header.cells,
    places: matchHeaders(columns, header.cells.slice(0, width), file.name).places,
    tellsEmpty,
  };
}

/** Finds a file's layout from its head. The result is a copy if the engine cannot read the file as it is. */
export async function inspectCsv(reader: Reader, file: TextFile): Promise<CsvFile> {
  const head = await readHead(file);
  const layout = layoutOf(reader.request, file, head);
  const { separator, tellsEmpty } = layout;
  if (head.whole && head.text.includes('"')) {
    for (const { line, runaway } of splitRecords(head.text, separator, true)) {
      if (runaway) throw unclosedQuote(file.name, line);
    }
  }
  const inspected = { ...file, layout, quotesChecked: head.whole };
  const asItIs = head.native && canSkip(head, layout) && !(tellsEmpty && (await hasQuotePair(file)));
  return asItIs ? inspected : normalise(reader, inspected);
}
