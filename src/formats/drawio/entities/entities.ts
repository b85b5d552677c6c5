import {
  type DrawnAttribute,
  type DrawnEntity,
  type DrawnRelationship,
  type EntityPage,
  keyOf,
} from '../../../model/diagram.ts';
import { MapwrightError } from '../../../model/errors.ts';
import { nameKey } from '../../../model/names.ts';
import { firstOf, oneLine } from '../../../model/wording.ts';
import { type Cell, type Page, shownOf } from '../read.ts';
import { isStruck } from '../read-label.ts';
import { diagramLimits } from '../read-pages.ts';
import { isDiamond, isStereotype, type TitledBox, titledBoxes } from './boxes.ts';
import { attributesNamed } from './ends.ts';
import { Layout } from './layout.ts';
import { hasErEnd, readLines } from './lines.ts';
import { hasKnownType, type ReadRows, readRows, type WrittenReference } from './rows.ts';

interface Candidate extends TitledBox, ReadRows {
  readonly entity: DrawnEntity;
}

const isMarked = ({ key, foreign }: DrawnAttribute) => key || foreign.length > 0;
const longestTitle = 300;

function candidateOf(box: TitledBox, byUnderline: boolean): Candidate {
  const rows = box.rows.filter(({ cells }) => !cells.some(isStruck));
  const read = readRows(byUnderline ? rows : rows.map((row) => ({ ...row, underlined: false })));
  const lines = box.title
    .slice(0, longestTitle)
    .split('\n')
    .filter((line) => !isStereotype(line));
  const [name = '', ...below] = lines.map(oneLine).filter(Boolean);
  const pieces = [name, ...below].flatMap((line) => /^(.*?) ?\(([^()]+)\)$/.exec(line)?.slice(1) ?? line);
  const otherNames = pieces.filter((piece) => piece !== '' && piece !== name);
  return { ...box, ...read, entity: { name, otherNames, attributes: [...read.attributes.values()] } };
}

/** The shapes at the ends of some edges, attached or touching, and those around them. */
function endsOf(edges: readonly Cell[], boxes: readonly Cell[], layout: Layout): Set<Cell> {
  return new Set(
    edges.flatMap((edge) =>
      [edge.source, edge.target].flatMap((end) => layout.outwards(layout.endOf(edge, end, boxes)?.id)),
    ),
  );
}

/** The boxes that are entities, and whether anything on the page shows that they are. */
function chosen(boxes: readonly TitledBox[], layout: Layout): { candidates: Candidate[]; certain: boolean } {
  const plain = boxes.map((box) => candidateOf(box, box.form === 'chen'));
  const cells = boxes.map(({ cell }) => cell);
  const related = endsOf(layout.edges.filter(hasErEnd), cells, layout);
  const toDiamond = (edge: Cell) =>
    [edge.source, edge.target].some(({ id }) => layout.outwards(id).slice(0, 1).some(isDiamond));
  const atDiamond = endsOf(layout.edges.filter(toDiamond), cells, layout);
  const isChen =
    plain.filter(({ cell, form, rows }) => form === 'chen' && rows.length > 1 && atDiamond.has(cell)).length > 1;
  const shows = ({ cell, form, entity }: Candidate) =>
    related.has(cell) || (form === 'chen' ? isChen : entity.attributes.some(isMarked));
  const candidates = plain.filter((each) => {
    const { form, cell, entity, unread } = each;
    const isLegend = /^legend:?$/i.test(entity.name) && !entity.attributes.some(hasKnownType);
    if (entity.name === '' || isStruck(entity.name) || isLegend) return false;
    const isFilled = cell.style.get('overflow') === 'fill' && entity.attributes.length > 0;
    const isList =
      form === 'list' || isFilled || (form === 'text' && entity.attributes.filter(hasKnownType).length > 1);
    return shows(each) || (isList && unread.length * 2 <= entity.attributes.length);
  });
  const hasMethods = plain.some(({ unread }) => unread.some((row) => /\w\(/.test(row)));
  const attributes = candidates.flatMap(({ entity }) => entity.attributes);
  const isTyped = attributes.filter(hasKnownType).length * 2 > attributes.length;
  const certain = candidates.some(shows) || (isTyped && !hasMethods);
  if (!certain && hasMethods) return { candidates: [], certain };
  // A copy of a key's row keeps its underline, so that counts only where nothing has the mark.
  const hasKeys = attributes.some(({ key }) => key);
  return { candidates: hasKeys ? candidates : candidates.map((box) => candidateOf(box, true)), certain };
}

/** The parent of a reference in words need not be on the page. */
function written(
  child: DrawnEntity,
  reference: WrittenReference,
  byName: ReadonlyMap<string, DrawnEntity>,
): DrawnRelationship {
  const dot = reference.parent.lastIndexOf('.');
  const endsInColumn = dot > 0 && reference.parentColumns.length === 0 && !byName.has(nameKey(reference.parent));
  const name = endsInColumn ? reference.parent.slice(0, dot) : reference.parent;
  const columns = endsInColumn ? [reference.parent.slice(dot + 1)] : reference.parentColumns;
  const entity = byName.get(nameKey(name)) ?? { name, otherNames: [], attributes: [] };
  const theirs = columns.length > 0 ? attributesNamed(entity, columns) : keyOf(entity);
  return {
    kind: 'to-one',
    child: { entity: child, attributes: attributesNamed(child, reference.columns) },
    parent: { entity, attributes: theirs },
  };
}

function checkLooseEnds({ name }: Page, layout: Layout): void {
  const loose = layout.edges.flatMap(({ source, target }) => [source, target].filter(({ id }) => !layout.cell(id)));
  if (loose.length > diagramLimits.looseEnds)
    throw new MapwrightError(
      `The page "${name}" has more than ${diagramLimits.looseEnds} ends of lines that are not attached.`,
    );
}

function checkRows({ name }: Page, boxes: readonly TitledBox[]): void {
  if (boxes.some(({ rows }) => rows.length > diagramLimits.rows))
    throw new MapwrightError(`A shape on the page "${name}" has more than ${diagramLimits.rows} rows.`);
}

/** What a page says of entities. One that is no ER diagram has none. */
export function entityPage(page: Page): EntityPage {
  const shown = shownOf(page);
  const layout = new Layout(shown);
  checkLooseEnds(page, layout);
  const boxes = titledBoxes(layout);
  checkRows(page, boxes);
  const { candidates, certain } = chosen(boxes, layout);
  const entities = new Map(candidates.map(({ cell, entity }) => [cell, entity]));
  const attributes = new Map(
    candidates.flatMap((each) =>
      [...each.attributes].flatMap(([{ ids }, attribute]) => ids.map((id) => [id, attribute] as const)),
    ),
  );
  const lines = readLines(layout, { entities, attributes });
  const byName = new Map(candidates.map(({ entity }) => [nameKey(entity.name), entity]));
  const quoted = (text: string) => `"${oneLine(text).replace(/^(.{40}).+$/u, '$1…')}"`;
  const others = layout.shapes.filter(
    (cell) =>
      cell.label.trim() !== '' &&
      !attributes.has(cell.id) &&
      !isDiamond(cell) &&
      !layout.outwards(cell.id).some((outer) => entities.has(outer)),
  );
  const struck = candidates.flatMap(({ rows }) => rows.map(({ cells }) => cells.join(' ')).filter(isStruck));
  return {
    name: page.name,
    certain,
    entities: [...entities.values()],
    relationships: [
      ...lines.relationships,
      ...candidates.flatMap(({ entity, references }) => references.map((each) => written(entity, each, byName))),
    ],
    skipped: [
      ...candidates.flatMap(({ entity, unread }) =>
        unread.length > 0 ? `These rows of ${entity.name} are no attributes: ${firstOf(unread.map(quoted))}.` : [],
      ),
      ...(struck.length > 0 ? [`These rows are struck through: ${firstOf(struck.map(quoted))}.`] : []),
      ...(shown.cells.length < page.cells.length ? ['Hidden layers and shapes are not read.'] : []),
      ...lines.skipped,
      ...(others.length > 0
        ? [`These shapes are no entities: ${firstOf(others.map(({ label }) => quoted(label)))}.`]
        : []),
    ],
  };
}
