import type { TableName } from '../../model/stored.ts';
import { column, select, table as tableFrom } from '../../sql/build.ts';
import type { From, Output, Sql, Statement } from '../../sql/tree.ts';
import { createAs, dropTable } from '../statements.ts';
import { type Kept, leftovers, passed } from './kept.ts';

const rewritten: TableName = { name: 'mapwright_rewritten' };

/** Gives new values to the rows, called `stored`, that match a row of `from`. */
export function rewrite(kept: Kept, set: readonly Required<Output>[], from: From, where: Sql): Statement[] {
  const { table, setting } = kept;
  if (setting.dialect.can.updatesInPlace || setting.scripted)
    return [{ kind: 'update', table, as: 'stored', set, from, where }];
  const columns = [...kept.columns, ...leftovers(kept)];
  const values = columns.map(
    ({ name }) => set.find(({ as }) => as === name) ?? { sql: column(name, 'stored'), as: name },
  );
  return [
    createAs(
      rewritten,
      select(values, { from: tableFrom(table, 'stored'), joins: [{ type: 'inner', from, on: where }] }),
    ),
    { kind: 'delete', table, as: 'stored', using: from, where },
    {
      kind: 'insert',
      table,
      columns: columns.map(({ name }) => name),
      rows: select(passed(columns), { from: tableFrom(rewritten) }),
    },
    dropTable(rewritten),
  ];
}
