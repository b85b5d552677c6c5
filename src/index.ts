import type { CertifyOptions, CertifyResult } from './commands/certify.ts';
import type { CheckOptions, LiveCheckResult } from './commands/check/check.ts';
import type { WatchOptions } from './commands/check/watch.ts';
import type { DiffOptions, DiffResult } from './commands/diff.ts';
import type { DocsOptions, DocsResult } from './commands/docs/docs.ts';
import type { ServeDocsOptions } from './commands/docs/serve.ts';
import type { ExportOptions, ExportResult } from './commands/export/export.ts';
import type { ImportOptions, ImportResult } from './commands/import/import.ts';
import type { InitOptions, InitResult } from './commands/init/init.ts';
import type { LineageOptions, LineageResult } from './commands/lineage.ts';
import { checked } from './commands/options.ts';
import type { ProfileOptions, ProfileResult } from './commands/profile/results.ts';
import type { ReconcileOptions, ReconcileResult } from './commands/reconcile/results.ts';
import type {
  BuildOptions,
  BuildResult,
  PreviewOptions,
  PreviewResult,
  QueryOptions,
  ReadyOptions,
  ReadyResult,
  RunOptions,
  RunResult,
  Table,
} from './commands/results.ts';
import type { RollbackOptions, RollbackResult } from './commands/rollback.ts';
import type { SyncEveryOptions, SyncOptions, SyncResult } from './commands/sync/results.ts';
import type { TestOptions, TestResult } from './commands/test/results.ts';

export type { CertifyOptions, CertifyResult } from './commands/certify.ts';
export type { CheckOptions, LiveCheckResult } from './commands/check/check.ts';
export type { WatchOptions } from './commands/check/watch.ts';
export type { Change, DiffOptions, DiffResult } from './commands/diff.ts';
export type { DocsOptions, DocsResult } from './commands/docs/docs.ts';
export type { ServeDocsOptions } from './commands/docs/serve.ts';
export type { ExportOptions, ExportResult } from './commands/export/export.ts';
export type { ImportOptions, ImportResult } from './commands/import/import.ts';
export type { InitOptions, InitResult } from './commands/init/init.ts';
export type { LineageLine, LineageOptions, LineageResult } from './commands/lineage.ts';
export type * from './commands/profile/results.ts';
export type * from './commands/reconcile/results.ts';
export type * from './commands/results.ts';
export type { RollbackOptions, RollbackResult, RolledBackTarget } from './commands/rollback.ts';
export type * from './commands/sync/results.ts';
export type * from './commands/test/results.ts';
export type { Cell } from './engine/warehouse.ts';
export type { ImportNote } from './formats/definitions.ts';
export type { Diagnostic, DiagnosticCode, Severity } from './model/diagnostic.ts';
export { MapwrightError, UsageError } from './model/errors.ts';

// Each command is loaded when it is first called, so that a check never pays for the planner or an engine.

/** Writes a small project that runs as it is. It never overwrites a file. */
export async function init(options: InitOptions = {}): Promise<InitResult> {
  return (await import('./commands/init/init.ts')).init(checked('init', options));
}

/** Finds every error and warning of a project, without a warehouse or data unless `live` is set. */
export async function check(options: CheckOptions = {}): Promise<LiveCheckResult> {
  return (await import('./commands/check/check.ts')).check(checked('check', options));
}

/** Says whether a project is complete enough for production, and names all that it lacks. */
export async function ready(options: ReadyOptions = {}): Promise<ReadyResult> {
  return (await import('./commands/ready.ts')).ready(checked('ready', options));
}

/** Stores a model that is READY under the next number, with a fingerprint for each target. */
export async function certify(options: CertifyOptions): Promise<CertifyResult> {
  return (await import('./commands/certify.ts')).certify(checked('certify', options, 'by'));
}

/** Classes each change since a certified model or a git ref, with what it affects. It opens no warehouse. */
export async function diff(options: DiffOptions = {}): Promise<DiffResult> {
  return (await import('./commands/diff.ts')).diff(checked('diff', options));
}

/** Checks a project now and after every save, until `signal` aborts. */
export async function watch(options: WatchOptions): Promise<void> {
  return (await import('./commands/check/watch.ts')).watch(checked('watch', options, 'onResult'));
}

/** Checks a project, then loads its targets in dependency order. */
export async function run(options: RunOptions = {}): Promise<RunResult> {
  return (await import('./commands/run/run.ts')).run(checked('run', options));
}

/** Compares what the certified and the current mapping give on today's inputs, and changes no target. */
export async function reconcile(options: ReconcileOptions = {}): Promise<ReconcileResult> {
  return (await import('./commands/reconcile/reconcile.ts')).reconcile(checked('reconcile', options));
}

/** Undoes the project's latest run, or says what cannot be undone and changes nothing. */
export async function rollback(options: RollbackOptions = {}): Promise<RollbackResult> {
  return (await import('./commands/rollback.ts')).rollback(checked('rollback', options));
}

/** Gives the rows and faults that a run of one target would produce, and writes nothing. */
export async function preview(options: PreviewOptions): Promise<PreviewResult> {
  return (await import('./commands/preview.ts')).preview(checked('preview', options, 'target'));
}

/** Runs the examples of functions and the tests of mappings, on scratch data. */
export async function test(options: TestOptions = {}): Promise<TestResult> {
  return (await import('./commands/test/test.ts')).test(checked('test', options));
}

/** Writes a project's SQL, and scripts that load it without Mapwright. It opens no warehouse. */
export async function build(options: BuildOptions = {}): Promise<BuildResult> {
  return (await import('./commands/build.ts')).build(checked('build', options));
}

/** Writes the documentation site, with the last run if the warehouse can be read. */
export async function docs(options: DocsOptions = {}): Promise<DocsResult> {
  return (await import('./commands/docs/docs.ts')).docs(checked('docs', options));
}

/** Serves the documentation site on 127.0.0.1 and updates it after every save, until `signal` aborts. */
export async function serveDocs(options: ServeDocsOptions = {}): Promise<void> {
  return (await import('./commands/docs/serve.ts')).serveDocs(checked('serveDocs', options));
}

/** Copies the project's Notion databases and Google spreadsheets to `model/`, then checks it. */
export async function sync(options: SyncOptions = {}): Promise<SyncResult> {
  return (await import('./commands/sync/sync.ts')).sync(checked('sync', options));
}

/** Syncs now and after every pause, until `signal` aborts. */
export async function syncEvery(options: SyncEveryOptions): Promise<void> {
  return (await import('./commands/sync/sync.ts')).syncEvery(checked('syncEvery', options, 'every', 'onResult'));
}

/** Measures the columns of a source or a file. It stores the profile of a source, and can draft a source from a file. */
export async function profile(options: ProfileOptions): Promise<ProfileResult> {
  return (await import('./commands/profile/profile.ts')).profile(checked('profile', options, 'of'));
}

/** Turns what another tool or team wrote into one YAML file under `model/`. */
export async function importModel(options: ImportOptions): Promise<ImportResult> {
  return (await import('./commands/import/import.ts')).importModel(checked('importModel', options, 'from'));
}

/** Writes the project in another tool's format. */
export async function exportModel(options: ExportOptions): Promise<ExportResult> {
  return (await import('./commands/export/export.ts')).exportModel(checked('exportModel', options, 'format'));
}

/** Says what a column, a dataset, a metric or a product comes from and feeds. It opens no warehouse. */
export async function lineage(options: LineageOptions): Promise<LineageResult> {
  return (await import('./commands/lineage.ts')).lineage(checked('lineage', options, 'name'));
}

/** Runs read-only SQL in the warehouse and gives all of its rows. */
export async function query(options: QueryOptions): Promise<Table> {
  return (await import('./commands/query.ts')).query(checked('query', options, 'sql'));
}

/** Runs read-only SQL in the warehouse and gives its rows in batches, of which there is at least one. */
export async function* queryBatches(options: QueryOptions): AsyncIterable<Table> {
  yield* (await import('./commands/query.ts')).queryBatches(checked('queryBatches', options, 'sql'));
}
export type * from './plan/reconcile/sides.ts';
export type * from './run/reconcile/results.ts';
export type * from './run/results.ts';
export type * from './run/testing/results.ts';
