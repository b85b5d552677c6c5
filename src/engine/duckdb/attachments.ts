import type { StoredColumn, StoredTable } from '../../model/stored.ts';
import { quoteName, quoteText } from '../../sql/duckdb/quote.ts';
import type { Session } from '../warehouse.ts';
import { fullName, inOwnDatabase } from './catalog.ts';

/** The names in an index's expressions, which DuckDB lists as text. */
const namesIn = (expressions: string) =>
  Array.from(expressions.matchAll(/"((?:[^"]|"")*)"|[\p{L}\p{M}\p{N}_]+/gu), ([word, quoted]) =>
    (quoted?.replaceAll('""', '"') ?? word).toLowerCase(),
  );

export async function attachments(
  session: Session,
  { table: { schema = 'main', name }, columns }: StoredTable,
  staying: readonly StoredColumn[],
): Promise<string[]> {
  const table = fullName({ schema, name });
  const own = `${inOwnDatabase} and schema_name = ${quoteText(schema)} and table_name = ${quoteText(name)}`;
  const stays = new Set(staying.map((each) => each.name.toLowerCase()));
  const lost = new Set(columns.map((each) => each.name.toLowerCase()).filter((each) => !stays.has(each)));
  const details = await session.query(`select column_name, comment, is_nullable from duckdb_columns() where ${own}`);
  const indexes = await session.query(`select sql, expressions from duckdb_indexes() where ${own}`);
  return [
    ...details.rows.flatMap(([column, comment, nullable]) =>
      !column || lost.has(column.toLowerCase())
        ? []
        : [
            ...(comment ? [`comment on column ${table}.${quoteName(column)} is ${quoteText(comment)}`] : []),
            ...(nullable === 'false' ? [`alter table ${table} alter ${quoteName(column)} set not null`] : []),
          ],
    ),
    ...indexes.rows.flatMap(([sql, expressions]) =>
      sql && !namesIn(expressions ?? '').some((each) => lost.has(each)) ? [sql] : [],
    ),
  ];
}
