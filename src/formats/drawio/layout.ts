import { present } from '../../model/errors.ts';
import { reachable } from '../../model/reachable.ts';
import type { Box, Point } from './read.ts';

export interface LayoutNode {
  readonly width: number;
  readonly height: number;
  /** Its column, from the left. Columns that nothing is in take no room. */
  readonly rank: number;
}

export interface LayoutEnd<Node> {
  readonly node: Node;
  /** From the top of the box. */
  readonly y: number;
}

export interface LayoutEdge<Node> {
  readonly from: LayoutEnd<Node>;
  readonly to: LayoutEnd<Node>;
}

export interface Route {
  readonly fromSide: 'left' | 'right';
  readonly toSide: 'left' | 'right';
  readonly points: readonly Point[];
}

export interface Layout<Node> {
  boxOf(node: Node): Box;
  /** In the order of the edges. */
  readonly routes: readonly Route[];
  readonly width: number;
  readonly height: number;
}

/** A box, or the lane that an edge takes through a column. */
interface Slot {
  readonly height: number;
  readonly column: number;
  y: number;
  readonly left: Tie[];
  readonly right: Tie[];
}

/** An edge is level when this slot lies `shift` below the other. */
interface Tie {
  readonly slot: Slot;
  readonly shift: number;
}

const [boxGap, laneGap, stub, sweeps] = [28, 12, 26, 3];

/** Moves each slot as near to the level of its ties as the others allow, in the order of those levels. */
function settle(column: Slot[], tiesOf: (slot: Slot) => readonly Tie[]): void {
  const wishes = column.map((slot) => {
    const ties = tiesOf(slot);
    const sum = ties.reduce((total, tie) => total + tie.slot.y + tie.shift, 0);
    return { slot, y: ties.length > 0 ? sum / ties.length : slot.y, offset: 0 };
  });
  wishes.sort((a, b) => a.y + a.slot.height / 2 - (b.y + b.slot.height / 2));
  // Slots that would collide move as one run, which lies at the mean of their wishes.
  const runs: { sum: number; count: number }[] = [];
  for (const [index, wish] of wishes.entries()) {
    const before = wishes[index - 1];
    const gap = before?.slot.height && wish.slot.height ? boxGap : laneGap;
    wish.offset = before ? before.offset + before.slot.height + gap : 0;
    const run = { sum: wish.y - wish.offset, count: 1 };
    for (let last = runs.at(-1); last && last.sum / last.count > run.sum / run.count; last = runs.at(-1)) {
      run.sum += last.sum;
      run.count += last.count;
      runs.pop();
    }
    runs.push(run);
  }
  let index = 0;
  for (const { sum, count } of runs)
    for (const { slot, offset } of wishes.slice(index, index + count)) {
      slot.y = Math.round(sum / count) + offset;
      column[index++] = slot;
    }
}

/** A first order, in which each connected group lies below the one before, so that two never mingle. */
function stackByGroup(slots: readonly Slot[]): void {
  const placed = new Set<Slot>();
  const free = new Map<number, number>();
  const isAlone = ({ left, right }: Slot) => left.length + right.length === 0;
  for (const first of [...slots.filter((slot) => !isAlone(slot)), ...slots.filter(isAlone)]) {
    if (placed.has(first)) continue;
    const group = reachable([first], ({ left, right }) => [...left, ...right].map(({ slot }) => slot));
    const top = [...group].reduce((most, { column }) => Math.max(most, free.get(column) ?? 0), 0);
    for (const slot of group) {
      slot.y = Math.max(top, free.get(slot.column) ?? 0);
      free.set(slot.column, slot.y + slot.height + boxGap);
      placed.add(slot);
    }
  }
}

/**
 * Boxes in columns, with few crossings. An edge bends only between columns and has a lane through each that it passes,
 * so it never runs through a box.
 */
export function layered<Node extends LayoutNode>(
  nodes: readonly Node[],
  edges: readonly LayoutEdge<Node>[],
  origin: Point,
): Layout<Node> {
  const ranks = [...new Set(nodes.map(({ rank }) => rank))].sort((a, b) => a - b);
  const columns = ranks.map(() => ({ slots: [] as Slot[], x: 0, width: 0 }));
  const columnAt = (index: number) => present(columns[index]);
  const add = (column: number, height: number): Slot => {
    const slot = { height, column, y: 0, left: [], right: [] };
    columnAt(column).slots.push(slot);
    return slot;
  };
  const slots = new Map(nodes.map((node) => [node, add(ranks.indexOf(node.rank), node.height)]));
  for (const [{ width }, { column }] of slots) columnAt(column).width = Math.max(columnAt(column).width, width);

  // Edges that leave one place share their lanes.
  const lanes = new Map<Slot, Map<number, Slot>>();
  const paths = edges.map(({ from, to }) => {
    const isBack = from.node.rank > to.node.rank;
    const stop = ({ node, y }: LayoutEnd<Node>) => ({ slot: present(slots.get(node)), y });
    const [first, last] = isBack ? [stop(to), stop(from)] : [stop(from), stop(to)];
    const stops = [first];
    for (let at = first; at.slot.column < last.slot.column; ) {
      const shared = lanes.get(at.slot) ?? new Map<number, Slot>();
      const arrives = at.slot.column + 1 === last.slot.column;
      const next = arrives ? last : { slot: shared.get(at.y) ?? add(at.slot.column + 1, 0), y: 0 };
      if (!arrives) lanes.set(at.slot, shared.set(at.y, next.slot));
      at.slot.right.push({ slot: next.slot, shift: next.y - at.y });
      next.slot.left.push({ slot: at.slot, shift: at.y - next.y });
      stops.push(next);
      at = next;
    }
    return { isBack, isLoop: stops.length === 1, stops: stops.length === 1 ? [first, last] : stops };
  });

  stackByGroup(columns.flatMap(({ slots }) => slots));
  for (let sweep = 0; sweep < sweeps; sweep++) {
    for (const { slots } of columns.toReversed()) settle(slots, ({ left, right }) => (right.length ? right : left));
    for (const { slots } of columns) settle(slots, ({ left, right }) => (left.length ? left : right));
  }
  const all = columns.flatMap(({ slots }) => slots);
  const top = all.reduce((least, { y }) => Math.min(least, y), Infinity);
  for (const slot of all) slot.y += origin.y - top;

  let x = origin.x;
  for (const column of columns) {
    const drops = column.slots.flatMap(({ y, right }) => right.map(({ slot, shift }) => Math.abs(slot.y + shift - y)));
    const steepest = drops.reduce((most, drop) => Math.max(most, drop), 0);
    column.x = x;
    x += column.width + 2 * stub + Math.min(240, 40 + Math.round(steepest / 5));
  }

  const routes = paths.map(({ isBack, isLoop, stops }): Route => {
    const points = stops.flatMap(({ slot, y: below }, index) => {
      const [{ x, width }, y] = [columnAt(slot.column), slot.y + below];
      if (isLoop) return [{ x: x + width + stub + 10, y }];
      return [
        ...(index > 0 ? [{ x: x - stub, y }] : []),
        ...(index < stops.length - 1 ? [{ x: x + width + stub, y }] : []),
      ];
    });
    if (isBack) return { fromSide: 'left', toSide: 'right', points: points.toReversed() };
    return { fromSide: 'right', toSide: isLoop ? 'right' : 'left', points };
  });
  const last = columns.at(-1);
  return {
    boxOf(node) {
      const { y, height, column } = present(slots.get(node));
      return { x: columnAt(column).x, y, width: columnAt(column).width, height };
    },
    routes,
    width: last ? last.x + last.width - origin.x : 0,
    height: all.reduce((most, { y, height }) => Math.max(most, y + height - origin.y), 0),
  };
}

/** How many steps lie before each node on its longest path. Of a circle, one edge is not counted. */
export function depths<Node>(nodes: readonly Node[], before: (node: Node) => readonly Node[]): Map<Node, number> {
  const found = new Map<Node, number>();
  const onPage = new Set(nodes);
  function depthOf(node: Node): number {
    if (!found.has(node)) {
      found.set(node, -1);
      const earlier = before(node).filter((each) => onPage.has(each));
      found.set(node, 1 + earlier.reduce((most, each) => Math.max(most, depthOf(each)), -1));
    }
    return present(found.get(node));
  }
  nodes.forEach(depthOf);
  return found;
}

/** Runs of items that fit on a page together with their neighbours. One with more neighbours has a page to itself. */
export function pagesOf<Item>(
  items: readonly Item[],
  neighbours: (item: Item) => readonly Item[],
  most: number,
): { readonly own: Item[]; readonly all: Set<Item> }[] {
  const pages: { own: Item[]; all: Set<Item> }[] = [];
  for (const item of items) {
    const needed = [...neighbours(item), item];
    const last = pages.at(-1);
    if (last && last.all.size + new Set(needed.filter((each) => !last.all.has(each))).size <= most) {
      last.own.push(item);
      for (const each of needed) last.all.add(each);
    } else pages.push({ own: [item], all: new Set(needed) });
  }
  return pages;
}
