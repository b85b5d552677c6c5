import { weaklyMemoized } from './memoized.ts';

/** A file of the project. `path` is relative to the project folder, with forward slashes. */
export interface SourceFile {
  readonly path: string;
  readonly text: string;
  /** Present where `text` is one cell of a sheet. Rows and columns count from 0. */
  readonly cell?: { readonly sheet: string | null; readonly row: number; readonly column: number };
  /** Present where `text` is what a diagram shows. */
  readonly drawn?: { readonly page: string; readonly entity: string };
  /** The page of an outside service that the text came from. */
  readonly url?: string;
}

/** A span of a file, in UTF-16 units of its text. */
export interface Position {
  readonly file: SourceFile;
  readonly start: number;
  readonly end: number;
}

/** Something that the user typed, with the place where it stands. */
export interface Text extends Position {
  readonly value: string;
  /** Where each character of `value`, and its end, stands in the file. Absent when the span is the value itself. */
  readonly offsets?: () => readonly number[];
}

/** The place of `text.value.slice(start, end)` in the file. */
export function within(text: Text, start: number, end: number): Position {
  if (!text.offsets) return { file: text.file, start: text.start + start, end: text.start + end };
  const offsets = text.offsets();
  return { file: text.file, start: offsets[start] ?? text.start, end: offsets[end] ?? text.end };
}

const lineStarts = weaklyMemoized(({ text }: SourceFile) => [
  0,
  ...Array.from(text.matchAll(/\r\n?|\n/g), (end) => end.index + end[0].length),
]);

/** The line that an offset is in, from 0, given where each line starts. */
export function lineAt(starts: ArrayLike<number>, offset: number): number {
  let low = 0;
  for (let high = starts.length - 1; low < high; ) {
    const middle = (low + high + 1) >> 1;
    if ((starts[middle] ?? 0) <= offset) low = middle;
    else high = middle - 1;
  }
  return low;
}

/** The line and column, both from 1, at which a position starts, and the text of that line. In a sheet, the line is the row. */
export function locate({ file, start }: Position): { line: number; column: number; lineText: string } {
  const starts = lineStarts(file);
  const line = lineAt(starts, start);
  const lineStart = starts[line] ?? 0;
  const lineText = file.text.slice(lineStart, starts[line + 1]).replace(/[\r\n]+$/, '');
  return { line: (file.cell?.row ?? line) + 1, column: start - lineStart + 1, lineText };
}

/** An address such as `AB12`, from a row and a column that count from 0. */
export function cellAddress({ row, column }: { readonly row: number; readonly column: number }): string {
  let letters = '';
  for (let rest = column; rest >= 0; rest = Math.floor(rest / 26) - 1)
    letters = String.fromCharCode(65 + (rest % 26)) + letters;
  return `${letters}${row + 1}`;
}

/** Such as `diagrams/sales.drawio, page "Orders", entity "Customer"`. */
export function drawnPlace(
  path: string,
  { page, entity }: { readonly page: string; readonly entity?: string | undefined },
): string {
  return `${path}, page "${page}"${entity === undefined ? '' : `, entity "${entity}"`}`;
}

/** A position as a message names it: `model/a.yaml:3`, or `model/a.xlsx:Orders!C5`. */
export function placeOf(at: Position): string {
  const { path, drawn } = at.file;
  return drawn ? drawnPlace(path, drawn) : `${path}:${placeInFile(at)}`;
}

/** The same without the file: `3`, or `Orders!C5`. */
export function placeInFile(at: Position): string {
  const { cell } = at.file;
  return cell ? `${cell.sheet === null ? '' : `${cell.sheet}!`}${cellAddress(cell)}` : String(locate(at).line);
}
