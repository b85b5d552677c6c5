import { join } from 'node:path';
import type { CheckedSource } from '../../check/checked.ts';
import { findFiles } from '../../engine/files/find-files.ts';
import type { FileRequest, OwnHeading } from '../../engine/warehouse.ts';
import { separatorNames } from '../../formats/yaml/shapes/scalars.ts';
import { keysOfHeaders } from '../../model/blank-headers.ts';
import { DataError, MapwrightError, present, UsageError } from '../../model/errors.ts';
import { isSeparator } from '../../model/file-format.ts';
import { caseless } from '../../model/names.ts';
import { placeOf } from '../../model/position.ts';
import type { FileSettings } from '../../model/project.ts';
import { draftText, sourceNameFor } from '../../profile/draft.ts';
import { headerKeys, levelByHeader, personalFields } from '../../profile/personal.ts';
import { hiding } from '../../profile/profile.ts';
import type { Field } from '../../rule/expr.ts';
import { type Compiled, check } from '../check/check.ts';
import { refuseTaken, writeWhole } from '../output/write-whole.ts';
import { startOf } from '../project/project-files.ts';
import { closing, openEmbedded, readersOf } from './files.ts';
import type { ProfileOptions, ProfileResult } from './results.ts';
import { storeProfile } from './stored.ts';
import { type Found, profileUndeclared } from './undeclared.ts';

const given = (value: string) => ({ ...startOf(''), value });

export function requestFor(root: string, path: string, source = sourceNameFor(path)): FileRequest {
  return { root, source, settings: { path: given(path) }, columns: [], decimal: '.', numbered: false };
}

/** What the options say, and else what a source of the same file says. */
function settingsOf(
  path: string,
  { encoding, separator, sheet }: ProfileOptions,
  [reader]: readonly CheckedSource[],
): FileSettings {
  const mark = separator === undefined ? undefined : (separatorNames.get(separator.toLowerCase()) ?? separator);
  if (mark !== undefined && !isSeparator(mark))
    throw new UsageError('--separator takes `tab`, or up to four characters other than a quote or a line end.');
  return {
    ...reader?.definition.file,
    path: given(path),
    ...(encoding !== undefined && { encoding: given(encoding) }),
    ...(mark !== undefined && { separator: given(mark) }),
    ...(sheet !== undefined && { sheet: given(sheet) }),
  };
}

function refuseToDraft({ root, project }: Compiled, name: string, file: string, force: boolean | undefined): void {
  if (!/^[\p{L}\p{N}_][\p{L}\p{M}\p{N}_]*(?:\.[\p{L}\p{M}\p{N}_]+)*$/u.test(name))
    throw new UsageError(
      `\`${name}\` cannot be the name of a source.`,
      'Use letters, digits and `_`, with a point after a prefix.',
    );
  const names = [...project.sources, ...project.targets].map(({ definition }) => definition.name);
  const same = names.find((other) => caseless(other.value) === caseless(name) && other.file.path !== file);
  if (same)
    throw new MapwrightError(`\`${name}\` is defined already, at ${placeOf(same)}.`, 'Give another name with --name.');
  if (!force) refuseTaken(root, file);
}

/** If a personal column is not where it was declared to be, any column may be it, and the header may be a row of data. */
function requirePersonal(fields: readonly Field[], headings: readonly OwnHeading[]): void {
  for (const { file, headers } of headings) {
    const keys = keysOfHeaders(headers);
    const lost = fields.find((field) => !headerKeys(field).some((key) => keys.has(key)));
    if (!lost) continue;
    throw new MapwrightError(
      `A source reads the personal column \`${lost.name}\` from this file, but ${file} has no such header, so no column can be shown.`,
      'Give that column the `label` that the file uses.',
    );
  }
}

/** The readers' hints speak of a source, which this file does not have. */
function reworded(error: unknown, isDelicate: boolean): unknown {
  if (error instanceof DataError && isDelicate) return error.discreet;
  if (!(error instanceof MapwrightError)) return error;
  const hint = error.hint?.replace(/`(encoding|separator|sheet)` on the source/, '--$1');
  return hint === error.hint ? error : new MapwrightError(error.message, hint);
}

function drafted(
  { profile, notes, settings, notation, subjects }: Found,
  levelOf: (field: Field) => string | undefined,
): string {
  const { path, encoding, separator, sheet, trim } = settings;
  const keys = {
    file: path.value,
    encoding: encoding?.value,
    separator: separator?.value,
    sheet: sheet?.value,
    trim,
    decimal: notation?.decimal,
    thousands: notation?.thousands,
  };
  const columns = subjects.map((subject) => {
    const level = levelOf(subject.field);
    return level ? { ...subject, field: { ...subject.field, pii: [level] } } : subject;
  });
  return draftText(profile.source, keys, columns, [
    `Drafted from ${path.value}. The types are the narrowest that hold its values today.`,
    ...(profile.keys.length > 0 ? [`Candidate keys: ${profile.keys.map((key) => key.join(' + ')).join('; ')}.`] : []),
    ...notes.map(({ column, message }) => (column === null ? message : `${column}: ${message}`)),
  ]);
}

/** `path` is from `root`. There need be no project, unless a source is to be drafted. */
export async function profileFile(
  root: string,
  path: string,
  compiled: Compiled | undefined,
  options: ProfileOptions,
): Promise<ProfileResult> {
  const bare = requestFor(root, path, options.name);
  const file = `model/${bare.source}.yaml`;
  if (options.write) refuseToDraft(present(compiled), bare.source, file, options.force);
  const readers = compiled ? await readersOf(root, compiled.project, await findFiles(bare)) : [];
  const levels = compiled ? personalFields(compiled.project) : new Map<Field, string>();
  const personal = readers.flatMap(({ columns }) => columns.filter((field) => levels.has(field)));
  const levelOf = levelByHeader(personal, levels);
  // A target may name the source that is yet to be drafted. Any other mistake may have cost a column its `pii`.
  const isDoubtful =
    compiled?.diagnostics.some(({ severity, code }) => severity === 'error' && code !== 'unknown-name') ?? false;

  const request = { ...bare, settings: settingsOf(path, options, readers) };
  const warehouse = await openEmbedded(compiled?.project, options.env);
  const found = await closing(warehouse, options.signal, async () => {
    const headings = present(await warehouse.ownHeadings?.(request));
    requirePersonal(personal, headings);
    return profileUndeclared(warehouse, request, headings, options.approx === true);
  }).catch((error) => Promise.reject(reworded(error, personal.length > 0 || isDoubtful)));

  const hidden = new Set(found.subjects.flatMap(({ field }) => (isDoubtful || levelOf(field) ? field.name : [])));
  const profile = hiding(found.profile, (name) => hidden.has(name));
  const doubt =
    'No value is shown, because the project has errors, which may hide that a column is personal. See `mapwright check`.';
  const notes = isDoubtful ? [{ column: null, message: doubt }, ...found.notes] : found.notes;
  if (!options.write) return { ok: true, diagnostics: [], ...profile, notes, written: [] };
  writeWhole(join(root, file), drafted(found, levelOf));
  const written = [file, storeProfile(root, profile)];
  return { ok: true, diagnostics: (await check(options)).diagnostics, ...profile, notes, written };
}
