import type { Position, Text } from '../model/position.ts';
import type {
  Environment,
  Load,
  Mask,
  Missing,
  Policy,
  Project,
  Source,
  Target,
  Threshold,
  Times,
} from '../model/project.ts';
import type { Type } from '../model/type.ts';
import type { CodeSetDefinition } from '../model/vocabulary.ts';
import type { Expr, Field, RawText, Spelling } from '../rule/expr.ts';
import type { CodeSet } from '../rule/meaning/code-set.ts';
import type { CheckedConcept } from './concepts.ts';
import type { CheckedFunction } from './functions.ts';
import type { CheckedMetric, CheckedProduct } from './governance.ts';
import type { CheckedExample, CheckedTest } from './tests.ts';

/** A project in which every name is resolved and every rule is typed. It is whole only if no error was reported. */
export interface CheckedProject {
  readonly name: string;
  readonly definition: Project;
  /** As written, without the default. */
  readonly onError: Policy | undefined;
  readonly params: readonly CheckedParam[];
  readonly environments: readonly Environment[];
  readonly sources: readonly CheckedSource[];
  /** Each after all that it reads. */
  readonly targets: readonly CheckedTarget[];
  readonly codes: readonly CodeSetDefinition[];
  readonly concepts: readonly CheckedConcept[];
  readonly metrics: readonly CheckedMetric[];
  readonly products: readonly CheckedProduct[];
  readonly functions: readonly TestedFunction[];
  readonly tests: readonly CheckedTest[];
}

export interface TestedFunction extends CheckedFunction {
  readonly examples: readonly CheckedExample[];
}

export interface CheckedParam {
  readonly name: string;
  readonly type: Type;
  readonly default: string | undefined;
  readonly description?: string | undefined;
}

export interface CheckedCheck {
  readonly name: string;
  readonly written: string;
  readonly rule: Expr;
  readonly onError: Policy | undefined;
}

/** What a column demands of its final value. */
export interface Constraints {
  readonly required: boolean;
  readonly default: Expr | undefined;
  /** The code set to test it against. Absent where its values are proved to be in theirs. */
  readonly codes?: CodeSet | undefined;
  readonly checks: readonly CheckedCheck[];
  readonly onError: Policy | undefined;
}

/** A to-one relationship. It names its parent, which is checked only when the relationship is followed. */
export interface Relationship {
  readonly at: Position;
  readonly fields: readonly Field[];
  readonly parent: Source | Target;
  /** The parent's column. Without one, the relationship goes to the parent's key. */
  readonly parentColumn: Text | undefined;
  readonly onError: Policy | undefined;
}

/** The columns in which a historized dataset says when each row was true, and when it was believed. */
export interface Timeline {
  readonly valid: { readonly from: Field; readonly to: Field; readonly inclusive: boolean };
  readonly recorded?: Timeline['valid'] | undefined;
  readonly current?: Field | undefined;
}

interface Checked {
  readonly timeline?: Timeline | undefined;
  readonly name: string;
  readonly columns: readonly Field[];
  /** Empty when there is none. */
  readonly key: readonly Field[];
  /** The lists of columns that a load must find no repeat of. */
  readonly unique: readonly (readonly Field[])[];
  readonly rowChecks: readonly CheckedCheck[];
  readonly loadChecks: readonly CheckedCheck[];
  readonly relationships: readonly Relationship[];
  /** The datasets that it reads. */
  readonly reads: readonly CheckedDataset[];
  /** A mistake hides some of its columns, so a name that it lacks is not reported. */
  readonly incomplete: boolean;
}

export interface SourceColumn extends Constraints {
  readonly field: Field;
  readonly spelling: Spelling;
  /** A stored NaN or infinity is a fault, as its text would be. */
  readonly finite?: boolean;
}

export interface CheckedSource extends Checked {
  readonly kind: 'source';
  readonly definition: Source;
  readonly contract: readonly SourceColumn[];
  /** `_file` and `_row`, for a file. They are in `columns`, but are not inherited. */
  readonly provenance: readonly Field[];
  /** A source of the same file has a personal column, so no whole line of it is shown. */
  readonly personalFile: boolean;
  readonly sql: RawText<CheckedDataset> | undefined;
}

/** One use of a dataset. Its `fields` stand for the dataset's columns, in their order. */
export interface Scan {
  readonly dataset: CheckedDataset;
  readonly alias: string;
  readonly fields: readonly Field[];
  /** The recorded time at which a `dual_history` target is read, if not now. */
  readonly knownAt?: Expr;
}

/** The ends of a joined version, as they stand in the join's condition. */
export interface Interval {
  readonly start: Expr;
  readonly end: Expr;
  readonly inclusive: boolean;
}

/** What a join asks for, so that a placeholder can be added where there is no such key. */
export interface Inference {
  readonly into: CheckedTarget;
  readonly key: readonly Expr[];
  readonly moment: Expr | undefined;
}

export interface CheckedJoin {
  readonly kind: 'join';
  readonly scan: Scan;
  readonly on: Expr;
  readonly type: 'left' | 'inner' | 'full';
  readonly missing: Missing;
  readonly interval?: Interval | undefined;
  readonly inference?: Inference | undefined;
  readonly many: boolean;
  /** It was made along a reference, so its faults count only where its values are used. */
  readonly automatic: boolean;
  /** True for a row whose reference is to the unknown member. */
  readonly toMember?: Expr | undefined;
  readonly onError: Policy | undefined;
}

export interface Definition {
  readonly field: Field;
  readonly rule: Expr;
}

export interface CheckedAggregate {
  readonly kind: 'aggregate';
  readonly by: readonly Definition[];
  readonly measures: readonly Definition[];
  /** `quarantine_together`, in terms of the rows that are aggregated. Empty if those have lost one of its columns. */
  readonly together: readonly Expr[];
}

export interface CheckedUnion {
  readonly kind: 'union';
  readonly scan: Scan;
  readonly columns: readonly { readonly field: Field; readonly left: Expr; readonly right: Expr }[];
}

export type CheckedStep =
  | { readonly kind: 'derive'; readonly columns: readonly Definition[] }
  | { readonly kind: 'filter'; readonly rule: Expr }
  | CheckedJoin
  | CheckedAggregate
  | { readonly kind: 'latest'; readonly per: readonly Expr[]; readonly by: readonly Expr[] }
  | CheckedUnion
  /** Repeats each row for each moment from a first date on. */
  | {
      readonly kind: 'moments';
      readonly field: Field;
      readonly first: Expr;
      readonly last: Expr;
      readonly every: Times['every'];
    };

/** How a target keeps its rows from load to load. Each of its own columns is in its key or in one of these lists. */
export interface Keeping {
  readonly tracked: readonly Field[];
  readonly untracked: readonly Field[];
  /** Never a change. One that is written `once` keeps its first value. */
  readonly stamps: readonly { readonly field: Field; readonly once: boolean }[];
  readonly surrogates: readonly { readonly field: Field; readonly of: 'entity' | 'version' }[];
  readonly feed: 'full' | 'changes';
  readonly effective: Definition | undefined;
  readonly deleted: Definition | undefined;
  readonly maxDeleted: Threshold | undefined;
  /** The lookback is in seconds for a date or timestamp. */
  readonly since: { readonly field: Field; readonly lookback: number } | undefined;
}

export interface OutputColumn extends Definition, Constraints {
  /** The column as it is stored, where that is not the value that rules and checks see. */
  readonly masked?: { readonly mask: Mask; readonly field: Field };
}

/** A relationship of a target, with the parent's columns that each row must be found in. */
export interface ParentCheck {
  readonly relationship: Relationship;
  /** Absent where the target is its own parent. */
  readonly parent: CheckedDataset | undefined;
  readonly parentFields: readonly Field[];
}

export interface CheckedTarget extends Checked {
  readonly kind: 'target';
  readonly definition: Target;
  readonly load: Load;
  /** Its own policy, without the project's. */
  readonly onError: Policy | undefined;
  readonly projectOnError: Policy;
  readonly from: Scan;
  readonly steps: readonly CheckedStep[];
  /** In the order in which they are computed. */
  readonly outputs: readonly OutputColumn[];
  /** The columns that its rules fill, in the order of the table. The load fills the others. */
  readonly mapped: readonly Field[];
  readonly keeping: Keeping | undefined;
  readonly unknownMember: ReadonlyMap<Field, Expr> | undefined;
  /** Whether some join adds placeholders to it. */
  readonly inferredInto: boolean;
  /** The stored columns that it reads and that are personal, and those of them that it must never write as they are. */
  readonly personal: { readonly all: ReadonlySet<Field>; readonly concealed: ReadonlySet<Field> };
  readonly parents: readonly ParentCheck[];
  readonly together: readonly Expr[];
  readonly maxQuarantined: Threshold | undefined;
  readonly indexes: readonly (readonly Field[])[];
  /** Present if the first of `indexes` is the primary one. */
  readonly primaryIndex?: 'unique' | 'repeating' | undefined;
  /** Names of columns, of which one list is empty. */
  readonly files?: { readonly partitionBy: readonly string[]; readonly clusterBy: readonly string[] } | undefined;
  /** The columns whose rule is still in prose, and as `name()` the unimplemented functions that it needs. */
  readonly todo: readonly string[];
}

export type CheckedDataset = CheckedSource | CheckedTarget;
