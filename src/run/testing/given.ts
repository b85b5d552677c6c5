import type { CheckedDataset, CheckedSource, CheckedTarget } from '../../check/checked.ts';
import type { CheckedRow } from '../../check/tests.ts';
import type { Cell } from '../../engine/warehouse.ts';
import { present } from '../../model/errors.ts';
import { formatOf } from '../../model/file-format.ts';
import { beside } from '../../model/placement.ts';
import { fileColumns, type Relation, type TableName } from '../../model/stored.ts';
import { types } from '../../model/type.ts';
import { recordedColumns, recordedSuffix } from '../../plan/loads/kept.ts';
import { literal } from '../../sql/build.ts';
import type { ColumnDefinition, Statement } from '../../sql/tree.ts';
import { relationOver } from '../relations.ts';

export function filledTable(
  table: TableName,
  columns: readonly ColumnDefinition[],
  cells: readonly (readonly Cell[])[],
): Statement[] {
  const create: Statement = { kind: 'create table', table, columns };
  const rows = cells.map((row) => columns.map(({ type }, index) => literal(row[index] ?? null, type)));
  return rows.length > 0
    ? [create, { kind: 'insert', table, columns: columns.map(({ name }) => name), rows }]
    : [create];
}

interface Given {
  readonly statements: readonly Statement[];
  readonly relation: Relation;
}

function givenSource(
  { columns: fields, definition: { file } }: CheckedSource,
  rows: readonly CheckedRow[],
  table: TableName,
): Given {
  // A declared name may be one that the engine cannot store.
  const columns = fields.map(({ name, type, exact }, index) =>
    exact ? { name, type } : { name: `column_${index + 1}`, type: types.text },
  );
  const cells = rows.map(({ values }, place) =>
    fields.map((field) => {
      const origin = field.name === fileColumns.row ? String(place + 1) : file?.path.value;
      return values.get(field) ?? ((field.exact && origin) || null);
    }),
  );
  const hasCells = file !== undefined && ['csv', 'workbook'].includes(formatOf(file.path.value));
  return {
    statements: filledTable(table, columns, cells),
    relation: {
      table,
      columns: new Map(fields.map(({ name }, index) => [name, present(columns[index])])),
      whereMissing: () => '',
      cells: hasCells,
    },
  };
}

const alwaysKnown = '0001-01-01T00:00:00Z';

function givenTarget(target: CheckedTarget, rows: readonly CheckedRow[], table: TableName): Given {
  const { columns, load } = target;
  const cells = rows.map(({ values }) => columns.map((field) => values.get(field) ?? null));
  const recorded =
    load === 'dual_history'
      ? filledTable(
          beside(table, recordedSuffix),
          [...columns, ...recordedColumns],
          cells.map((row) => [...row, alwaysKnown]),
        )
      : [];
  return {
    statements: [...filledTable(table, columns, cells), ...recorded],
    relation: relationOver(target, table, columns),
  };
}

/** A temporary table that stands for a dataset. A source's holds text, for its contract to read. */
export function givenTable(dataset: CheckedDataset, rows: readonly CheckedRow[], table: TableName): Given {
  return dataset.kind === 'source' ? givenSource(dataset, rows, table) : givenTarget(dataset, rows, table);
}
