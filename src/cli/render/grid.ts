import type { Colors } from '../output.ts';
import { clip, printable } from './text.ts';
import { measureFor } from './width.ts';

export interface GridColumn {
  readonly title: string;
  readonly alignRight?: boolean;
}

export interface GridCell {
  readonly text: string;
  readonly paint?: (text: string) => string;
}

const longestCell = 200;

/** An aligned table under a ruled header. */
export async function renderGrid(
  columns: readonly GridColumn[],
  rows: readonly (readonly GridCell[])[],
  colors: Colors,
): Promise<string> {
  const titles = columns.map(({ title }): GridCell => ({ text: title, paint: colors.bold }));
  const [header = [], ...body] = [titles, ...rows].map((row) =>
    row.map((cell): GridCell => ({ ...cell, text: printable(clip(cell.text, longestCell)) })),
  );
  const width = await measureFor([header, ...body].flat().map(({ text }) => text));
  const widths = header.map((title, index) =>
    body.reduce((widest, row) => Math.max(widest, width(row[index]?.text ?? '')), width(title.text)),
  );
  const align = ({ text, paint = String }: GridCell, index: number) => {
    const padding = ' '.repeat((widths[index] ?? 0) - width(text));
    return columns[index]?.alignRight ? padding + paint(text) : paint(text) + padding;
  };
  const line = (row: readonly GridCell[]) => `${row.map(align).join('  ').trimEnd()}\n`;
  const rule = colors.dim(widths.map((size) => '-'.repeat(size)).join('  '));
  return `${line(header)}${rule}\n${body.map(line).join('')}`;
}
