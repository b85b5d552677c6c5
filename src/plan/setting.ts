import type { CheckedDataset } from '../check/checked.ts';
import type { Placement } from '../model/placement.ts';
import type { KeyCuts, Relation, StoredTable, TableName } from '../model/stored.ts';
import type { Dialect } from '../sql/dialect.ts';
import type { Sql } from '../sql/tree.ts';
import type { Trace } from './trace.ts';

/** Everything outside the model that a plan depends on. */
export interface Setting {
  readonly dialect: Dialect;
  readonly place: Placement;
  /** Where a source or a stored target is read from. */
  readonly relationOf: (dataset: CheckedDataset) => Relation;
  /** Temporary tables that hold the rows of views, and are read in their place. */
  readonly viewCopies?: ReadonlyMap<CheckedDataset, TableName> | undefined;
  /** What is in the warehouse under a name before the load. */
  readonly found: (table: TableName) => StoredTable | undefined;
  /** A parameter's value in its standard spelling. */
  readonly param: (name: string) => string;
  /** What stands for a parameter in SQL that must not hold its value. */
  readonly openParam?: (name: string) => Sql;
  readonly now: Sql;
  readonly runId: Sql;
  readonly allowDeletes: boolean;
  /** `since` reads everything. */
  readonly full?: boolean;
  /** What `now` means where history is read, in business time and in recorded time, if not the load time. */
  readonly asOf?: Sql | undefined;
  readonly knownAt?: Sql | undefined;
  readonly traces: readonly Trace[];
  /** Nothing is read from `meta` or written to it, because it is not there or this is a preview. */
  readonly forgetful?: boolean;
  /** The datasets whose rows a test gives. They are read as tables, even if they are inline or have `sql`. */
  readonly given?: ReadonlySet<CheckedDataset>;
  /** The target's table is too large to be compared with its input at once. */
  readonly cuts?: KeyCuts | undefined;
  /** The load will keep the rows that it changes, so it must find them. */
  readonly undoable?: boolean;
  /** The plan is for a script: its tables are there already, and it may only change their rows. */
  readonly scripted?: boolean;
}
