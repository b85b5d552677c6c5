import type { CheckedProject } from '../../check/checked.ts';
import { inputsOf, isFile, isStored } from '../../check/inputs.ts';
import { metaSchema } from '../../model/placement.ts';
import {
  and,
  anyIn,
  CLOCK,
  column,
  form,
  inBoth,
  isNull,
  op,
  or,
  select,
  subquery,
  table,
  text,
} from '../../sql/build.ts';
import type { Sql, Statement } from '../../sql/tree.ts';
import { asCommits } from '../delta/script.ts';
import { closeRuns, createRunLog, lastRunId, logNextRun, metaTables, notLoaded, runStatus } from '../run-log.ts';
import type { Setting } from '../setting.ts';
import { lock, raiseIf } from '../statements.ts';
import { landingTable } from './landing.ts';
import { repeatable } from './marks.ts';

/** What scripts are planned from. They find their run, its load time and their tables in the warehouse. */
export type ScriptSetting = Pick<
  Setting,
  'dialect' | 'place' | 'relationOf' | 'param' | 'allowDeletes' | 'traces' | 'asOf' | 'knownAt'
>;

const isOpen = op('=', column('status'), text('scripted'));
const openRunId = `(select max(run_id) from ${metaSchema}.run where status = 'scripted')`;
const highestOpen = subquery(
  select([form('max($1)', column('run_id'))], { from: table(metaTables.run), where: isOpen }),
);
export const runId = form({
  ...inBoth(openRunId),
  teradata: () => highestOpen,
});
export const inThisRun = op('=', column('run_id'), runId);
const now = subquery(select([column('load_time')], { from: table(metaTables.run), where: inThisRun }));

export const scripted = (setting: ScriptSetting, found: Setting['found']): Setting => ({
  ...setting,
  found,
  now,
  runId,
  scripted: true,
});

export function setUpScript({ targets }: CheckedProject, { place, dialect, relationOf }: ScriptSetting): Statement[] {
  const files = new Set(targets.flatMap((each) => [...inputsOf(each)].filter(isFile)));
  // A file that a script reads itself goes to a temporary table.
  const landed = [...files].filter((source) => relationOf(source).table.schema === place(source.name).schema);
  const stored = [...landed, ...targets.filter(isStored)];
  const schemas = new Set([metaSchema, ...stored.map(({ name }) => place(name).schema)]);
  return asCommits(dialect, [
    ...[...schemas].map((schema) => ({ kind: 'create schema', schema }) as const),
    ...repeatable(
      dialect,
      createRunLog(() => undefined, dialect.longest?.text),
    ),
    ...landed.map((source) => landingTable(source, place)),
  ]);
}

function withRunLog(dialect: Setting['dialect'], statements: readonly Statement[]): Statement[] {
  return [...lock(dialect, 'take', metaTables.run), ...statements, ...lock(dialect, 'release', metaTables.run)];
}

const openRun = (project: string, where?: Sql): Statement =>
  logNextRun({ project: text(project), load_time: CLOCK, started_at: CLOCK, status: text('scripted') }, where);

const closeOpenRuns = (status: Sql): Statement => closeRuns(isOpen, status, CLOCK);

/** Whether the open run has such a line for a target. */
export const isLogged = (where: Sql): Sql => anyIn(table(metaTables.runTarget), and(inThisRun, where));

/** A script that is run by itself, or a second time, starts a run of its own. `own` finds its target's line. */
export const joinRun = ({ name }: CheckedProject, { dialect }: ScriptSetting, own: Sql): Statement[] =>
  withRunLog(dialect, [openRun(name, or(isNull(runId), isLogged(own)))]);

export function startScript({ name }: CheckedProject, { dialect }: ScriptSetting): Statement[] {
  return asCommits(dialect, withRunLog(dialect, [closeOpenRuns(text('stopped')), openRun(name)]));
}

export function finishScript({ dialect }: ScriptSetting): Statement[] {
  const last = and(op('=', column('run_id'), subquery(lastRunId)), notLoaded);
  return asCommits(dialect, [
    closeOpenRuns(runStatus(inThisRun)),
    raiseIf(
      dialect,
      anyIn(table(metaTables.runTarget), last),
      text(`A target did not load. See ${metaSchema}.run_target.`),
    ),
  ]);
}
