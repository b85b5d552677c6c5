import { asciiLower } from '../../model/names.ts';
import type { Catalog, StoredColumn, StoredTable, TableName } from '../../model/stored.ts';
import { quoteName } from '../../sql/duckdb/quote.ts';
import type { Session } from '../warehouse.ts';
import { storedColumn } from './stored-type.ts';

export const inOwnDatabase = 'database_name = current_database()';

export const fullName = ({ schema = 'main', name }: TableName) => `${quoteName(schema)}.${quoteName(name)}`;

const schemasSql = `select schema_name, database_name from duckdb_schemas() where ${inOwnDatabase}`;

// One row a table, with its columns as JSON: few tables are ever looked up, and only those are parsed.
const tablesSql = `
  select schema_name, table_name, kind, comment, columns, indexes
  from (
    select schema_name, table_name, 'table' as kind, comment from duckdb_tables() where ${inOwnDatabase}
    union all
    select schema_name, view_name, 'view', comment from duckdb_views() where ${inOwnDatabase} and not internal
  )
  left join (
    select schema_name, table_name, to_json(list((column_index, column_name, data_type)::struct(place int, name text, type text))) as columns
    from duckdb_columns() where ${inOwnDatabase} group by all
  ) using (schema_name, table_name)
  left join (
    select schema_name, table_name, to_json(list(index_name)) as indexes from duckdb_indexes() where ${inOwnDatabase} group by all
  ) using (schema_name, table_name)`;

const keyOf = (schema: string, name: string) => asciiLower(`${schema}\0${name}`);

function parseColumns(json: string): StoredColumn[] {
  const columns: { place: number; name: string | null; type: string | null }[] = JSON.parse(json);
  return columns
    .sort((a, b) => a.place - b.place)
    .flatMap(({ name, type }) => (name === null ? [] : [storedColumn(name, type ?? '')]));
}

export async function readCatalog(session: Session): Promise<Catalog> {
  const schemas = (await session.query(schemasSql)).rows;
  const ownDatabase = asciiLower(schemas[0]?.[1] ?? '');
  const rows = new Map((await session.query(tablesSql)).rows.map((row) => [keyOf(row[0] ?? '', row[1] ?? ''), row]));
  return {
    schemas: new Set(schemas.map(([name]) => (name ?? '').toLowerCase())),
    find(wanted): StoredTable | undefined {
      if (wanted.database !== undefined && asciiLower(wanted.database) !== ownDatabase) return undefined;
      const row = rows.get(keyOf(wanted.schema ?? 'main', wanted.name));
      if (!row) return undefined;
      const [schema, name, kind, comment, columns, indexes] = row;
      return {
        table: { schema: schema ?? '', name: name ?? '' },
        kind: kind === 'view' ? 'view' : 'table',
        comment: comment ?? null,
        ...(indexes && { indexes: JSON.parse(indexes) }),
        columns: parseColumns(columns ?? '[]'),
      };
    },
  };
}
