import { nameKey } from './names.ts';

export function isBlank(cell: string): boolean {
  return cell.trim() === '';
}

/** How many cells a row has, up to its last that is not blank. */
export const filledWidth = (cells: readonly string[]): number => cells.findLastIndex((cell) => !isBlank(cell)) + 1;

/** What a column with a blank header answers to. */
export function nameByPlace(headers: readonly string[], place: number): string {
  let name = `column_${place + 1}`;
  while (headers.some((header) => nameKey(header) === nameKey(name))) name += '_blank';
  return name;
}

/** The keys of all that the columns under these headers answer to. */
export const keysOfHeaders = (headers: readonly string[]): Set<string> =>
  new Set(headers.map((header, place) => nameKey(header.trim() || nameByPlace(headers, place))));
