import { and, anyIn, column, derived, FALSE, noneIn, or, unless } from '../../sql/build.ts';
import type { From, Query } from '../../sql/tree.ts';
import { heldAbove } from '../held.ts';
import { incomingRows } from './keeping.ts';
import { type Kept, own, sameKey } from './kept.ts';
import type { Gate, Staged } from './strategy.ts';

/**
 * A row may take the `unique` values of a stored key that the load changes or closes. If that key is quarantined
 * instead, it keeps them. That is known only once every row is judged, so it blocks.
 */
export function uniqueGates({ target, setting, found }: Kept, staged: Staged, current: Query, closing?: From): Gate[] {
  const { key, unique } = target;
  const holds = staged.planner.segments.some(({ verdict }) => verdict) || heldAbove(target, setting).any !== FALSE;
  if (!found || !holds) return [];
  const rows = (as: string) => derived(incomingRows(staged), as);
  const stays = and(
    noneIn(rows('sent'), and(sameKey(key, 'sent', 'stored'), unless(column(own.held, 'sent')))),
    ...(closing ? [noneIn(closing, sameKey(key, 'closing', 'stored'))] : []),
  );
  const lands = unless(or(column(own.held, 'taking'), column(own.deleted, 'taking')));
  return unique
    .filter((fields) => !key.every((field) => fields.includes(field)))
    .map((fields) => ({
      when: anyIn(
        derived(current, 'stored'),
        and(stays, anyIn(rows('taking'), and(lands, sameKey(fields, 'taking', 'stored')))),
      ),
      message: `A row has the same ${fields.map(({ name }) => name).join(', ')} as a stored row that stays because of a quarantine.`,
      hint: 'Mend the quarantined rows, and run again.',
    }));
}
