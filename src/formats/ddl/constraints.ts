import { firstFree } from '../../model/names.ts';
import { fullName } from '../catalog/found.ts';
import type { Cursor } from './cursor.ts';
import { type Column, type Constraint, type Schema, same, type Table } from './schema.ts';
import { kinds } from './skipped.ts';

/** The columns in the parentheses that come next. `undefined` if there are none, or one is an expression. */
function columnList(cursor: Cursor): string[] | undefined {
  const items = cursor.group()?.items() ?? [];
  const names = items.flatMap((item) => {
    if (!item.atName) return [];
    const name = item.name();
    // MySQL indexes the first characters of a text. Where those do not repeat, neither does the whole.
    const size = item.peek()?.inner;
    if (size?.length === 1 && size[0]?.kind === 'number') item.next();
    return item.done ||
      item.sees('asc', 'desc', 'nulls', 'collate', 'without overlaps') ||
      item.peek()?.key.endsWith('_ops')
      ? name
      : [];
  });
  return names.length > 0 && names.length === items.length ? names : undefined;
}

/** The name that Postgres or MySQL gives to a constraint, by which a later statement may drop it. */
function givenName({ script }: Schema, table: Table, kind: Constraint['kind'], columns: readonly string[]): string {
  if (script.dialect === 'mysql' && kind === 'unique')
    return firstFree(columns[0] ?? '', (name) => table.constraints.some((each) => same(each.name, name)));
  return [table.name, ...(kind === 'key' ? ['pkey'] : [...columns, kind === 'reference' ? 'fkey' : 'key'])].join('_');
}

function addConstraint(
  schema: Schema,
  table: Table,
  found: Omit<Constraint, 'columns'>,
  columns?: readonly string[],
): void {
  if (columns)
    schema.constrain(table, { ...found, columns, name: found.name ?? givenName(schema, table, found.kind, columns) });
  else schema.skipped.add('Keys on expressions or on some of the rows', found.offset, found.name ?? fullName(table));
}

function readKey(schema: Schema, table: Table, cursor: Cursor, given: string | undefined, column?: Column): void {
  const { offset } = cursor;
  const kind = cursor.take('primary key') ? 'key' : 'unique';
  let name = given;
  if (kind === 'unique') cursor.next();
  while (cursor.take('key', 'index', 'clustered', 'nonclustered', 'hash', 'nulls not distinct', 'nulls distinct'));
  if (!column && cursor.take('using index')) {
    const index = cursor.name();
    return void addConstraint(
      schema,
      table,
      { kind, name, offset },
      table.constraints.find((each) => same(each.name, index))?.columns,
    );
  }
  if (!column && cursor.atName && !cursor.sees('using')) name = cursor.name();
  cursor.take('using btree', 'using hash');
  if (!column && !cursor.sees('(')) cursor.expected("The list of the key's columns");
  addConstraint(
    schema,
    table,
    { kind, name, offset },
    column && !cursor.sees('(') ? [column.name] : columnList(cursor),
  );
}

function readReference(schema: Schema, table: Table, cursor: Cursor, name: string | undefined, column?: Column): void {
  const { offset } = cursor;
  cursor.take('foreign key');
  if (cursor.atName && !cursor.sees('references')) cursor.name();
  const columns = column && !cursor.sees('(') ? [column.name] : columnList(cursor);
  if (!cursor.take('references')) cursor.expected('`REFERENCES`');
  cursor.take('with no check option', 'with check option');
  const parent = cursor.tableName();
  addConstraint(schema, table, { kind: 'reference', name, offset, parent, parentColumns: columnList(cursor) }, columns);
  while (cursor.take('on delete', 'on update')) if (!cursor.take('no action', 'set null', 'set default')) cursor.next();
}

/** Reads a key, a foreign key or a check, of a column or of the table, if one comes next. */
export function readConstraint(schema: Schema, table: Table, cursor: Cursor, name?: string, column?: Column): boolean {
  const { offset } = cursor;
  if (cursor.sees('primary key', 'unique')) readKey(schema, table, cursor, name, column);
  else if (cursor.sees('foreign key') || (column && cursor.sees('references')))
    readReference(schema, table, cursor, name, column);
  else if (cursor.sees('check (', 'check not for replication')) {
    cursor.find('(');
    (column ?? table).remarks.push(`Check in the source: ${cursor.since(cursor.index - 1)}.`);
    schema.skipped.add('Checks, which are only described', offset, fullName(table));
  } else return false;
  return true;
}

/** `CONSTRAINT name`, in which MySQL may leave out the name. */
export function constraintName(cursor: Cursor): string | undefined {
  if (!cursor.take('constraint') || cursor.sees('primary key', 'foreign key', 'unique', 'check')) return undefined;
  return cursor.path("The constraint's name").at(-1);
}

/** What follows `CREATE UNIQUE … INDEX`. */
export function createUniqueIndex(schema: Schema, cursor: Cursor): void {
  const { offset } = cursor;
  cursor.take('concurrently');
  cursor.take('if not exists');
  const name = cursor.atName && !cursor.sees('on') ? cursor.path().at(-1) : undefined;
  cursor.take('all');
  // Teradata has the columns before the table.
  const early = columnList(cursor);
  if (!cursor.find('on')) cursor.expected('`ON`');
  cursor.take('only');
  const table = schema.find(cursor.tableName());
  if (!table)
    return void schema.skipped.add('Indexes of views, or of tables that the script does not create', offset, name);
  if (cursor.take('using')) cursor.next();
  const columns = early ?? columnList(cursor);
  const whole = !cursor.find('where') || onlyLeavesOutNulls(cursor, columns ?? []);
  const given = whole && columns ? [table.name, ...columns, 'idx'].join('_') : undefined;
  addConstraint(schema, table, { kind: 'unique', name: name ?? given, offset }, whole ? columns : undefined);
}

/** SQL Server needs such a filter to let NULL repeat, which it always may in Mapwright. */
function onlyLeavesOutNulls(cursor: Cursor, columns: readonly string[]): boolean {
  const filter = cursor.group() ?? cursor;
  do {
    const name = filter.next()?.value;
    if (!columns.some((column) => same(name, column)) || !filter.take('is not null')) return false;
  } while (filter.take('and'));
  return (filter === cursor || filter.done) && (cursor.done || cursor.sees('with', 'on'));
}

/** One of the indexes that follow a Teradata table's columns, if one comes next. */
export function readTrailingIndex(schema: Schema, table: Table, cursor: Cursor): boolean {
  const { offset } = cursor;
  if (cursor.take('no primary index')) return true;
  const unique = cursor.sees('unique');
  const primary = cursor.take('unique primary index', 'primary index', 'primary amp index', 'primary amp');
  if (!primary && !(schema.script.dialect !== 'oracle' && cursor.take('unique index', 'index'))) return false;
  const name = cursor.atName ? cursor.name() : undefined;
  cursor.take('all');
  const columns = columnList(cursor);
  if (primary && columns) table.remarks.push(`Primary index in the source: ${columns.join(', ')}.`);
  if (unique) addConstraint(schema, table, { kind: primary ? 'primary index' : 'unique', name, offset }, columns);
  else if (!primary && columns) schema.skipped.add(kinds.indexes, offset, name);
  return true;
}
