import { present } from '../model/errors.ts';
import { templateOf } from './template.ts';
import type { Chain, Form, NamedQuery, Output, Respelling, Select, Sql } from './tree.ts';

export interface Fencing {
  readonly spelling: (form: Form) => Respelling | null | undefined;
  /** How often a column that names so many others may read stored ones, once those between them are spelt out. */
  readonly mostReads: (written: number) => number;
  /** The same value, which the engine will not spell out. Without this, its whole select is computed once. */
  readonly fence?: (value: Sql) => Sql;
}

/**
 * To move a filter toward its table, or to merge selects, an engine spells out every column that is read. A chain of
 * values that each read the last one twice would double at every step, so it is cut with a fence.
 */
export function withFences(chain: Chain, { spelling, mostReads, fence }: Fencing): Chain {
  const reads = new Map<string, number>();
  let written = 0;

  function total(parts: readonly Sql[]): number {
    let sum = 0;
    for (const part of parts) sum += readsOf(part);
    return sum;
  }

  function readsOf(sql: Sql): number {
    if (sql.kind === 'column') {
      written += 1;
      return reads.get(sql.name) ?? 1;
    }
    if (sql.kind !== 'form') return 'args' in sql ? total(sql.args) : 0;
    const spelt = spelling(sql.form);
    if (typeof spelt !== 'string') return spelt ? readsOf(spelt(...sql.args)) : 0;
    let sum = 0;
    for (const { arg } of templateOf(spelt).slots)
      sum += arg === 'all' ? total(sql.args) : readsOf(present(sql.args[arg]));
    return sum;
  }

  /** A fence beside a series would be counted out with it. */
  const isSeries = ({ sql }: Output) => sql.kind === 'form' && /^(?:unnest|explode)\(/.test(String(spelling(sql.form)));

  function needsFence({ sql, as }: Output, { star, columns }: Select): boolean {
    if (as === undefined) return false;
    written = 0;
    const count = readsOf(sql);
    reads.set(as, Math.max(count, 1));
    // Only a select that passes columns on is sure to be no aggregate.
    return count > mostReads(written) && (star === true || columns[0]?.as === undefined);
  }

  const named = chain.with.map((item): NamedQuery => {
    const { query } = item;
    if (query.kind !== 'select' || query.from?.kind !== 'named' || (query.computeOnce && !fence)) return item;
    const long = query.columns.filter((output) => needsFence(output, query));
    if (long.length === 0 || query.columns.some(isSeries)) return item;
    for (const { as } of long) reads.delete(present(as));
    if (!fence) return { ...item, query: { ...query, computeOnce: true } };
    const columns = query.columns.map((output) =>
      long.includes(output) ? { ...output, sql: fence(output.sql) } : output,
    );
    return { ...item, query: { ...query, columns } };
  });
  return { ...chain, with: named };
}
