import type { CheckedTarget } from '../../check/checked.ts';
import { inputsOf, isFile } from '../../check/inputs.ts';
import { present } from '../../model/errors.ts';
import { createTarget, firstBlocking, type LoadPlan, planLoad } from '../../plan/load.ts';
import { newerFormat } from '../../plan/run-log.ts';
import { foundAfter } from '../../plan/scripts/marks.ts';
import { gate, logOutcome, summary } from '../../plan/scripts/outcome.ts';
import { forgetState, isMark, nameStarts, ownersOf } from '../../plan/state.ts';
import { analyze, createAs } from '../../plan/statements.ts';
import { and, cast, column, isNull, notNull, op, select, table, text, unless } from '../../sql/build.ts';
import type { Sql, Statement } from '../../sql/tree.ts';
import { type Export, settingFor } from './setting.ts';
import { type Step, step, storageOf } from './storage.ts';
import type { Template } from './template.ts';

/** The gates that `--allow-deletes` opens ask the var for it, when dbt compiles the model. */
function withAllowance(plan: LoadPlan, allowed: Sql): Pick<LoadPlan, 'summary' | 'gates'> {
  const gates = plan.gates.map((each) =>
    each.guardsDeletes
      ? {
          ...each,
          when: and(each.when, unless(allowed)),
          message: `${each.message} If that is meant, set the var mapwright_allow_deletes.`,
        }
      : each,
  );
  const first = firstBlocking(gates);
  const columns = plan.summary.columns.map((each) => (each.as === 'gate' ? { ...each, sql: first } : each));
  return { gates, summary: { ...plan.summary, columns } };
}

/** The steps of a load's one transaction. The last statement of a step may give facts, on which later steps depend. */
export function loadSteps(target: CheckedTarget, from: Export, template: Template): Step[] {
  const params = new Set<string>();
  const setting = settingFor(target, from, template, params);
  const creation = createTarget(target, setting);
  const plan = planLoad(target, { ...setting, found: foundAfter(creation, target) }, 'guarded');
  const judged = withAllowance(plan, template.sql('mapwright_allow_deletes()'));
  const faults = plan.faults()?.record ?? [];
  const storage = storageOf(target, creation, setting, template, newerFormat);

  const landed = [...inputsOf(target)].filter(isFile).flatMap((source): Statement[] => {
    const file = from.files.get(source);
    const query = select([], { star: true, from: table(setting.place(source.name)) });
    return file ? [createAs(file.relation.table, query)] : [];
  });
  // Inside a rule, a value that does not convert would count as a fault of each row.
  const converted = from.project.params
    .filter(({ name }) => params.has(name))
    .map(({ name, type }) => notNull(cast(present(setting.openParam)(name), type)));
  const forget = (names: Sql) => [forgetState(ownersOf(target, setting), names)];
  const verdict = select(
    [
      { sql: isNull(gate), as: 'passed' },
      { sql: notNull(gate), as: 'blocked' },
      column('faulty'),
      ...(judged.summary.columns.some(({ as }) => as === 'warning') ? [column('warning')] : []),
    ],
    { from: table(summary) },
  );
  const line = and(op('=', column('run_id'), setting.runId), op('=', column('target'), text(target.name)));

  return [
    ...step('See what is in the warehouse.', '', [
      ...plan.prepare,
      ...(converted.length > 0 ? [select([{ sql: and(...converted), as: 'has_params' }])] : []),
      storage.survey,
    ]),
    ...storage.before,
    ...step('Forget an earlier table of this name.', 'is_new', target.keeping ? forget(isMark) : []),
    ...step('Read all rows again.', 'full_refresh', target.keeping?.since ? forget(nameStarts('since ')) : []),
    ...step('Stage the rows, and ask the gate.', '', [
      ...landed,
      ...plan.stage,
      createAs(summary, judged.summary),
      verdict,
    ]),
    ...step('Record the faults.', 'faulty', faults),
    ...storage.ifPassed,
    ...step('Note the keys of quarantined rows.', 'passed and faulty', plan.ifFaulty),
    ...step('Apply the load.', 'passed', [
      ...plan.apply,
      ...(target.keeping || target.load === 'view' ? [] : analyze(setting, setting.place(target.name))),
    ]),
    ...storage.after,
    ...step('Write the run log.', '', [logOutcome(line, judged)]),
  ];
}
