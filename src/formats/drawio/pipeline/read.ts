import { nameKey } from '../../../model/names.ts';
import { reachable } from '../../../model/reachable.ts';
import { parseType } from '../../../model/type-spelling.ts';
import type { Imported, ImportNote, Keys, Written } from '../../definitions.ts';
import { hasErEnd } from '../entities/lines.ts';
import type { Page } from '../read.ts';
import { type Block, blocksOf, isMarked, liesOn } from './blocks.ts';
import { type Chain, called, chainTo, datasetOf, isDataset, isDriving, isSide, Unclear } from './chain.ts';
import { Draft, type IsKnown } from './draft.ts';
import { entriesIn, lineOf, nameIn } from './lines.ts';

export function isPipeline(page: Page): boolean {
  if (page.cells.some(isMarked)) return true;
  if (page.cells.some(hasErEnd)) return false;
  return blocksOf(page).blocks.some(({ kind, subject, into }) => kind === 'output' && subject && into.length > 0);
}

/** A source may list its attributes. Any other text in it may be meant to change its rows. */
function wordsIn({ kind, above = [], rows }: Block): string[] {
  const isAttribute = (entry: string) => {
    const { value = '' } = lineOf(entry) ?? {};
    return value.startsWith('{ type: ') || 'kind' in parseType(value);
  };
  return kind === 'source' ? [...above, ...rows].flatMap(entriesIn).filter((entry) => !isAttribute(entry)) : [];
}

/** Holds what is drawn at a chain and is no part of it, since the target would give other rows with it. */
function holdLooseEnds(draft: Draft, output: Block, { steps, arrows }: Chain, used: ReadonlySet<Block>): void {
  for (const arrow of arrows)
    if (arrow.label && !isSide(arrow) && !isDriving(arrow))
      draft.hold(`The arrow from ${called(arrow.from)} says: ${arrow.label}`);
  for (const block of new Set([output, ...arrows.map(({ from }) => from)])) {
    const isOwn = block === output || steps.some((step) => step.block === block);
    if (block.kind === 'source' && block.into.length > 0) draft.hold(`An arrow leads into ${called(block)}.`);
    else if (isOwn && block.into.some(({ from }) => !from))
      draft.hold(`An arrow into ${called(block)} starts nowhere.`);
    for (const words of wordsIn(block)) draft.hold(`${called(block)} says: ${words}`);
    for (const { to } of block === output ? [] : block.out) {
      if (!to) draft.hold(`An arrow from ${called(block)} ends nowhere.`);
      else if (!used.has(to)) draft.hold(`The arrows fork at ${called(block)}, and ${called(to)} leads to no output.`);
    }
  }
}

/** A target for each output of a page. All of it is read from what the page shows. */
export function pipelineTargets(page: Page, isKnown: IsKnown = () => false): Imported {
  const { blocks, arrows } = blocksOf(page);
  const notes: ImportNote[] = [];
  const note = (kind: ImportNote['kind'], message: string) => notes.push({ kind, where: page.name, message });
  const outputs = blocks.filter(({ kind }) => kind === 'output');
  const used = reachable(outputs, ({ into }) => into.flatMap(({ from }) => from ?? []));
  const strays = blocks.filter((block) => block.kind && !isDataset(block) && !used.has(block) && !block.into[0]?.from);
  const places = new Map(blocks.map((block, index) => [block, index]));
  const drawn = new Set(
    outputs.flatMap(({ rows }) => rows.flatMap(entriesIn).map(lineOf)).map((line) => line?.value && nameKey(line.name)),
  );
  const targets = new Map<string, Keys>();
  let todo = 0;

  if (outputs.length === 0) note('skipped', 'No box on this page has a title that starts with `output`.');
  for (const output of outputs)
    try {
      const name = datasetOf(output);
      if (outputs.some((other) => other !== output && nameIn(other.subject).toLowerCase() === name.toLowerCase()))
        throw new Unclear('Another output has the same name.');
      const chain = chainTo(output, places);
      const draft = new Draft((key) => isKnown(key) || drawn.has(key));
      const from = datasetOf(chain.start);
      for (const { block, datasets } of chain.steps) draft.step(block, datasets);
      holdLooseEnds(draft, output, chain, used);
      for (const block of strays)
        if (chain.arrows.some((arrow) => liesOn(block, arrow)))
          draft.hold(`${called(block)} lies on an arrow, but is not attached to it.`);
      targets.set(name, draft.output(output, from));
      const fork = chain.steps.findLast(({ block }) => block.out.filter(({ to }) => to && used.has(to)).length > 1);
      if (fork)
        draft.notes.push(`The arrows fork at ${called(fork.block)}. It has its own copy of the steps up to there.`);
      for (const message of draft.notes) note('note', `${name}: ${message}`);
      for (const [column, text] of draft.todos) note('todo', `${name}.${column}: ${text}`);
      todo += draft.todos.size;
    } catch (error) {
      if (!(error instanceof Unclear)) throw error;
      note('skipped', `${called(output)} is not imported. ${error.message}`);
    }

  for (const block of blocks)
    if (!used.has(block) && (block.kind || block.into.length + block.out.length > 0))
      note('skipped', `${called(block)} leads to no output.`);
  for (const { from, to } of arrows) {
    if (!from && !to) note('skipped', 'An arrow is attached at neither end.');
    else if (from?.kind === 'output' && !to) note('skipped', `An arrow from ${called(from)} ends nowhere.`);
    else if (to && !from && !used.has(to)) note('skipped', `An arrow into ${called(to)} starts nowhere.`);
  }
  return { definitions: { targets }, notes, counts: { targets: targets.size, todo } };
}

/** Adds the targets of a file's pipelines to the sources of its other pages. An entity that a pipeline fills is no source. */
export function withPipelines(entities: Imported, pages: readonly Page[], isKnown: IsKnown): Imported {
  const sources = new Map(entities.definitions.sources);
  const targets = new Map<string, Written>();
  const notes = [...entities.notes];
  const among = (names: Iterable<string>, name: string) =>
    [...names].find((each) => each.toLowerCase() === name.toLowerCase());
  for (const page of pages) {
    const where = page.name;
    const imported = pipelineTargets(page, isKnown);
    notes.push(...imported.notes);
    for (const [name, target] of imported.definitions.targets ?? []) {
      if (among(targets.keys(), name)) {
        notes.push({
          kind: 'skipped',
          where,
          message: `An earlier page has \`${name}\` too, and that one is imported.`,
        });
        continue;
      }
      targets.set(name, target);
      if (sources.delete(among(sources.keys(), name) ?? ''))
        notes.push({
          kind: 'note',
          where,
          message: `The entity \`${name}\` is this target. Its types and keys are not taken over.`,
        });
    }
  }
  const found = sources.size > 0 ? { ...entities.counts, sources: sources.size } : {};
  const todo = notes.filter(({ kind }) => kind === 'todo').length;
  return {
    definitions: { ...entities.definitions, sources, targets },
    notes,
    counts: { ...found, targets: targets.size, todo },
  };
}
