import { join, resolve } from 'node:path';
import { filesRead } from '../check/inputs.ts';
import { collectDiagnostics } from '../model/diagnostic.ts';
import { present, UsageError } from '../model/errors.ts';
import { fileName } from '../model/file-names.ts';
import { byKey } from '../model/order.ts';
import { type BuildInput, type BuiltFile, buildSql, InexpressibleTarget } from '../plan/scripts/build.ts';
import { type Compiled, compile } from './check/check.ts';
import { type AddFile, isPlainFolder, writeFolders } from './output/build-folder.ts';
import { tuneJitFor } from './project/jit.ts';
import { loadInputs, pastMoments } from './project/load-inputs.ts';
import { refuseTodos } from './project/todos.ts';
import type { BuildOptions, BuildResult } from './results.ts';

function refuseWrongUsage({ allEnvs, env, dialect, only, out }: BuildOptions): void {
  if (allEnvs && env !== undefined)
    throw new UsageError('--all-envs cannot be used with --env.', 'Leave one of them out.');
  if (dialect !== undefined && !['duckdb', 'postgres', 'spark', 'databricks', 'teradata'].includes(dialect))
    throw new UsageError(
      `There is no dialect \`${dialect}\`.`,
      'Write duckdb, postgres, spark, databricks or teradata.',
    );
  if (only !== undefined && !['sql', 'docs'].includes(only))
    throw new UsageError(`There is no part \`${only}\`.`, 'Write --only sql or --only docs.');
  if (out === '') throw new UsageError('--out needs the name of a folder.');
}

/** The project as checked for each environment that is asked for, since engines allow different names. */
async function variantsOf(options: BuildOptions): Promise<[Compiled, ...Compiled[]]> {
  const first = await compile(options);
  const others = options.allEnvs && first.ok ? first.project.environments.slice(1) : [];
  return [first, ...(await Promise.all(others.map(({ name }) => compile({ ...options, env: name.value }))))];
}

async function scriptedFiles({ root, project, destination }: Compiled): Promise<BuildInput['files']> {
  const sources = filesRead(project);
  if (sources.size === 0 || !destination.dialect.can.readsFiles) return new Map();
  const { discreetFor, scriptFiles } = await import('./script-files.ts');
  return scriptFiles(root, sources, destination.dialect).catch((error) => Promise.reject(discreetFor(project, error)));
}

async function zipped(files: readonly [path: string, bytes: Uint8Array][]): Promise<Uint8Array> {
  const { zipSync } = await import('fflate');
  // A zip holds a wall-clock reading, so one made in the local zone is the same everywhere.
  const mtime = new Date(2000, 0, 1, 12);
  return zipSync(Object.fromEntries(files.toSorted(byKey)), { mtime });
}

async function buildInput(compiled: Compiled, options: BuildOptions): Promise<BuildInput> {
  const { project, destination } = compiled;
  return {
    dialect: destination.dialect,
    place: destination.place,
    param: loadInputs(project, { params: options.params }).param,
    allowDeletes: options.allowDeletes ?? false,
    ...pastMoments(options),
    files: await scriptedFiles(compiled),
  };
}

/** What a build holds beside its SQL. */
async function documentation(
  variant: Compiled,
  options: BuildOptions,
  models: Map<string, string>,
): Promise<Iterable<BuiltFile>[]> {
  const { project } = variant;
  const { lineageOf } = await import('../lineage/graph.ts');
  const { lineageJson } = await import('../lineage/json.ts');
  const graph = lineageOf(project);
  const { diagramFiles } = await import('../formats/drawio/write.ts');
  const { builtSite, sqlAmong, sqlWherePossible } = await import('./docs/site.ts');
  const sqlOf = options.only ? await sqlWherePossible(variant, options) : sqlAmong(models);
  return [
    [{ path: 'docs/lineage.json', content: lineageJson(project.name, graph) }],
    builtSite(variant, graph, sqlOf),
    diagramFiles(project),
  ];
}

async function fill(addFile: AddFile, variant: Compiled, options: BuildOptions): Promise<void> {
  const { project, env } = variant;
  const forZip: [string, Uint8Array][] = [];
  const models = new Map<string, string>();
  const add = (files: Iterable<BuiltFile>) => {
    for (const { path, content } of files) {
      addFile(path, content);
      if (!options.only && path.startsWith('models/')) models.set(path, content);
      if (options.zip) forZip.push([path, Buffer.from(content)]);
    }
  };
  if (options.only !== 'docs') add(buildSql(project, await buildInput(variant, options)));
  if (options.only !== 'sql') (await documentation(variant, options, models)).forEach(add);
  if (options.zip) addFile(`${fileName(`${project.name}-${env}`)}.zip`, await zipped(forZip));
}

export async function build(options: BuildOptions): Promise<BuildResult> {
  refuseWrongUsage(options);
  const variants = await variantsOf(options);
  const shown = variants.find(({ ok }) => !ok) ?? variants[0];
  const { ok, diagnostics, root } = shown;
  if (!ok) return { ok, diagnostics, builds: [] };
  refuseTodos(shown.project);
  // Translating is much work even for a short project.
  if (shown.destination.dialect.translation) tuneJitFor(Infinity);

  const out = options.out === undefined ? join(root, 'build') : resolve(options.out);
  if (options.out === undefined) isPlainFolder(out);
  const dirOf = ({ env }: Compiled) => join(out, fileName(env));
  try {
    const changes = await writeFolders(
      variants.map((variant) => ({ dir: dirOf(variant), fill: (add) => fill(add, variant, options) })),
    );
    const builds = variants.map((variant, at) => ({
      env: variant.env,
      dialect: variant.destination.dialect.name,
      dir: dirOf(variant),
      ...present(changes[at]),
    }));
    return { ok, diagnostics, builds };
  } catch (error) {
    if (!(error instanceof InexpressibleTarget)) throw error;
    const { report, sorted } = collectDiagnostics();
    // Only now, since it writes every rule once more.
    const { checkExpressible } = await import('../plan/scripts/expressible.ts');
    checkExpressible(shown.project, shown.destination.dialect, report);
    if (sorted().length === 0) report('not-in-dialect', error.target.definition.name, error.message, error.hint);
    return { ok: false, diagnostics: [...diagnostics, ...sorted()], builds: [] };
  }
}
