import { groupBy } from '../../model/group-by.ts';
import { asciiLower } from '../../model/names.ts';
import type { Catalog, StoredColumn, StoredTable, TableName } from '../../model/stored.ts';
import { postgres } from '../../sql/postgres/dialect.ts';
import { quoteText } from '../../sql/postgres/quote.ts';
import type { Cell, Session } from '../warehouse.ts';
import { storedType } from './stored-type.ts';

type Row = readonly Cell[];

const collatedSql = `a.attcollation not in (0, 'pg_catalog."default"'::regcollation)`;

// A domain may be built on another. Only the one on a base type has a size.
const baseTypeSql = `
  with recursive chain(type, size, depth) as (
    select a.atttypid, a.atttypmod, 0
    union all
    select typbasetype, typtypmod, depth + 1 from chain join pg_type on pg_type.oid = type and typtype = 'd'
  )
  select json_build_array(a.attname, type::bigint, size, depth > 0, ${collatedSql})
  from chain order by depth desc limit 1`;

/** Identifiers below this one are those of built-in types, none of which is a domain. */
const firstAddedOid = 10_000;

// One row a table, with its columns as JSON: few tables are ever looked up, and only those are parsed.
const tablesSql = (condition: string) => `
  select n.nspname, c.relname, c.relkind in ('v', 'm'),
    (select description from pg_description where objoid = c.oid and classoid = c.tableoid and objsubid = 0),
    (select json_agg(
       case when a.atttypid < ${firstAddedOid}
       then json_build_array(a.attname, a.atttypid::bigint, a.atttypmod, false, ${collatedSql})
       else (${baseTypeSql}) end order by a.attnum)
     from pg_attribute a where a.attrelid = c.oid and a.attnum > 0 and not a.attisdropped),
    case when c.relhasindex then
      (select json_agg(i.relname) from pg_index join pg_class i on i.oid = indexrelid where indrelid = c.oid) end
  from pg_class c join pg_namespace n on n.oid = c.relnamespace
  where c.relkind in ('r', 'p', 'f', 'v', 'm') and c.relpersistence <> 't' and ${condition}`;

const keyOf = (schema: Cell | undefined, name: Cell | undefined) => `${schema}\0${name}`;

function storedTable([schema, name, isView, comment, json, indexes]: Row): StoredTable {
  const columns: [name: string, oid: number, modifier: number, isDomain: boolean, collated: boolean][] = JSON.parse(
    json ?? '[]',
  );
  return {
    table: { schema: schema ?? '', name: name ?? '' },
    kind: isView === 'true' ? 'view' : 'table',
    comment: comment ?? null,
    ...(indexes && { indexes: JSON.parse(indexes) }),
    columns: columns.map(([name, oid, modifier, isDomain, collated]): StoredColumn => {
      const type = storedType(oid, modifier);
      return {
        name,
        type,
        ...(isDomain && type.kind !== 'unknown' && { widened: true }),
        ...(collated && { collated }),
      };
    }),
  };
}

async function tablesBeside(session: Session, { schema = postgres.defaultSchema, name }: TableName) {
  // The exact name is found through an index. Any other spelling takes a scan of the whole catalog.
  const [own, first, past] = [name, `${name}__`, `${name}_\``].map(quoteText);
  const exact = await session.query(
    tablesSql(`n.nspname = ${quoteText(schema)} and c.relname >= ${own} and c.relname < ${past}
      and (c.relname = ${own} or c.relname >= ${first})`),
  );
  if (exact.rows.some((row) => row[1] === name)) return exact;
  return session.query(
    tablesSql(`lower(n.nspname) = ${quoteText(asciiLower(schema))}
      and starts_with(lower(c.relname) || '__', ${quoteText(`${asciiLower(name)}__`)})`),
  );
}

export async function readCatalog(session: Session, beside?: TableName): Promise<Catalog> {
  const schemas = (await session.query('select nspname, current_database() from pg_namespace')).rows;
  const { rows } = await (beside
    ? tablesBeside(session, beside)
    : session.query(tablesSql("n.nspname not in ('pg_catalog', 'information_schema')")));
  const byFoldedName = groupBy(rows, ([schema, name]) => asciiLower(keyOf(schema, name)));
  return {
    schemas: new Set(schemas.map(([name]) => name ?? '')),
    find({ database, schema = postgres.defaultSchema, name }) {
      if (database !== undefined && database !== schemas[0]?.[1]) return undefined;
      const key = keyOf(schema, name);
      const alike: readonly Row[] = byFoldedName.get(asciiLower(key)) ?? [];
      const row = alike.length === 1 ? alike[0] : alike.find((each) => keyOf(each[0], each[1]) === key);
      return row && storedTable(row);
    },
  };
}
