import type { Relation } from '../../model/stored.ts';
import type { Type } from '../../model/type.ts';
import { quoteText } from '../../sql/duckdb/quote.ts';
import type { FileRequest, Session } from '../warehouse.ts';
import type { Scratch } from './scratch.ts';

/** What a file source is read with. The session is an embedded DuckDB's, and its temporary tables end with the read. */
export interface Reader {
  readonly request: FileRequest;
  readonly session: Session;
  readonly scratch: Scratch;
}

export interface DataFile {
  /** The path from the project folder, with forward slashes. */
  readonly name: string;
  /** Where its bytes are: the file itself, or a temporary copy in UTF-8. */
  readonly path: string;
}

/** The column names of one file, and which of them each declared column is, by its place among the declared. */
export interface Heading {
  readonly file: string;
  readonly headers: readonly string[];
  readonly places: readonly (number | undefined)[];
}

/** What a format makes of its files. */
export interface Reading extends Pick<Relation, 'cells' | 'nativeDates' | 'malformed'> {
  /** Selects `d0`, `d1`, … for the declared columns, and those of `fileColumns` that apply. */
  readonly select: string;
  readonly headings: readonly Heading[];
  /** Of the declared columns. Text if absent. */
  readonly types?: readonly Type[];
  /** The query reads scratch tables, so there is nothing to gain from storing its result. */
  readonly landed?: boolean;
}

/** DuckDB's readers take each path for a glob. */
export const literalGlob = (path: string) => path.replace(/[*?[]/g, '[$&]');

export function pathList(files: readonly DataFile[]): string {
  return `[${files.map(({ path }) => quoteText(literalGlob(path))).join(', ')}]`;
}

/** The name of the file that a row is from, given the reader's `file_index`. */
export function fileNameSql(files: readonly DataFile[]): string {
  const names = files.map(({ name }) => quoteText(name));
  return names.length === 1 ? names.join('') : `[${names.join(', ')}][file_index::bigint + 1]`;
}

export function unionAll(selects: readonly string[]): string {
  return selects.map((select) => `(${select})`).join(' union all ');
}
