import { MapwrightError } from '../../model/errors.ts';
import { placeInFile, placeOf } from '../../model/position.ts';
import {
  type FoundColumn,
  type FoundReference,
  type FoundTable,
  fullName,
  TableIndex,
  type TableName,
} from '../catalog/found.ts';
import { countedAsEntities, importedFrom } from '../catalog/imported.ts';
import type { Imported, ImportNote } from '../definitions.ts';
import { cellValue } from '../sheet/grid.ts';
import { type Header, type Role, roleOf } from './report-headers.ts';

interface Table extends TableName {
  readonly where: string;
  label?: string | undefined;
  description?: string | undefined;
  readonly columns: FoundColumn[];
  readonly key: string[];
  readonly links: { readonly column: string; readonly parent?: string | undefined; readonly to?: string | undefined }[];
}

const yes = /^(?:yes|y|true|t|1|x|✓)$/i;
const yesOr = (word: string) => new RegExp(`${yes.source}|^${word}$`, 'i');
const [isKey, isForeign] = [yesOr('pk'), yesOr('fk')];
const no = /^(?:no|n|false|f|0|-)$/i;

const joined = (...texts: readonly (string | undefined)[]) =>
  [...new Set(texts.filter(Boolean))].join('\n') || undefined;

function qualified(written: string, home?: string): TableName {
  const [, schema = home, name = written] = /^(.+)\.([^.]+)$/.exec(written) ?? [];
  return { schema, name };
}

function readRows({ grid, row: top, places }: Header, tables: Map<string, Table>, notes: ImportNote[]): void {
  const place = (row: number, column = 0) => placeInFile(cellValue(grid, row, column));
  const read = new Set(places.values());
  const unread = (grid.rows[top] ?? []).filter((cell, at) => cell.trim() !== '' && !read.has(at));
  if (unread.length > 0)
    notes.push({ kind: 'skipped', where: place(top), message: `The columns ${unread.join(', ')}.` });
  let table: Table | undefined;
  for (const [row, cells] of grid.rows.entries()) {
    const cell = (role: Role) => cells[places.get(role) ?? -1]?.trim() || undefined;
    const isHeader = [...places].every(([role, at]) => roleOf(cells[at] ?? '') === role);
    if (row <= top || isHeader || cells.every((each) => each.trim() === '')) continue;
    function flag(role: Role, truth = yes, falsehood = no, hint = 'Write Yes or No.'): boolean | undefined {
      const text = cell(role);
      if (text === undefined || truth.test(text) || falsehood.test(text)) return text ? truth.test(text) : undefined;
      const header = grid.rows[top]?.[places.get(role) ?? 0];
      const at = placeOf(cellValue(grid, row, places.get(role) ?? 0));
      throw new MapwrightError(`${at}: \`${text.slice(0, 60)}\` is no value of \`${header}\`.`, hint);
    }
    const named = (physical: Role, logical: Role) => cell(physical) ?? cell(logical)?.replace(/\s+/g, '_');

    // A report names a table, and its schema, on the first of its rows only.
    const name = cell('table') ?? (cell('entity') === table?.label ? undefined : named('table', 'entity'));
    if (name) {
      const own = qualified(name, cell('schema') ?? (places.has('schema') ? table?.schema : undefined));
      const key = fullName(own).normalize().toLowerCase();
      table = tables.get(key) ?? { ...own, where: place(row), columns: [], key: [], links: [] };
      tables.set(key, table);
    }
    const column = named('column', 'attribute');
    if (!table || (!column && !name)) {
      notes.push({ kind: 'skipped', where: place(row), message: `This row names no ${table ? 'column' : 'table'}.` });
      continue;
    }
    table.label ??= cell('entity');
    table.description ??= joined(cell('tableDefinition'), cell('tableComment'));
    if (!column) continue;
    const required =
      flag('nulls', /^(?:not[\s_]*null|nn|identity|1)\b/i, /^(?:null|nulls allowed|0)$/i, 'Write NULL or NOT NULL.') ??
      flag('required') ??
      flag('nullable') === false;
    const found: FoundColumn = {
      name: column,
      type: cell('type') ?? cell('logicalType'),
      label: cell('attribute'),
      description: joined(cell('definition'), cell('comment')),
      required,
      default: cell('default'),
    };
    // A column has a row for each of its relationships.
    const same = table.columns.find((other) => other.name === column);
    if (JSON.stringify(same) !== JSON.stringify(found)) table.columns.push(found);
    if (flag('key', isKey) && !table.key.includes(column)) table.key.push(column);
    if (flag('foreign', isForeign) || cell('parentTable'))
      table.links.push({ column, parent: cell('parentTable'), to: cell('parentColumn') });
  }
}

/** The columns that point at a parent with a key of several columns are one foreign key. */
function referencesOf(table: Table, index: TableIndex<Table>, all: readonly Table[]): FoundReference[] {
  const parents = new Set(table.links.flatMap(({ parent }) => parent ?? []));
  return [...parents].flatMap((written) => {
    const named = qualified(written);
    const labelled = all.filter(({ label }) => label === written);
    const parent = index.find(named, table.schema) ?? (labelled.length === 1 ? labelled[0] : undefined);
    const links = table.links.filter((link) => link.parent === written);
    const isOne = (parent?.key.length ?? 0) > 1;
    const physical = (name: string) => parent?.columns.find((each) => each.label === name)?.name ?? name;
    return (isOne ? [links] : links.map((link) => [link])).map((group) => ({
      columns: group.map(({ column }) => column),
      parent: parent ? { schema: parent.schema, name: parent.name } : named,
      parentColumns: group.flatMap(({ column, to }) => (to ? physical(to) : isOne ? column : [])),
    }));
  });
}

export function readColumnReport(
  headers: readonly Header[],
  earlier: readonly ImportNote[],
  declared?: readonly FoundTable[],
): Imported {
  const notes = [...earlier];
  const byName = new Map<string, Table>();
  for (const header of headers) readRows(header, byName, notes);
  const tables = [...byName.values()];
  const index = new TableIndex<Table>();
  for (const table of tables) {
    index.add(table);
    const loose = table.links.flatMap(({ column, parent }) => (parent ? [] : column));
    const message = `The report does not say what these foreign keys of ${fullName(table)} refer to: ${loose.join(', ')}.`;
    if (loose.length > 0) notes.push({ kind: 'skipped', where: table.where, message });
  }
  // A report does not name its database, but only Oracle has this type, and its DATE and INTEGER differ.
  const isOracle = tables.some(({ columns }) => columns.some(({ type }) => /varchar2/i.test(type ?? '')));
  const found = tables.map((table) => ({ ...table, references: referencesOf(table, index, tables) }));
  return countedAsEntities(importedFrom(found, isOracle ? 'oracle' : 'standard', notes, declared));
}
