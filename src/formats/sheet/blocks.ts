import type { Scalar } from '../yaml/node.ts';
import { bandLabels, type Layout, layoutOf } from './bands.ts';
import { cellValue, type Grid } from './grid.ts';
import type { Reading } from './reading.ts';
import { type Heading, headerOf, headingOf, layerOf, type Renamer, type Role, sourceLayer } from './roles.ts';

/** Something that is said above the headers, such as `Table Name | DimDate`. */
export interface Caption extends Heading {
  readonly value: Scalar;
}

/** The rows below one row of headers. */
export interface Block {
  readonly grid: Grid;
  readonly header: number;
  /** Null if the headers have a mistake. */
  readonly layout: Layout | null;
  readonly captions: readonly Caption[];
  /** The first row of mappings, and the one after the last. */
  readonly start: number;
  end: number;
}

const captionRoles = new Set<Role>(['table', 'schema', 'description', 'label', 'filter', 'join', 'ignore']);
/** These would change the load, and are read only in rows. */
const unreadRoles = new Set<Role>(['key', 'businessKey', 'scd', 'historize', 'upi', 'nupi']);
const identifier = /^[\p{L}_][\p{L}\p{M}\p{N}_.]*$/u;

export const filled = (cells: readonly string[] = []): string[] => cells.map((cell) => cell.trim()).filter(Boolean);

function captionsIn(grid: Grid, row: number, rename: Renamer): Caption[] {
  const cells = grid.rows[row] ?? [];
  const captions: Caption[] = [];
  for (let column = 0; column < cells.length; column++) {
    const [, label = '', inline = ''] = /^([^:]*):?(.*)$/s.exec(cells[column] ?? '') ?? [];
    const layer = /^\w+$/.test(label.trim()) ? layerOf(label) : undefined;
    const heading = headingOf(rename(label.trim())) ?? (layer === undefined ? undefined : { role: 'table', layer });
    if (!heading || !(captionRoles.has(heading.role) || unreadRoles.has(heading.role))) continue;
    const next = inline.trim() ? column : cells.findIndex((cell, index) => index > column && cell.trim() !== '');
    if (next < 0 || cells[next]?.trim().endsWith(':')) continue;
    captions.push({ ...heading, value: cellValue(grid, row, next, inline.trim() || undefined) });
    column = next;
  }
  return captions;
}

/** A name that stands alone in a row is the table's, unless a caption gives that. */
function captionsOf(grid: Grid, start: number, end: number, rename: Renamer): Caption[] {
  const captions: Caption[] = [];
  let title: Caption | undefined;
  for (let row = start; row < end; row++) {
    captions.push(...captionsIn(grid, row, rename));
    const [only = '', other] = filled(grid.rows[row]);
    if (other || !identifier.test(only) || headingOf(only) || /^(?:source|target|sttm)$/i.test(only)) continue;
    const column = grid.rows[row]?.findIndex((cell) => cell.trim() !== '') ?? 0;
    title = { role: 'table', value: cellValue(grid, row, column) };
  }
  return title ? [...captions, title] : captions;
}

/** The first of the rows that introduce headers in the middle of a tab. A blank row sets them off from the mappings. */
function introStart({ grid, header, layout }: Block, end: number, rename: Renamer): number {
  const names = layout?.targets.flatMap(({ columns }) => columns.column ?? []) ?? [];
  let start = end;
  for (let row = end - 1; row > header; row--) {
    const cells = grid.rows[row] ?? [];
    const { length } = filled(cells);
    const captions = captionsIn(grid, row, rename);
    if (length > Math.max(1, captions.length * 2)) break;
    const mayMap = names.some((column) => cells[column]?.trim());
    if (!mayMap || captions.some(({ role }) => role === 'table')) start = row;
  }
  return start;
}

/** Where the table is named above the headers, the next may be named in the same way without them. */
function byTable(block: Block, rename: Renamer): Block[] {
  const { grid, layout, end } = block;
  const last = layout?.targets.at(-1)?.columns;
  const isTarget = ({ role, layer }: Caption) => role === 'table' && layer !== sourceLayer;
  const placeOf = (captions: readonly Caption[]) => captions.find(isTarget)?.value.file.cell;
  const first = placeOf(block.captions);
  if (!last || last.table || !first) return [block];
  const lead = (row: number) => (filled(grid.rows[row])[0] ?? '').replace(/:.*/s, '');
  const isTitle = filled(grid.rows[first.row]).length === 1 && !grid.rows[first.row]?.[first.column]?.includes(':');
  const blocks = [block];
  for (let row = block.start; row < end; row++) {
    const mayName = isTitle
      ? filled(grid.rows[row - 1]).length === 0 && last.column?.[0] !== first.column
      : lead(row) === lead(first.row);
    if (!mayName || placeOf(captionsOf(grid, row, row + 1, rename))?.column !== first.column) continue;
    const isIntro = (at: number) =>
      lead(at) !== '' && block.captions.some(({ value }) => lead(value.file.cell?.row ?? -1) === lead(at));
    let [top, start] = [row, row + 1];
    while (top > block.start && isIntro(top - 1)) top--;
    while (start < end && isIntro(start)) start++;
    (blocks.at(-1) as Block).end = top;
    blocks.push({ ...block, captions: captionsOf(grid, top, start, rename), start, end });
    row = start - 1;
  }
  return blocks;
}

function reportUnread(captions: readonly Caption[], { report }: Reading): void {
  for (const { role, value } of captions.filter((each) => unreadRoles.has(each.role))) {
    const hint = `Add a column with the header \`${headerOf(role)}\`, and fill it in each row.`;
    report('left-out', value, `\`${headerOf(role)}\` is not read above the headers.`, hint);
  }
}

/** Finds each row of headers in a tab. */
export function blocksOf(grid: Grid, reading: Reading): Block[] {
  const { rename } = reading;
  const blocks: Block[] = [];
  const known = new Map<string, Heading | undefined>();
  const heading = (cell: string) => {
    if (!known.has(cell)) known.set(cell, headingOf(rename(cell.trim())));
    return known.get(cell);
  };
  const namesColumns = (cell: string) =>
    (/col|field|attr|elem/i.test(cell) || rename(cell.trim()) !== cell.trim()) && heading(cell)?.role === 'column';
  for (const [row, cells] of grid.rows.entries()) {
    if (!cells.some(namesColumns)) continue;
    const previous = blocks.at(-1);
    const texts = filled(cells);
    const headings = texts.flatMap((cell) => heading(cell) ?? []);
    const repeats = previous !== undefined && texts.join() === filled(grid.rows[previous.header]).join();
    // Further down, a row may well map a column that is called `column_name`.
    const isClear = new Set(headings.map(({ role }) => role)).size >= 3 && headings.length >= texts.length * 0.75;
    if (headings.length < 2 || (previous && !repeats && !isClear)) continue;

    // Bands may be called `Source Columns` and `Target Columns`.
    const below = filled(grid.rows[row + 1]).filter((cell) => heading(cell));
    if (below.length > headings.length && below.some(namesColumns) && bandLabels(cells, rename)) continue;

    const top = previous ? previous.header + 1 : 0;
    let above = row - 1;
    while (above > top && filled(grid.rows[above]).length === 0) above--;
    const labels = above >= top ? bandLabels(grid.rows[above] ?? [], rename) : undefined;
    const isBanded = labels && (!previous || [...labels.values()].filter((each) => each === undefined).length < 2);
    const isSame = repeats && cells.join() === grid.rows[previous.header]?.join() && !isBanded;
    const layout = isSame
      ? previous.layout
      : layoutOf(grid, row, isBanded ? { row: above, labels } : undefined, reading);
    if (layout === undefined) continue;
    const end = isBanded ? above : row;
    const start = previous ? introStart(previous, end, rename) : 0;
    if (previous) previous.end = start;
    const captions = captionsOf(grid, start, end, rename);
    blocks.push({ grid, header: row, layout, captions, start: row + 1, end: grid.rows.length });
  }
  const all = blocks.flatMap((block) => byTable(block, rename));
  for (const { captions } of all) reportUnread(captions, reading);
  return all;
}
