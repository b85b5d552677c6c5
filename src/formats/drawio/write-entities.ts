import type { CheckedDataset, CheckedProject } from '../../check/checked.ts';
import { storedFields, uniqueBesideKey } from '../../check/inputs.ts';
import { indexOf } from '../../check/name-index.ts';
import { present } from '../../model/errors.ts';
import { memoized } from '../../model/memoized.ts';
import { reachable } from '../../model/reachable.ts';
import { typeName } from '../../model/type.ts';
import type { Field } from '../../rule/expr.ts';
import { depths, layered, pagesOf } from './layout.ts';
import type { Point } from './read.ts';
import { tintOfDataset } from './write-architecture.ts';
import {
  Canvas,
  type DrawnPage,
  emptyPage,
  lineStyle,
  margin,
  portOn,
  type Stack,
  stack,
  widthOf,
} from './write-canvas.ts';

export interface Attribute {
  /** Such as `PK,FK`. */
  readonly marks: string;
  readonly name: string;
  readonly type: string;
  readonly required: boolean;
}

/** A pair of columns of a relationship, by their places in the two entities. */
interface Link {
  readonly row: number;
  readonly parent: Entity;
  readonly parentRow: number;
  readonly required: boolean;
  /** A parent has at most one child. */
  readonly single: boolean;
}

export interface Entity {
  readonly name: string;
  readonly attributes: readonly Attribute[];
  readonly shape: Stack;
  readonly links: Link[];
}

const fixedSpace = '\u00a0';

/** Tabs part the marks, the name and the type, so that no name is taken for one of the others. */
export function attributeRows(attributes: readonly Attribute[]): string[] {
  const widest = (part: 'marks' | 'name') => attributes.reduce((most, each) => Math.max(most, each[part].length), 2);
  const [marksWidth, nameWidth] = [widest('marks') + 1, widest('name') + 1];
  return attributes.map(
    ({ marks, name, type, required }) =>
      `${marks.padEnd(marksWidth, fixedSpace)}\t${name.replace(/\s/g, ' ').padEnd(nameWidth, fixedSpace)}\t${type}${required ? ' not null' : ''}`,
  );
}

export function entityStack(name: string, attributes: readonly Attribute[], tint: string): Stack {
  const rows = attributeRows(attributes);
  return stack(name, rows, `fontStyle=1;${tint}`, Math.max(160, widthOf([name, ...rows])));
}

function requiredIn(dataset: CheckedDataset): Set<Field> {
  const columns = dataset.kind === 'source' ? dataset.contract : dataset.outputs;
  return new Set([...dataset.key, ...columns.filter(({ required }) => required).map(({ field }) => field)]);
}

function attributesOf(dataset: CheckedDataset): Attribute[] {
  const { key, relationships } = dataset;
  const [columns, required] = [storedFields(dataset), requiredIn(dataset)];
  const marked = (mark: string, lists: readonly (readonly Field[])[], field: Field) =>
    lists.flatMap((list, index) =>
      list.includes(field) ? `${mark}${lists.length > 1 || list.length > 1 ? index + 1 : ''}` : [],
    );
  const foreign = relationships.map(({ fields }) => fields);
  const others = uniqueBesideKey(dataset);
  const isInOrder = key.every(
    (field, index) => index === 0 || columns.indexOf(field) > columns.indexOf(present(key[index - 1])),
  );
  return columns.map((field) => {
    const place = key.indexOf(field);
    const primary = place < 0 ? [] : [isInOrder ? 'PK' : `PK${place + 1}`];
    return {
      marks: [...primary, ...marked('FK', foreign, field), ...marked('UK', others, field)].join(','),
      name: field.name,
      type: typeName(field.type),
      required: place < 0 && required.has(field),
    };
  });
}

/** A table that keeps versions repeats its keys. */
const areUnique = (fields: readonly Field[], { key, unique, timeline }: CheckedDataset) =>
  !timeline && [key, ...unique].some((list) => list.length > 0 && list.every((field) => fields.includes(field)));

export function entitiesOf({ sources, targets }: CheckedProject): Entity[] {
  const datasets = new Map([...sources, ...targets].map((dataset) => [dataset.definition, dataset]));
  const entityOf = memoized((dataset: CheckedDataset): Entity => {
    const [{ name }, attributes] = [dataset, attributesOf(dataset)];
    return { name, attributes, shape: entityStack(name, attributes, tintOfDataset(dataset)), links: [] };
  });
  for (const child of datasets.values())
    for (const { fields, parent: definition, parentColumn } of child.relationships) {
      const parent = present(datasets.get(definition));
      const theirs = parentColumn ? indexOf(parent.columns).find(parentColumn.value) : parent.key;
      const pairs = fields.map((field, index) => ({
        row: storedFields(child).indexOf(field),
        parent: entityOf(parent),
        parentRow: storedFields(parent).indexOf(theirs[index] as Field),
        required: fields.every((each) => requiredIn(child).has(each)),
        single: areUnique(fields, child) && areUnique(theirs, parent),
      }));
      entityOf(child).links.push(...pairs.filter(({ row, parentRow }) => row >= 0 && parentRow >= 0));
    }
  return Array.from(datasets.values(), entityOf);
}

const [mostOnPage, gap, narrowestPage] = [24, 40, 1500];
const parentsOf = ({ links }: Entity) => links.map(({ parent }) => parent);

export const relationshipStyle = (required: boolean, single = false): string =>
  `${lineStyle}startArrow=${single ? 'ERzeroToOne' : 'ERzeroToMany'};endArrow=${required ? 'ERmandOne' : 'ERzeroToOne'};startFill=0;endFill=0;startSize=8;endSize=8;`;

/** Parents stand to the left of their children. Gives the size of what it drew. */
function drawRelated(
  canvas: Canvas,
  all: readonly Entity[],
  own: ReadonlySet<Entity>,
): { width: number; height: number } {
  const depth = depths(all, (entity) => (own.has(entity) ? parentsOf(entity) : []));
  // One that refers to nothing stands just before the first that refers to it.
  const rankOf = (entity: Entity) => {
    const children = all.filter((child) => child !== entity && own.has(child) && parentsOf(child).includes(entity));
    const nearest = Math.min(...children.map((child) => present(depth.get(child))));
    return depth.get(entity) || (children.length > 0 ? Math.max(0, nearest - 1) : 0);
  };
  const nodeOf = memoized((entity: Entity) => ({ ...entity.shape, rank: rankOf(entity) }));
  const end = (entity: Entity, row: number, part = 0.5) => {
    const { y, height } = present(entity.shape.rows[row]);
    return { node: nodeOf(entity), y: y + height * part };
  };
  const links = all.flatMap((child) => (own.has(child) ? child.links.map((link) => ({ child, ...link })) : []));
  // Two kinds of end on one row would be drawn over each other.
  const partOf = ({ parent, parentRow, required }: Link) => {
    const isMixed = links.some(
      (each) => each.parent === parent && each.parentRow === parentRow && each.required !== required,
    );
    return !isMixed ? 0.5 : required ? 0.25 : 0.75;
  };
  const layout = layered(
    all.map(nodeOf),
    links.map((link) => ({ from: end(link.child, link.row), to: end(link.parent, link.parentRow, partOf(link)) })),
    { x: margin, y: margin },
  );
  const ids = new Map(all.map((entity) => [entity, canvas.stack(entity.shape, layout.boxOf(nodeOf(entity)))]));
  const rowId = (entity: Entity, row: number) => present(ids.get(entity)) + 1 + row;
  for (const [index, link] of links.entries()) {
    const { child, row, parent, parentRow, required, single } = link;
    const { fromSide, toSide, points } = present(layout.routes[index]);
    const [from, to] = [portOn(rowId(child, row), fromSide), portOn(rowId(parent, parentRow), toSide)];
    canvas.edge(from, { ...to, y: partOf(link) }, relationshipStyle(required, single), '', points);
  }
  return layout;
}

function drawInRows(canvas: Canvas, entities: readonly Entity[], corner: Point, width: number): void {
  let { x, y } = corner;
  let bottom = y;
  for (const { shape } of entities) {
    if (x > corner.x && x + shape.width > corner.x + width) [x, y] = [corner.x, bottom + gap];
    canvas.stack(shape, { x, y });
    x += shape.width + gap;
    bottom = Math.max(bottom, y + shape.height);
  }
}

/** The entities that have relationships, with those that are connected next to each other. */
function connected(entities: readonly Entity[]): Set<Entity> {
  const neighbours = memoized((_: Entity): Entity[] => []);
  for (const child of entities)
    for (const parent of parentsOf(child)) {
      neighbours(child).push(parent);
      neighbours(parent).push(child);
    }
  const found = new Set<Entity>();
  for (const entity of entities) {
    if (found.has(entity) || neighbours(entity).length === 0) continue;
    for (const member of reachable([entity], neighbours)) found.add(member);
  }
  return found;
}

/** Each relationship is on one page, with both of its entities, so a parent may be on several. */
export function entityPages(entities: readonly Entity[]): (() => DrawnPage)[] {
  if (entities.length === 0) return [() => emptyPage('Entities', 'The project has no datasets yet.')];
  const related = connected(entities);
  const children = [...related].filter(({ links }) => links.length > 0);
  const pages = pagesOf([...children, ...entities.filter((each) => !related.has(each))], parentsOf, mostOnPage);
  return pages.map(({ own, all }) => () => {
    const canvas = new Canvas();
    const [linked, alone] = [[...all].filter((each) => related.has(each)), own.filter((each) => !related.has(each))];
    const { width, height } = drawRelated(canvas, linked, new Set(own));
    drawInRows(canvas, alone, { x: margin, y: margin + (height && height + 2 * gap) }, Math.max(width, narrowestPage));
    return { name: pages.length > 1 ? `From ${present(own[0]).name}` : 'Entities', canvas };
  });
}
