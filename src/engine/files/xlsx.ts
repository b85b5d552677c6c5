import { isBlank } from '../../model/blank-headers.ts';
import { MapwrightError } from '../../model/errors.ts';
import { nameKey, suggest } from '../../model/names.ts';
import type { FileRequest } from '../warehouse.ts';
import { findHeader, listed, matchHeaders, noHeader, refuseRowsAbove } from './headers.ts';
import { type DataFile, fileNameSql, type Heading, pathList, type Reader, type Reading } from './reading.ts';
import { writeCopy } from './text-file.ts';
import { readWorkbook, type SheetRow, type Worksheet } from './xlsx-workbook.ts';

export async function candidateSheets(
  { settings, decimal }: FileRequest,
  file: DataFile,
): Promise<readonly Worksheet[]> {
  const given = settings.sheet?.value;
  const wanted = (name: string) => given === undefined || nameKey(name) === nameKey(given);
  const { sheets, names } = await readWorkbook(file, decimal, wanted);
  if (given === undefined) return sheets.filter(({ hidden }) => !hidden);
  if (sheets.length === 0) throw new MapwrightError(`${file.name} has no sheet \`${given}\`.`, suggest(given, names));
  const exact = sheets.filter(({ name }) => name === given);
  return exact.length > 0 ? exact : sheets;
}

function firstRow(sheets: readonly Worksheet[]): string | undefined {
  for (const sheet of sheets) {
    for (const { cells } of sheet.rows()) if (!cells.every(isBlank)) return cells.join(', ');
  }
  return undefined;
}

async function chooseSheet(request: FileRequest, file: DataFile): Promise<{ sheet: Worksheet; header: SheetRow }> {
  const sheets = await candidateSheets(request, file);
  const headed = sheets.flatMap((sheet) => {
    const found = findHeader(request.columns, sheet.rows());
    return found ? [{ ...found, sheet }] : [];
  });
  const most = Math.max(...headed.map(({ matches }) => matches));
  const best = headed.filter(({ matches }) => matches === most);
  if (best.length > 1) {
    throw new MapwrightError(
      `${file.name} has the columns of ${request.source} on several sheets: ${listed(best.map(({ sheet }) => sheet.name))}.`,
      'Set `sheet` on the source to the one to read.',
    );
  }
  const [chosen] = best;
  if (chosen) {
    refuseRowsAbove(file.name, chosen, chosen.sheet.rows());
    return { sheet: chosen.sheet, header: chosen.row };
  }
  const hint = 'Add a header row, give each column the `label` that the sheet uses, or set `sheet` if it is hidden.';
  throw noHeader(request, file.name, firstRow(sheets), hint);
}

/** The cells of the declared columns, in each row that is neither blank nor a repeat of the header. */
function* dataRows(sheet: Worksheet, header: SheetRow, { file, places }: Heading): Generator<string[]> {
  const canRepeat = header.cells.filter((cell) => !isBlank(cell)).length > 1;
  for (const { index, cells } of sheet.rows()) {
    if (index <= header.index) continue;
    const declared = places.map((place) => {
      const text = cells[place ?? -1] ?? '';
      const address = text === '' && place !== undefined ? sheet.uncalculated(index, place) : undefined;
      if (address === undefined) return text;
      throw new MapwrightError(
        `${file} has a formula in ${address} that was saved without its result.`,
        'Open the workbook in a spreadsheet program and save it, which stores the results.',
      );
    });
    const repeats = canRepeat && header.cells.every((text, place) => text === (cells[place] ?? ''));
    if (!repeats && !cells.every(isBlank)) yield declared;
  }
}

/** Workbooks are parsed here, and their rows reach the engine through one temporary file. */
export async function readWorkbooks(reader: Reader, files: readonly DataFile[]): Promise<Reading> {
  const { request, session, scratch } = reader;
  const headings: Heading[] = [];
  async function* jsonLines(): AsyncGenerator<string> {
    for (const [file_index, file] of files.entries()) {
      const { sheet, header } = await chooseSheet(request, file);
      const heading = matchHeaders(request.columns, header.cells, `${file.name} (sheet ${sheet.name})`);
      headings.push(heading);
      let text = '';
      let _row = 0;
      for (const cells of dataRows(sheet, header, heading)) {
        text += `${JSON.stringify({ file_index, _row: ++_row, cells })}\n`;
      }
      yield text;
    }
  }
  const copy = await writeCopy(reader, request.settings.path.value, jsonLines());
  const table = scratch.newTable().sql;
  const cell = (place: number) => (request.tellsEmpty ? `nullif(cells[${place}], '')` : `cells[${place}]`);
  const columns = request.columns.map((_, index) => `${cell(index + 1)} as d${index}`);
  await session.execute(
    `create table ${table} as select ${columns.join(', ')}, ${fileNameSql(files)} as _file, _row
     from read_json(${pathList([copy])}, format = 'newline_delimited', hive_partitioning = false,
       columns = {file_index: 'bigint', _row: 'bigint', cells: 'varchar[]'})`,
  );
  return { select: `from ${table}`, headings, cells: true, nativeDates: true, landed: true };
}
