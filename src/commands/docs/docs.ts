import { join, resolve } from 'node:path';
import { MapwrightError, UsageError } from '../../model/errors.ts';
import { fileName } from '../../model/file-names.ts';
import { compile } from '../check/check.ts';
import { type AddFile, isPlainFolder, writeFolders } from '../output/build-folder.ts';
import { readManifest } from '../output/build-manifest.ts';
import type { CheckResult, LoadOptions, ProjectOptions } from '../results.ts';
import { lastRuns } from './runs.ts';
import { projectFiles, sqlWherePossible, wholeSite } from './site.ts';

export interface DocsOptions extends ProjectOptions, Pick<LoadOptions, 'params'> {
  /** The site's folder. By default it is `build/site/<env>` in the project. */
  readonly out?: string | undefined;
}

export interface DocsResult extends CheckResult {
  /** The page to open. It is null if the project has errors. */
  readonly index: string | null;
  /** Why the site shows no run, if it shows none. */
  readonly no_runs: string | null;
}

export async function docs(options: DocsOptions): Promise<DocsResult> {
  if (options.out === '') throw new UsageError('--out needs the name of a folder.');
  const compiled = await compile(options);
  const { ok, diagnostics, root, env } = compiled;
  if (!ok) return { ok, diagnostics, index: null, no_runs: null };

  const dir = options.out === undefined ? join(root, 'build', 'site', fileName(env)) : resolve(options.out);
  if (options.out === undefined && isPlainFolder(join(root, 'build'))) isPlainFolder(join(root, 'build', 'site'));
  const earlier = isPlainFolder(dir) ? readManifest(dir) : undefined;
  if (earlier?.size && !earlier.has('index.html'))
    throw new MapwrightError(`${dir} holds what another command wrote.`, 'Name another folder with --out.');

  const files = projectFiles(compiled, await sqlWherePossible(compiled, options));
  const { runs, reason } = await lastRuns(compiled);
  const fill = (add: AddFile) => {
    for (const { path, content } of wholeSite(files, compiled, runs)) add(path, content);
  };
  await writeFolders([{ dir, fill }]);
  return { ok, diagnostics, index: join(dir, 'index.html'), no_runs: reason };
}
