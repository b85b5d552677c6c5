import { groupBy } from '../../../model/group-by.ts';
import { memoized } from '../../../model/memoized.ts';
import type { Box, Cell, EdgeEnd, Page, Point } from '../read.ts';

/** Parents may go in a circle in a damaged file. */
const mostLevels = 50;
/** One square of draw.io's grid. */
const reach = 10;

export const shapeOf = ({ style }: Cell): string =>
  style.get('shape') ?? [...style].find(([, value]) => value === '')?.[0] ?? '';

/** A line of a list or a table, as opposed to a box that lies in a lane. */
export const isRow = (cell: Cell): boolean =>
  cell.style.has('text') || /^(?:text|partialRectangle|tableRow|line)$/.test(shapeOf(cell));

const distance = ({ x, y }: Point, box: Box) =>
  Math.max(box.x - x, x - box.x - box.width, box.y - y, y - box.y - box.height);

/** What is inside what on a page, and where. */
export class Layout {
  readonly shapes: readonly Cell[];
  readonly edges: readonly Cell[];
  private readonly byId: ReadonlyMap<string | undefined, Cell>;
  private readonly byParent: ReadonlyMap<string | undefined, readonly Cell[]>;
  private readonly boxesOf = memoized((cells: readonly Cell[]) => cells.map((cell) => this.box(cell)));

  constructor({ cells }: Page) {
    this.byId = new Map(cells.map((cell) => [cell.id, cell]));
    const distinct = [...this.byId.values()];
    const vertices = distinct.filter(({ kind }) => kind === 'vertex');
    this.shapes = vertices.filter(({ parent }) => this.cell(parent)?.kind !== 'edge');
    this.edges = distinct.filter(({ kind }) => kind === 'edge');
    this.byParent = groupBy(vertices, ({ parent }) => parent);
  }

  cell(id: string | undefined): Cell | undefined {
    return this.byId.get(id);
  }

  inside({ id }: Cell): readonly Cell[] {
    return this.byParent.get(id) ?? [];
  }

  /** The cell, then those around it. */
  outwards(id: string | undefined): Cell[] {
    const cells: Cell[] = [];
    for (let cell = this.cell(id); cell && cells.length < mostLevels; cell = this.cell(cell.parent)) cells.push(cell);
    return cells;
  }

  private onPage(point: Point, parent: string | undefined): Point {
    return this.outwards(parent).reduce(({ x, y }, { geometry }) => ({ x: x + geometry.x, y: y + geometry.y }), point);
  }

  box({ geometry, parent }: Cell): Box {
    const { x, y } = this.onPage(geometry, parent);
    return { x, y, width: geometry.width, height: geometry.height };
  }

  /** What an end is attached to, or else the one of these shapes that it touches. */
  endOf(edge: Cell, end: EdgeEnd, among: readonly Cell[]): Cell | undefined {
    return this.cell(end.id) ?? this.touched(edge, end, among);
  }

  /** The nearest of these shapes that the loose end of an edge lies on or next to. */
  touched(edge: Cell, { point }: EdgeEnd, among: readonly Cell[]): Cell | undefined {
    if (!point) return undefined;
    const at = this.onPage(point, edge.parent);
    const boxes = this.boxesOf(among);
    let nearest: Box | undefined;
    for (const box of boxes) {
      const apart = distance(at, box);
      if (apart <= reach && !(nearest && distance(at, nearest) <= apart)) nearest = box;
    }
    return nearest && among[boxes.indexOf(nearest)];
  }
}
