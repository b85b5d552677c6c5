import type { TableName } from '../model/stored.ts';
import { form, integer, op, text } from '../sql/build.ts';
import type { Sql, Statement } from '../sql/tree.ts';
import { raiseIf, transaction } from './statements.ts';

const commentQuery = {
  duckdb:
    "(select coalesce(table_comment, '') from information_schema.tables where table_catalog = current_database() and lower(table_schema) = lower($1) and lower(table_name) = lower($2))",
  postgres:
    "(select coalesce(obj_description(oid, 'pg_class'), '') from pg_class where oid = to_regclass(format('%I.%I', $1, $2)))",
};

/** NULL if there is no such table. */
function commentOn({ schema = '', name }: TableName): Sql {
  return form(commentQuery, text(schema), text(name));
}

interface Marked {
  readonly table: TableName;
  /** The end of its comment, which says that it is ours and has this shape. */
  readonly mark: string;
}

export function markedIn(statements: readonly Statement[]): Marked[] {
  return statements.flatMap((statement) =>
    statement.kind === 'comment' && !statement.column
      ? [{ table: statement.table, mark: statement.text.slice(statement.text.lastIndexOf('[mapwright: ')) }]
      : [],
  );
}

export const bearsMark = ({ table: name, mark }: Marked): Sql =>
  op('=', form('right($1, $2)', commentOn(name), integer([...mark].length)), text(mark));

export const otherShape = ({ table: { schema, name } }: Marked) =>
  `${schema}.${name} was not made by Mapwright for this mapping.`;
export const otherShapeHint = 'Let `mapwright run` change it, or drop it if it is not needed.';

/** Creation that may be repeated, and that stops at a table which is someone else's or has other columns. */
export function repeatable(statements: readonly Statement[]): Statement[] {
  return [
    transaction('begin'),
    ...markedIn(statements).map((marked) =>
      raiseIf(form('not $1', bearsMark(marked)), text(`${otherShape(marked)} ${otherShapeHint}`)),
    ),
    ...statements.map((statement) =>
      statement.kind === 'create table' ? { ...statement, ifMissing: true } : statement,
    ),
    transaction('commit'),
  ];
}
