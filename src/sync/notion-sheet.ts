import Papa from 'papaparse';
import { exactCell } from '../formats/sheet/book/exact.ts';
import { escaped } from '../formats/sheet/formula-guard.ts';
import { isCopyPhrase } from '../formats/sheet/rule-text.ts';
import type { Report } from '../model/diagnostic.ts';
import { MapwrightError } from '../model/errors.ts';
import { groupBy } from '../model/group-by.ts';
import { nameKey } from '../model/names.ts';
import { ruleName } from '../rule/written.ts';
import { cell, type Line, lineOf, type PageRow } from './notion-lines.ts';

const leading = ['Target Table', 'Target Column', 'Rule Kind', 'Rule', 'Source Table'];

/** These decide which row is written, and where. They are not written themselves. */
const steering = ['Logic Kind', 'Logic Payload', 'Precedence', 'Order', 'Target Schema', 'Source Schema'];

const orderOf = (row: PageRow) => Number(cell(row, 'Order') || Number.MAX_VALUE);

/** A line as it is written. With a Rule Kind, the reader takes off quotes, and keeps every character of a value. */
function textsOf(line: Line, headers: readonly string[]): string[] {
  const kind = cell(line, 'Rule Kind').toLowerCase();
  return headers.map((header) => {
    if (kind === 'value' && header === 'Rule') return exactCell(line.cells.get(header) ?? '');
    const text = cell(line, header);
    return kind && text ? exactCell(text) : text;
  });
}

/** In a sheet, a blank Source Table means the one above. Pages have no above, so it must mean the one that drives. */
function sayNoTable(line: Line): void {
  const [table, column, kind, rule] = ['Source Table', 'Source Column', 'Rule Kind', 'Rule'].map((header) =>
    cell(line, header),
  );
  if (table) return;
  line.cells.set('Source Table', 'none');
  if (column && !kind && (!rule || isCopyPhrase(rule))) line.cells.set('Rule', ruleName(...column.split('.')));
}

/** Puts the names of datasets in the place of their ids. */
export function withNames(rows: readonly PageRow[], names?: ReadonlyMap<string, string>): PageRow[] {
  return rows.map((row) => {
    const name = names?.get(cell(row, 'Target Table'));
    return name ? { ...row, cells: new Map(row.cells).set('Target Table', name) } : row;
  });
}

function withSchemas(row: PageRow): PageRow {
  const cells = new Map(row.cells);
  for (const side of ['Target', 'Source']) {
    const [schema, table] = [cell(row, `${side} Schema`), cell(row, `${side} Table`)];
    if (schema && table && !table.includes('.')) cells.set(`${side} Table`, `${schema}.${table}`);
  }
  return { ...row, cells };
}

const groupedBy = (header: string, rows: readonly PageRow[]) => [
  ...groupBy(rows, (row) => nameKey(cell(row, header))).values(),
];

/** The mapping sheet of a database's rows, which come oldest first. `declared` are the datasets that YAML defines. */
export function mappingSheet(
  path: string,
  headers: readonly string[],
  pages: readonly PageRow[],
  declared: readonly string[],
  report: Report,
) {
  const mapping = [...leading, 'Source Column', 'Logic Kind', 'Logic Payload'];
  const isBlank = (row: PageRow) => mapping.every((header) => cell(row, header) === '');
  const rows = pages
    .filter((row) => !isBlank(row))
    .map(withSchemas)
    .sort((a, b) => orderOf(a) - orderOf(b));
  // No target can be held back for such a row, and any might be lacking it.
  const homeless = rows.filter((row) => /^\d*$/.test(cell(row, 'Target Table')) || !cell(row, 'Target Column'));
  if (homeless.length > 0) {
    const urls = homeless.map(({ url }) => `\n${url}`).join('');
    throw new MapwrightError(
      `These rows do not name a target dataset and column:${urls}`,
      'Fill in the names, or delete the rows. Say what an id stands for in the entry of `sync`: `datasets: { 3: dw.people }`.',
    );
  }

  const lines = groupedBy('Target Table', rows).flatMap((table) =>
    groupedBy('Target Column', table).map((column) => lineOf(column, declared)),
  );
  if (lines.some((line) => cell(line, 'Source Table'))) lines.forEach(sayNoTable);
  const fields = [...new Set([...leading, ...headers, 'Page'])].filter((header) => !steering.includes(header));
  for (const [index, { cells, mistake }] of lines.entries()) {
    if (!mistake) continue;
    const place = { sheet: null, row: index + 1, column: fields.indexOf('Rule') };
    const file = { path, text: mistake.text, cell: place, url: cells.get('Page') };
    report('invalid-value', { file, start: 0, end: file.text.length }, mistake.message);
  }
  const table = [fields, ...lines.map((line) => textsOf(line, fields))];
  // Without the mark, Excel would not take the file for UTF-8.
  const text = `\ufeff${Papa.unparse(
    table.map((row) => row.map(escaped)),
    { newline: '\n' },
  )}\n`;
  const notes = pages.filter(isBlank).map(({ url }) => `Skipped ${url}, which maps nothing.`);
  return { bytes: Buffer.from(text), rows: lines.length, notes };
}
