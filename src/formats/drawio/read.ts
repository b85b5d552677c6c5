import { memoized } from '../../model/memoized.ts';
import { elementsIn, localName, type XmlElement } from '../xml.ts';
import { labelText, struckThrough } from './read-label.ts';
import { pageModels } from './read-pages.ts';

export interface Point {
  readonly x: number;
  readonly y: number;
}

export interface Box extends Point {
  readonly width: number;
  readonly height: number;
}

export interface EdgeEnd {
  /** The cell that it is attached to. */
  readonly id: string | undefined;
  /** Where it lies if it is not attached, from the corner of the edge's parent. */
  readonly point: Point | undefined;
}

export interface Cell {
  readonly id: string;
  readonly parent: string | undefined;
  /** The root of a page counts as a layer. */
  readonly kind: 'vertex' | 'edge' | 'layer';
  /** The text that it shows, with its line breaks and spaces. */
  readonly label: string;
  readonly underlined: boolean;
  /** A named style, such as `swimlane`, is a key whose value is empty. */
  readonly style: ReadonlyMap<string, string>;
  /** What Edit Data shows: the attributes of an `object` or `UserObject`, but for `id` and `label`. */
  readonly data: ReadonlyMap<string, string>;
  /** From the corner of its parent. For an edge's label, `x` goes from -1 at the source to 1 at the target. */
  readonly geometry: Box;
  /** It is switched off, and so is all that it holds. */
  readonly hidden: boolean;
  readonly source: EdgeEnd;
  readonly target: EdgeEnd;
}

/** A page of a diagram, or a shape of a library. */
export interface Page {
  readonly name: string;
  /** In the order of the file. */
  readonly cells: readonly Cell[];
}

export const isDiagram = (root: XmlElement): boolean => /^(?:mxfile|mxGraphModel|mxlibrary)$/.test(localName(root));

function parseStyle(text: string): Cell['style'] {
  const pairs = text.split(';').filter((pair) => pair !== '');
  return new Map(
    pairs.map((pair) => {
      const [key = '', ...value] = pair.split('=');
      return [key.trim(), value.join('=')];
    }),
  );
}

/** Their bits in `fontStyle`. */
const [underline, strikethrough] = [4, 8];

const measure = (element: XmlElement | undefined, name: string) => Number(element?.attributes[name]) || 0;
const pointOf = (element: XmlElement | undefined): Point => ({ x: measure(element, 'x'), y: measure(element, 'y') });

function cellOf(element: XmlElement, styleOf: typeof parseStyle): Cell {
  const isWrapper = localName(element) !== 'mxCell';
  const inner = isWrapper ? elementsIn(element, 'mxCell')[0] : element;
  const { value = '', style: written = '', parent, vertex, edge, source, target } = inner?.attributes ?? {};
  const { id = inner?.attributes.id ?? '', label = value, ...custom } = element.attributes;
  const data = new Map(isWrapper ? Object.entries(custom) : []);
  const style = styleOf(written);
  const text = style.get('html') === '1' ? labelText(label) : label;
  const shown = data.get('placeholders') === '1' ? filled(text, data) : text;
  const font = Number(style.get('fontStyle'));
  const [geometry] = elementsIn(inner, 'mxGeometry');
  const loose = (role: string) => {
    const point = elementsIn(geometry, 'mxPoint').find(({ attributes }) => attributes.as === role);
    return point && pointOf(point);
  };
  return {
    id,
    parent,
    kind: edge === '1' ? 'edge' : vertex === '1' ? 'vertex' : 'layer',
    label: font & strikethrough ? struckThrough(shown) : shown,
    underlined: (font & underline) !== 0 || (text !== label && /<u>/i.test(label)),
    style,
    data,
    geometry: { ...pointOf(geometry), width: measure(geometry, 'width'), height: measure(geometry, 'height') },
    hidden: inner?.attributes.visible === '0',
    source: { id: source, point: loose('sourcePoint') },
    target: { id: target, point: loose('targetPoint') },
  };
}

/** Each placeholder is filled once, so that a label cannot grow past the size of its cell's data. */
function filled(text: string, data: Cell['data']): string {
  const unused = new Map(data);
  return text.replace(/%([^%\s]+)%/g, (whole, name) => {
    const value = unused.get(name) ?? whole;
    unused.delete(name);
    return value;
  });
}

/** The page without what is switched off. draw.io does not show a line to such a shape either. */
export function shownOf(page: Page): Page {
  const hidden = new Set<string | undefined>(page.cells.filter((cell) => cell.hidden).map(({ id }) => id));
  // A file has each cell after its parent.
  for (const { id, parent } of page.cells) if (hidden.has(parent)) hidden.add(id);
  for (const { id, parent, source, target } of hidden.size > 0 ? page.cells : [])
    if ([parent, source.id, target.id].some((each) => hidden.has(each))) hidden.add(id);
  return { ...page, cells: page.cells.filter(({ id }) => !hidden.has(id)) };
}

/** The pages of a draw.io file, from its root element. What cannot be read is a `MapwrightError`. */
export function readPages(root: XmlElement, label: string): Page[] {
  const styleOf = memoized(parseStyle);
  return pageModels(root, label).map(({ name, model }) => ({
    name,
    cells: elementsIn(elementsIn(model, 'root')[0]).map((element) => cellOf(element, styleOf)),
  }));
}
