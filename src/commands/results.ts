import type { Cell } from '../engine/warehouse.ts';
import type { Diagnostic } from '../model/diagnostic.ts';
import type { RunEvent, TargetResult } from '../run/results.ts';

/** What every command takes. */
export interface ProjectOptions {
  /** The project folder. The working directory by default. */
  readonly dir?: string;
  /** The environment to use. The project's first by default. */
  readonly env?: string;
  /** A warehouse to use in place of the environment's. */
  readonly url?: string;
}

export interface LoadOptions extends ProjectOptions {
  readonly params?: Readonly<Record<string, string>>;
  /** The moment that `now()` gives, in RFC 3339. The clock by default. */
  readonly loadTime?: string;
  /** Stops the work. Targets that have not committed stay as they were. */
  readonly signal?: AbortSignal;
}

/** Moves `now` where history is read. Each is a date, or a moment in RFC 3339. */
export interface PastOptions {
  /** In business time. */
  readonly asOf?: string;
  /** In recorded time. */
  readonly knownAt?: string;
}

export interface CheckResult {
  /** False if the project has errors or, for commands that load, if a target did not load. */
  readonly ok: boolean;
  readonly diagnostics: readonly Diagnostic[];
}

export interface ReadyOptions extends ProjectOptions {
  /** Also requires `approved_by` on every stored target. */
  readonly approved?: boolean;
}

/** The reasons for BLOCKED are the diagnostics that are errors. */
export interface ReadyResult extends CheckResult {
  readonly decision: 'READY' | 'BLOCKED';
}

export interface RunOptions extends LoadOptions {
  /** Names of targets: `+name` adds what is above it, and `name+` what is below. All by default. */
  readonly targets?: readonly string[];
  readonly allowDeletes?: boolean;
  /** Runs the latest certified model, or the one with this number, in place of today's. */
  readonly certified?: boolean | number;
  /** Makes `since` read everything. */
  readonly full?: boolean;
  /** False keeps nothing for `rollback`, and drops what the targets' last loads kept. */
  readonly undo?: boolean;
  readonly onProgress?: (event: RunEvent) => void;
}

export interface RunResult extends CheckResult {
  /** Null when the project has errors, and nothing was run. */
  readonly run_id: number | null;
  readonly targets: readonly TargetResult[];
  /** The number of the certified model, if one was run. */
  readonly certified?: number;
  /** Trouble that left the loads alone, such as lineage events that were not delivered. Absent if there was none. */
  readonly warnings?: readonly string[];
}

/** Rows with their values as text, spelt as `--format csv` spells them. `type` is a Mapwright type's name. */
export interface Table {
  readonly columns: readonly { readonly name: string; readonly type: string }[];
  readonly rows: readonly (readonly Cell[])[];
}

export interface PreviewOptions extends LoadOptions, PastOptions {
  readonly target: string;
  /** How many rows, and how many faults, to return at most. 20 by default. */
  readonly limit?: number;
}

export interface PreviewResult extends CheckResult, Table {
  /** What a run would report. Null when the project has errors. */
  readonly target: TargetResult | null;
}

export interface QueryOptions extends ProjectOptions {
  readonly sql: string;
}

export interface BuildOptions extends ProjectOptions, PastOptions, Pick<RunOptions, 'params' | 'allowDeletes'> {
  /** The engine to write for. The environment's by default. */
  readonly dialect?: 'duckdb' | 'postgres' | 'spark' | 'databricks' | 'teradata';
  /** The folder that gets a folder for each environment. `build` in the project by default. */
  readonly out?: string;
  readonly only?: 'sql' | 'docs';
  readonly allEnvs?: boolean;
  /** Also puts the files of each environment in a zip, in its folder. */
  readonly zip?: boolean;
}

export interface BuiltFolder {
  readonly env: string;
  readonly dialect: string;
  readonly dir: string;
  /** How many files were written, and how many were right already. */
  readonly written: number;
  readonly unchanged: number;
  /** The earlier build's files that are no longer needed, by their path from `dir`. */
  readonly removed: readonly string[];
}

export interface BuildResult extends CheckResult {
  /** Empty when the project has errors. */
  readonly builds: readonly BuiltFolder[];
}
