import { readFile, stat } from 'node:fs/promises';
import { getHeapStatistics } from 'node:v8';
import { unzipSync } from 'fflate';
import { cellRef, readXlsx, type Sheet } from 'hucre/xlsx';
import { MapwrightError } from '../../model/errors.ts';
import type { DataFile } from './reading.ts';
import { type CellSpelling, cellText } from './xlsx-cells.ts';

export interface SheetRow {
  /** From 0. */
  readonly index: number;
  readonly cells: readonly string[];
}

export interface Worksheet {
  readonly name: string;
  readonly hidden: boolean;
  rows(): Iterable<SheetRow>;
  /** The address of a cell, such as `B7`, if it holds a formula that was saved without its result. */
  uncalculated(row: number, column: number): string | undefined;
}

/** A workbook is parsed in memory, which takes over a hundred times its size. */
const maxMegabytes = 25;

/** Bytes of memory for each byte of a workbook's unpacked XML, as measured on sheets of numbers. */
const memoryPerByte = 10;

const saveAsCsv = 'Save the sheet as CSV, which has no limit.';

/** Running out of memory cannot be caught, so it is foreseen from the sizes that the archive lists. */
function checkMemory(name: string, bytes: Buffer): void {
  let unpacked = 0;
  unzipSync(bytes, {
    filter(entry) {
      if (/(?:worksheets\/[^/]+|sharedStrings)\.xml$/i.test(entry.name)) unpacked += entry.originalSize;
      return false;
    },
  });
  if (unpacked * memoryPerByte > getHeapStatistics().heap_size_limit)
    throw new MapwrightError(`${name} has more cells than fit in memory.`, saveAsCsv);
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
    uncalculated(row, column) {
      const cell = detail(row, column);
      return cell?.formula !== undefined && cell.value === null ? cellRef(row, column) : undefined;
    },
  };
}

async function workbookBytes({ name, path }: DataFile): Promise<Buffer> {
  const { size } = await stat(path);
  if (size === 0) throw new MapwrightError(`${name} is empty.`);
  if (size > maxMegabytes * 2 ** 20) {
    throw new MapwrightError(`${name} is larger than the ${maxMegabytes} MB that a workbook can be.`, saveAsCsv);
  }
  const bytes = await readFile(path);
  if (bytes.toString('hex', 0, 4) === 'd0cf11e0') {
    throw new MapwrightError(
      `${name} is encrypted with a password, or is in the old .xls format.`,
      'Save it as .xlsx without a password.',
    );
  }
  checkMemory(name, bytes);
  return bytes;
}

/** The sheets of a workbook whose names are `wanted`, and the names of all. */
export async function readWorkbook(
  file: DataFile,
  decimalPoint: string,
  wanted: (name: string) => boolean,
): Promise<{ readonly sheets: readonly Worksheet[]; readonly names: readonly string[] }> {
  const names = new Set<string>();
  try {
    const { sheets, dateSystem = '1900' } = await readXlsx(await workbookBytes(file), {
      readStyles: true,
      sheets: ({ name }) => Boolean(names.add(name)) && wanted(name),
    });
    return { sheets: sheets.map((sheet) => worksheet(sheet, { decimalPoint, dateSystem })), names: [...names] };
  } catch (error) {
    if (error instanceof MapwrightError) throw error;
    throw new MapwrightError(
      `${file.name} cannot be read as an xlsx workbook: ${error instanceof Error ? error.message : error}`,
      'Open it in a spreadsheet program, and save it again as .xlsx or as CSV.',
    );
  }
}
