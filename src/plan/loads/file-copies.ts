import type { CheckedDataset } from '../../check/checked.ts';
import { inputsOf, isFile } from '../../check/inputs.ts';
import { readsRowNumbers } from '../../check/rules.ts';
import { beside } from '../../model/placement.ts';
import { fileColumns, type Relation, type TableName } from '../../model/stored.ts';
import { type Type, types } from '../../model/type.ts';
import { column, literal, select, table as tableFrom } from '../../sql/build.ts';
import type { ColumnDefinition, Select, Statement } from '../../sql/tree.ts';
import { redacted } from '../masks.ts';
import { mark, roleOf } from '../ownership.ts';
import { textOf } from '../read/column.ts';
import { dropTable } from '../statements.ts';
import { shapedRole } from './describe.ts';
import type { Destination } from './strategy.ts';

const copyAt = (table: TableName, index: number) => beside(table, `__file${index + 1}`);

/** A warehouse cannot read the project's files later, so a view reads copies that are stored beside it. */
export interface FileCopy {
  readonly source: CheckedDataset;
  readonly relation: Relation;
  readonly table: TableName;
  readonly columns: readonly ColumnDefinition[];
  /** The file's rows, in those columns. */
  readonly rows: Select;
}

/** A copy has one shape however this load happened to read the file, so that `run` and scripts can take turns. */
export function fileCopies({ target, table, setting }: Omit<Destination, 'found'>): FileCopy[] {
  return [...inputsOf(target)].filter(isFile).map((source, index) => {
    const read = setting.relationOf(source);
    const isText = read.cells === true && !read.nativeDates;
    const declared = [...read.columns].map(([key, found]) => ({
      key,
      stored: isText ? { name: found.name, type: types.text } : found,
      sql: isText ? textOf(column(found.name), found) : column(found.name),
    }));
    const extra = (name: string, type: Type, isRead = true) => ({
      stored: { name, type },
      sql: isRead ? column(name) : literal(null, type),
    });
    const unsplit = extra(fileColumns.malformed, types.text, read.malformed === true);
    const isPersonal = source.personalFile || source.columns.some((field) => target.personal.all.has(field));
    const all = [
      ...declared,
      extra(fileColumns.file, types.text),
      ...(readsRowNumbers(target) ? [extra(fileColumns.row, types.bigint)] : []),
      isPersonal ? { ...unsplit, sql: redacted(unsplit.sql) } : unsplit,
      extra(fileColumns.line, types.bigint, read.malformed === true),
    ];
    const copy = copyAt(table, index);
    const columns = new Map(declared.map(({ key, stored }) => [key, stored]));
    return {
      source,
      relation: { ...read, table: copy, columns, malformed: true },
      table: copy,
      columns: all.map(({ stored }) => stored),
      rows: select(
        all.map(({ sql }) => sql),
        { from: tableFrom(read.table) },
      ),
    };
  });
}

export function createCopy({ table, columns }: FileCopy): Statement[] {
  return [{ kind: 'create table', table, columns }, mark('table', table, shapedRole('file', columns))];
}

export function fillCopy({ table, columns, rows }: FileCopy): Statement {
  return { kind: 'insert', table, columns: columns.map(({ name }) => name), rows };
}

/** Drops the copies that an earlier view left. */
export function dropCopies(destination: Destination, index = 0): Statement[] {
  const table = copyAt(destination.table, index);
  const found = destination.setting.found(table);
  if (!found || !roleOf(found)?.startsWith('file')) return [];
  return [dropTable(table), ...dropCopies(destination, index + 1)];
}
