import { existsSync, readdirSync, statSync } from 'node:fs';
import { basename, dirname, resolve } from 'node:path';
import type { GlobOptions } from 'tinyglobby';
import { isClusterPath } from '../../model/cluster-path.ts';
import { MapwrightError } from '../../model/errors.ts';
import { type FileFormat, formatOf, hasWildcard } from '../../model/file-format.ts';
import { pathFrom } from '../../model/file-names.ts';
import { accentForms, nearest } from '../../model/names.ts';
import { withoutPasswords } from '../../model/passwords.ts';
import type { FileRequest } from '../warehouse.ts';
import type { DataFile } from './reading.ts';

/** The names of what programs leave beside data: `~$a.xlsx`, `._a.csv`, `.DS_Store`, `.a.csv.crc`, `.~lock.a.csv#`. */
export const clutter = /^(?:~\$|\._|\.[^.]*$|\..*(?:\.crc|\.swp|#)$)/;

/** A folder and a file that came from different machines may differ in how their accents are saved. */
function spellingsOf(pattern: string): string[] {
  const cut = pattern.lastIndexOf('/') + 1;
  const names = accentForms(pattern.slice(cut));
  return accentForms(pattern.slice(0, cut)).flatMap((folder) => names.map((name) => folder + name));
}

const isInHiddenFolder = (name: string, pattern: string) =>
  name
    .split('/')
    .slice(0, -1)
    .some((folder) => /^\.[^.]/.test(folder) && !pattern.split('/').includes(folder));

/** On a Mac, /Volumes is a folder of this machine. */
export const isOnCluster = (path: string): boolean =>
  isClusterPath(path) && !(path.startsWith('/') && existsSync('/Volumes'));

/** The file that a source names, or else those that its glob matches, in order of name. */
export async function matchingFiles({ root, settings }: FileRequest): Promise<DataFile[]> {
  const pattern = settings.path.value;
  if (isOnCluster(pattern)) {
    throw new MapwrightError(
      `${withoutPasswords(pattern)} is a path on a cluster, which only Spark reads.`,
      'Use an environment with `engine: spark`, or give a path from the project folder.',
    );
  }
  const fileAt = (path: string) => ({ name: pathFrom(root, path), path });
  const spellings = spellingsOf(pattern);
  const literal = spellings.map((each) => resolve(root, each)).find(existsSync);
  if (literal && statSync(literal).isDirectory()) {
    const example = `${pattern.replace(/\/$/, '')}/*.csv`;
    throw new MapwrightError(`${pattern} is a folder.`, `To read the files in it, write a glob: \`file: ${example}\`.`);
  }
  if (literal) return [fileAt(literal)];

  const { glob } = await import('tinyglobby');
  const matching = async (options: GlobOptions) =>
    (await glob(spellings, { cwd: resolve(root), absolute: true, expandDirectories: false, ...options }))
      .filter((path) => !clutter.test(basename(path)))
      .sort()
      .map((path) => fileAt(resolve(path)));
  const [files, loosely] = await Promise.all([matching({}), matching({ dot: true, caseSensitiveMatch: false })]);
  const taken = new Set(files.map(({ name }) => name));
  const missed = loosely.find(({ name }) => !taken.has(name) && !isInHiddenFolder(name, pattern));
  if (missed) {
    const cause = basename(missed.name).startsWith('.') ? 'its name starts with a dot' : 'its letter case differs';
    throw new MapwrightError(
      `${pattern} would leave out ${missed.name}, only because ${cause}.`,
      'Rename the file if its rows belong to the source, or else move it away.',
    );
  }
  return files;
}

function absenceHint({ root, source, settings }: FileRequest): string {
  const pattern = settings.path.value;
  if (/[\\\p{Cc}]/u.test(pattern)) return `In \`file\` of ${source}, write / between folders, on Windows too.`;
  const [folder, name] = [resolve(root, dirname(pattern)), basename(pattern)];
  const beside = existsSync(folder) && statSync(folder).isDirectory() ? readdirSync(folder) : [];
  // Windows hides the last ending, so that `a.csv.txt` shows as `a.csv`.
  const near = beside.find((each) => each.startsWith(`${name}.`)) ?? nearest(name, beside);
  const cause = near === undefined ? 'Paths start from the project folder.' : `That folder has ${near}.`;
  return `Check \`file\` of ${source}. ${cause}`;
}

/** As `matchingFiles`, where there must be one. */
export async function findFiles(request: FileRequest): Promise<DataFile[]> {
  const files = await matchingFiles(request);
  if (files.length > 0) return files;
  const pattern = request.settings.path.value;
  throw new MapwrightError(
    hasWildcard(pattern) ? `No file matches ${pattern}.` : `The file ${pattern} does not exist.`,
    absenceHint(request),
  );
}

function readableFormat({ name }: Pick<DataFile, 'name'>): FileFormat {
  if (/\.(xls|xlsb|ods|numbers)$/i.test(name))
    throw new MapwrightError(
      `${name} is a kind of workbook that cannot be read.`,
      'Save it as .xlsx or as CSV. If it is text under that name, as from SAP, rename it to .txt.',
    );
  if (/\.(zip|7z|bz2|xz|zst)$/i.test(name))
    throw new MapwrightError(`${name} is compressed in a way that cannot be read.`, 'Unpack it, or use gzip (.gz).');
  return formatOf(name);
}

export function commonFormat(files: readonly Pick<DataFile, 'name'>[]): FileFormat {
  const formats = files.map(readableFormat);
  const [first = 'csv'] = formats;
  const other = files[formats.findIndex((format) => format !== first)];
  if (!other) return first;
  throw new MapwrightError(
    `${files[0]?.name} and ${other.name} are in different formats.`,
    'Narrow the glob in `file` to one format, and `union` a second source for the other.',
  );
}
