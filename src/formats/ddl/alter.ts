import { called, fullName } from '../catalog/found.ts';
import { absentColumns, readDefinition, readExpression, readType } from './columns.ts';
import { addElement } from './create.ts';
import type { Cursor } from './cursor.ts';
import { type Column, heirsOf, type Schema, same, type Table } from './schema.ts';
import { kinds } from './skipped.ts';

export const absentTables = 'Statements about views, or about tables that the script does not create';
const otherChanges = 'Changes to how a table is stored or checked';

function columnAt(schema: Schema, table: Table, cursor: Cursor): Column | undefined {
  const { offset } = cursor;
  const name = cursor.name("A column's name");
  const column = called(table.columns, name);
  if (!column) schema.skipped.add(absentColumns, offset, `${fullName(table)}.${name}`);
  return column;
}

/** Oracle and MySQL put several columns in parentheses. */
const eachOf = (cursor: Cursor) => cursor.group()?.items() ?? [cursor];

function add(schema: Schema, table: Table, cursor: Cursor): void {
  cursor.take('column');
  const yields = cursor.take('if not exists');
  for (const item of eachOf(cursor)) {
    const known = item.peek(1) && table.columns.find(({ name }) => same(item.peek()?.value, name));
    const isConstraint = item.sees(
      'constraint',
      'primary key',
      'foreign key',
      'unique',
      'check',
      'default',
      'key',
      'index',
    );
    // Teradata changes a column by adding it again.
    if (known && !isConstraint) {
      item.next();
      if (!yields) readDefinition(schema, table, item, known);
      continue;
    }
    const count = table.columns.length;
    addElement(schema, table, item);
    for (const heir of heirsOf(table))
      heir.columns.push(...table.columns.slice(count).map((column) => ({ ...column })));
  }
}

function drop(schema: Schema, table: Table, cursor: Cursor): void {
  const { offset } = cursor;
  const before = table.constraints;
  if (cursor.take('primary key')) table.constraints = before.filter(({ kind }) => kind !== 'key');
  else if (cursor.take('constraint', 'foreign key', 'index', 'key', 'check')) {
    cursor.take('if exists');
    const name = cursor.atName ? cursor.name() : '';
    table.constraints = before.filter((each) => !same(each.name, name));
    if (table.constraints.length === before.length) schema.skipped.add(otherChanges, offset);
  } else if (cursor.sees('period for', 'unused', 'supplemental', 'unique')) schema.skipped.add(otherChanges, offset);
  else {
    cursor.take('column');
    cursor.take('if exists');
    for (const item of eachOf(cursor)) {
      const column = columnAt(schema, table, item);
      if (!column) continue;
      for (const each of [table, ...heirsOf(table)])
        each.columns = each.columns.filter(({ name }) => name !== column.name);
      table.constraints = table.constraints.filter(({ columns }) => !columns.some((name) => same(name, column.name)));
    }
  }
}

/** MySQL and SQL Server state a column afresh, and Oracle only what changes. */
function redefine(schema: Schema, table: Table, cursor: Cursor, column: Column): void {
  const { dialect } = schema.script;
  if (dialect === 'mysql') Object.assign(column, { default: undefined, description: undefined, remarks: [] });
  if (dialect === 'mysql' || dialect === 'sqlserver') column.required = false;
  readDefinition(schema, table, cursor, column);
}

function alterColumn(schema: Schema, table: Table, cursor: Cursor): void {
  const column = columnAt(schema, table, cursor);
  if (!column) return;
  if (cursor.take('set not null')) column.required = true;
  else if (cursor.take('drop not null')) column.required = false;
  else if (cursor.take('set default')) column.default = readExpression(cursor);
  else if (cursor.take('drop default')) column.default = undefined;
  else if (cursor.take('set data type', 'type')) {
    readType(schema, cursor, column);
    for (const heir of heirsOf(table)) Object.assign(called(heir.columns, column.name) ?? {}, { type: column.type });
  } else if (cursor.sees('add generated') && cursor.next()) readDefinition(schema, table, cursor, column);
  else if (cursor.sees('set', 'drop', 'add', 'reset', 'restart', 'options'))
    schema.skipped.add(otherChanges, cursor.offset);
  else redefine(schema, table, cursor, column);
}

function rename(schema: Schema, table: Table, cursor: Cursor): void {
  if (cursor.take('constraint', 'index', 'key')) {
    const old = cursor.name();
    cursor.take('to');
    for (const constraint of table.constraints)
      if (same(constraint.name, old)) schema.renameConstraint(table, constraint, cursor.peek()?.value);
  } else if (cursor.take('column') || cursor.peek(1)?.key === 'to') {
    const column = columnAt(schema, table, cursor);
    cursor.take('to');
    if (column) schema.renameColumn(table, column, cursor.name());
  } else {
    cursor.take('to', 'as');
    schema.rename(table, cursor.tableName());
  }
}

const storageParts = [
  'partition',
  'subpartition',
  'range between',
  'range where',
  'system versioning',
  'overflow tablespace',
];

function act(schema: Schema, table: Table, verb: string, cursor: Cursor): void {
  const { offset } = cursor;
  const isAboutStorage =
    (/^(?:add|drop|modify|rename)$/.test(verb) && cursor.sees(...storageParts)) ||
    (/^(?:alter|modify)$/.test(verb) && cursor.sees('constraint'));
  if (isAboutStorage) schema.skipped.add(otherChanges, offset);
  else if (verb === 'add') add(schema, table, cursor);
  else if (verb === 'drop') drop(schema, table, cursor);
  else if (verb === 'rename') rename(schema, table, cursor);
  else if (verb === 'alter' && !cursor.sees('index', 'check')) {
    cursor.take('column');
    alterColumn(schema, table, cursor);
  } else if ((verb === 'modify' || verb === 'change') && !cursor.sees('primary', 'lob', 'default', 'unique')) {
    cursor.take('column');
    for (const item of eachOf(cursor)) {
      const column = columnAt(schema, table, item);
      if (column && verb === 'change') schema.renameColumn(table, column, item.name());
      if (column) redefine(schema, table, item, column);
    }
  } else if (verb === 'attach' && cursor.take('partition')) {
    const partition = schema.find(cursor.tableName());
    if (partition && partition !== table) table.partitions.push(partition);
  } else if (verb === 'detach' && cursor.take('partition')) {
    const at = table.partitions.indexOf(schema.find(cursor.tableName()) ?? table);
    if (at >= 0) table.partitions.splice(at, 1);
  } else if (verb === 'set' && cursor.take('schema')) schema.rename(table, { schema: cursor.name(), name: table.name });
  else if (verb === 'comment') {
    cursor.take('=');
    table.description = cursor.string();
  } else schema.skipped.add(verb === 'owner' ? kinds.rights : otherChanges, offset);
}

const verbs = ['add', 'drop', 'alter', 'modify', 'change', 'rename'];

/** What follows `ALTER TABLE`. */
export function alterTable(schema: Schema, cursor: Cursor): void {
  const { offset } = cursor;
  cursor.take('if exists');
  cursor.take('only');
  const name = cursor.tableName();
  cursor.take('*');
  const table = schema.find(name);
  if (cursor.sees('owner to')) return void schema.skipped.add(kinds.rights, offset);
  if (!table) return void schema.skipped.add(absentTables, offset, fullName(name));
  let verb = '';
  for (const action of cursor.items()) {
    action.take('with check', 'with nocheck');
    // After one ADD or DROP, SQL Server lists several things.
    const continues =
      /^(?:add|drop)$/.test(verb) && schema.script.dialect !== 'postgres' && schema.script.dialect !== 'mysql';
    if (!continues || action.sees(...verbs)) verb = action.next()?.key ?? '';
    act(schema, table, verb, action);
    // Oracle has no comma between changes.
    while (action.sees(...verbs)) act(schema, table, action.next()?.key ?? '', action);
  }
}

/** What follows `RENAME TABLE`. */
export function renameTables(schema: Schema, cursor: Cursor): void {
  for (const item of cursor.items()) {
    const name = item.tableName();
    const table = schema.find(name);
    if (table) rename(schema, table, item);
    else schema.skipped.add(absentTables, item.offset, fullName(name));
  }
}

/** What follows `ALTER SCHEMA`, if it is renamed or is given a table. */
export function alterSchema(schema: Schema, cursor: Cursor): void {
  const { offset } = cursor;
  const own = cursor.name();
  if (cursor.take('rename to')) {
    const renamed = cursor.name();
    for (const table of schema.tablesIn(own)) schema.rename(table, { schema: renamed, name: table.name });
    return;
  }
  cursor.take('transfer object ::', 'transfer');
  const name = cursor.tableName();
  const table = schema.find(name);
  if (table) schema.rename(table, { schema: own, name: table.name });
  else schema.skipped.add(absentTables, offset, fullName(name));
}
