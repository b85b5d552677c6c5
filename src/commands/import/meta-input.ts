import { readdirSync } from 'node:fs';
import type { Session, Warehouse } from '../../engine/warehouse.ts';
import {
  columnsOf,
  type MetaTable,
  type MetaTables,
  metaColumns,
  neededTables,
  settingsColumn,
  settingsNote,
  tableNames,
} from '../../formats/meta/tables.ts';
import { MapwrightError } from '../../model/errors.ts';
import { nameKey } from '../../model/names.ts';
import { metaSchema } from '../../model/placement.ts';
import { fileColumns, type TableName } from '../../model/stored.ts';
import { types } from '../../model/type.ts';
import { transaction } from '../../plan/statements.ts';
import { COUNT, cast, column, table as from, select, text } from '../../sql/build.ts';
import type { Dialect } from '../../sql/dialect.ts';
import { type Printer, printerFor } from '../../sql/print.ts';
import { startOf } from '../project/project-files.ts';

/** A database that is open to be read. */
export interface Database {
  readonly warehouse: Warehouse;
  readonly dialect: Dialect;
}

interface Found {
  /** What messages call it. */
  readonly label: string;
  readonly table: TableName;
  /** The stored name of a column. */
  readonly stored: (name: string) => string | undefined;
  /** Present for a file, whose cells are trimmed. */
  readonly file?: { readonly malformed: boolean };
}

const mostRows = 1_000_000;

const readTables = tableNames.filter((name) => name !== 'lineage');

/** Any table may switch rows off. */
const wanted = (table: MetaTable) => [...new Set([...columnsOf(table), 'is_active'])];

async function rowsOf(name: MetaTable, { label, table, stored, file }: Found, session: Session, printer: Printer) {
  const missing = metaColumns[name].needed.filter((each) => stored(each) === undefined);
  if (missing.length > 0)
    throw new MapwrightError(
      `${label} has no column ${missing.map((each) => `\`${each}\``).join(', ')}.`,
      `It needs ${metaColumns[name].needed.join(', ')}.`,
    );
  const counted = await session.query(printer.statement(select([COUNT], { from: from(table) })));
  if (Number(counted.rows[0]?.[0]) > mostRows) throw new MapwrightError(`${label} has more than ${mostRows} rows.`);
  const names = wanted(name).filter(stored);
  const values = [
    file?.malformed ? column(fileColumns.line) : text(null),
    ...names.map((each) => cast(column(stored(each) ?? each), types.text)),
  ];
  const orderBy = file ? [{ by: column(fileColumns.row) }] : [];
  const { rows } = await session.query(printer.statement(select(values, { from: from(table), orderBy })));
  return rows.map(([line, ...cells], place) => {
    if (line)
      throw new MapwrightError(
        `${label}, line ${line}, does not have one cell for each header.`,
        'A cell with a separator or a quote in it goes in double quotes, with its own quotes doubled.',
      );
    const filled = cells.flatMap((cell, at) =>
      cell === null || (file && cell.trim() === '') ? [] : [[names[at], file ? cell.trim() : cell]],
    );
    const row = Object.fromEntries(filled);
    const id = ['mapping_id', 'dataset_id'].find((each) => row[each]);
    return { ...row, where: `${label} row ${place + 1}${id ? ` (${id} ${row[id]})` : ''}` };
  });
}

/** A transaction that neither sees nor overwrites what others commit meanwhile. */
export async function beginSnapshot(session: Session, dialect: Dialect): Promise<void> {
  await session.execute(printerFor(dialect).statement(transaction('begin')));
  if (dialect.name === 'postgres') await session.execute('set transaction isolation level repeatable read');
}

/** An export is known by a note or a table of its own. Without its settings it would load other rows. */
function requireSettings(found: ReadonlyMap<MetaTable, Found>, { mapping }: MetaTables): void {
  const isExport = found.has('definition') || mapping.some(({ note }) => note?.includes(settingsNote));
  const lacking = [found.get('dataset'), found.get('column')].find((each) => !each?.stored(settingsColumn));
  if (isExport && lacking)
    throw new MapwrightError(
      `These tables come from \`export meta\`, but ${lacking.label} has lost \`${settingsColumn}\`, which holds filters, loads, masks and more.`,
      'Copy that column too. To do without what it held, add it empty.',
    );
}

async function tablesOf(found: ReadonlyMap<MetaTable, Found>, session: Session, dialect: Dialect): Promise<MetaTables> {
  const printer = printerFor(dialect);
  const tables: Record<string, unknown> = Object.fromEntries(tableNames.map((name) => [name, []]));
  await beginSnapshot(session, dialect);
  for (const [name, each] of found) tables[name] = await rowsOf(name, each, session, printer);
  await session.execute(printer.statement(transaction('commit')));
  requireSettings(found, tables as MetaTables);
  return tables as MetaTables;
}

function requireTables(found: ReadonlyMap<MetaTable, unknown>, label: string, spell: (table: string) => string): void {
  const missing = neededTables.filter((name) => !found.has(name));
  if (missing.length > 0)
    throw new MapwrightError(
      `${label} has no ${missing.map(spell).join(', ')}.`,
      `Meta tables are at least ${neededTables.map(spell).join(', ')}.`,
    );
}

/** Nothing if the database has no meta tables at all. */
export async function metaTablesIn({ warehouse, dialect }: Database, label: string): Promise<MetaTables | undefined> {
  const catalog = await warehouse.catalog(
    undefined,
    readTables.map((name) => ({ schema: metaSchema, name })),
  );
  const found = new Map<MetaTable, Found>();
  for (const name of readTables) {
    const table = catalog.find({ schema: metaSchema, name });
    const stored = (wanted: string) => table?.columns.find((each) => nameKey(each.name) === nameKey(wanted))?.name;
    if (table) found.set(name, { label: `${metaSchema}.${name}`, table: table.table, stored });
  }
  if (!neededTables.some((name) => found.has(name))) return undefined;
  requireTables(found, label, (name) => `${metaSchema}.${name}`);
  return tablesOf(found, await warehouse.connect(), dialect);
}

/** Reads the files with the reader of file sources, through a database that is only there for that. */
export async function metaFilesIn(
  folder: string,
  label: string,
  { warehouse, dialect }: Database,
): Promise<{ tables: MetaTables; unread: string[] }> {
  const session = await warehouse.connect();
  const files = readdirSync(folder);
  const found = new Map<MetaTable, Found>();
  for (const name of readTables) {
    const [path, other] = files.filter((file) => new RegExp(`^(?:meta[._-])?${name}\\.csv$`, 'i').test(file));
    if (other) throw new MapwrightError(`${label} has both ${path} and ${other}.`, 'Remove one of them.');
    if (!path) continue;
    const request = {
      root: folder,
      source: `${metaSchema}.${name}`,
      settings: { path: { ...startOf(path), value: path } },
      columns: wanted(name).map((each) => ({ name: each })),
      decimal: '.',
      numbered: true,
    };
    const relation = await warehouse.openFile(request, 'land', session).catch((error) => {
      const asksForKey = error instanceof MapwrightError && error.hint?.includes('`encoding`');
      throw asksForKey ? new MapwrightError(error.message, 'Save it as CSV UTF-8.') : error;
    });
    const stored = (each: string) => relation.columns.get(each)?.name;
    found.set(name, { label: path, table: relation.table, stored, file: { malformed: relation.malformed ?? false } });
  }
  requireTables(found, label, (name) => `${name}.csv`);
  const unread = files.filter(
    (file) => /^[^.~].*\.csv$/i.test(file) && ![...found.values()].some((each) => each.label === file),
  );
  return { tables: await tablesOf(found, session, dialect), unread };
}
