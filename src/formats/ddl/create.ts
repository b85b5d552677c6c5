import { called, fullName, type TableName } from '../catalog/found.ts';
import { readDefinition, readTableConstraint, readType } from './columns.ts';
import { readTrailingIndex } from './constraints.ts';
import { type Cursor, tableNameOf, type WrittenName } from './cursor.ts';
import type { Column, Schema, Table } from './schema.ts';

const copyOf = (column: Column): Column => ({ ...column, remarks: [...column.remarks] });

const newTable = ({ home, database }: Schema, { schema = home, name, quoted }: WrittenName, offset: number): Table => ({
  schema,
  name,
  quoted,
  database,
  offset,
  remarks: [],
  columns: [],
  constraints: [],
  partitions: [],
  heirs: [],
});

/** The table that another takes its columns from. */
function modelFor(schema: Schema, table: Table, name: TableName): Table | undefined {
  const model = schema.find(name);
  const kind = 'Columns that come from a table that the script does not create';
  if (!model) schema.skipped.add(kind, table.offset, `${fullName(table)} from ${fullName(name)}`);
  return model;
}

const mostColumns = 10_000;

function checkWidth({ script }: Schema, table: Table): void {
  if (table.columns.length > mostColumns)
    script.fail(
      table.offset,
      `${fullName(table)} has more than ${mostColumns} columns.`,
      'Leave it out of the script.',
    );
}

function copyColumns(schema: Schema, table: Table, cursor: Cursor): void {
  const model = modelFor(schema, table, cursor.tableName());
  if (!model) return;
  table.columns = table.columns.concat(model.columns.map(copyOf));
  checkWidth(schema, table);
  if (schema.script.dialect === 'postgres' && !cursor.find('including all', 'including indexes')) return;
  for (const each of model.constraints.filter(({ parent }) => !parent)) schema.constrain(table, { ...each });
}

export function addElement(schema: Schema, table: Table, cursor: Cursor): void {
  if (cursor.take('like')) copyColumns(schema, table, cursor);
  else if (!readTableConstraint(schema, table, cursor)) {
    const column: Column = { name: cursor.name("A column's name"), remarks: [] };
    table.columns.push(column);
    checkWidth(schema, table);
    readDefinition(schema, table, cursor, column);
  }
}

/** Inherited columns come first, and one that is declared again keeps its place. Keys are not inherited. */
function inherit(schema: Schema, table: Table, parents: readonly Cursor[]): void {
  const columns: Column[] = [];
  const inherited = parents.flatMap((name) => {
    const parent = modelFor(schema, table, name.tableName());
    parent?.heirs.push(table);
    return parent?.columns.map((column): Column => ({ ...copyOf(column), description: undefined })) ?? [];
  });
  for (const column of [...inherited, ...table.columns]) {
    const earlier = called(columns, column.name);
    if (earlier) Object.assign(earlier, column, { required: earlier.required || column.required });
    else columns.push(column);
  }
  table.columns = columns;
}

/** Teradata's options, such as `, NO FALLBACK, DEFAULT MERGEBLOCKRATIO`, stand before the columns. */
function skipOptions(cursor: Cursor): void {
  if (!cursor.sees(',', 'sharing', 'as filetable')) return;
  while (!cursor.done && !cursor.sees('(', 'as')) cursor.take('autotemp (', 'manual (') || cursor.next();
}

/** What follows `CREATE … TABLE`. */
export function createTable(schema: Schema, cursor: Cursor, temporary: boolean): void {
  const { offset } = cursor;
  const yields = cursor.take('if not exists');
  const table = newTable(schema, cursor.tableName(), offset);
  const skip = (kind: string) => schema.skipped.add(kind, offset, fullName(table));
  if (temporary || table.name.startsWith('#')) return void skip('Temporary tables');
  const earlier = schema.findExactly(table);
  if (earlier && yields) return void skip('Tables that are there already');
  skipOptions(cursor);

  const derived = 'Tables made from a query or a type, whose columns the script does not give';
  if (cursor.take('partition of')) {
    const parent = modelFor(schema, table, cursor.tableName());
    parent?.partitions.push(table);
    table.columns = parent?.columns.map(copyOf) ?? [];
  } else if (cursor.take('like')) copyColumns(schema, table, cursor);
  else if (
    cursor.sees('as') &&
    !cursor.sees('as (', 'as select', 'as sel', 'as with', 'as values', 'as table', 'as execute')
  ) {
    cursor.next();
    copyColumns(schema, table, cursor);
  } else {
    const elements = cursor.group()?.items();
    const isDerived =
      cursor.sees('of') ||
      cursor.find('as select', 'as sel', 'as (', 'as with', 'as values', 'as table') ||
      (schema.script.dialect === 'mysql' && cursor.find('select'));
    // Oracle's `LOB (…) STORE AS (…)` is no query.
    if (isDerived && cursor.peek(-3)?.key !== 'store') return void skip(derived);
    for (const element of elements ?? cursor.expected('The list of columns')) addElement(schema, table, element);
  }

  while (!cursor.done) {
    if (cursor.take('inherits')) inherit(schema, table, cursor.group()?.items() ?? []);
    else if (cursor.take('comment =', 'comment')) table.description = cursor.string() ?? table.description;
    else if (cursor.sees('table') && cursor.peek(-1)?.key !== 'nested' && cursor.peek(-1)?.startsLine)
      schema.script.fail(cursor.offset, `${fullName(table)} is followed by a statement that is not understood.`);
    else if (!readTrailingIndex(schema, table, cursor)) cursor.next();
  }
  if (earlier) {
    schema.drop(earlier);
    schema.skipped.add('Tables that a later statement replaces', earlier.offset, fullName(earlier));
  }
  schema.add(table);
}

/** What follows `CREATE TYPE` or `CREATE DOMAIN`. */
export function createType(schema: Schema, cursor: Cursor, isDomain: boolean): void {
  const { offset } = cursor;
  const table = newTable(schema, tableNameOf(cursor.path("The type's name")), offset);
  const gives: Column = { name: table.name, remarks: [] };
  if (cursor.take('as enum')) {
    gives.type = `enum(${cursor.take('(') ? cursor.since(cursor.index - 1) : ''})`;
  } else if (isDomain || cursor.take('from')) {
    cursor.take('as');
    readDefinition(schema, table, cursor, gives);
  } else if (schema.script.dialect === 'teradata' && cursor.take('as') && cursor.atName)
    readType(schema, cursor, gives);
  else return void schema.skipped.add('Types with parts, whose columns become text', offset, fullName(table));
  const earlier = schema.types.find(table);
  if (earlier && earlier.schema === table.schema) schema.types.remove(earlier);
  schema.types.add({ schema: table.schema, name: table.name, gives });
}
