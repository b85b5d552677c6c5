import { isStored } from '../../check/inputs.ts';
import type { Warehouse } from '../../engine/warehouse.ts';
import { inBatches } from '../../model/batches.ts';
import { MapwrightError, present } from '../../model/errors.ts';
import { beside, errorsSuffix } from '../../model/placement.ts';
import { ours } from '../../plan/ownership.ts';
import { countNames, metaTables } from '../../plan/run-log.ts';
import { refuseNewerFormat } from '../../run/run-log.ts';
import type { Runs, TargetRun } from '../../site/data.ts';
import { COUNT, column, derived, form, integer, op, over, select, subquery, table, text } from '../../sql/build.ts';
import { printerFor } from '../../sql/print.ts';
import type { Select } from '../../sql/tree.ts';
import type { Compiled } from '../check/check.ts';

const tablesInQuery = 100;
const neverRun: Runs = { targets: [], note: 'The warehouse has no run of this project yet.' };

const kindOfFault = ['fault', 'column_name', 'action'].map((name) => column(name));

/** The latest line of the run log for each target of a project. */
function latestLoads(project: string): Select {
  const [target, run] = [column('target'), column('run_id')];
  const ownRuns = select([run], { from: table(metaTables.run), where: op('=', column('project'), text(project)) });
  const order = [run, column('finished_at')].map((by) => ({ by, descending: true }));
  const query = select([{ sql: over(form('row_number()'), { partition: [target], order }), as: 'place' }], {
    star: true,
    from: table(metaTables.runTarget),
    where: form('$1 in $2', run, subquery(ownRuns)),
  });
  return select([target, run, ...['status', 'finished_at', ...countNames].map((name) => column(name))], {
    from: derived(query, 'logged'),
    where: op('=', column('place'), integer(1)),
    orderBy: [{ by: run, descending: true }, { by: target }],
  });
}

/** Counts only. Values, source rows and messages are never read, since they may be personal. */
async function runsIn(warehouse: Warehouse, { project, destination: { dialect, place } }: Compiled): Promise<Runs> {
  const [catalog, printer] = [await warehouse.catalog(undefined, Object.values(metaTables)), printerFor(dialect)];
  const session = await warehouse.connect();
  await refuseNewerFormat(session, catalog, printer);
  if (!ours(catalog.find(metaTables.runTarget))) return neverRun;
  const { rows } = await session.query(printer.statement(latestLoads(project.name)));
  const stored = new Set(project.targets.filter(isStored).map(({ name }) => name));
  const targets = rows
    .filter(([target]) => stored.has(target ?? ''))
    .map(([target, run, status, finished, ...counts]) => ({
      target: target ?? '',
      run: Number(run),
      status: status ?? '',
      finished: finished ?? '',
      counts: Object.fromEntries(
        counts.flatMap((count, at) => (count === null ? [] : [[countNames[at], Number(count)]])),
      ),
      faults: [] as TargetRun['faults'][number][],
    }));
  const queries = targets.flatMap(({ target, run }, index) => {
    const errors = beside(place(target), errorsSuffix);
    if (!catalog.find(errors)) return [];
    const from = table(errors);
    const where = op('=', column('run_id'), integer(run));
    return select([{ sql: integer(index), as: 'place' }, ...kindOfFault, { sql: COUNT, as: 'total' }], {
      from,
      where,
      groupBy: kindOfFault,
    });
  });
  const orderBy = [
    { by: column('total'), descending: true },
    ...kindOfFault.map((by) => ({ by, nulls: 'last' as const })),
  ];
  for (const parts of inBatches(queries, tablesInQuery)) {
    const query = { kind: 'union', parts } as const;
    const found = await session.query(
      printer.statement(select([], { star: true, from: derived(query, 'faults'), orderBy })),
    );
    for (const [index, fault, name, action, count] of found.rows)
      present(targets[Number(index)]).faults.push([fault ?? '', name ?? '', action ?? '', Number(count)]);
  }
  return targets.length > 0 ? { targets } : neverRun;
}

export interface LastRuns {
  readonly runs: Runs;
  /** Why there are none. It may name a host or a path, so it is for the terminal and not for the site. */
  readonly reason: string | null;
}

/** The warehouse is open only for the moment that this takes. */
export async function lastRuns(compiled: Compiled): Promise<LastRuns> {
  try {
    const warehouse = await compiled.destination.open('read');
    const runs = await runsIn(warehouse, compiled).finally(() => warehouse.close());
    return { runs, reason: runs.note ?? null };
  } catch (error) {
    if (!(error instanceof MapwrightError)) throw error;
    const note = 'The warehouse was missing, in use or out of reach, so no run is shown.';
    return { runs: { targets: [], note }, reason: error.message };
  }
}
