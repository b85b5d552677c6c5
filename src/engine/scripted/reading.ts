import { MapwrightError } from '../../model/errors.ts';
import type { Dialect } from '../../sql/dialect.ts';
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
  const { dialect, path, isGlob } = scripting;
  // DuckDB takes a leading `~` for the home folder.
  const local = path.startsWith('~') ? `./${path}` : path;
  if (!isGlob) return { argument: dialect.text(literalGlob(local)), wanted: 'true' };
  if (/[{(!\\]|\[[\^:]|[*?[].*\/\.|(^|\/)\.[^/]*[*?[]/.test(path))
    throw unscriptable(scripting, 'DuckDB reads this glob differently', 'Use only `*`, `**`, `?` and `[a-z]` in it');
  const fixed = [...local.replace(/[^/]*[*?[].*/s, '')].length;
  return {
    argument: dialect.text(local),
    wanted: `not regexp_matches(substr(filename, ${fixed + 1}), '(^|[/\\\\])(\\.|~\\$[^/\\\\]*$)')`,
  };
}

export const duckDbFileName = ({ dialect, path, isGlob }: Scripting): string =>
  isGlob ? "regexp_replace(replace(filename, '\\', '/'), '^\\./', '')" : dialect.text(path);
