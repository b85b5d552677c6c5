import type { Session } from '../../engine/warehouse.ts';
import { inBatches } from '../../model/batches.ts';
import { present } from '../../model/errors.ts';
import { fileColumns } from '../../model/stored.ts';
import type { Reading } from '../../plan/read/column.ts';
import { columnQuery, descentQuery, type Measured, measured } from '../../profile/column-query.ts';
import { type Among, firstRows, isKey, likelyPairs, repeatQuery } from '../../profile/keys.ts';
import type { Profile } from '../../profile/profile.ts';
import { type Row, type Subject, storedAs } from '../../profile/scan.ts';
import { COUNT, column, form, integer, select, table } from '../../sql/build.ts';
import type { Dialect } from '../../sql/dialect.ts';
import { printerFor } from '../../sql/print.ts';
import type { Statement } from '../../sql/tree.ts';

export type Ask = (statement: Statement) => Promise<readonly Row[]>;

export function asking(session: Session, dialect: Dialect): Ask {
  const printer = printerFor(dialect);
  return async (statement) => (await session.query(printer.statement(statement))).rows;
}

/** This many are grouped, or copied, in no time. */
const fewRows = 200_000;
const sliceWidth = 25;

async function countRows(ask: Ask, { relation }: Reading): Promise<{ rows: number; malformed: number }> {
  const unsplit = relation.malformed ? form('count($1)', column(fileColumns.malformed)) : integer(0);
  const [counts] = await ask(select([COUNT, unsplit], { from: table(relation.table) }));
  const [rows = 0, malformed = 0] = present(counts).map(Number);
  return { rows, malformed };
}

/**
 * Works on one column at a time, so that the engine holds the distinct values of only one. To plan a query takes longer
 * the wider a file is, so a wide one is read through copies of a few columns, unless its rows outweigh that.
 */
export async function eachColumn<Result>(
  ask: Ask,
  reading: Reading,
  subjects: readonly Subject[],
  work: (reading: Reading, subject: Subject) => Promise<Result>,
): Promise<Result[]> {
  const { relation, file } = reading;
  const isSliced = file && subjects.length > 2 * sliceWidth && (await countRows(ask, reading)).rows <= fewRows;
  const slice = { name: 'mapwright_slice' };
  const from = isSliced ? { ...reading, relation: { ...relation, table: slice } } : reading;
  const results: Result[] = [];
  for (const some of inBatches(subjects, sliceWidth)) {
    if (isSliced) {
      const names = some.map((subject) => storedAs(relation, subject).name);
      if (relation.malformed) names.push(fileColumns.malformed);
      const query = select(
        names.map((name) => column(name)),
        { from: table(relation.table) },
      );
      await ask({ kind: 'create table as', table: slice, query });
    }
    for (const subject of some) results.push(await work(from, subject));
    if (isSliced) await ask({ kind: 'drop', object: 'table', table: slice });
  }
  return results;
}

/** A pair that does not repeat in the first rows costs a pass over all of them, so only a few get one. */
const mostPasses = 3;

async function pairKeys(
  ask: Ask,
  reading: Reading,
  subjects: readonly Subject[],
  columns: readonly Measured[],
  rows: number,
): Promise<string[][]> {
  let passes = 0;
  for (const places of likelyPairs(columns, rows)) {
    const pair = places.map((place) => present(subjects[place]));
    const repeats = async (among: Among) => (await ask(repeatQuery(reading, pair, among))).length > 0;
    if (await repeats('first')) continue;
    if (rows <= firstRows || !((await repeats('share')) || (await repeats('all'))))
      return [pair.map(({ field }) => field.name)];
    if (++passes === mostPasses) break;
  }
  return [];
}

export interface Figures extends Pick<Profile, 'rows' | 'malformed' | 'approximate' | 'keys'> {
  readonly columns: readonly Measured[];
}

export async function measure(
  ask: Ask,
  reading: Reading,
  subjects: readonly Subject[],
  approximate: boolean,
): Promise<Figures> {
  const { rows, malformed } = await countRows(ask, reading);
  // Ids often rise, and to see that is much quicker than to group them. Only a column store finds a descent at once.
  const mayRise = rows > fewRows && !reading.can.updatesInPlace && !reading.relation.cells;
  const columns = await eachColumn(ask, reading, subjects, async (from, subject) => {
    const rises = !approximate && mayRise && (await ask(descentQuery(from, subject))).length === 0;
    const counting = approximate ? 'estimate' : rises ? 'rising' : 'exact';
    return measured(subject, rows, await ask(columnQuery(from, subject, counting)));
  });
  if (approximate) return { rows, malformed, approximate, keys: [], columns };
  const singles: string[][] = [];
  for (const [index, subject] of subjects.entries()) {
    if (!isKey(present(columns[index]), rows - malformed)) continue;
    // Distinct values tell `a` from `A`, which this key would not.
    const repeats = subject.field.traits.ignoreCase && (await ask(repeatQuery(reading, [subject], 'all'))).length > 0;
    if (!repeats) singles.push([subject.field.name]);
  }
  const keys = singles.length > 0 ? singles : await pairKeys(ask, reading, subjects, columns, rows - malformed);
  return { rows, malformed, approximate, keys, columns };
}
