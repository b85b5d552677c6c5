import type { Table } from '../../commands/results.ts';
import type { Cell } from '../../engine/warehouse.ts';
import { firstFree } from '../../model/names.ts';
import type { Format } from '../flags.ts';
import type { Colors } from '../output.ts';
import { renderGrid } from './grid.ts';
import { counted } from './text.ts';

type Batches = AsyncIterable<Table> | Iterable<Table>;
type JsonCell = string | number | boolean | null;

const numberType = /^(smallint|integer|bigint|double|decimal)/;

function csvCell(cell: Cell): string {
  if (cell === null) return '';
  return cell === '' || /[",\r\n]/.test(cell) ? `"${cell.replaceAll('"', '""')}"` : cell;
}

const csvLine = (cells: readonly Cell[]) => `${cells.map(csvCell).join(',')}\n`;

async function* asCsv(batches: Batches): AsyncIterable<string> {
  let isFirst = true;
  for await (const { columns, rows } of batches) {
    yield (isFirst ? csvLine(columns.map(({ name }) => name)) : '') + rows.map(csvLine).join('');
    isFirst = false;
  }
}

/** A bigint or a decimal stays text, because most readers of JSON would round it. So do NaN and the infinities. */
function jsonCell(cell: Cell, type: string): JsonCell {
  if (cell === null) return null;
  if (type === 'boolean') return cell === 'true';
  const isPlainNumber = type === 'integer' || type === 'smallint' || type === 'double';
  return isPlainNumber && Number.isFinite(Number(cell)) ? Number(cell) : cell;
}

/** A query may repeat a name, and an object cannot. */
function withDistinctNames(columns: Table['columns']): Table['columns'] {
  const given = new Set(columns.map(({ name }) => name));
  const used = new Set<string>();
  return columns.map((column) => {
    const name = firstFree(column.name, (each) => used.has(each) || (each !== column.name && given.has(each)));
    used.add(name);
    return { ...column, name };
  });
}

/** The table with an object for each row. */
export function jsonTable(table: Table): { columns: Table['columns']; rows: Record<string, JsonCell>[] } {
  const columns = withDistinctNames(table.columns);
  const rows = table.rows.map((row) =>
    Object.fromEntries(columns.map(({ name, type }, index) => [name, jsonCell(row[index] ?? null, type)])),
  );
  return { columns, rows };
}

async function* asJson(batches: Batches): AsyncIterable<string> {
  let isOpen = false;
  for await (const batch of batches) {
    if (batch.rows.length === 0) continue;
    // An object would put names such as 2024 first.
    const members = withDistinctNames(batch.columns).map(({ name, type }) => {
      const key = JSON.stringify(name);
      return (cell: Cell = null) => `${key}:${JSON.stringify(jsonCell(cell, type))}`;
    });
    const lines = batch.rows.map((row) => `  {${members.map((member, at) => member(row[at]))}}`);
    yield `${isOpen ? ',' : '['}\n${lines.join(',\n')}`;
    isOpen = true;
  }
  yield isOpen ? '\n]\n' : '[]\n';
}

async function* asTable(batches: Batches, colors: Colors, mostRows: number): AsyncIterable<string> {
  let columns: Table['columns'] = [];
  const rows: (readonly Cell[])[] = [];
  for await (const batch of batches) {
    columns = batch.columns;
    for (const row of batch.rows) rows.push(row);
    if (rows.length > mostRows) break;
  }
  const grid = await renderGrid(
    columns.map(({ name, type }) => ({ title: name, alignRight: numberType.test(type) })),
    rows
      .slice(0, mostRows)
      .map((row) => row.map((text) => (text === null ? { text: 'NULL', paint: colors.dim } : { text }))),
    colors,
  );
  const footer =
    rows.length > mostRows
      ? `the first ${counted(mostRows, 'row')}; --format csv prints them all`
      : counted(rows.length, 'row');
  yield `${grid}${colors.dim(`(${footer})`)}\n`;
}

/** Rows as pieces of text. CSV and JSON are streamed; a table must be held whole to be aligned, so it has a limit. */
export function renderRows(batches: Batches, format: Format, colors: Colors, mostTableRows = Infinity) {
  switch (format) {
    case 'csv':
      return asCsv(batches);
    case 'json':
      return asJson(batches);
    case 'table':
      return asTable(batches, colors, mostTableRows);
  }
}
