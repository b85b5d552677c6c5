import {
  and,
  anyIn,
  COUNT,
  column,
  derived,
  FALSE,
  integer,
  isNull,
  noneIn,
  op,
  or,
  over,
  select,
  table as tableFrom,
  unless,
} from '../../sql/build.ts';
import type { From, Query } from '../../sql/tree.ts';
import { heldAbove } from '../held.ts';
import { comparable, keysFor } from '../work.ts';
import { storedUniques } from './conflicts.ts';
import { versions } from './dual-news.ts';
import { afterTable, beforeTable, newsTable } from './dual-timeline.ts';
import { incomingRows } from './keeping.ts';
import { type Kept, type KeyColumn, own, passed, sameKey } from './kept.ts';
import type { Gate, Staged } from './strategy.ts';

/**
 * A row may take the `unique` values of a stored key that the load changes or closes. If that key is quarantined
 * instead, it keeps them. That is known only once every row is judged, so it blocks.
 */
export function uniqueGates({ target, setting, found }: Kept, staged: Staged, current: Query, closing?: From): Gate[] {
  const { key } = target;
  const holds = staged.planner.segments.some(({ verdict }) => verdict) || heldAbove(target, setting).any !== FALSE;
  if (!found || !holds) return [];
  const rows = (as: string) => derived(incomingRows(staged), as);
  const stays = and(
    noneIn(rows('sent'), and(sameKey(key, 'sent', 'stored'), unless(column(own.held, 'sent')))),
    ...(closing ? [noneIn(closing, sameKey(key, 'closing', 'stored'))] : []),
  );
  const lands = unless(or(column(own.held, 'taking'), column(own.deleted, 'taking')));
  return storedUniques(target).map((fields) => ({
    when: anyIn(
      derived(current, 'stored'),
      and(stays, anyIn(rows('taking'), and(lands, sameKey(fields, 'taking', 'stored')))),
    ),
    message: `A row has the same ${fields.map(({ name }) => name).join(', ')} as a stored row that stays because of a quarantine.`,
    hint: 'Mend the quarantined rows, and run again.',
  }));
}

/**
 * In a `dual_history` no two keys have the same `unique` values at one moment. How long a version lasts is known only
 * once all events are in order, so it blocks.
 */
export function overlapGates(kept: Kept, deletions: Query): Gate[] {
  const { key, columns, inferredInto } = kept.target;
  const [news, after] = [tableFrom(newsTable, 'news'), tableFrom(afterTable, 'fresh')];
  const [start, end] = [(of: string) => column('valid_from', of), (of: string) => column('valid_to', of)];
  const startsBeforeEnd = (a: string, b: string) => unless(op('>=', start(a), end(b)));
  // A key that was absent had gone by then, but nobody knows when.
  const endedBy = (from: From, absent: string, at: string) =>
    and(sameKey(key, 'ending', 'other'), column(absent, from.as), op('=', column(at, from.as), end('other')));
  const endings = [
    [tableFrom(newsTable, 'ending'), own.absent, own.effective],
    [derived(deletions, 'ending'), 'by_absence', 'deleted_at'],
  ] as const;
  const hasKnownEnd =
    kept.keeping.feed === 'full' ? endings.map(([from, absent, at]) => noneIn(from, endedBy(from, absent, at))) : [];
  return storedUniques(kept.target).map((fields) => {
    const listed = [...new Set([...key, ...fields]), { name: 'valid_from' }, { name: 'valid_to' }];
    const parts = [
      select(passed(listed), { from: after }),
      select(passed(listed), {
        from: derived(versions(kept, columns), 'stored'),
        where: and(noneIn(news, sameKey(key, 'news', 'stored')), anyIn(after, sameKey(fields, 'fresh', 'stored'))),
      }),
    ];
    // Values that only one key ever had are left out first, or each of its versions would meet all the others.
    const having = (among: readonly KeyColumn[]) =>
      over(COUNT, {
        partition: among.flatMap((each) => keysFor(kept.setting, comparable(column(each.name), each), each.type)),
      });
    const shared = { sql: op('-', having(fields), having([...new Set([...fields, ...key])])), as: '_mapwright_shared' };
    const others = select([...passed(listed), shared], { from: derived({ kind: 'union', parts }, 'versions') });
    const sameStart = and(sameKey(key, 'before', 'fresh'), op('=', start('before'), start('fresh')));
    const lastedAsLong = or(isNull(end('before')), op('>=', end('before'), end('fresh')));
    const hadValues = or(sameKey(fields, 'before', 'fresh'), inferredInto ? column('is_inferred', 'before') : FALSE);
    const isNew = noneIn(tableFrom(beforeTable, 'before'), and(sameStart, lastedAsLong, hadValues));
    const on = and(
      op('>', column(shared.as, 'other'), integer(0)),
      sameKey(fields, 'fresh', 'other'),
      unless(sameKey(key, 'fresh', 'other')),
      startsBeforeEnd('fresh', 'other'),
      startsBeforeEnd('other', 'fresh'),
    );
    const overlaps = select([{ sql: integer(1), as: 'one' }], {
      from: after,
      joins: [{ type: 'inner', from: derived(others, 'other'), on }],
      where: and(isNew, ...hasKnownEnd),
    });
    return {
      when: anyIn(derived(overlaps, 'overlapping')),
      message: `Two keys would have the same ${fields.map(({ name }) => name).join(', ')} at one moment.`,
      hint: 'Mend the rows or their effective times, and run again.',
    };
  });
}
