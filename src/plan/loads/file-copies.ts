import type { CheckedDataset } from '../../check/checked.ts';
import { beside } from '../../model/placement.ts';
import { fileColumns, type Relation, type TableName } from '../../model/stored.ts';
import { types } from '../../model/type.ts';
import { column, select, table as tableFrom } from '../../sql/build.ts';
import type { ColumnDefinition, Statement } from '../../sql/tree.ts';
import { inputsOf, isFile, readsRowNumbers } from '../inputs.ts';
import { mark, roleOf } from '../ownership.ts';
import { shapedRole } from './describe.ts';
import type { Destination } from './strategy.ts';

const copyAt = (table: TableName, index: number) => beside(table, `__file${index + 1}`);

/** A warehouse cannot read the project's files later, so a view reads copies that are stored beside it. */
export interface FileCopy {
  readonly source: CheckedDataset;
  readonly relation: Relation;
  readonly table: TableName;
  readonly columns: readonly ColumnDefinition[];
}

export function fileCopies({ target, table, setting }: Destination): FileCopy[] {
  return [...inputsOf(target)].filter(isFile).map((source, index) => {
    const relation = setting.relationOf(source);
    const columns = [
      ...relation.columns.values(),
      { name: fileColumns.file, type: types.text },
      ...(readsRowNumbers(target) ? [{ name: fileColumns.row, type: types.bigint }] : []),
      ...(relation.malformed
        ? [
            { name: fileColumns.malformed, type: types.text },
            { name: fileColumns.line, type: types.bigint },
          ]
        : []),
    ];
    return { source, relation, table: copyAt(table, index), columns };
  });
}

export function createCopy({ table, columns }: FileCopy): Statement[] {
  return [{ kind: 'create table', table, columns }, mark('table', table, shapedRole('file', columns))];
}

export function fillCopy({ table, columns, relation }: FileCopy): Statement {
  const names = columns.map(({ name }) => name);
  return {
    kind: 'insert',
    table,
    columns: names,
    rows: select(
      names.map((name) => column(name)),
      { from: tableFrom(relation.table) },
    ),
  };
}

/** Drops the copies that an earlier view left. */
export function dropCopies(destination: Destination, index = 0): Statement[] {
  const table = copyAt(destination.table, index);
  const found = destination.setting.found(table);
  if (!found || !roleOf(found)?.startsWith('file')) return [];
  return [{ kind: 'drop', object: 'table', table }, ...dropCopies(destination, index + 1)];
}
