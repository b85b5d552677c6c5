import type { CheckedTarget } from '../../check/checked.ts';
import type { StoredTable, TableName } from '../../model/stored.ts';
import type { Output, Query, Sql, Statement } from '../../sql/tree.ts';
import type { Judged } from '../judge.ts';
import type { Setting } from '../setting.ts';
import type { Tally } from '../tally.ts';

/** A reason for a load to block. */
export interface Gate {
  readonly when: Sql;
  readonly message: string;
  readonly hint: string;
}

export interface Destination {
  readonly target: CheckedTarget;
  readonly setting: Setting;
  readonly table: TableName;
  /** What an earlier load left there. */
  readonly found: StoredTable | undefined;
}

export interface Staged extends Destination {
  readonly judged: Judged;
  readonly stage: TableName | undefined;
  /** The rows that load, under the target's column names. */
  readonly rows: Query;
  readonly tally: Tally;
}

export interface Application {
  readonly gates: readonly Gate[];
  /** `inserted`, `updated` and `deleted`, known before anything is changed. */
  readonly changes: readonly Required<Output>[];
  /** Needed only if there is a fault. */
  readonly dropRejected?: readonly Statement[];
  readonly apply: readonly Statement[];
  /** The stage has become the target. */
  readonly consumesStage?: boolean;
}

/** How one kind of load changes its target. */
export interface Strategy {
  /** Where it wants the output staged. Otherwise it is staged only if it can have faults. */
  stage(destination: Destination): TableName | undefined;
  plan(staged: Staged): Application;
}
