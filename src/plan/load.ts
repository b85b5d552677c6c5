import type { CheckedTarget } from '../check/checked.ts';
import { present } from '../model/errors.ts';
import { beside, errorsSuffix } from '../model/placement.ts';
import type { Load } from '../model/project.ts';
import type { TableName } from '../model/stored.ts';
import { decimal } from '../model/type.ts';
import { and, choose, column, derived, exists, FALSE, integer, literal, NULL, op, or, select } from '../sql/build.ts';
import type { Query, Select, Statement } from '../sql/tree.ts';
import { checkFailed, errorsColumns, errorsColumnsIn, faultsQuery } from './errors-table.ts';
import { sound } from './faults.ts';
import { plannerFor } from './flow.ts';
import { noteHeld } from './held.ts';
import { acceptedLayer } from './judge.ts';
import { partitionGates, spreadByKey, statisticsOf } from './layout.ts';
import { currentLoad } from './loads/current.ts';
import { dualLoad } from './loads/dual.ts';
import { refuseOtherLoad } from './loads/evolve.ts';
import { placeholders } from './loads/placeholders.ts';
import type { Gate, Strategy } from './loads/strategy.ts';
import { tableLoad } from './loads/table.ts';
import { viewLoad } from './loads/view.ts';
import { clearForChecks } from './masks.ts';
import { judgeOutput } from './model-query.ts';
import { ensureTable, ours } from './ownership.ts';
import { orphanGates } from './parents.ts';
import type { Mode, Planner, Rows } from './rows.ts';
import { unjudged } from './rows.ts';
import type { Setting } from './setting.ts';
import { dropStaged, nestedLoops, pinAbove } from './statements.ts';
import { planLoadChecks } from './steps/aggregate.ts';
import { acceptsOnlyFaults, type Tally, tally } from './tally.ts';
import type { UndoRecord } from './undo/record.ts';
import type { Touched } from './undo/touched.ts';

/** A `hopeful` plan is a `trusting` one that also expects no fault at all, and raises an error at the first. */
export type LoadMode = Exclude<Mode, 'query'> | 'hopeful';

const storesNothing: Strategy = {
  create: () => [],
  staging: () => ({ discards: true }),
  plan: () => ({ gates: [], changes: [], apply: [] }),
};

const strategies: Readonly<Record<Load, Strategy>> = {
  table: tableLoad,
  view: viewLoad,
  inline: storesNothing,
  pit: tableLoad,
  append: currentLoad,
  merge: currentLoad,
  history: currentLoad,
  dual_history: dualLoad,
};

/** A load in its four phases: stage the rows, record the faults, pass the gate, apply. All of it is one transaction. */
export interface LoadPlan {
  /** Comes first in the transaction. It makes the errors table, if that is not there. */
  readonly prepare: readonly Statement[];
  readonly stage: readonly Statement[];
  /**
   * One row: `read`, `accepted`, `quarantined`, any of `inserted`, `updated` and `deleted`; `faulty`; `disproved`,
   * which is true if a `trusting` plan must not be used; and `gate`, the place in `gates` of the first that blocks.
   */
  readonly summary: Select;
  readonly gates: readonly Gate[];
  /** The faults, and the statements that put them in the errors table. Needed only if the summary says `faulty`. */
  readonly faults: () => { readonly query: Query; readonly record: readonly Statement[] } | undefined;
  /** The `column_name`s under which the faults hold personal values. */
  readonly personalColumns: ReadonlySet<string | null>;
  /** The rows that load. */
  readonly rows: Query;
  /** Comes before `apply`, and is needed only if the summary says `faulty`. */
  readonly ifFaulty: readonly Statement[];
  /** Changes the target, and drops what was staged. */
  readonly apply: readonly Statement[];
  /** Drops what was staged, when the load is blocked. */
  readonly discard: readonly Statement[];
  readonly touched: () => readonly Touched[];
  /** Present if it keeps what it takes to undo it. */
  readonly undo?: Pick<UndoRecord, 'before' | 'obstacle'>;
}

function commonGates({ maxQuarantined }: CheckedTarget, counts: Tally, { loadChecks }: Planner): Gate[] {
  const { read, reached, quarantined, anyBlocked } = counts;
  const mend = 'Mend the data or the mapping, and run again.';
  const gates: Gate[] = [
    {
      when: anyBlocked,
      message: 'Faulty rows block the load.',
      hint: 'Mend the data or the mapping. To load the other rows meanwhile, set `on_error: quarantine` on the target.',
    },
    {
      when: and(op('>', read, integer(0)), op('=', quarantined, read)),
      message: 'Every row that was read is faulty.',
      hint: mend,
    },
    ...[...loadChecks].map(([{ name, written }, query]) => ({
      when: checkFailed(query),
      message: `The check \`${name}\` (${written}) is false for the load.`,
      hint: mend,
    })),
  ];
  if (!maxQuarantined) {
    gates.push({
      when: reached === read ? FALSE : acceptsOnlyFaults(counts),
      message: 'Every row that was not filtered is faulty.',
      hint: `${mend} To allow such a load, set \`max_quarantined\` on the target.`,
    });
    return gates;
  }
  const { amount, percent } = maxQuarantined;
  const limit = literal(amount, decimal(38, amount.split('.')[1]?.length ?? 0));
  const when = percent
    ? op('>', op('*', quarantined, integer(100)), op('*', read, limit))
    : op('>', quarantined, limit);
  return [
    ...gates,
    {
      when,
      message: `More rows are quarantined than the ${amount}${percent ? '%' : ''} that \`max_quarantined\` allows.`,
      hint: mend,
    },
  ];
}

function plan(
  target: CheckedTarget,
  setting: Setting,
  mode: LoadMode,
  strategy: Strategy,
  firstGates: readonly Gate[] = [],
): LoadPlan {
  const table = setting.place(target.name);
  const errors = beside(table, errorsSuffix);
  const destination = { target, setting, table, found: ours(setting.found(table)) };
  refuseOtherLoad(target, destination.found);
  const prepare = [
    ...pinAbove(target, setting),
    ...ensureTable(setting.found(errors), errors, errorsColumns, 'errors'),
  ];
  const planner = plannerFor(target, setting, mode === 'hopeful' ? 'trusting' : mode);
  // Without one snapshot, rows that are read twice may not be the same rows.
  const staging = {
    ...strategy.staging(destination),
    ...(!setting.dialect.can.stagesInTransaction && { streams: false }),
  };
  const extend = (made: Rows) => strategy.extend?.(planner, made, destination) ?? made;
  const { judged, outputs, rows } = judgeOutput(planner, target, { ...staging, hopeful: mode === 'hopeful' }, extend);
  if (target.loadChecks.length > 0) {
    const values = new Map(
      [...target.mapped, ...clearForChecks(target)].map((field, index) => [
        field,
        sound(present(judged.columns[index])),
      ]),
    );
    const layer = acceptedLayer(planner, judged);
    planLoadChecks(
      planner,
      {
        layer,
        values,
        ...unjudged,
        sourceRow: FALSE,
        feeds: [],
      },
      target.loadChecks,
    );
  }

  const counts = tally(judged.segment, planner.segments);
  const application = strategy.plan({
    ...destination,
    planner,
    judged,
    outputs,
    rows,
    tally: counts,
  });
  const gates = [
    ...firstGates,
    ...commonGates(target, counts, planner),
    ...partitionGates(target, setting.dialect, rows),
    ...orphanGates(target, planner, judged, rows),
    ...application.gates,
  ].filter(({ when }) => when !== FALSE);
  const [first, ...others] = counts.inputs;
  const summary = select(
    [
      { sql: counts.read, as: 'read' },
      { sql: op('-', counts.reached, counts.quarantined), as: 'accepted' },
      { sql: counts.quarantined, as: 'quarantined' },
      ...application.changes,
      ...(application.warning && application.warning !== NULL ? [{ sql: application.warning, as: 'warning' }] : []),
      { sql: or(counts.anyFaulty, ...[...planner.loadChecks.values()].map(checkFailed)), as: 'faulty' },
      { sql: or(...planner.proofs.map(exists), application.disproved ?? FALSE), as: 'disproved' },
      { sql: firstBlocking(gates), as: 'gate' },
    ],
    { from: present(first), joins: others.map((from) => ({ type: 'cross', from })) },
  );
  const { dialect } = setting;
  const stages = [...planner.stages, ...(application.stage ?? [])].map((each) => spreadByKey(target, dialect, each));
  const measured = (statement: Statement): Statement[] =>
    application.stage && dialect.can.needsStatistics ? [statement, ...statisticsOf(dialect, statement)] : [statement];
  const discard = dropStaged(stages);
  return {
    prepare,
    stage: [...nestedLoops(dialect, 'off'), ...stages.flatMap(measured)],
    summary,
    gates,
    faults() {
      const query = faultsQuery(planner);
      const columns = errorsColumns.map(({ name }) => name);
      const stamped =
        query &&
        select([setting.runId, ...columns.slice(1).map((name) => column(name))], {
          from: derived(query, 'faults'),
        });
      return stamped && { query, record: [{ kind: 'insert', table: errors, columns, rows: stamped }] };
    },
    personalColumns: new Set(
      planner.segments.flatMap(({ verdict }) => verdict?.personal.map((site) => site.column) ?? []),
    ),
    rows,
    ifFaulty: [...noteHeld(target, setting, judged, planner.segments), ...(application.dropRejected ?? [])],
    apply: [...application.apply, ...(application.consumesStage ? discard.slice(0, -1) : discard)],
    discard,
    touched: application.touched ?? (() => []),
  };
}

/** Creates a target and its errors table in a warehouse that has neither. */
export function createTarget(target: CheckedTarget, setting: Setting): Statement[] {
  const table = setting.place(target.name);
  return [
    ...strategies[target.load].create({ target, setting, table, found: undefined }),
    ...ensureTable(undefined, beside(table, errorsSuffix), errorsColumnsIn(setting.dialect), 'errors'),
  ];
}

export function planLoad(
  target: CheckedTarget,
  setting: Setting,
  mode: LoadMode,
  firstGates?: readonly Gate[],
): LoadPlan {
  const planned = plan(target, setting, mode, strategies[target.load], firstGates);
  if (setting.forgetful) return planned;
  const { prepare, stage } = planned;
  const adding = placeholders(target, setting);
  const inferring = adding.length > 0 ? [...nestedLoops(setting.dialect, 'off'), ...adding] : [];
  // Placeholders that commit early must not take the errors table with them, since the load may start again.
  return setting.dialect.can.transactions
    ? { ...planned, stage: [...inferring, ...stage] }
    : { ...planned, prepare: [], stage: [...inferring, ...prepare, ...stage] };
}

/** A load up to its gate, which writes only to temporary tables. */
export function planTrial(target: CheckedTarget, setting: Setting, mode: LoadMode): LoadPlan {
  const strategy = strategies[target.load];
  const trial: Strategy = {
    ...strategy,
    staging: () => ({ stage: { name: 'mapwright_trial' } }),
    plan: (staged) => ({ ...strategy.plan(staged), consumesStage: false }),
  };
  return { ...plan(target, setting, mode, trial), prepare: [] };
}

/** The first load of a target that keeps rows, into temporary tables. */
export function planStandIn(target: CheckedTarget, setting: Setting, mode: LoadMode, table: TableName): LoadPlan {
  const temporary = { ...table, schema: setting.dialect.temporarySchema };
  const place = (name: string) => (name === target.name ? temporary : setting.place(name));
  const planned = planLoad(target, { ...setting, place, found: () => undefined, forgetful: true }, mode);
  return { ...planned, prepare: [] };
}

/** The place of the first gate that blocks, or NULL. */
export function firstBlocking(gates: readonly Gate[]) {
  return choose(gates.map(({ when }, index) => [when, integer(index)]));
}
