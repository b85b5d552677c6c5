import { hash } from 'node:crypto';
import type { CheckedTarget } from '../../check/checked.ts';
import type { StoredTable, TableName } from '../../model/stored.ts';
import { coalesce, column, form, inBoth, integer, not, op, subquery, text } from '../../sql/build.ts';
import type { Dialect } from '../../sql/dialect.ts';
import { dictionaryEntry } from '../../sql/teradata/statements.ts';
import type { Sql, Statement } from '../../sql/tree.ts';
import type { Setting } from '../setting.ts';
import { raiseIf, transaction } from '../statements.ts';

const commentQuery = {
  duckdb:
    "(select coalesce(table_comment, '') from information_schema.tables where table_catalog = current_database() and lower(table_schema) = lower($1) and lower(table_name) = lower($2))",
  postgres:
    "(select coalesce(obj_description(oid, 'pg_class'), '') from pg_class where oid = to_regclass(format('%I.%I', $1, $2)))",
  spark:
    "(select max(coalesce(comment, '')) from information_schema.tables where table_schema = lower($1) and table_name = lower($2))",
};

/** NULL if there is no such table. */
export function commentOn({ schema = '', name }: TableName): Sql {
  const teradata = () => subquery(dictionaryEntry({ schema, name }, coalesce(column('CommentString'), text('-'))));
  return form({ ...commentQuery, teradata }, text(schema), text(name));
}

const longestMark = 60;

/** Cuts a comment to what the engine holds. A mark stays, and a long one keeps its role and a digest of the rest. */
export function withinLimit({ longest }: Dialect, statement: Statement): Statement {
  if (!longest || statement.kind !== 'comment') return statement;
  const at = statement.column ? statement.text.length : statement.text.lastIndexOf('[mapwright: ');
  const [said, full] = [statement.text.slice(0, at).replace(/\s+/g, ' '), statement.text.slice(at)];
  const mark =
    full.length > longestMark || /[^ -~]/.test(full)
      ? `${/^\[mapwright: \w*/.exec(full)?.[0]}; shape ${hash('sha256', full).slice(0, 16)}]`
      : full;
  const room = longest.comment - mark.length;
  const cut = said.length > room ? `${said.slice(0, room - 4).replace(/[\ud800-\udbff]$/, '')}... ` : said;
  return { ...statement, text: `${cut}${mark}`.trimEnd() };
}

export interface Marked {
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

/** What is in a warehouse after the statements that create a target. */
export function foundAfter(creation: readonly Statement[], target: CheckedTarget): Setting['found'] {
  const marked = markedIn(creation);
  return (wanted: TableName): StoredTable | undefined => {
    const made = creation.find(
      (each) =>
        (each.kind === 'create table' || each.kind === 'create view') &&
        each.table.name === wanted.name &&
        each.table.schema === wanted.schema,
    );
    const comment = marked.find((each) => each.table.name === wanted.name)?.mark ?? null;
    const layout = creation.find((each) => each.kind === 'file layout' && each.table.name === wanted.name);
    return (
      made && {
        table: wanted,
        comment,
        ...(layout?.kind === 'file layout' && layout.files),
        ...(made.kind === 'create table'
          ? { kind: 'table', columns: made.columns }
          : { kind: 'view', columns: target.columns }),
      }
    );
  };
}

const ending = { ...inBoth('right($1, $2)'), teradata: 'right($1, $2)' };

export const bearsMark = ({ table: name, mark }: Marked): Sql =>
  op('=', form(ending, commentOn(name), integer([...mark].length)), text(mark));

export const otherShape = ({ table: { schema, name } }: Marked) =>
  `${schema}.${name} was not made by Mapwright for this mapping.`;
export const otherShapeHint = ({ client }: Dialect) =>
  client
    ? 'Rename it and copy its rows to the new table, or drop it if it is not needed.'
    : 'Let `mapwright run` change it, or drop it if it is not needed.';

/** Creation that may be repeated, and that stops at a table which is someone else's or has other columns. */
export function repeatable(dialect: Dialect, statements: readonly Statement[]): Statement[] {
  const creation = [
    ...markedIn(statements).map((marked) =>
      raiseIf(dialect, not(bearsMark(marked)), text(`${otherShape(marked)} ${otherShapeHint(dialect)}`)),
    ),
    ...statements.map((statement) =>
      statement.kind === 'create table' ? { ...statement, ifMissing: true } : statement,
    ),
  ];
  const together = dialect.can.stagesInTransaction || !dialect.can.transactions;
  return together ? [transaction('begin'), ...creation, transaction('commit')] : creation;
}
