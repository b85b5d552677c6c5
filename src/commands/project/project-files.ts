import { type Dirent, existsSync, readdirSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { getBOMEncoding } from '@exodus/bytes/encoding-lite.js';
import type { SheetFile } from '../../formats/sheet/grid.ts';
import { yamlLimits } from '../../formats/yaml/limits.ts';
import { settingsPath } from '../../formats/yaml/read.ts';
import type { Report } from '../../model/diagnostic.ts';
import { MapwrightError } from '../../model/errors.ts';
import { withoutPasswords } from '../../model/passwords.ts';
import type { Position, SourceFile } from '../../model/position.ts';

export const yamlName = /\.ya?ml$/i;
export const sheetName = /\.(?:xlsx|xlsm|xlsb|xls|ods|csv|tsv)$/i;
/** Hidden files, and the locks and drafts of Office and Emacs. */
export const ignoredName = /^(?:\.|~\$|#.*#$)/;

export function startOf(path: string): Position {
  return { file: { path, text: '' }, start: 0, end: 0 };
}

export function reportUnreadable(path: string, error: unknown, report: Report): void {
  const code = error instanceof Error && 'code' in error ? error.code : undefined;
  if (typeof code !== 'string') throw error;
  const causes: Record<string, string> = {
    ENOENT: 'it is a link to something that does not exist',
    ELOOP: 'it is a link that leads back to itself',
    EACCES: 'permission is denied',
    ENOTDIR: 'it is not a folder',
  };
  report('invalid-value', startOf(path), `\`${path}\` cannot be read: ${causes[code] ?? code}.`);
}

export function decode(path: string, bytes: Uint8Array, report: Report): SourceFile {
  const encoding = getBOMEncoding(bytes) ?? 'utf-8';
  try {
    return { path, text: new TextDecoder(encoding, { fatal: true }).decode(bytes) };
  } catch {
    // The error stops any run. The text only shows where the bytes are, and keeps the file's names known.
    const file = { path, text: new TextDecoder(encoding).decode(bytes) };
    const start = Math.max(0, file.text.indexOf('\uFFFD'));
    const message = `This file has bytes that are not valid ${encoding.toUpperCase()}.`;
    report('syntax', { file, start, end: start + 1 }, message, 'Save it with the encoding UTF-8.');
    return file;
  }
}

function readBytes(dir: string, path: string, report: Report): Uint8Array | undefined {
  try {
    const location = `${dir}/${path}`;
    const stats = statSync(location);
    if (!stats.isFile()) report('invalid-value', startOf(path), `\`${path}\` is not a file.`);
    else if (stats.size > yamlLimits.fileBytes) {
      const message = `\`${path}\` is larger than ${yamlLimits.fileBytes / 2 ** 20} MiB.`;
      report('too-large', startOf(path), message, 'Split it into several files under `model/`.');
    } else return readFileSync(location);
  } catch (error) {
    reportUnreadable(path, error, report);
  }
  return undefined;
}

export const diagramsFolder = 'diagrams';

/** The files in a folder of the project, at any depth, in order. */
export function pathsUnder(dir: string, top: string, report: Report): string[] {
  const paths: string[] = [];
  // Links can lead to one folder twice, or in a circle.
  const visited = new Set<string>();
  const visit = (path: string, entry?: Dirent) => {
    try {
      const isFolder = !entry || (entry.isSymbolicLink() ? statSync(join(dir, path)) : entry).isDirectory();
      if (!isFolder) return void paths.push(path);
      const folder = realpathSync.native(join(dir, path));
      if (visited.has(folder)) return;
      visited.add(folder);
      for (const child of readdirSync(folder, { withFileTypes: true })) {
        if (!ignoredName.test(child.name)) visit(`${path}/${child.name}`, child);
      }
    } catch (error) {
      reportUnreadable(path, error, report);
    }
  };
  if (existsSync(join(dir, top))) visit(top);
  return paths.sort();
}

function whereProjectIs(dir: string): string {
  if (existsSync(join(dir, 'mapwright.yml'))) return `Rename \`mapwright.yml\` to \`${settingsPath}\`.`;
  const above = ['..', '../..'].map((up) => join(dir, up)).find((folder) => existsSync(join(folder, settingsPath)));
  if (above) return `There is one in a folder above. Go there, or add \`-C ${withoutPasswords(above)}\`.`;
  return 'Name the project folder with `-C DIR`, or start a project with `mapwright init`.';
}

/** `mapwright.yaml` alone, unless it cannot be read. */
export function readSettingsFile(dir: string, report: Report): SourceFile[] {
  if (!existsSync(join(dir, settingsPath))) {
    const hint = whereProjectIs(dir);
    throw new MapwrightError(`There is no \`${settingsPath}\` in ${withoutPasswords(resolve(dir))}.`, hint);
  }
  const bytes = readBytes(dir, settingsPath, report);
  return bytes ? [decode(settingsPath, bytes, report)] : [];
}

export interface ProjectFiles {
  /** `mapwright.yaml`, then those under `model/` in the order of their paths. */
  readonly yaml: readonly SourceFile[];
  readonly sheets: readonly SheetFile[];
}

export function readProjectFiles(dir: string, report: Report): ProjectFiles {
  const yaml = readSettingsFile(dir, report);
  const sheets: SheetFile[] = [];
  for (const path of pathsUnder(dir, 'model', report)) {
    const isSheet = sheetName.test(path);
    const bytes = isSheet || yamlName.test(path) ? readBytes(dir, path, report) : undefined;
    if (bytes && isSheet) sheets.push({ path, bytes });
    else if (bytes) yaml.push(decode(path, bytes, report));
  }
  return { yaml, sheets };
}
