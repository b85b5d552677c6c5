import { present } from '../../model/errors.ts';
import { decimal } from '../../model/type.ts';
import {
  and,
  anyIn,
  column,
  derived,
  FALSE,
  form,
  integer,
  isNull,
  literal,
  NULL,
  op,
  or,
  subquery,
  TRUE,
  table as tableFrom,
  text,
  when,
} from '../../sql/build.ts';
import type { Query, Sql, Statement } from '../../sql/tree.ts';
import { heldAbove, rejectedEarlier } from '../held.ts';
import { emit } from '../query/emit.ts';
import { rejectedIn } from '../rows.ts';
import { moveMark } from '../since.ts';
import { latestLoadTime } from '../state.ts';
import { analyze } from '../statements.ts';
import { newMemberGates } from './evolve.ts';
import { type Kept, own } from './kept.ts';
import type { Gate, Staged } from './strategy.ts';
import { saveCounters } from './surrogates.ts';

/** Every row that reached the output. A rejected one is `held`: it changes nothing, but its key is not absent. */
export function incomingRows({ judged, outputs }: Staged): Query {
  const { segment, accepted } = judged;
  const deleted = outputs.some(({ as }) => as === own.deleted) ? [] : [{ sql: FALSE, as: own.deleted }];
  const held = segment.verdict ? form('$1 is true', rejectedIn(segment)) : FALSE;
  const columns = [...outputs, ...deleted, { sql: held, as: own.held }, { sql: TRUE, as: own.found }];
  return emit(segment.layer, columns, { where: segment.verdict || accepted === TRUE ? undefined : accepted });
}

/** Whether a quarantined row has a key that is not known, so that any absent key may be its. */
export function absenceInDoubt(staged: Staged): Sql {
  const { target, setting, judged, planner } = staged;
  const { segment } = judged;
  const keyless = or(...target.key.map((field) => isNull(present(judged.columns[target.mapped.indexOf(field)]))));
  const here = segment.verdict
    ? anyIn(
        derived(
          emit(segment.layer, [{ sql: integer(1), as: 'one' }], { where: and(rejectedIn(segment), keyless) }),
          'keyless',
        ),
      )
    : FALSE;
  return or(here, rejectedEarlier(planner.segments, segment), heldAbove(target, setting).untraced);
}

export function doubtWarning(doubt: Sql, anyAbsent: Sql): Sql {
  return when(
    and(doubt, anyAbsent),
    text('No absent key was closed, because a quarantined row has a key that cannot be read or traced.'),
  );
}

export interface Closing {
  /** The keys that are absent, and those together with the ones that the input marks as deleted. */
  readonly absent: Sql;
  readonly all: Sql;
  readonly current: Sql;
}

/** A deletion that the input spells out is meant, so it counts only against a limit that someone wrote. */
function deletionGate({ keeping: { maxDeleted, feed }, setting }: Kept, { absent, all, current }: Closing): Gate[] {
  if (setting.allowDeletes || (!maxDeleted && feed !== 'full')) return [];
  const { amount, percent } = maxDeleted ?? { amount: '50', percent: true };
  const limit = literal(amount, decimal(20, amount.split('.')[1]?.length ?? 0));
  const closed = maxDeleted ? all : absent;
  return [
    {
      when: and(
        op('>', closed, integer(0)),
        percent ? op('>', op('*', closed, integer(100)), op('*', current, limit)) : op('>', closed, limit),
      ),
      message: `The load would close more than ${amount}${percent ? '%' : ''} of the current keys.`,
      hint: 'Check that the input is complete. If these keys are gone, run with --allow-deletes, or raise `max_deleted`.',
      guardsDeletes: true,
    },
  ];
}

export function keepingGates(kept: Kept, closing: Closing): Gate[] {
  const { target, setting, table, found } = kept;
  if (!found) return [];
  // Placeholders are recorded by the loads of other targets.
  const inferredLater =
    target.inferredInto && target.load === 'dual_history'
      ? anyIn(tableFrom(table), op('>', column('recorded_from'), setting.now))
      : FALSE;
  const backwards: Gate = {
    when: or(op('>', latestLoadTime(setting, table).value, setting.now), inferredLater),
    message: 'The load time is before that of the latest load, and history only moves forward.',
    hint: 'Give a later --load-time. The latest is in meta.state.',
  };
  return [...(target.timeline ? [backwards] : []), ...newMemberGates(kept), ...deletionGate(kept, closing)];
}

/** What the next load must know of this one. */
export function remember(kept: Kept, { planner, judged, outputs }: Staged): Statement[] {
  const { target, setting, table } = kept;
  const [increment] = planner.increments;
  const { segment } = judged;
  const since = outputs.find(({ as }) => as === own.since)?.sql;
  const lowestHeld =
    since && segment.verdict
      ? subquery(emit(segment.layer, [{ sql: form('min($1)', since) }], { where: rejectedIn(segment) }))
      : NULL;
  return [
    ...saveCounters(kept),
    // Without statistics Postgres expects few open versions, and the next load compares every pair of rows.
    ...analyze(setting, table),
    ...(target.timeline ? latestLoadTime(setting, table).write(setting.now) : []),
    // A row that is quarantined above arrives here later, with a value that the mark would have passed.
    ...(increment
      ? moveMark(
          setting,
          increment,
          lowestHeld,
          or(heldAbove(target, setting).any, rejectedEarlier(planner.segments, segment)),
        )
      : []),
  ];
}
