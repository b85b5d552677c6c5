import { inflateRawSync } from 'node:zlib';
import { MapwrightError } from '../../model/errors.ts';
import { elementsIn, localName, readXml, type XmlElement, xmlLimits } from '../xml.ts';

/** `expandedBytes` is for all the compressed pages of a file together, `rows` for an entity, `looseEnds` for a page. */
export const diagramLimits = {
  fileBytes: xmlLimits.fileBytes,
  expandedBytes: 64 * 2 ** 20,
  rows: 5000,
  looseEnds: 10_000,
} as const;

const movePages = 'Move some of its pages to another file.';
const saveAgain = 'Open it in draw.io and save it again.';

export function checkDiagramSize(label: string, size: number): void {
  if (size > diagramLimits.fileBytes)
    throw new MapwrightError(
      `${label} is larger than the ${diagramLimits.fileBytes / 2 ** 20} MiB that a diagram can be.`,
      movePages,
    );
}

/** Undoes draw.io's base64, raw deflate and URI encoding, within one allowance for the file. */
function expander(label: string): (packed: string, page: string) => XmlElement {
  let room: number = diagramLimits.expandedBytes;
  function inflated(packed: string, where: string): string {
    try {
      const bytes = inflateRawSync(Buffer.from(packed, 'base64'), { maxOutputLength: Math.max(room, 1) });
      room -= bytes.length;
      return decodeURIComponent(bytes.toString());
    } catch (error) {
      if (!(error instanceof RangeError))
        throw new MapwrightError(`${where} is damaged: it cannot be decompressed.`, saveAgain);
      throw new MapwrightError(
        `${label} expands to more than the ${diagramLimits.expandedBytes / 2 ** 20} MiB that a diagram can be.`,
        movePages,
      );
    }
  }
  return (packed, page) => {
    const where = `The page "${page}" of ${label}`;
    return readXml(packed.startsWith('<') ? packed : inflated(packed, where), where);
  };
}

function shapesOf(library: XmlElement, label: string): { readonly title?: unknown; readonly xml?: unknown }[] {
  try {
    return JSON.parse(library.text).map((shape: object) => ({ ...shape }));
  } catch {
    throw new MapwrightError(`${label} is a damaged shape library: it holds no list of shapes.`, saveAgain);
  }
}

export interface PageModel {
  readonly name: string;
  /** Its `mxGraphModel`. An empty page has none, and neither has a library's picture. */
  readonly model: XmlElement | undefined;
}

/** What draw.io put inside an SVG picture. */
export function embeddedIn(svg: XmlElement): string | undefined {
  return /^\s*<mx/.test(svg.attributes.content ?? '') ? svg.attributes.content?.trim() : undefined;
}

export function pageModels(root: XmlElement, label: string): PageModel[] {
  const expand = expander(label);
  switch (localName(root)) {
    case 'mxGraphModel':
      return [{ name: 'Page-1', model: root }];
    case 'mxfile':
      return elementsIn(root, 'diagram').map((page, index) => {
        const name = page.attributes.name || `Page-${index + 1}`;
        const [plain] = elementsIn(page, 'mxGraphModel');
        const packed = plain ? '' : page.text.trim();
        return { name, model: packed ? expand(packed, name) : plain };
      });
    case 'mxlibrary':
      return shapesOf(root, label).map(({ title, xml }, index) => {
        const name = typeof title === 'string' && title ? title : `Shape ${index + 1}`;
        return { name, model: typeof xml === 'string' ? expand(xml.trim(), name) : undefined };
      });
    case 'svg': {
      const content = embeddedIn(root);
      if (content) return pageModels(readXml(content, `The diagram in ${label}`), label);
      throw new MapwrightError(
        `${label} is a picture with no diagram inside.`,
        'Export it from draw.io with "Include a copy of my diagram", or use the .drawio file.',
      );
    }
    default:
      throw new MapwrightError(
        `${label} is not a draw.io file: it starts with <${root.name.slice(0, 60)}>, not <mxfile>.`,
      );
  }
}
