import type { DescribedColumn, DescribedTable, Description } from '../../model/described.ts';
import { DataError, MapwrightError } from '../../model/errors.ts';
import { quoteName, quoteText } from '../../sql/duckdb/quote.ts';
import type { Session } from '../warehouse.ts';
import { fullName, inOwnDatabase } from './catalog.ts';
import { storedType } from './stored-type.ts';

const tablesSql = (chosen: string) => `
  select json_object('schema', schema_name, 'name', table_name, 'kind', kind, 'comment', comment,
    'columns', coalesce(columns, []), 'constraints', coalesce(constraints, []), 'indexes', coalesce(indexes, []))
  from (
    select schema_name, table_name, 'table' as kind, comment from duckdb_tables() where ${chosen}
    union all
    select schema_name, view_name, 'view', comment from duckdb_views() where ${chosen} and not internal
  )
  left join (
    select schema_name, table_name, list({'name': column_name, 'spelling': data_type, 'required': not is_nullable,
      'default': if(is_generated, null, column_default), 'comment': comment} order by column_index) as columns
    from duckdb_columns() where ${chosen} and column_name is not null group by all
  ) using (schema_name, table_name)
  left join (
    select schema_name, table_name, list({'kind': constraint_type, 'name': constraint_name,
      'columns': constraint_column_names, 'table': referenced_table, 'to': referenced_column_names}
      order by constraint_index) as constraints
    from duckdb_constraints() where ${chosen} group by all
  ) using (schema_name, table_name)
  left join (
    select schema_name, table_name, list({'name': index_name, 'terms': try_cast(expressions as varchar[])} order by index_name) as indexes
    from duckdb_indexes() where ${chosen} and is_unique group by all
  ) using (schema_name, table_name)
  order by schema_name, table_name`;

interface Listed extends Pick<DescribedTable, 'schema' | 'name' | 'kind' | 'comment'> {
  readonly columns: readonly Omit<DescribedColumn, 'type'>[];
  readonly constraints: readonly { kind: string; name: string; columns: string[]; table: string; to: string[] }[];
  readonly indexes: readonly { name: string; terms: string[] | null }[];
}

/**
 * The catalog has the columns that a view had when it was made, until a query names the view. Gives the views that no
 * longer work, each with the reason. One broken view among many costs a few queries.
 */
async function bindViews(session: Session, views: readonly string[]): Promise<[string, string][]> {
  if (views.length === 0) return [];
  try {
    await session.execute(views.map((view) => `describe from ${view}`).join(';'));
    return [];
  } catch (error) {
    if (!(error instanceof MapwrightError)) throw error;
    const said = error instanceof DataError ? '.' : `: ${error.message.split('\n')[0]}`;
    if (views.length === 1) return views.map((view) => [view, `Its query no longer works${said}`]);
    const half = views.length >> 1;
    return [...(await bindViews(session, views.slice(0, half))), ...(await bindViews(session, views.slice(half)))];
  }
}

function enumValues(spelling: string): string[] | undefined {
  if (!/^ENUM\(.*\)$/s.test(spelling)) return undefined;
  return Array.from(spelling.matchAll(/'((?:[^']|'')*)'/g), ([, value = '']) => value.replaceAll("''", "'"));
}

function described({ constraints, indexes, ...table }: Listed): DescribedTable {
  const ofKind = (wanted: string) => constraints.filter(({ kind }) => kind === wanted);
  const columnOf = (term: string) =>
    table.columns.find(({ name }) => [name, quoteName(name)].includes(term))?.name ?? [];
  const plain = indexes.filter(({ terms }) => terms && terms.flatMap(columnOf).length === terms.length);
  return {
    ...table,
    columns: table.columns.map((column) => ({
      ...column,
      type: storedType(column.spelling),
      values: enumValues(column.spelling),
    })),
    key: ofKind('PRIMARY KEY')[0]?.columns ?? [],
    unique: [
      ...ofKind('UNIQUE').map(({ columns }) => columns),
      ...plain.map(({ terms }) => terms?.flatMap(columnOf) ?? []),
    ],
    // DuckDB has no foreign key from one schema to another.
    references: ofKind('FOREIGN KEY').map(({ columns, table: parent, to }) => ({
      columns,
      schema: table.schema,
      table: parent,
      to,
    })),
    others: [
      ...ofKind('CHECK').map(({ name }) => `The constraint \`${name}\``),
      ...indexes
        .filter((index) => !plain.includes(index))
        .map(({ name }) => `The unique index \`${name}\`, which is not on plain columns,`),
    ],
  };
}

/** Reads no rows. `schemas` are matched in any case. */
export async function describe(session: Session, schemas?: readonly string[]): Promise<Description> {
  const folded = schemas?.map((name) => `lower(${quoteText(name)})`);
  const chosen = folded
    ? `${inOwnDatabase} and list_contains([${folded.join(', ')}]::varchar[], lower(schema_name))`
    : inOwnDatabase;
  const all = await session.query(`select schema_name from duckdb_schemas() where ${inOwnDatabase} order by 1`);
  const views = await session.query(
    `select database_name, schema_name, view_name from duckdb_views() where ${chosen} and not internal`,
  );
  // A schema may have the name of the database.
  const database = quoteName(views.rows[0]?.[0] ?? '');
  const names = views.rows.map(
    ([, schema, name]) => `${database}.${fullName({ schema: schema ?? '', name: name ?? '' })}`,
  );
  const broken = new Map(await bindViews(session, names));
  const { rows } = await session.query(tablesSql(chosen));
  return {
    schemas: all.rows.map(([name]) => name ?? ''),
    tables: rows.map(([json]) => {
      const table = described(JSON.parse(json ?? ''));
      return { ...table, unreadable: broken.get(`${database}.${fullName(table)}`) };
    }),
  };
}
