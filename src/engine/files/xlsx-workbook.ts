import { readFile, stat } from 'node:fs/promises';
import { unzipSync } from 'fflate';
import { cellRef, readXlsx, type Sheet } from 'hucre/xlsx';
import { MapwrightError, messageOf } from '../../model/errors.ts';
import type { DataFile } from './reading.ts';
import { type CellSpelling, cellText } from './xlsx-cells.ts';
import { checkParts, checkUnpackedSize, checkWorkbookSize } from './xlsx-limits.ts';

export interface SheetRow {
  /** From 0. */
  readonly index: number;
  readonly cells: readonly string[];
}

/** A sheet as a person sees it. */
export interface ShownSheet {
  /** Without text that is struck through. A merged cell's value is in each of its rows, in its first column. */
  readonly rows: readonly (readonly string[])[];
  /** The whole text of the cells that have such text, by row and column. */
  readonly struck: ReadonlyMap<number, ReadonlyMap<number, string>>;
  /** The row and column of each formula that was saved without its result. */
  readonly uncalculated: readonly (readonly [number, number])[];
  /** Each number in a percent format, as `row,column`. `rows` has 25% as 0.25. */
  readonly percents: ReadonlySet<string>;
}

export interface Worksheet {
  readonly name: string;
  readonly hidden: boolean;
  rows(): Iterable<SheetRow>;
  shown(): ShownSheet;
  /** The address of a cell, such as `B7`, if it holds a formula that was saved without its result. */
  uncalculated(row: number, column: number): string | undefined;
}

/** Styles are slow to read. They matter only for text that is struck through, and for the format of a number or a time. */
function needsStyles(bytes: Uint8Array): boolean {
  const parts = unzipSync(bytes, { filter: ({ name }) => /styles[^/]*\.xml$/i.test(name) });
  const telling = /strike(?! val="(?:0|false)")|formatCode=(?!"(?:General|@)")|numFmtId=(?!"(?:0|49|1\d\d)")/;
  const texts = Object.values(parts).map((part) => Buffer.from(part).toString());
  return texts.length === 0 || texts.some((text) => telling.test(text));
}

function shown({ cells, merges = [] }: Sheet, all: Iterable<SheetRow>): ShownSheet {
  const rows = Array.from(all, ({ cells: texts }) =>
    texts.some((text) => text.includes('\r')) ? texts.map((text) => text.replace(/\r\n?/g, '\n')) : (texts as string[]),
  );
  const struck = new Map<number, Map<number, string>>();
  const uncalculated: [number, number][] = [];
  const percents = new Set<string>();
  const strike = (row: number, column: number, text: string) =>
    struck.set(row, (struck.get(row) ?? new Map()).set(column, text));
  for (const [address, { style, richText, formula, value }] of cells ?? []) {
    if (typeof value === 'number' && /[0#?] ?%/.test(style?.numFmt ?? '')) percents.add(address);
    const isStruck = style?.font?.strikethrough;
    if (!isStruck && !richText && formula === undefined) continue;
    const [row = 0, column = 0] = address.split(',').map(Number);
    if (formula !== undefined && value === null) uncalculated.push([row, column]);
    const texts = rows[row] ?? [];
    const runs = richText ?? [{ text: texts[column] ?? '' }];
    const kept = runs.filter(({ font, text }) => text.trim() === '' || !(font ? font.strikethrough : isStruck));
    if (kept.length === runs.length) continue;
    strike(row, column, texts[column] ?? '');
    texts[column] = kept.map(({ text }) => text).join('');
  }
  for (const { startRow, endRow, startCol, endCol } of merges) {
    const text = rows[startRow]?.[startCol] ?? '';
    const removed = struck.get(startRow)?.get(startCol);
    for (const [offset, texts] of rows.slice(startRow, endRow + 1).entries()) {
      texts.fill('', startCol, endCol + 1)[startCol] = text;
      if (removed) strike(startRow + offset, startCol, removed);
    }
  }
  return { rows, struck, uncalculated, percents };
}

function worksheet(sheet: Sheet, spelling: CellSpelling): Worksheet {
  const detail = (row: number, column: number) => sheet.cells?.get(`${row},${column}`);
  return {
    name: sheet.name,
    hidden: Boolean(sheet.hidden || sheet.veryHidden),
    *rows() {
      for (const [index, values] of sheet.rows.entries()) {
        const cells = values.map((value, column) => {
          if (value === null || typeof value === 'string') return value ?? '';
          return cellText(value, detail(index, column)?.style?.numFmt ?? '', spelling);
        });
        yield { index, cells };
      }
    },
    shown() {
      return shown(sheet, this.rows());
    },
    uncalculated(row, column) {
      const cell = detail(row, column);
      return cell?.formula !== undefined && cell.value === null ? cellRef(row, column) : undefined;
    },
  };
}

export interface Workbook {
  /** Those that were wanted. */
  readonly sheets: readonly Worksheet[];
  /** Those of all its sheets. */
  readonly names: readonly string[];
}

export async function openWorkbook(
  file: string,
  bytes: Uint8Array,
  decimalPoint = '.',
  wanted: (name: string) => boolean = () => true,
): Promise<Workbook> {
  checkWorkbookSize(file, bytes.length);
  if (Buffer.from(bytes.subarray(0, 4)).toString('hex') === 'd0cf11e0') {
    throw new MapwrightError(
      `${file} is encrypted with a password, or is in the old .xls format.`,
      'Save it as .xlsx without a password.',
    );
  }
  const names = new Set<string>();
  try {
    checkUnpackedSize(file, bytes);
    checkParts(file, bytes);
    const { sheets, dateSystem = '1900' } = await readXlsx(bytes, {
      readStyles: needsStyles(bytes),
      sheets: ({ name }) => Boolean(names.add(name)) && wanted(name),
    });
    return { sheets: sheets.map((sheet) => worksheet(sheet, { decimalPoint, dateSystem })), names: [...names] };
  } catch (error) {
    if (error instanceof MapwrightError) throw error;
    throw new MapwrightError(
      `${file} cannot be read as an xlsx workbook: ${messageOf(error)}`,
      'Open it in a spreadsheet program, and save it again as .xlsx or as CSV.',
    );
  }
}

export async function readWorkbook(
  { name, path }: DataFile,
  decimalPoint: string,
  wanted: (name: string) => boolean,
): Promise<Workbook> {
  checkWorkbookSize(name, (await stat(path)).size);
  return openWorkbook(name, await readFile(path), decimalPoint, wanted);
}
