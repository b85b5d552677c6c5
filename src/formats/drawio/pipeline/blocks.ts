import { isRow, Layout, shapeOf } from '../entities/layout.ts';
import { type Box, type Cell, type Page, shownOf } from '../read.ts';
import { type BlockKind, blockKinds, blockMark } from './text.ts';

/** A box of a page, with all the text in it. */
export interface Block {
  /** By the first word of its title. */
  readonly kind: BlockKind | undefined;
  readonly title: string;
  /** The title without that word. */
  readonly subject: string;
  /** The labels below the title. Where a line divides the box, `above` has those over it and `rows` the others. */
  readonly above: readonly string[] | undefined;
  readonly rows: readonly string[];
  readonly cell: Cell;
  /** On the page. */
  readonly box: Box;
  readonly into: Arrow[];
  readonly out: Arrow[];
}

export interface Arrow {
  /** Absent where that end is loose. */
  readonly from: Block | undefined;
  readonly to: Block | undefined;
  readonly label: string;
}

const titled = new RegExp(`^(${blockKinds.join('|')})(?::\\s*|\\s+|$)(.*)$`, 'is');
const isLine = (cell: Cell) => shapeOf(cell) === 'line';
const typedLine = /^ *[-_=─—]{3,} *$/m;
const isComment = ({ style }: Cell) => /^(?:note2?|callout)$/.test(style.get('shape') ?? '');
const byPlace = ({ geometry: a }: Cell, { geometry: b }: Cell) => a.y - b.y || a.x - b.x;

function blockOf(cell: Cell, children: readonly Cell[], box: Box): Block {
  const [title = '', ...more] = cell.label.trim().split(/\r\n?|\n/);
  const [, kind, subject = title] = titled.exec(title.trim()) ?? [];
  const line = children.findIndex(isLine);
  const labels = (cells: readonly Cell[]) => cells.map(({ label }) => label);
  const first = [more.join('\n'), ...labels(line < 0 ? children : children.slice(0, line))];
  const [over = '', ...under] = first.join('\n').split(typedLine);
  const typed = under.length > 0 ? { above: [over], rows: under } : { above: undefined, rows: first };
  return {
    kind: blockKinds.find((each) => each === kind?.toLowerCase()),
    title: title.trim(),
    subject: subject.trim(),
    ...(line < 0 ? typed : { above: first, rows: labels(children.slice(line)) }),
    cell,
    box,
    into: [],
    out: [],
  };
}

/** The boxes of a page from the top down, and its arrows. A group or a lane around boxes is not a box itself. */
export function blocksOf(page: Page): { blocks: Block[]; arrows: Arrow[] } {
  const layout = new Layout(shownOf(page));
  const childrenOf = (cell: Cell) => layout.inside(cell);
  const owners = new Map<string | undefined, Block>();
  const isBox = (cell: Cell) => {
    const children = childrenOf(cell);
    return children.length === 0 || (!cell.style.has('group') && children.every(isRow));
  };
  const blocks: Block[] = [];
  for (const cell of layout.shapes.toSorted(byPlace)) {
    const parent = layout.cell(cell.parent);
    const isPart = parent?.kind === 'vertex' && isRow(cell) && isBox(parent);
    if (isPart || !isBox(cell)) continue;
    const rows = childrenOf(cell).toSorted(byPlace);
    const block = blockOf(cell, rows, layout.box(cell));
    blocks.push(block);
    for (const part of [cell, ...rows, ...rows.flatMap(childrenOf)]) owners.set(part.id, block);
  }

  const arrows: Arrow[] = [];
  for (const edge of layout.edges) {
    const ends = [owners.get(edge.source.id), owners.get(edge.target.id)];
    if (ends.some((end) => end && isComment(end.cell))) continue;
    const isReversed = edge.style.get('endArrow') === 'none' && (edge.style.get('startArrow') ?? 'none') !== 'none';
    const [from, to] = isReversed ? ends.toReversed() : ends;
    const label = [edge, ...childrenOf(edge)].map((each) => each.label).join(' ');
    const arrow = { from, to, label: label.trim() };
    if (from && to && from.out.some((other) => other.to === to && other.label === arrow.label)) continue;
    arrows.push(arrow);
    from?.out.push(arrow);
    to?.into.push(arrow);
  }
  return { blocks: blocks.filter(({ cell }) => !isComment(cell)), arrows };
}

/** Whether a box lies between the ends of an arrow, where it may look connected although the arrow passes behind it. */
export function liesOn({ box }: Block, { from, to }: Arrow): boolean {
  const overlaps = (at: 'x' | 'y', size: 'width' | 'height') => {
    const middles = [from, to].flatMap((end) => (end ? end.box[at] + end.box[size] / 2 : []));
    return box[at] < Math.max(...middles) && box[at] + box[size] > Math.min(...middles);
  };
  return overlaps('x', 'width') && overlaps('y', 'height');
}

export const isMarked = ({ style }: Cell): boolean => style.has(blockMark);
