import { MapwrightError } from '../../model/errors.ts';
import { accentForms } from '../../model/names.ts';
import type { Dialect } from '../../sql/dialect.ts';
import { clutter } from '../files/find-files.ts';
import { type DataFile, literalGlob, type Reader, type Reading } from '../files/reading.ts';

/** A file source that a script must read by itself. */
export interface Scripting extends Reader {
  readonly dialect: Dialect;
  /** Its path or glob from the project folder, with forward slashes. */
  readonly path: string;
  readonly isGlob: boolean;
  /** What is there at build time, which may be nothing. */
  readonly files: readonly DataFile[];
}

/** What a format makes of a source. */
export interface ScriptedReading extends Omit<Reading, 'select' | 'landed'> {
  /** Named queries. The last is `parsed`, with `d0`, `d1`, … for the declared columns, and `fileColumns`. */
  readonly queries: readonly string[];
  /** A test of the files as a whole, which raises an error or says whether there is any. */
  readonly proof?: string;
}

export function unscriptable({ request, dialect, path }: Scripting, cause: string, remedy: string): MapwrightError {
  return new MapwrightError(
    `A ${dialect.name} script cannot read ${path}, the file of ${request.source}: ${cause}.`,
    `${remedy}, or load it with \`mapwright run\`.`,
  );
}

export const named = (name: string, ...lines: readonly string[]): string => `${name} as (\n  ${lines.join('\n  ')}\n)`;

/** A boolean that raises an error about the file that is named in the column `_file`. */
export function complaint({ dialect }: Scripting, problem: string): string {
  const message = `_file || ${dialect.text(` ${problem}`)}`;
  return dialect.name === 'duckdb' ? `error(${message})` : `cast(${message} || left(random()::text, 0) as boolean)`;
}

/** The files as DuckDB's readers take them, and a test on `filename` that leaves out those that `run` does. */
export function duckDbFiles(scripting: Scripting): { readonly argument: string; readonly wanted: string } {
  const { dialect, path, isGlob, files } = scripting;
  // DuckDB takes a leading `~` for the home folder.
  const local = path.startsWith('~') ? `./${path}` : path;
  if (!isGlob) return { argument: dialect.text(literalGlob(local)), wanted: 'true' };
  if (/[{(!\\]|\[[\^:]|[*?[].*\/\.|(^|\/)\.[^/]*[*?[]/.test(path))
    throw unscriptable(scripting, 'DuckDB reads this glob differently', 'Use only `*`, `**`, `?` and `[a-z]` in it');
  const keepsAccents = ({ name }: DataFile) => name === name.normalize(path === path.normalize() ? 'NFC' : 'NFD');
  if (accentForms(path).length > 1 && !files.every(keepsAccents))
    throw unscriptable(scripting, 'a file that it matches has its accents saved in another way', 'Rename the file');
  const fixed = [...local.replace(/[^/]*[*?[].*/s, '')].length;
  const inHiddenFolder = `regexp_matches(substr(filename, ${fixed + 1}), '(^|[/\\\\])\\..*[/\\\\]')`;
  const hidden = dialect.text(' starts with a dot. Rename it if its rows belong to the source, or else move it away.');
  return {
    argument: dialect.text(local),
    wanted: `case when ${inHiddenFolder} or regexp_matches(parse_filename(filename), ${dialect.text(clutter.source)}) then false
    when starts_with(parse_filename(filename), '.') then error(filename || ${hidden}) else true end`,
  };
}

export const duckDbFileName = ({ dialect, path, isGlob }: Scripting): string =>
  isGlob ? "regexp_replace(replace(filename, '\\', '/'), '^\\./', '')" : dialect.text(path);
