import { lastPart, nameKey } from '../../model/names.ts';
import { placeOf } from '../../model/position.ts';
import type { JoinStep } from '../../model/project.ts';
import { fieldsOf, invalid, partsOf } from '../../rule/expr.ts';
import type { NameNode } from '../../rule/syntax.ts';
import { namesIn, parsed } from '../../rule/written.ts';
import type { CheckedJoin, CheckedTarget, Scan } from '../checked.ts';
import { type Dataset, type Directory, qualifiersOf } from '../directory.ts';
import { indexOf } from '../name-index.ts';

export interface UsedColumn {
  /** Its dataset's place in `datasets`. */
  readonly side: number;
  readonly name: string;
}

/** A condition on which two datasets are joined somewhere. */
export interface JoinUse {
  /** The one that is joined comes last. */
  readonly datasets: readonly [Dataset, Dataset];
  /** The text of the condition, between its columns. */
  readonly parts: readonly (string | UsedColumn)[];
  readonly where: string;
}

/** The scans that a name in a checked condition may have read. The driving one is first. */
function scansOf({ parts }: NameNode, scans: readonly Scan[], { on }: CheckedJoin): Scan[] {
  const read = fieldsOf(on);
  const holding = scans.filter(({ fields }) =>
    indexOf(fields)
      .find(parts.at(-1) ?? '')
      .some((field) => read.includes(field)),
  );
  if (parts.length === 1) return holding;
  const qualifier = nameKey(parts.slice(0, -1).join('.'));
  const aliased = holding.filter(({ alias }) => nameKey(alias) === qualifier);
  return aliased.length > 0
    ? aliased
    : holding.filter(({ dataset }) => qualifiersOf(dataset.definition).includes(qualifier));
}

/** Undefined for a condition that needs more than the two datasets, such as a derived column. */
function useOf(text: string, join: CheckedJoin, scans: readonly Scan[]): Omit<JoinUse, 'where'> | undefined {
  const tree = parsed(text);
  const parts: (string | UsedColumn)[] = [];
  const sides = new Set<Scan>();
  let done = 0;
  for (const node of [...new Set(tree && namesIn(tree))].sort((a, b) => a.start - b.start)) {
    const [scan] = scansOf(node, scans, join);
    if (!scan && node.parts.length === 2 && node.parts[0]?.toLowerCase() === 'params') continue;
    const [field] = scan ? indexOf(scan.fields).find(node.parts.at(-1) ?? '') : [];
    if (!scan || !field) return undefined;
    sides.add(scan);
    parts.push(text.slice(done, node.start), { side: Number(scan === join.scan), name: field.name });
    done = node.end;
  }
  const other = [...sides].find((scan) => scan !== join.scan);
  const owned = new Set(scans.flatMap(({ fields }) => fields));
  if (!other || sides.size !== 2 || !sides.has(join.scan) || !fieldsOf(join.on).every((field) => owned.has(field)))
    return undefined;
  return { datasets: [other.dataset.definition, join.scan.dataset.definition], parts: [...parts, text.slice(done)] };
}

/** The conditions that a target's `on`s spell out, where they check. */
export function usesIn({ name, definition, from, steps }: CheckedTarget, directory: Directory): JoinUse[] {
  const written = definition.steps.filter((step): step is JoinStep => step.kind === 'join');
  const scans = [from];
  return steps.flatMap((join) => {
    if (join.kind !== 'join') return [];
    const { scan } = join;
    scans.push(scan);
    const at = written.findIndex(
      ({ dataset, as }) =>
        directory.matching(dataset.value).includes(scan.dataset.definition) &&
        (as?.value ?? lastPart(scan.dataset.name)) === scan.alias,
    );
    const on = join.automatic || at < 0 ? undefined : written.splice(at, 1)[0]?.on;
    const use = on && !partsOf(join.on).includes(invalid) && useOf(on.value, join, scans);
    return use ? { ...use, where: `${name} (${placeOf(on)})` } : [];
  });
}
