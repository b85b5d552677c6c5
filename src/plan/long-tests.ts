import { or } from '../sql/build.ts';
import type { Sql } from '../sql/tree.ts';

/** An `or` of more terms than this gets a name. */
const mostTerms = 12;

/** The columns of some rows that each hold a long `or`. */
export type LongTests = readonly { readonly terms: readonly Sql[]; readonly named: Sql }[];

/**
 * A long `or` as a column, which starts from the column of an earlier one whose terms it has too. Otherwise each link of
 * a chain would list the faults of all the links before it.
 */
export function shortened(
  test: Sql,
  known: LongTests | undefined,
  share: (sql: Sql) => Sql,
): [test: Sql, known: LongTests | undefined] {
  const terms = test.kind === 'operator' && test.operator === 'or' ? test.args : [];
  if (terms.length <= mostTerms) return [test, known];
  const own = new Set(terms);
  const earlier = known?.findLast((each) => each.terms.every((term) => own.has(term)));
  for (const term of earlier?.terms ?? []) own.delete(term);
  const rest = earlier ? [earlier.named, ...own] : terms;
  if (rest.length <= mostTerms / 2) return [or(...rest), known];
  const named = share(or(...rest));
  return [named, [...(known ?? []), { terms, named }]];
}
