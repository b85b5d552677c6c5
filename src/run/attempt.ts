import type { CheckedTarget } from '../check/checked.ts';
import { NeedsLanding, type Session, type Warehouse } from '../engine/warehouse.ts';
import { MapwrightError, present } from '../model/errors.ts';
import { beside, errorsSuffix } from '../model/placement.ts';
import type { TableName } from '../model/stored.ts';
import { types } from '../model/type.ts';
import { hopeDashed } from '../plan/judge.ts';
import type { LoadMode, LoadPlan } from '../plan/load.ts';
import { redaction } from '../plan/masks.ts';
import { needsSecret, noSecret, secretVariable } from '../plan/secret.ts';
import type { Setting } from '../plan/setting.ts';
import { transaction } from '../plan/statements.ts';
import { matchesRepeat } from '../plan/steps/join.ts';
import { COUNT, column, derived, ordered, over, select } from '../sql/build.ts';
import type { Query } from '../sql/tree.ts';
import { pinInputs } from './delta/versions.ts';
import type { Relations } from './relations.ts';
import type { FaultSample, TargetResult } from './results.ts';
import { ask, records, type Sender, send } from './send.ts';

/** What the loads of one run share. */
export interface Loader extends Sender {
  /** By the name of the target, for the run log. */
  readonly fingerprints?: ReadonlyMap<string, string>;
  readonly setting: Omit<Setting, 'relationOf'>;
  readonly relations: Relations;
  readonly warehouse: Warehouse;
  /** The targets that quarantined rows the last time, and so are not hoped to be without faults. */
  readonly troubled: ReadonlySet<string>;
  /** For each table, the end of the queue of this run's loads that write to it. */
  readonly turns: Map<string, Promise<unknown>>;
  /** The key of the `hash` mask, in the place of MAPWRIGHT_MASK_SECRET. */
  readonly secret?: string;
  /** Present if loads keep what it takes to undo them. */
  readonly undo?: { readonly definitions: ReadonlyMap<CheckedTarget, string> } | undefined;
  readonly signal?: AbortSignal | undefined;
}

export function emptyResult(
  { printer, setting }: Loader,
  { name }: CheckedTarget,
  status: TargetResult['status'],
  why?: MapwrightError,
): TargetResult {
  return {
    name,
    status,
    read: 0,
    accepted: 0,
    filtered: 0,
    quarantined: 0,
    inserted: 0,
    updated: 0,
    deleted: 0,
    fault_count: 0,
    faults: [],
    errors_table: printer.table(beside(setting.place(name), errorsSuffix)),
    message: why?.message ?? null,
    hint: why?.hint ?? null,
    seconds: 0,
  };
}

/** The first faults, those that block before the others, and how many there are. */
export async function sampleFaults(
  loader: Loader,
  session: Session,
  query: Query,
  limit: number,
  { plan, target }: Pick<Attempt, 'plan' | 'target'>,
): Promise<Pick<TargetResult, 'faults' | 'fault_count'>> {
  const orderBy = ['action', 'source_row', 'column_name', 'fault', 'value', 'message'].map((name) => ({
    by: ordered(column(name), types.text),
  }));
  const sample = select([{ sql: over(COUNT, { partition: [] }), as: 'total' }], {
    star: true,
    from: derived(query, 'faults'),
    orderBy,
    limit,
  });
  const found = records(await ask(loader, session, [sample]));
  const { all, concealed } = target.personal;
  // The errors table may hold what its target holds, but a message shows no personal value.
  const discreet = ({ total: _, ...fault }: (typeof found)[number]) => ({
    ...fault,
    value: fault.value !== null && plan.personalColumns.has(fault.column_name ?? null) ? redaction : fault.value,
    source_row: all.size > concealed.size ? null : fault.source_row,
  });
  return {
    fault_count: Number(found[0]?.total ?? 0),
    faults: found.map((fault) => discreet(fault) as FaultSample),
  };
}

export interface Attempt {
  readonly target: CheckedTarget;
  readonly plan: LoadPlan;
  readonly faulty: boolean;
  /** Without its faults. */
  readonly result: TargetResult;
}

export type Planning = (setting: Setting, mode: LoadMode) => LoadPlan;

export async function rollBack(session: Session, loader: Loader): Promise<void> {
  // It fails where there is nothing to roll back, or no connection; the engine has then done it.
  await send(loader, session, [transaction('rollback')]).catch(() => undefined);
}

async function stage(
  loader: Loader,
  session: Session,
  target: CheckedTarget,
  plan: LoadPlan,
  versioned: readonly TableName[],
): Promise<Attempt | undefined> {
  const statements = [transaction('begin'), ...plan.prepare, ...plan.stage];
  if (!loader.setting.dialect.can.transactions)
    await pinInputs(loader, session, versioned, [...statements, plan.summary]);
  // Apart from the summary, since of several queries DuckDB gives the rows of the first.
  await send(loader, session, statements);
  const summary = present(records(await ask(loader, session, [plan.summary]))[0]);
  if (summary.disproved === 'true') return undefined;
  const count = (name: string) => Number(summary[name] ?? 0);
  const gate = summary.gate === null ? undefined : present(plan.gates[count('gate')]);
  const [read, accepted, quarantined] = [count('read'), count('accepted'), count('quarantined')];
  const result: TargetResult = {
    ...emptyResult(loader, target, gate ? 'blocked' : 'loaded', gate && new MapwrightError(gate.message, gate.hint)),
    read,
    accepted,
    filtered: read - accepted - quarantined,
    quarantined,
    ...(!gate && {
      inserted: count('inserted'),
      updated: count('updated'),
      deleted: count('deleted'),
      message: summary.warning ?? null,
    }),
  };
  return { target, plan, faulty: summary.faulty === 'true', result };
}

/**
 * Stages a target in a transaction that `finish` ends. It first trusts that files are regular, that keys are unique
 * and, unless the last load had some, that there are no faults. That is the usual case and the quick one. It starts again with
 * more guards if the data proves otherwise.
 */
export async function attempt<Result>(
  loader: Loader,
  session: Session,
  target: CheckedTarget,
  planning: Planning,
  finish: (staged: Attempt) => Promise<Result>,
): Promise<Result> {
  let mode: LoadMode =
    (target.onError ?? target.projectOnError) === 'warn' || loader.troubled.has(target.name) ? 'trusting' : 'hopeful';
  if (needsSecret(target)) {
    const secret = loader.secret ?? process.env[secretVariable];
    if (!secret) throw new MapwrightError(noSecret.message, noSecret.hint);
    await session.keepSecret(secret);
  }
  for (let landed = false; ; ) {
    try {
      const relations = await loader.relations.open(target, session, loader.setting);
      const plan = planning({ ...loader.setting, relationOf: (dataset) => present(relations.get(dataset)) }, mode);
      // A table under this load's lease changes only by its placeholders, which it must see.
      const versioned = [...relations.values()].flatMap(({ table, versioned }) =>
        versioned && !loader.leases?.has(loader.printer.table(table)) ? [table] : [],
      );
      const staged = await stage(loader, session, target, plan, versioned);
      if (staged) return await finish(staged);
      mode = 'guarded';
    } catch (error) {
      const says = (raised: string) => error instanceof Error && error.message.includes(raised);
      if (error instanceof NeedsLanding && !landed) {
        loader.relations.landFilesOf(target);
        landed = true;
      } else if (mode === 'hopeful' && says(hopeDashed)) mode = 'trusting';
      else if (mode !== 'guarded' && says(matchesRepeat)) mode = 'guarded';
      else throw error;
    }
    await rollBack(session, loader);
  }
}
