import type { LibrarySections } from './library.ts';
import type { Position, Text } from './position.ts';
import type { Review, VocabularySections } from './vocabulary.ts';

/**
 * A project as its author wrote it, whatever the front end. Rules, types and names are still text; `check/` gives them
 * meaning. A front end reports what has the wrong shape and leaves it out.
 */
export interface Project extends VocabularySections, LibrarySections {
  readonly name: string;
  readonly params: readonly Param[];
  readonly onError?: Policy;
  readonly playbook?: Playbook;
  readonly masking?: readonly { readonly level: string; readonly mask: Mask }[];
  /** In the order written. Empty when the project names none. */
  readonly environments: readonly Environment[];
  readonly sources: readonly Source[];
  readonly targets: readonly Target[];
  /** The text of what could not be parsed. A name that occurs in it is not reported as unknown. */
  readonly unparsed: readonly string[];
}

export type Policy = 'block' | 'quarantine' | 'warn';
export type Playbook = 'warn' | 'strict' | 'off';
export type Mask = 'keep' | 'null' | 'redact' | 'last4' | 'hash';
export type Layer = 'source' | 'staging' | 'integration' | 'exposure';
export type Load = 'table' | 'view' | 'inline' | 'append' | 'merge' | 'history' | 'dual_history' | 'pit';
export type Missing = 'keep' | 'fault' | 'unknown' | 'infer';

export interface Param {
  readonly name: Text;
  readonly type: Text;
  readonly default?: Text;
  readonly description?: string;
}

export interface Environment {
  readonly name: Text;
  readonly engine: 'duckdb' | 'postgres' | 'spark';
  readonly path?: Text;
  /** The most memory that DuckDB works in, such as `4GB`. */
  readonly memoryLimit?: Text;
  /** The name of the variable that holds a server's URL. */
  readonly urlEnv?: Text;
  /** The schema for each prefix of dataset names that does not live in the schema it spells. */
  readonly schemas?: ReadonlyMap<string, string>;
}

/** SQL that Mapwright does not read, by dialect. Plain text is the one entry `default`. */
export type RawSql = Readonly<Record<string, Text>>;

export interface Check {
  readonly name: Text;
  readonly rule: Text;
  readonly onError?: Policy;
}

export interface Reference {
  readonly columns: readonly Text[];
  readonly to: Text;
}

export interface Column {
  readonly name: Text;
  readonly type?: Text;
  readonly label?: string;
  readonly description?: string;
  readonly required?: boolean;
  readonly default?: Text;
  readonly format?: Text;
  readonly check?: readonly Text[];
  readonly unit?: Text;
  readonly timezone?: Text;
  readonly codes?: Text;
  readonly references?: Text;
  readonly caseSensitive?: boolean;
  /** The level of personal data, or `none`. */
  readonly pii?: Text;
  readonly onError?: Policy;
  /** A mistake in it was reported, so nothing more is said about it or about what uses it. */
  readonly broken?: boolean;
}

/** At most one of `rule`, `value`, `sql`, `todo`, `surrogate` and `audit` is set. */
export interface TargetColumn extends Column, Review {
  readonly rule?: Text;
  readonly value?: Text;
  readonly sql?: RawSql;
  readonly todo?: Text;
  readonly omit?: boolean;
  readonly mask?: Mask;
  readonly track?: boolean;
  readonly surrogate?: 'entity' | 'version';
  readonly audit?: 'inserted_at' | 'updated_at' | 'run_id';
}

export interface Dataset {
  readonly name: Text;
  readonly label?: string;
  readonly description?: string;
  readonly owner?: string;
  readonly layer?: Layer;
  readonly order?: number;
  readonly key?: readonly Text[];
  readonly unique?: readonly (readonly Text[])[];
  readonly checks?: readonly Check[];
  readonly references?: readonly Reference[];
  /** A part that decides its columns was reported and left out, so a name that it lacks is not reported too. */
  readonly broken?: boolean;
}

/** The columns in which a source keeps its versions. */
export interface History {
  readonly from: Text;
  readonly to: Text;
  readonly current?: Text;
  readonly recordedFrom?: Text;
  readonly recordedTo?: Text;
  readonly toInclusive?: boolean;
}

export interface SourcePit {
  readonly asOf: Text;
  readonly of: readonly Text[];
}

export interface Since {
  readonly column: Text;
  readonly lookback?: Text;
}

export interface Times {
  readonly from: Text;
  readonly to: Text;
  readonly every: 'day' | 'week' | 'month';
}

export interface MemberValue {
  readonly name: Text;
  readonly value: Text;
}

/** How a file spells its rows. */
export interface FileSettings {
  /** A path or a glob, relative to the project folder. */
  readonly path: Text;
  readonly encoding?: Text;
  readonly separator?: Text;
  readonly sheet?: Text;
  readonly trim?: boolean;
  /** The columns that are NULL in a file that does not have them. */
  readonly mayLack?: readonly Text[];
}

/** At most one of `file` and `sql` is set. With neither, it is a table or view in the warehouse. */
export interface Source extends Dataset {
  readonly columns: readonly Column[];
  readonly contract?: { readonly version: string };
  readonly file?: FileSettings;
  readonly sql?: RawSql;
  readonly history?: History;
  readonly pit?: SourcePit;
  readonly nulls?: readonly string[];
  readonly decimal?: Text;
  readonly thousands?: Text;
}

export interface NamedRule {
  readonly name: Text;
  /** Absent when a mistake in the rule was reported. */
  readonly rule?: Text;
}

export interface JoinStep {
  readonly kind: 'join';
  readonly at: Position;
  readonly dataset: Text;
  readonly as?: Text;
  readonly on?: Text;
  readonly type?: 'left' | 'inner' | 'full';
  readonly missing?: Missing;
  /** What `at` says. */
  readonly moment?: Text;
  readonly knownAt?: Text;
  readonly many?: boolean;
  readonly onError?: Policy;
  /** Its `on` was reported and left out, so no relationship is looked for in its place. */
  readonly broken?: boolean;
}

/** `at` is the key that names the step. */
export type Step =
  | { readonly kind: 'derive'; readonly at: Position; readonly columns: readonly NamedRule[] }
  | { readonly kind: 'filter'; readonly at: Position; readonly rule: Text }
  | JoinStep
  | {
      readonly kind: 'aggregate';
      readonly at: Position;
      readonly by: readonly Text[];
      readonly measures: readonly NamedRule[];
    }
  | { readonly kind: 'latest'; readonly at: Position; readonly per: readonly Text[]; readonly by: readonly Text[] }
  | { readonly kind: 'union'; readonly at: Position; readonly datasets: readonly Text[] };

/** A number of rows, or a percentage of them, as decimal text. */
export interface Threshold {
  readonly at: Position;
  readonly amount: string;
  readonly percent: boolean;
}

export interface Target extends Review, Dataset {
  /** Absent only when the target is `broken`. */
  readonly from?: Text;
  readonly steps: readonly Step[];
  readonly columns?: readonly TargetColumn[];
  readonly inherit?: boolean;
  readonly load?: Load;
  readonly onError?: Policy;
  readonly quarantineTogether?: readonly Text[];
  readonly maxQuarantined?: Threshold;
  readonly at?: Text;
  readonly knownAt?: Text;
  readonly effective?: Text;
  readonly feed?: 'full' | 'changes';
  readonly deletedWhen?: Text;
  readonly maxDeleted?: Threshold;
  readonly since?: Since;
  readonly unknownMember?: readonly MemberValue[];
  readonly times?: Times;
  readonly of?: readonly Text[];
  readonly pit?: Text;
  readonly physical?: {
    readonly primaryIndex?: readonly Text[];
    readonly uniquePrimaryIndex?: readonly Text[];
    readonly indexes?: readonly (readonly Text[])[];
    readonly partitionBy?: readonly Text[];
    readonly clusterBy?: readonly Text[];
  };
}

export const namedRulesOf = (step: Step): readonly NamedRule[] =>
  step.kind === 'derive' ? step.columns : step.kind === 'aggregate' ? step.measures : [];
