import type { TableName } from '../../model/stored.ts';
import { and, COUNT, column, op, select, subquery, table, text } from '../../sql/build.ts';
import type { Sql, Statement } from '../../sql/tree.ts';
import { lockOf, noteText, scriptOwner } from '../delta/lock.ts';
import { metaTables } from '../run-log.ts';
import type { Setting } from '../setting.ts';
import { createAs, dropTable, raiseIf, transaction } from '../statements.ts';

const seen: TableName = { name: 'mapwright_seen' };

const changesRows = (statement: Statement | undefined) =>
  statement?.kind === 'insert' || statement?.kind === 'update' || statement?.kind === 'delete';

/** Notes how often a target has loaded, and later tests whether it has loaded again. */
function raceGuard(target: string): { readonly note: Statement; readonly test: Sql; readonly message: Sql } {
  const loads = select([{ sql: COUNT, as: 'loads' }], {
    from: table(metaTables.runTarget),
    where: and(op('=', column('target'), text(target)), op('=', column('status'), text('loaded'))),
  });
  return {
    note: createAs(seen, loads),
    test: op('<>', subquery(loads), subquery(select([column('loads')], { from: table(seen) }))),
    message: text(`Another load changed ${target} while this one was staged. Run it again.`),
  };
}

/**
 * A load on an engine that creates no table inside a transaction. It stages first, and makes all its changes in one
 * transaction, unless another load has changed the target since.
 */
export function stagedApart(target: string, stage: readonly Statement[], changes: readonly Statement[]): Statement[] {
  const { note, test, message } = raceGuard(target);
  return [
    note,
    // Placeholders are added to other targets while staging.
    ...stage.flatMap((statement, at) =>
      changesRows(statement)
        ? [
            ...(changesRows(stage[at - 1]) ? [] : [transaction('begin')]),
            statement,
            ...(changesRows(stage[at + 1]) ? [] : [transaction('commit')]),
          ]
        : [statement],
    ),
    transaction('begin'),
    { kind: 'stop if', holding: metaTables.runTarget, test, message },
    ...changes.filter(changesRows),
    transaction('commit'),
    ...changes.filter((statement) => !changesRows(statement)),
    dropTable(seen),
  ];
}

interface Phases {
  /** Stages the rows, and records the faults and a blocked load. */
  readonly judging: readonly Statement[];
  readonly stop: Statement;
  readonly changes: readonly Statement[];
}

/** A load on an engine with no transactions. If it stops between its commits, its lock stays and keeps later loads off. */
export function committedApart(
  target: string,
  { dialect, place }: Pick<Setting, 'dialect' | 'place'>,
  { judging, stop, changes }: Phases,
): Statement[] {
  const { note, test, message } = raceGuard(target);
  const [lock, raced] = [lockOf(place(target)), raiseIf(dialect, test, message)];
  const together = (statements: readonly Statement[]) => [transaction('begin'), ...statements, transaction('commit')];
  return [
    note,
    ...together(judging),
    stop,
    // Asked before the lock too, so that a lost race seldom leaves one behind.
    raced,
    { kind: 'note', action: 'create', table: lock, text: noteText({ owner: scriptOwner }) },
    raced,
    ...together(changes),
    { kind: 'drop', object: 'view', table: lock },
    dropTable(seen),
  ];
}
