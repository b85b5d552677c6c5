import { existsSync, statSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import type { CheckedSource } from '../../check/checked.ts';
import { qualifiersOf } from '../../check/directory.ts';
import { matchingFiles } from '../../engine/files/find-files.ts';
import { settingsPath } from '../../formats/yaml/read.ts';
import { MapwrightError, UsageError } from '../../model/errors.ts';
import { pathFrom } from '../../model/file-names.ts';
import { caseless, nameKey, suggest } from '../../model/names.ts';
import { withoutPasswords } from '../../model/passwords.ts';
import { compile } from '../check/check.ts';
import { profileFile, requestFor } from './file.ts';
import { refuseClusterFile } from './files.ts';
import type { ProfileOptions, ProfileResult } from './results.ts';

/** The full path of a file or a glob, if there is such a file. */
async function locate(of: string, root: string): Promise<string | undefined> {
  for (const folder of new Set([resolve('.'), root])) {
    const path = resolve(folder, of);
    if (statSync(path, { throwIfNoEntry: false })?.isDirectory()) continue;
    if ((await matchingFiles(requestFor(folder, of))).length > 0) return path;
  }
  return undefined;
}

function projectAround(folder: string): string | undefined {
  if (existsSync(join(folder, settingsPath))) return folder;
  return dirname(folder) === folder ? undefined : projectAround(dirname(folder));
}

const isLikeFile = (of: string) => /[\\/*]|\.(?:[ctp]sv|txt|gz|parquet|jsonl?|xlsx)$/i.test(of);

function notFound(of: string, root: string, sources: readonly CheckedSource[]): Error {
  if (statSync(resolve(root, of), { throwIfNoEntry: false })?.isDirectory())
    return new UsageError(
      `${of} is a folder.`,
      `To profile the files in it, write a glob in quotes: '${join(of, '*.csv')}'.`,
    );
  const hint = suggest(
    of,
    sources.map(({ name }) => name),
  );
  return isLikeFile(of)
    ? new MapwrightError(`No file matches ${withoutPasswords(of)}.`)
    : new UsageError(`There is no source or file \`${of}\`.`, hint);
}

export async function profile(options: ProfileOptions): Promise<ProfileResult> {
  const { of } = options;
  const dir = resolve(options.dir ?? '.');
  if (of === '') throw new UsageError('Name a source or a file.');
  refuseClusterFile(of);
  const path = await locate(of, dir);
  // A file can be profiled from anywhere, but the project that it lies in still says which columns are personal.
  const isProject = existsSync(join(dir, settingsPath));
  if (path === undefined && !isProject && isLikeFile(of)) throw notFound(of, dir, []);
  const isLoose = path !== undefined && !options.write && !isProject;
  const home = isLoose ? (projectAround(dirname(path)) ?? projectAround(dir)) : dir;
  const compiled = home === undefined ? undefined : await compile({ ...options, dir: home });
  const root = home ?? dir;

  const sources = isLoose ? [] : (compiled?.project.sources ?? []);
  const exact = sources.filter(({ name }) => caseless(name) === caseless(of));
  if (path !== undefined && exact.length === 0) return profileFile(root, pathFrom(root, path), compiled, options);
  if (compiled && !compiled.ok) {
    const nothing = {
      rows: 0,
      malformed: 0,
      approximate: false,
      keys: [],
      breaches: [],
      columns: [],
      notes: [],
      written: [],
    };
    return { ok: false, diagnostics: compiled.diagnostics, source: of, ...nothing };
  }
  const matching =
    exact.length > 0 ? exact : sources.filter(({ definition }) => qualifiersOf(definition).includes(nameKey(of)));
  const [source, another] = matching;
  if (!compiled || !source) throw notFound(of, root, sources);
  if (another) throw new UsageError(`\`${of}\` could be any of ${matching.map(({ name }) => name).join(', ')}.`);
  const misplaced = (['name', 'encoding', 'separator', 'sheet'] as const).find((key) => options[key] !== undefined);
  if (misplaced) throw new UsageError(`--${misplaced} is for a file, and \`${source.name}\` is a source.`);
  return (await import('./source.ts')).profileSource(compiled, source, options);
}
