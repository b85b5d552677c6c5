import { getHeapStatistics } from 'node:v8';
import { unzipSync } from 'fflate';
import { cellRef } from 'hucre/xlsx';
import { MapwrightError } from '../../model/errors.ts';

/** A workbook is parsed in memory, which takes over a hundred times its size. */
const maxMegabytes = 25;

/** Bytes of memory for each byte of a workbook's unpacked XML, as measured on sheets of numbers. */
const memoryPerByte = 10;

const saveAsCsv = 'Save the sheet as CSV, which has no limit.';

/** The library keeps every cell from A1 to a sheet's last, filled or not. */
const [mostCells, memoryPerCell] = [20_000_000, 24];

const maxUnpackedMegabytes = 1024;

/** Running out of memory cannot be caught, so it is foreseen. */
const fits = (bytes: number) => bytes <= getHeapStatistics().heap_size_limit;

/** Nothing is unpacked past the size that the archive lists for it, unless that is zero. */
export function checkUnpackedSize(name: string, bytes: Uint8Array): void {
  let [all, parsed] = [0, 0];
  unzipSync(bytes, {
    filter(entry) {
      if (entry.originalSize === 0 && entry.size > 64) throw new Error(`${entry.name} is listed as empty, and is not.`);
      all += entry.originalSize;
      if (/^(?!.*(?:pivotCacheRecords|calcChain)).*\.(?:xml|rels)$/i.test(entry.name)) parsed += entry.originalSize;
      return false;
    },
  });
  if (all > maxUnpackedMegabytes * 2 ** 20)
    throw new MapwrightError(`${name} unpacks to more than ${maxUnpackedMegabytes} MB.`, saveAsCsv);
  if (!fits(parsed * memoryPerByte)) throw new MapwrightError(`${name} has more cells than fit in memory.`, saveAsCsv);
}

/** The last row and column that have a cell, from 0. */
function lastCell(sheet: string): readonly [row: number, column: number] {
  const address = /<(?:\w+:)?c\s(?:[^<>]*?\s)?r=["']([A-Z]{1,3})(\d+)/g;
  let [rows, widest] = [0, ''];
  for (let found = address.exec(sheet); found; found = address.exec(sheet)) {
    const letters = found[1] ?? '';
    rows = Math.max(rows, Number(found[2]));
    if (letters.length > widest.length || (letters.length === widest.length && letters > widest)) widest = letters;
  }
  return [rows - 1, [...widest].reduce((sum, letter) => sum * 26 + letter.charCodeAt(0) - 64, 0) - 1];
}

export function checkParts(file: string, bytes: Uint8Array): void {
  const parts = unzipSync(bytes, { filter: ({ name }) => /(?:worksheets\/[^/]+|sharedStrings)\.xml$/i.test(name) });
  const ending = /(?:<\/(?:\w+:)?(?:worksheet|sst)\s*|<(?:\w+:)?(?:worksheet|sst)\b[^<>]*\/)>/;
  let cells = 0;
  for (const [name, part] of Object.entries(parts)) {
    const text = Buffer.from(part.buffer, part.byteOffset, part.length).toString('latin1');
    // The library takes a part that was cut short for a whole one, which would lose its later rows.
    if (!ending.test(text.slice(-4096))) throw new Error(`${name} is cut short.`);
    const [row, column] = lastCell(text);
    const own = (row + 1) * (column + 1);
    cells += own;
    if (own > mostCells || !fits(cells * memoryPerCell))
      throw new MapwrightError(
        `${file} has a sheet that reaches to ${cellRef(row, column)}, which is more cells than can be read.`,
        `Delete the empty rows and columns after its data. ${saveAsCsv}`,
      );
  }
}

export function checkWorkbookSize(name: string, size: number): void {
  if (size === 0) throw new MapwrightError(`${name} is empty.`);
  if (size > maxMegabytes * 2 ** 20) {
    throw new MapwrightError(`${name} is larger than the ${maxMegabytes} MB that a workbook can be.`, saveAsCsv);
  }
}
