import type { Arrow, Block } from './blocks.ts';
import { flowValue, isUnfilled, nameIn } from './lines.ts';
import { sideLabel } from './text.ts';

/** The arrows do not say what a target reads, so there is nothing of it to write down. */
export class Unclear extends Error {}

export const called = ({ title }: Block) => `\`${title.slice(0, 60) || 'a box with no title'}\``;
export const isSide = ({ label }: Arrow) => label.toLowerCase() === sideLabel;
export const isDriving = ({ label }: Arrow) => label.toLowerCase() === 'from';

/** Any box that nothing leads into can stand for a dataset, such as an entity from the library. */
export const isDataset = ({ kind, into }: Block) =>
  kind === 'source' || kind === 'output' || (!kind && into.length === 0);

export function datasetOf(block: Block): string {
  if (block.subject === '' || isUnfilled(block.subject)) throw new Unclear(`${called(block)} names no dataset.`);
  return nameIn(block.subject);
}

function namedIn({ subject }: Block): string[] {
  if (subject === '' || isUnfilled(subject)) return [];
  const listed = subject.startsWith('[') ? flowValue(subject) : undefined;
  return Array.isArray(listed)
    ? listed.map(String)
    : subject.startsWith('"')
      ? [nameIn(subject)]
      : subject.split(/\s*,\s*/);
}

type Attached = Arrow & { readonly from: Block };

/** Of the arrows into a join or a union, the one that brings the rows. */
function drivingArrow(block: Block, arrows: readonly Attached[]): Attached | undefined {
  const named = namedIn(block).map((name) => name.toLowerCase());
  const tests: ((arrow: Attached) => boolean)[] = [
    isDriving,
    ({ from }) => !isDataset(from),
    ({ from }) => isDataset(from) && !named.includes(nameIn(from.subject).toLowerCase()),
  ];
  let left = arrows.filter((arrow) => !isSide(arrow));
  for (const test of tests) if (left.some(test)) left = left.filter(test);
  // The order of a union's datasets changes no row.
  return left.length === 1 || block.kind === 'union' ? left[0] : undefined;
}

function inputsOf(block: Block, places: ReadonlyMap<Block, number>): { main: Attached; sides: Attached[] } {
  const place = ({ from }: Attached) => places.get(from) ?? 0;
  const arrows = block.into.filter((arrow): arrow is Attached => !!arrow.from).sort((a, b) => place(a) - place(b));
  const [first, second] = arrows;
  if (!first) throw new Unclear(`No arrow leads from a box into ${called(block)}.`);
  if (block.kind !== 'join' && block.kind !== 'union') {
    if (!second) return { main: first, sides: [] };
    throw new Unclear(`${arrows.length} arrows lead into ${called(block)}. Only a join or a union takes several.`);
  }
  const main = drivingArrow(block, arrows);
  if (main) return { main, sides: arrows.filter((arrow) => arrow !== main) };
  throw new Unclear(
    `The arrows into ${called(block)} do not say which rows drive it. Label the other dataset's arrow \`${sideLabel}\`.`,
  );
}

function combined(block: Block, sides: readonly Attached[]): string[] {
  const branch = sides.find(({ from }) => !isDataset(from));
  if (branch)
    throw new Unclear(
      `${called(branch.from)} leads into the side of ${called(block)}. End that branch in an output with \`load: inline\`, and connect the output.`,
    );
  const [named, drawn] = [namedIn(block), sides.map(({ from }) => datasetOf(from))];
  const same = (names: readonly string[]) => `${names.map((name) => name.toLowerCase()).sort()}`;
  if (named.length > 0 && drawn.length > 0 && same(named) !== same(drawn))
    throw new Unclear(`${called(block)} has an arrow from ${drawn.join(', ')}, which its title does not name.`);
  const datasets = named.length > 0 ? named : drawn;
  if (datasets.length === 0)
    throw new Unclear(`${called(block)} needs another dataset: name it in the title, or connect a source.`);
  if (block.kind === 'join' && datasets.length > 1)
    throw new Unclear(`${called(block)} has ${datasets.length} datasets to join. Give each a join of its own.`);
  return datasets;
}

export interface Chain {
  readonly start: Block;
  readonly steps: readonly { readonly block: Block; readonly datasets: readonly string[] }[];
  readonly arrows: readonly Attached[];
}

export function chainTo(output: Block, places: ReadonlyMap<Block, number>): Chain {
  const steps = new Map<Block, readonly string[]>();
  const arrows: Attached[] = [];
  for (let block = output; ; ) {
    const { main, sides } = inputsOf(block, places);
    arrows.push(main, ...sides);
    if (block !== output)
      steps.set(block, block.kind === 'join' || block.kind === 'union' ? combined(block, sides) : []);
    block = main.from;
    if (block === output || steps.has(block)) throw new Unclear(`The arrows through ${called(block)} go in a circle.`);
    if (isDataset(block))
      return { start: block, steps: Array.from(steps, ([block, datasets]) => ({ block, datasets })).reverse(), arrows };
  }
}
