import { present } from '../model/errors.ts';
import { emit } from '../plan/query/emit.ts';
import type { Reading } from '../plan/read/column.ts';
import { comparable } from '../plan/work.ts';
import { COUNT, column, derived, form, integer, op, select } from '../sql/build.ts';
import type { Query, Sql } from '../sql/tree.ts';
import type { Measured } from './column-query.ts';
import { Scan, type Subject } from './scan.ts';

const mostPairs = 30;

/** Whether a column has a sound value in each of the rows. One row shows nothing. */
const isComplete = ({ profile, filled, unconverted }: Measured, rows: number) =>
  rows > 1 && filled === rows && unconverted === 0 && profile.empty === 0;

export const isKey = (each: Measured, rows: number): boolean =>
  isComplete(each, rows) && each.profile.distinct === rows;

/** The places of the pairs of columns that have enough values to be a key. Keys tend to come first, and so do these. */
export function likelyPairs(columns: readonly Measured[], rows: number): [number, number][] {
  const usable = [...columns.entries()].filter(([, each]) => isComplete(each, rows));
  const pairs: [number, number][] = [];
  for (const [second, right] of usable) {
    for (const [first, left] of usable) {
      if (first >= second || left.profile.distinct * right.profile.distinct < rows) continue;
      if (pairs.push([first, second]) === mostPairs) return pairs;
    }
  }
  return pairs;
}

/** Most pairs repeat within this many rows. */
export const firstRows = 20_000;

/** Equal values fall in the same share, so a share shows repeats that lie far apart. */
const isInShare = (values: readonly Sql[]) =>
  form(
    { duckdb: 'hash($*) % 32 = 0', postgres: 'hashtext(concat($*)) % 32 = 0', spark: 'hash($*) % 32 = 0' },
    ...values,
  );

export type Among = 'first' | 'share' | 'all';

/** Gives a row if the columns repeat among these rows. */
export function repeatQuery(reading: Reading, subjects: readonly Subject[], among: Among): Query {
  const scan = new Scan(reading, subjects, false);
  const outputs = scan.reads.map(({ sql }, index) => ({
    sql: comparable(sql, present(subjects[index]).field),
    as: `key_${index}`,
  }));
  const clauses = { first: { limit: firstRows }, share: { where: isInShare(outputs.map(({ sql }) => sql)) }, all: {} };
  const { with: named = [], ...rows } = emit(scan.layer, outputs, clauses[among]);
  return select([COUNT], {
    with: named,
    from: derived(rows, 'keys'),
    groupBy: outputs.map(({ as }) => column(as)),
    having: op('>', COUNT, integer(1)),
    limit: 1,
  });
}
