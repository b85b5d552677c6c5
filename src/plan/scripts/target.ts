import type { CheckedProject, CheckedTarget } from '../../check/checked.ts';
import { inputsOf, isStored } from '../../check/inputs.ts';
import { fingerprintsOf } from '../../govern/fingerprint.ts';
import {
  and,
  anyIn,
  column,
  derived,
  FALSE,
  isIn,
  isNull,
  notNull,
  op,
  select,
  subquery,
  table,
  text,
  unless,
  when,
} from '../../sql/build.ts';
import type { Sql, Statement } from '../../sql/tree.ts';
import { asCommits } from '../delta/script.ts';
import { statisticsOf } from '../layout.ts';
import { createTarget, planLoad } from '../load.ts';
import { tableOf } from '../loads/kept.ts';
import type { Gate } from '../loads/strategy.ts';
import { metaTables, newerFormat, notLoaded } from '../run-log.ts';
import { needsSecret, noSecret } from '../secret.ts';
import { forgetState, isMark, ownersOf } from '../state.ts';
import { createAs, dropTable, lock, raiseIf, transaction } from '../statements.ts';
import { committedApart, stagedApart } from './apart.ts';
import {
  bearsMark,
  commentOn,
  foundAfter,
  markedIn,
  otherShape,
  otherShapeHint,
  repeatable,
  withinLimit,
} from './marks.ts';
import { gate, isJudged, logOutcome, summary } from './outcome.ts';
import { inThisRun, isLogged, joinRun, runId, type ScriptSetting, scripted } from './run.ts';
import { sourceTypeGates } from './source-types.ts';

/** A script goes on after an error unless it is told not to, so each change asks the gate itself. */
function onlyIf(test: Sql, statement: Statement): Statement {
  if (statement.kind === 'update' || statement.kind === 'delete')
    return { ...statement, where: statement.where ? and(statement.where, test) : test };
  if (statement.kind !== 'insert' || !('kind' in statement.rows)) return statement;
  const { rows } = statement;
  const plain =
    rows.kind === 'select' &&
    !rows.groupBy?.length &&
    rows.limit === undefined &&
    rows.columns.every(({ sql }) => sql.kind === 'column' || sql === runId);
  return {
    ...statement,
    rows: plain
      ? { ...rows, where: rows.where ? and(rows.where, test) : test }
      : select([], { star: true, from: derived(rows, 'changes'), where: test }),
  };
}

export interface TargetScripts {
  readonly ddl: readonly Statement[];
  /** What comes before the load's transaction has begun, what is in it, and what follows. Files are landed after `before`. */
  readonly load: {
    readonly before: readonly Statement[];
    readonly body: readonly Statement[];
    readonly after: readonly Statement[];
  };
}

/** The statements that create a target, and those that load it as `run` would, with no program around them. */
export function targetScripts(project: CheckedProject, target: CheckedTarget, setting: ScriptSetting): TargetScripts {
  const { dialect, place } = setting;
  const creation = createTarget(
    target,
    scripted(setting, () => undefined),
  ).map((statement) => withinLimit(dialect, statement));
  const marked = markedIn(creation);
  const found = foundAfter(creation, target);
  const above = [...inputsOf(target)].filter(isStored).map(({ name }) => text(name));
  const skips: Gate[] =
    above.length === 0
      ? []
      : [
          {
            when: isLogged(and(isIn(column('target'), above), notLoaded)),
            message: 'A target that it reads did not load.',
            hint: '',
          },
        ];
  const misfits = [
    newerFormat,
    ...sourceTypeGates(target, setting),
    ...(needsSecret(target) ? [noSecret] : []),
    ...marked.map((each) => ({
      when: unless(bearsMark(each)),
      message: otherShape(each),
      hint: otherShapeHint(dialect),
    })),
  ];
  const plan = planLoad(target, scripted(setting, found), 'guarded', [...skips, ...misfits]);

  const inSummary = (where: Sql) => anyIn(table(summary), where);
  const judged = isJudged(skips.length + misfits.length);
  const own = op('=', column('target'), text(target.name));
  const failure = subquery(
    select([column('message')], { from: table(metaTables.runTarget), where: and(inThisRun, own) }),
  );

  const opening: Statement[] = [
    ...joinRun(project, setting, own),
    {
      kind: 'insert',
      table: metaTables.runTarget,
      columns: ['run_id', 'target', 'status', 'message', 'fingerprint'],
      rows: select([
        runId,
        text(target.name),
        when(skips[0]?.when ?? FALSE, text('skipped'), text('failed')),
        text('The script did not finish.'),
        text(fingerprintsOf(project).get(target.name) ?? null),
      ]),
    },
    ...lock(dialect, 'take', place(target.name)),
  ];
  const stage: Statement[] = [
    // Staging may add placeholders to other targets.
    ...(needsSecret(target) ? plan.stage.map((statement) => onlyIf(unless(noSecret.when), statement)) : plan.stage),
    createAs(summary, plan.summary),
  ];
  const recording = (plan.faults()?.record ?? []).map((statement) => onlyIf(inSummary(judged), statement));
  const logging = logOutcome(and(inThisRun, own), plan, skips.length, misfits.length);
  const done: Statement[] = [logging, dropTable(summary)];
  const applying = [...plan.ifFaulty, ...plan.apply];
  const changes = [...recording, ...applying.map((statement) => onlyIf(inSummary(isNull(gate)), statement)), ...done];
  const didNotLoad = op('||', text(`${target.name} did not load. `), failure);
  const closing = [
    ...lock(dialect, 'release', place(target.name)),
    raiseIf(dialect, isLogged(and(own, notLoaded)), didNotLoad),
  ];
  // The marks of a table that was dropped would keep rows out of the new one.
  const forgetting = target.keeping?.since
    ? [forgetState(ownersOf(target, setting), and(isMark, isNull(commentOn(tableOf(target, setting)))))]
    : [];
  const ddl = [forgetting, repeatable(dialect, creation)].flatMap((statements) => asCommits(dialect, statements));
  if (!dialect.can.transactions) {
    const judging = [...stage, ...recording, onlyIf(inSummary(notNull(gate)), logging)];
    const stop = raiseIf(dialect, inSummary(notNull(gate)), didNotLoad);
    const body = committedApart(target.name, setting, { judging, stop, changes: [...applying, ...done] });
    return { ddl, load: { before: asCommits(dialect, opening), body: asCommits(dialect, body, found), after: [] } };
  }
  return {
    ddl,
    load: dialect.can.stagesInTransaction
      ? {
          before: [...opening, transaction('begin'), ...plan.prepare],
          body: [...stage, ...changes],
          after: [transaction('commit'), ...closing],
        }
      : {
          before: opening,
          body: stagedApart(target.name, stage, changes),
          after: [...closing, ...creation.flatMap((made) => statisticsOf(dialect, made))],
        },
  };
}
