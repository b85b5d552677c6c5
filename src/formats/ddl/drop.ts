import { fullName } from '../catalog/found.ts';
import { type Cursor, tableNameOf } from './cursor.ts';
import { type Schema, same, type Table } from './schema.ts';

const otherDrops = 'DROP statements';

function dropTable(schema: Schema, table: Table, offset: number, cascades: boolean): void {
  const references = new Set(cascades ? schema.referencesTo(table) : []);
  for (const child of schema.tablesMentioning(table.name))
    child.constraints = child.constraints.filter((each) => !references.has(each));
  schema.drop(table);
  schema.skipped.add('Tables that the script drops again', offset, fullName(table));
}

/** What follows `DROP TABLE`. Dumps drop each table before they create it. */
export function dropTables(schema: Schema, cursor: Cursor): void {
  cursor.take('if exists');
  const items = cursor
    .items()
    .map((item) => ({ offset: item.offset, table: schema.findExactly(item.tableName()), item }));
  const cascades = items.at(-1)?.item.sees('cascade') ?? false;
  for (const { offset, table } of items) {
    if (table) dropTable(schema, table, offset, cascades);
    else schema.skipped.add(otherDrops, offset);
  }
}

/** What follows `DROP INDEX`. Its table follows `ON`, or in SQL Server may stand before its name. */
export function dropIndexes(schema: Schema, cursor: Cursor): void {
  schema.skipped.add(otherDrops, cursor.offset);
  cursor.take('concurrently');
  cursor.take('if exists');
  for (const item of cursor.items().filter(({ atName }) => atName)) {
    const path = item.path();
    const name = path.pop() ?? '';
    const owner = item.take('on') ? item.tableName() : schema.script.dialect === 'sqlserver' && tableNameOf(path);
    const home = path.at(-1) ?? schema.home;
    const tables = owner
      ? [schema.find(owner)]
      : schema.tablesMentioning(name).filter((table) => home === undefined || same(table.schema ?? home, home));
    for (const table of tables)
      if (table)
        table.constraints = table.constraints.filter((each) => each.kind !== 'unique' || !same(each.name, name));
  }
}

/** What follows `DROP SCHEMA`, or `DROP DATABASE` or `DROP USER` where that is what a schema is called. */
export function dropSchemas(schema: Schema, cursor: Cursor, head: string): void {
  const { offset } = cursor;
  const { dialect } = schema.script;
  schema.skipped.add(otherDrops, offset);
  if (!head.endsWith('schema') && dialect !== (head.endsWith('user') ? 'oracle' : 'mysql')) return;
  cursor.take('if exists');
  const items = cursor.items();
  if (dialect !== 'mysql' && items.at(-1)?.peek(1)?.key !== 'cascade') return;
  for (const item of items)
    for (const table of schema.tablesIn(item.peek()?.value ?? '')) dropTable(schema, table, offset, true);
}
