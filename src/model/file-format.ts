import { normalizeEncoding } from '@exodus/bytes/encoding-lite.js';
import { nameKey } from './names.ts';
import type { FileSettings } from './project.ts';

export type FileFormat = 'csv' | 'jsonLines' | 'parquet' | 'workbook';

/** What a data file holds, by the ending of its name. */
export function formatOf(name: string): FileFormat {
  if (/\.(?:parquet|pq)$/i.test(name)) return 'parquet';
  if (/\.(?:jsonl|ndjson|json)(?:\.gz)?$/i.test(name)) return 'jsonLines';
  return /\.xls[xm]$/i.test(name) ? 'workbook' : 'csv';
}

/** The standard name of an encoding that text can be read in. */
export function encodingNamed(label: string): string | undefined {
  const name = normalizeEncoding(label);
  return name === null || name === 'replacement' ? undefined : name;
}

export const encodingHint =
  'Common ones are utf-8, windows-1252 (“ANSI” on Western Windows), iso-8859-15, utf-16le, shift_jis and gbk.';

export const hasWildcard = (path: string): boolean => /[*?[{]/.test(path);

export const isSeparator = (mark: string): boolean => /^[^"\r\n]+$/.test(mark) && Buffer.byteLength(mark) <= 4;

export const mayLack = (
  file: FileSettings | undefined,
  { name, label = name }: { readonly name: string; readonly label?: string | undefined },
): boolean => file?.mayLack?.some(({ value }) => [name, label].map(nameKey).includes(nameKey(value))) ?? false;
