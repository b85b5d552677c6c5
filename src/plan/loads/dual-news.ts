import type { TableName } from '../../model/stored.ts';
import { types } from '../../model/type.ts';
import {
  and,
  anyIn,
  column,
  derived,
  FALSE,
  isNull,
  literal,
  noneIn,
  notNull,
  op,
  or,
  select,
  TRUE,
  table as tableFrom,
  unless,
  when,
} from '../../sql/build.ts';
import type { ColumnDefinition, Query, Select, Sql } from '../../sql/tree.ts';
import { heldAbove } from '../held.ts';
import { believed } from './dual-tables.ts';
import { incomingRows } from './keeping.ts';
import { differ, type Kept, of, own, passed, sameKey, storedRows, storedValue } from './kept.ts';
import type { Staged } from './strategy.ts';

export const returnsTable: TableName = { name: 'mapwright_returns' };
export const returns = tableFrom(returnsTable, 'returns');

export const versions = (kept: Kept, columns: readonly ColumnDefinition[], where: Sql = TRUE): Select =>
  storedRows(kept, columns, and(believed, notNull(column('valid_from')), where));

/** The keys that have a real version at the load time. */
export function presentKeys(kept: Kept): Select {
  const { target, setting } = kept;
  const inferred = target.inferredInto ? storedValue(kept, { name: 'is_inferred', type: types.boolean }) : FALSE;
  return versions(
    kept,
    target.key,
    and(
      op('<=', column('valid_from'), setting.now),
      unless(op('<=', column('valid_to'), setting.now)),
      unless(inferred),
    ),
  );
}

export function absentKeys(kept: Kept, staged: Staged): Select {
  const { key } = kept.target;
  return select(passed(key, 'stored'), {
    from: derived(presentKeys(kept), 'stored'),
    where: noneIn(derived(incomingRows(staged), 'incoming'), sameKey(key, 'incoming', 'stored')),
  });
}

/**
 * The keys that were closed as absent and are back with the row that they last had. The input says that this row has
 * been true all along, so their deletion is taken back. Any other row that is older than a deletion still ends there.
 */
export function findReturns(kept: Kept, staged: Staged, deletions: Select): Query {
  const { key } = kept.target;
  const [deletedAt, start] = [column('deleted_at', 'deletions'), column('valid_from', 'stored')];
  const incoming = derived(incomingRows(staged), 'incoming');
  const sent = (...tests: readonly Sql[]) => and(sameKey(key, 'incoming', 'stored'), ...tests);
  const effective = column(own.effective, 'incoming');
  return select([...passed(key, 'stored'), deletedAt, start], {
    from: derived(deletions, 'deletions'),
    joins: [
      {
        type: 'inner',
        from: derived(versions(kept, kept.target.columns), 'stored'),
        on: and(sameKey(key, 'stored', 'deletions'), op('=', column('valid_to', 'stored'), deletedAt)),
      },
    ],
    where: and(
      column('by_absence', 'deletions'),
      noneIn(
        derived(versions(kept, kept.target.columns), 'later'),
        and(sameKey(key, 'later', 'stored'), op('>', column('valid_from', 'later'), start)),
      ),
      anyIn(
        incoming,
        sent(op('=', effective, start), unless(column(own.held, 'incoming')), unless(column(own.deleted, 'incoming'))),
      ),
      noneIn(incoming, sent(op('>', effective, start))),
    ),
  });
}

export function findNews(kept: Kept, staged: Staged, deletions: Select, doubt: Sql): Query {
  const { target, keeping, setting } = kept;
  const [incoming, stored] = [of('incoming'), of('stored')];
  const [effective, deleted] = [column(own.effective, 'incoming'), column(own.deleted, 'incoming')];
  const differs = or(
    isNull(column(own.found, 'stored')),
    target.inferredInto ? column('is_inferred', 'stored') : FALSE,
    differ(keeping.tracked, incoming, stored),
    keeping.feed === 'full' ? notNull(column('valid_from', 'returns')) : FALSE,
  );
  const isBack = and(sameKey(target.key, 'returns', 'incoming'), op('=', effective, column('valid_from', 'returns')));
  const about = (at: Sql, isDeleted: Sql, absent: Sql) => [
    { sql: at, as: own.effective },
    { sql: isDeleted, as: own.deleted },
    { sql: absent, as: own.absent },
  ];
  const sent = select([...passed(target.mapped, 'incoming'), ...about(effective, deleted, FALSE)], {
    from: derived(incomingRows(staged), 'incoming'),
    joins: [
      {
        type: 'left',
        from: derived(versions(kept, target.columns), 'stored'),
        on: and(sameKey(target.key, 'incoming', 'stored'), op('=', effective, column('valid_from', 'stored'))),
      },
      ...(keeping.feed === 'full' ? [{ type: 'left', from: returns, on: isBack } as const] : []),
      ...(keeping.deleted
        ? [
            {
              type: 'left',
              from: derived(deletions, 'deletions'),
              on: and(
                sameKey(target.key, 'incoming', 'deletions'),
                op('=', effective, column('deleted_at', 'deletions')),
              ),
            } as const,
          ]
        : []),
    ],
    where: and(
      unless(column(own.held, 'incoming')),
      keeping.deleted ? when(deleted, isNull(column(own.found, 'deletions')), differs) : differs,
    ),
  });
  if (keeping.feed !== 'full') return sent;
  const values = target.mapped.map((field) => ({
    sql: target.key.includes(field) ? column(field.name, 'absent') : literal(null, field.type),
    as: field.name,
  }));
  const where = and(unless(doubt), unless(heldAbove(target, setting).includes(of('absent'))));
  return {
    kind: 'union',
    parts: [
      sent,
      select([...values, ...about(setting.now, TRUE, TRUE)], {
        from: derived(absentKeys(kept, staged), 'absent'),
        where,
      }),
    ],
  };
}

export function isTakenBack({ target }: Kept, deletion: string): Sql {
  return and(
    sameKey(target.key, 'returns', deletion),
    op('=', column('deleted_at', 'returns'), column('deleted_at', deletion)),
  );
}

export function withoutReturns(kept: Kept, deletions: Select): Select {
  return select([], {
    star: true,
    from: derived(deletions, 'deletions'),
    where: noneIn(returns, isTakenBack(kept, 'deletions')),
  });
}
