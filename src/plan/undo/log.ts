import { beside } from '../../model/placement.ts';
import type { TableName } from '../../model/stored.ts';
import {
  and,
  column,
  derived,
  form,
  integer,
  isIn,
  isNull,
  op,
  or,
  select,
  subquery,
  table,
  text,
} from '../../sql/build.ts';
import type { Query, Statement } from '../../sql/tree.ts';
import { metaTables } from '../run-log.ts';

export const [rolledBack, restored] = ['rolled back', 'restored'];

const [runId, status, target] = [column('run_id'), column('status'), column('target')];
const [undo, finished] = [column('undo'), column('finished_at')];
const logged = table(metaTables.runTarget);
const isLoaded = op('=', status, text('loaded'));

/** A run holds a lock of this name until it ends, where the engine has locks. */
export const runLock = (run: number): TableName => beside(metaTables.run, ` ${run}`);

/** The loads of the project's latest run that loaded anything, each with whether another run has loaded its target since. */
export function latestLoads(project: string): Query {
  const own = select([runId], { from: table(metaTables.run), where: op('=', column('project'), text(project)) });
  const hasLoaded = isIn(status, ['loaded', rolledBack].map(text));
  const latest = select([form('max($1)', runId)], {
    from: logged,
    where: and(hasLoaded, form('$1 in $2', runId, subquery(own))),
  });
  const lastLoads = select(
    [
      { sql: target, as: 'name' },
      { sql: form('max($1)', runId), as: 'last_run' },
      { sql: form('max($1)', finished), as: 'last_finished' },
    ],
    {
      from: logged,
      where: hasLoaded,
      groupBy: [target],
    },
  );
  // Of two runs at one time, the one with the lower number may be the last to load a target.
  const overtaken = or(op('>', column('last_run'), runId), op('>', column('last_finished'), finished));
  return select([runId, target, status, undo, { sql: overtaken, as: 'overtaken' }], {
    from: logged,
    joins: [
      {
        type: 'inner',
        from: derived(lastLoads, 'last_loads'),
        on: op('=', column('name'), target),
      },
    ],
    where: and(hasLoaded, op('=', runId, subquery(latest))),
    orderBy: [{ by: finished }, { by: target }],
  });
}

const isAt = (place: string) => form('position($1 in $2) > 0', text(`"place":${JSON.stringify(place)}`), undo);

/** The record of the load whose rows a target has now. A script leaves none. */
export const currentRecord = (name: string, place: string): Query =>
  select([undo], {
    from: logged,
    where: and(op('=', target, text(name)), isLoaded, or(isNull(undo), isAt(place))),
    orderBy: [
      { by: finished, descending: true },
      { by: runId, descending: true },
    ],
    limit: 1,
  });

export function markRolledBack(run: number, targets: readonly string[]): Statement {
  const where = and(op('=', runId, integer(run)), isLoaded, isIn(target, targets.map(text)));
  return { kind: 'update', table: metaTables.runTarget, set: [{ as: 'status', sql: text(rolledBack) }], where };
}
