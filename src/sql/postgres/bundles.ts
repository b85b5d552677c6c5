import { present } from '../../model/errors.ts';
import { coalesce, column, eachColumn, form, mapColumns } from '../build.ts';
import type { Chain, NamedQuery, Output, Query, Select, Sql } from '../tree.ts';

/** A select has room for 1,664 entries, those that it sorts by included. */
const widest = 1620;
/** Postgres finds a field of a row by going over those before it. */
const bundleSize = 40;

function isTooWide(named: readonly NamedQuery[]): boolean {
  const widths = new Map<string, number>();
  return named.some(({ name, query, reads = [] }) => {
    if (query.kind !== 'select') return false;
    const width = (query.star ? reads : []).reduce((sum, read) => sum + (widths.get(read) ?? 0), query.columns.length);
    widths.set(name, width);
    return width > widest;
  });
}

/** The named queries whose columns SQL that a user wrote reads by their names. */
const readByUser = (query: Query) => (query.kind === 'select' && query.from?.kind === 'raw' ? query.from.names : []);

/** A bare text or NULL would have no type in a row. `coalesce` makes it text, as a select does, and leaves other types alone. */
function withType(sql: Sql): Sql {
  let isConstant = true;
  eachColumn(sql, () => (isConstant = false));
  return isConstant ? coalesce(sql) : sql;
}

/** If Postgres would refuse a chain for its width: the same, with the columns that each link adds bundled in rows. */
export function withBundles(whole: Chain): Chain | undefined {
  // Postgres loses sight of a row's fields in a union.
  if (!isTooWide(whole.with) || whole.with.some(({ query }) => query.kind === 'union')) return undefined;
  const open = new Set([whole, ...whole.with.map(({ query }) => query)].flatMap(readByUser));
  const places = new Map<string, { readonly bundle: Sql; readonly field: number }>();

  const unbundled = (sql: Sql) =>
    mapColumns(sql, (name) => {
      const place = places.get(name);
      return place ? form(`($1).f${place.field}`, place.bundle) : column(name);
    });

  function readingBundles(query: Select, columns: readonly Output[]): Select {
    const { joins, where, groupBy, having, orderBy } = query;
    return {
      ...query,
      columns,
      joins: joins?.map((join) => ({ ...join, on: join.on && unbundled(join.on) })) ?? [],
      where: where && unbundled(where),
      groupBy: groupBy?.map(unbundled),
      having: having && unbundled(having),
      orderBy: orderBy?.map((item) => ({ ...item, by: unbundled(item.by) })) ?? [],
    };
  }

  function bundled(link: string, outputs: readonly Output[]): Output[] {
    const bundles: Output[] = [];
    for (let start = 0; start < outputs.length; start += bundleSize) {
      const [members, as] = [outputs.slice(start, start + bundleSize), `${link}$${bundles.length + 1}`];
      const bundle = column(as);
      members.forEach((member, at) => void places.set(present(member.as), { bundle, field: at + 1 }));
      bundles.push({ sql: form('row($*)', ...members.map(({ sql }) => withType(sql))), as });
    }
    return bundles;
  }

  const named = whole.with.map((item): NamedQuery => {
    const { name, query, reads } = item;
    if (query.kind !== 'select' || !reads) return item;
    // The columns of a table, or of a user's SQL, may have the names of any others.
    const read = (sql: Sql) => (query.from?.kind === 'named' ? unbundled(sql) : sql);
    const passed = query.columns.flatMap(({ sql, as }) =>
      as === undefined && sql.kind === 'column' ? (places.get(sql.name)?.bundle ?? sql) : [],
    );
    const kept = [...new Set(passed)].map((sql) => ({ sql }));
    const own = query.columns.flatMap(({ sql, as }) => (as === undefined ? [] : { sql: read(sql), as }));
    if (own.length < bundleSize || open.has(name)) return { ...item, query: readingBundles(query, [...kept, ...own]) };
    return { ...item, query: { ...readingBundles(query, [...kept, ...bundled(name, own)]), computeOnce: true } };
  });
  const outputs = whole.columns.map(({ sql, as = sql.kind === 'column' ? sql.name : undefined }) => ({
    sql: unbundled(sql),
    ...(as !== undefined && { as }),
  }));
  return { ...readingBundles(whole, outputs), with: named };
}
