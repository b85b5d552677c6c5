import { filledWidth, isBlank } from '../../model/blank-headers.ts';
import { MapwrightError } from '../../model/errors.ts';
import { groupBy } from '../../model/group-by.ts';
import type { FileRequest, OwnHeading } from '../warehouse.ts';
import { rowsOf, separatorsFor } from './csv-layout.ts';
import { unclosedQuote } from './csv-records.ts';
import { commonFormat, findFiles } from './find-files.ts';
import { isNumberOrDate, maxTitleRows, noHeader } from './headers.ts';
import { readFiles } from './open-file.ts';
import type { DataFile, Reader } from './reading.ts';
import { readHead, textFile } from './text-file.ts';

interface Row {
  readonly cells: readonly string[];
}

/** Enough for the rows of the table to outnumber its titles. */
function firstRows<Each extends Row>(rows: Iterable<Each>): Each[] {
  const first: Each[] = [];
  for (const row of rows) if (!row.cells.every(isBlank) && first.push(row) > 3 * maxTitleRows) break;
  return first;
}

/** The most frequent number, and of several the greatest. */
function usual(numbers: readonly number[]): { readonly value: number; readonly count: number } {
  const groups = [...groupBy(numbers, String).values()].sort((a, b) => b.length - a.length || b[0] - a[0]);
  return { value: groups[0]?.[0] ?? 0, count: groups[0]?.length ?? 0 };
}

const reach = ({ cells }: Row) => filledWidth(cells);

/** The place of the first row that spans the table and fills most of it, as no title does. */
function headerPlace(rows: readonly Row[]): number {
  const width = usual(rows.map(reach)).value;
  const place = rows.findIndex((row) => {
    const filled = row.cells.filter((cell) => !isBlank(cell)).length;
    return reach(row) >= width ? filled * 2 >= width : row.cells.length >= width && filled * 2 > width;
  });
  if (place <= 0 || place > maxTitleRows) return 0;
  // Where many rows have a cell too many, the header is the narrower row above them, which the others still fit.
  const above = rows[place - 1]?.cells ?? [];
  const isFull = above.length > 1 && !above.some(isBlank);
  return isFull && rows.slice(place).some(({ cells }) => cells.length === above.length) ? place - 1 : place;
}

/** Numbers and dates are names only where they go with a word, as years or as a rising series. */
function holdsValues({ cells }: Row): boolean {
  const filled = cells.map((cell) => cell.trim()).filter(Boolean);
  const values = filled.filter(isNumberOrDate);
  if (values.length === 0) return false;
  if (values[0] === filled[0]) return true;
  if (values.every((cell) => /^(?:19|20)\d\d$/.test(cell))) return false;
  const isNext = (cell: string, before: string) =>
    /^\d+$/.test(cell)
      ? Number(cell) === Number(before) + 1
      : /\d[/-]\d/.test(cell) && cell.length === before.length && cell > before;
  return values.length < 3 || !values.slice(1).every((cell, place) => isNext(cell, values[place] ?? ''));
}

function headingOf(request: FileRequest, file: string, rows: readonly Row[]): OwnHeading {
  const titles = headerPlace(rows);
  const header = rows[titles];
  if (!header) throw noHeader(request, file, undefined, '');
  if (!holdsValues(header)) return { file, headers: header.cells, titles };
  throw new MapwrightError(
    `${file} seems to have no header row: the first row that is as wide as the rest has numbers or dates in it.`,
    'Add a row with a name for each column. If those are the names, declare the source, and profile that.',
  );
}

async function ofDelimited(reader: Reader, file: DataFile): Promise<OwnHeading> {
  const head = await readHead(textFile(reader, file));
  if (head.text.slice(0, 4).includes('\0'))
    throw new MapwrightError(`${file.name} has NUL bytes, as UTF-16 does.`, 'Set --encoding to utf-16le or utf-16be.');
  const readings = separatorsFor(reader.request, file, head).map((separator) => {
    const rows = firstRows(rowsOf(head, separator));
    const { value: width, count } = usual(rows.map(({ cells }) => cells.length));
    return { separator, rows, width, alike: width > 1 ? count : 0 };
  });
  // Of two that split the rows equally well, a comma is the likelier to be part of a value.
  const isComma = ({ separator, width }: (typeof readings)[number]) => Number(separator === ',' && width > 1);
  const [best] = readings.sort((a, b) => b.alike - a.alike || isComma(a) - isComma(b));
  const { separator = ',', rows = [] } = best ?? {};
  const open = rows.find(({ runaway }) => runaway);
  if (open) throw unclosedQuote(file.name, open.line);
  const announced = /^"?sep=/i.test(head.text) ? 1 : 0;
  return { ...headingOf(reader.request, file.name, rows.slice(announced)), separator };
}

async function ofWorkbook({ request }: Reader, file: DataFile): Promise<OwnHeading> {
  const { candidateSheets } = await import('./xlsx.ts');
  const sheets = (await candidateSheets(request, file))
    .map((sheet) => ({ name: sheet.name, rows: firstRows(sheet.rows()) }))
    .filter(({ rows }) => rows.length > 0);
  // A cover or a sheet of notes has one column.
  const chosen = sheets.find(({ rows }) => rows.length > 1 && usual(rows.map(reach)).value > 1) ?? sheets[0];
  const rows = chosen?.rows ?? [];
  const names = new Set([chosen, ...sheets].flatMap((sheet) => sheet?.name ?? []));
  return { ...headingOf(request, file.name, rows), sheets: [...names] };
}

export async function ownHeadings(reader: Reader): Promise<OwnHeading[]> {
  const files = await findFiles(reader.request);
  const format = commonFormat(files);
  if (format === 'jsonLines' || format === 'parquet') {
    // These formats name their columns, and their readers list them whatever is asked for.
    const request = { ...reader.request, columns: [{ name: '' }] };
    return [...(await readFiles({ ...reader, request }, files, false)).headings];
  }
  const headings: OwnHeading[] = [];
  for (const file of files) headings.push(await (format === 'csv' ? ofDelimited : ofWorkbook)(reader, file));
  return headings;
}
