import { present } from '../../model/errors.ts';
import { coalesce, column, eachColumn, form, integer, mapColumns, NULL, op, over, select } from '../build.ts';
import type { Chain, From, NamedQuery, Output, Query, Select, Sql } from '../tree.ts';

/** A select has room for 1,664 entries, those that it sorts by included. */
const widest = 1620;
/** Postgres finds a field of a row by going over those before it. */
const bundleSize = 40;

function isTooWide(named: readonly NamedQuery[]): boolean {
  const widths = new Map<string, number>();
  return named.some(({ name, query, reads = [] }) => {
    const { star, columns } = query.kind === 'select' ? query : present(query.parts[0]);
    const width = (star ? reads : []).reduce((sum, read) => sum + (widths.get(read) ?? 0), columns.length);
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

const isUntyped = (sql: Sql) => sql.kind === 'literal' && sql.type.kind === 'null';

/** Postgres loses sight of a row's fields in a union, but not in a full join in which no rows match. */
function asFullJoin(item: NamedQuery): NamedQuery[] {
  const { name, query, reads } = item;
  if (query.kind !== 'union' || reads?.length !== 2) return [item];
  const onSide = (stem: string | undefined, side: number) => `${stem}$${'ab'[side]}`;
  // A condition that is plainly false would be tested for every pair of rows.
  const number = over(form('row_number()'), { partition: [] });
  const sides = query.parts.map((part, side): NamedQuery => {
    const columns = [...part.columns, { sql: op('*', number, integer(side === 0 ? 1 : -1)), as: `${name}$` }];
    return {
      name: onSide(name, side),
      query: { ...part, columns: columns.map(({ sql, as }) => ({ sql, as: onSide(as, side) })) },
      reads: [present(reads[side])],
    };
  });
  const columns = present(query.parts[0]).columns.map(({ as }, index) => {
    const given = query.parts.flatMap((part, side) =>
      isUntyped(present(part.columns[index]).sql) ? [] : column(onSide(as, side)),
    );
    return { sql: given.length > 1 ? coalesce(...given) : (given[0] ?? NULL), as: present(as) };
  });
  const on = op('=', column(onSide(`${name}$`, 0)), column(onSide(`${name}$`, 1)));
  const from = (side: number): From => ({ kind: 'named', name: onSide(name, side) });
  const joined = select(columns, { from: from(0), joins: [{ type: 'full', from: from(1), on }] });
  return [...sides, { ...item, query: joined, reads: sides.map((side) => side.name) }];
}

/** If Postgres would refuse a chain for its width: the same, with the columns that each link adds bundled in rows. */
export function withBundles(whole: Chain): Chain | undefined {
  if (!isTooWide(whole.with)) return undefined;
  const links = whole.with.flatMap(asFullJoin);
  if (links.some(({ query }) => query.kind === 'union')) return undefined;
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

  const named = links.map((item): NamedQuery => {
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
