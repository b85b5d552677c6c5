import { UsageError } from '../../model/errors.ts';
import { compileCertified } from '../certified/compile.ts';
import { type Compiled, compile } from '../check/check.ts';
import type { CheckResult, ProjectOptions } from '../results.ts';

export interface ExportOptions extends ProjectOptions {
  readonly format: 'sheet' | 'meta' | 'odcs' | 'openlineage' | 'airflow' | 'dbt';
  /** Where to write, from the working directory. Each format has a default under `export/` in the project. */
  readonly out?: string;
  /** Replaces what is there, even if Mapwright did not write it. */
  readonly force?: boolean;
  /** For `airflow`: five cron fields, or a preset such as `@daily`. */
  readonly schedule?: string;
  /** For `airflow`: the tasks load the certified model with this number or, if it is true, the latest. */
  readonly certified?: boolean | number;
  /** For `airflow`: the values that the DAG gives to parameters. */
  readonly params?: Readonly<Record<string, string>>;
  /** For `dbt`: writes only models and macros, into a project that is there. */
  readonly modelsOnly?: boolean;
}

export interface ExportResult extends CheckResult {
  /** The absolute paths of files, or the names of tables. Empty when nothing was written. */
  readonly written: readonly string[];
  /** What the format could not hold. */
  readonly notes: readonly string[];
}

export type Exported = Pick<ExportResult, 'written' | 'notes'>;

/** It gets a project that has no errors. */
type Exporter = (compiled: Compiled, options: ExportOptions) => Promise<Exported>;

const exporters: Readonly<Record<ExportOptions['format'], () => Promise<Exporter>>> = {
  dbt: async () => (await import('./dbt.ts')).exportDbt,
  sheet: async () => (await import('./sheet.ts')).exportSheet,
  meta: async () => (await import('./meta.ts')).exportMeta,
  odcs: async () => (await import('./odcs.ts')).exportOdcs,
  airflow: async () => (await import('./airflow.ts')).exportAirflow,
  openlineage: async () => (await import('./openlineage.ts')).exportOpenLineage,
};

export async function exportModel(options: ExportOptions): Promise<ExportResult> {
  const { format, certified } = options;
  if (!Object.hasOwn(exporters, format))
    throw new UsageError(`There is no format \`${format}\`.`, `Write one of ${Object.keys(exporters).join(', ')}.`);
  if (options.out === '') throw new UsageError('--out needs a path.');
  if (options.modelsOnly && format !== 'dbt') throw new UsageError('--models-only is for `export dbt`.');
  if (format !== 'airflow' && (options.schedule ?? certified ?? options.params) !== undefined)
    throw new UsageError('--schedule, --certified and --param are only for `export airflow`.');
  if (format === 'airflow' && options.url !== undefined)
    throw new UsageError(
      'A DAG does not hold --url, which may have a password or a path of this machine in it.',
      'Add an environment for that warehouse, and name it with --env.',
    );
  if (format === 'meta' && options.out !== undefined)
    throw new UsageError(
      '`export meta` writes into the warehouse, so it has no --out.',
      'Name another database with --url.',
    );
  const compiled = await (certified === undefined || certified === false
    ? compile(options)
    : compileCertified(options, certified === true ? undefined : certified));
  const { ok, diagnostics } = compiled;
  if (!ok) return { ok, diagnostics, written: [], notes: [] };
  return { ok, diagnostics, ...(await (await exporters[format]())(compiled, options)) };
}
