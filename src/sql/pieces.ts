import type { Chain, NamedQuery } from './tree.ts';

/**
 * DuckDB and Postgres go over all of a `with` once for each query in it. So each cut of a long chain gets a `with` of
 * its own, for the queries that lead to it alone.
 */
export function inPieces(chain: Chain): Chain {
  if (!chain.with.some(({ planApart }) => planApart)) return chain;
  const outermost: NamedQuery[] = [];
  const homes = new Map<string, NamedQuery[]>();
  for (const { reads = [], ...item } of chain.with.toReversed()) {
    const home = item.planApart ? outermost : (homes.get(item.name) ?? outermost);
    const piece = item.planApart ? [] : home;
    home.unshift(item.planApart ? { ...item, query: { ...item.query, with: piece } } : item);
    for (const name of reads) homes.set(name, (homes.get(name) ?? piece) === piece ? piece : outermost);
  }
  return { ...chain, with: outermost };
}
