import { statSync } from 'node:fs';
import { join, parse, resolve } from 'node:path';
import type { Imported, ImportNote } from '../../formats/definitions.ts';
import { yamlText } from '../../formats/yaml/write.ts';
import { unreported } from '../../model/diagnostic.ts';
import { MapwrightError, UsageError } from '../../model/errors.ts';
import { withoutPasswords } from '../../model/passwords.ts';
import { check } from '../check/check.ts';
import { refuseTaken, writeWhole } from '../output/write-whole.ts';
import { readSettingsFile } from '../project/project-files.ts';
import type { CheckResult, ProjectOptions } from '../results.ts';
import { type ImportRequest, importerFor } from './importers.ts';

export interface ImportOptions extends ProjectOptions {
  /** A file, a folder or a URL. A path is from the working directory. */
  readonly from: string;
  /** The name of the file under `model/`, without `.yaml`. That of `from` by default. */
  readonly name?: string;
  /** Replaces that file if it is there. */
  readonly force?: boolean;
  /** The system that wrote a DDL script, which is told from the script by default. */
  readonly dialect?: ImportRequest['dialect'];
  /** The schemas of a database whose tables are imported, even if it has meta tables. */
  readonly schemas?: readonly string[];
}

/** `diagnostics` are those of the project afterwards. Work that is left does not make `ok` false. */
export interface ImportResult extends CheckResult, Pick<Imported, 'counts'> {
  /** From the project folder. */
  readonly file: string;
  readonly notes: readonly ImportNote[];
}

const isUrl = (from: string) => /^[a-z][a-z0-9+]+:\/\//i.test(from);

/** A URL gives its database's name, and nothing else of it is kept. */
function labelOf(from: string): string {
  if (!isUrl(from)) return parse(resolve(from)).base;
  return /^[^/]*\/\/[^/]*\/([\w-]+)(?:\?|$)/.exec(from)?.[1] ?? 'database';
}

function fileFor({ name }: ImportOptions, label: string): string {
  if (name !== undefined && !/^[\p{L}\p{M}\p{N}_][\p{L}\p{M}\p{N}_.-]*$/u.test(name))
    throw new UsageError(`\`${name}\` cannot be the name of a file.`, 'Use letters, digits, `_` and `-`.');
  const stem = parse(label).name.replace(/[^\p{L}\p{M}\p{N}_.-]+/gu, '_');
  return `model/${name ?? (stem.replace(/^[._]+/, '') || 'imported')}.yaml`;
}

export async function importModel(options: ImportOptions): Promise<ImportResult> {
  const root = resolve(options.dir ?? '.');
  readSettingsFile(root, unreported);
  const { from } = options;
  const found = isUrl(from) ? undefined : statSync(from, { throwIfNoEntry: false });
  if (!found && !isUrl(from)) throw new MapwrightError(`There is no file or folder ${withoutPasswords(from)}.`);
  const label = labelOf(from);
  const file = fileFor(options, label);
  if (!options.force) refuseTaken(root, file);

  const kind: ImportRequest['kind'] = !found ? 'url' : found.isDirectory() ? 'folder' : 'file';
  const schemas = options.schemas?.length ? options.schemas : undefined;
  const request: ImportRequest = {
    root,
    kind,
    from: found ? resolve(from) : from,
    label,
    file,
    schemas,
    dialect: options.dialect,
  };
  const { definitions, notes, counts } = await (await importerFor(request))(request);
  const sections = Object.entries(definitions).filter(([, section]) => section.size > 0);
  if (sections.length === 0) {
    const reasons = notes.slice(0, 3).map(({ where, message }) => `${where}: ${message}`);
    throw new MapwrightError(`${label} has nothing to import.`, reasons.join('\n') || undefined);
  }
  writeWhole(join(root, file), yamlText(new Map(sections), [`Imported from ${label}.`]));
  return { ok: true, diagnostics: (await check(options)).diagnostics, file, counts, notes };
}
