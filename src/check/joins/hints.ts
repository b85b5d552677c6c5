import { quoted } from '../../formats/yaml/quoting.ts';
import type { Diagram } from '../../model/diagram.ts';
import { lastPart, nameKey } from '../../model/names.ts';
import { compareTexts } from '../../model/order.ts';
import { drawnPlace } from '../../model/position.ts';
import { firstOf } from '../../model/wording.ts';
import { ruleName } from '../../rule/written.ts';
import { type Model, meantLink } from '../diagrams/names.ts';
import { type Dataset, qualifiersOf } from '../directory.ts';
import type { Binding } from '../row.ts';
import type { JoinGap } from './gap.ts';
import { type JoinUse, usesIn } from './uses.ts';

const mostConditions = 3;
const mostPlaces = 3;
/** Looking through every mapping is worth it for the first mistakes only. */
const mostGaps = 200;

function drawnUses(diagrams: readonly Diagram[], model: Model): JoinUse[] {
  return diagrams.flatMap(({ path, pages }) =>
    pages.flatMap(({ name: page, relationships }) =>
      relationships.flatMap((relationship): JoinUse | [] => {
        const link = meantLink(relationship, model);
        if (!link?.pairs.length) return [];
        const parts = link.pairs.flatMap(([ours, theirs], index) => [
          index > 0 ? ' and ' : '',
          { side: 0, name: ours.name },
          ' = ',
          { side: 1, name: theirs.name },
        ]);
        return { datasets: [link.child.definition, link.parent.definition], parts, where: drawnPlace(path, { page }) };
      }),
    ),
  );
}

/** Its alias or its short name, or its full name where the short one could be another dataset. */
function qualifier(dataset: Dataset, alias: string | undefined, { bindings, wanted }: JoinGap): string {
  if (alias !== undefined) return ruleName(alias);
  const short = lastPart(dataset.name.value);
  const others = [wanted, ...bindings.flatMap(({ datasets }) => datasets)].filter((other) => other !== dataset);
  const taken = [
    ...others.flatMap(qualifiersOf),
    ...bindings.map((each) => nameKey(each.alias ?? '')),
    'target',
    'params',
  ];
  return ruleName(...(taken.includes(nameKey(short)) ? dataset.name.value.split('.') : [short]));
}

function rewritten({ datasets, parts }: JoinUse, binding: Binding, gap: JoinGap): string | undefined {
  const joinedSide = datasets.lastIndexOf(gap.wanted);
  const own = datasets[1 - joinedSide];
  if (!own || !binding.datasets.includes(own)) return undefined;
  const has = (name: string) => binding.fields.some((field) => field.name === name);
  if (!parts.every((part) => typeof part === 'string' || part.side === joinedSide || has(part.name))) return undefined;
  const [ours, theirs] = [qualifier(own, binding.alias, gap), qualifier(gap.wanted, gap.alias, gap)];
  return parts
    .map((part) =>
      typeof part === 'string' ? part : `${part.side === joinedSide ? theirs : ours}.${ruleName(part.name)}`,
    )
    .join('')
    .replace(/('(?:[^']|'')*'|"[^"]*"|\[[^\]]*\])|(?:\s|--[^\n]*|\/\*[\s\S]*?\*\/)+/g, (_, kept) => kept ?? ' ')
    .trim();
}

/** The same for conditions that differ only in the order of their equalities, and of the sides of each. */
function sameness(condition: string): string {
  if (/[<>!'(]| (?:or|not|case) /i.test(condition)) return condition;
  return condition
    .split(/ and /i)
    .map((test) =>
      test
        .split(/ ?==? ?/)
        .sort()
        .join('='),
    )
    .sort()
    .join(' and ');
}

function suggestions(gap: JoinGap, uses: readonly JoinUse[]): string[] {
  const found = new Map<string, { condition: string; places: Set<string> }>();
  for (const use of uses) {
    for (const condition of gap.bindings.flatMap((binding) => rewritten(use, binding, gap) ?? [])) {
      const same = found.get(sameness(condition)) ?? { condition, places: new Set() };
      same.places.add(use.where);
      found.set(sameness(condition), same);
    }
  }
  return [...found.values()]
    .sort((a, b) => b.places.size - a.places.size)
    .slice(0, mostConditions)
    .map(({ condition, places }) => {
      const value = /^[^\p{L}\p{N}_(]|: | #/u.test(condition) ? quoted(condition) : condition;
      return `\`on: ${value}\` is used in ${firstOf([...places], mostPlaces)}.`;
    });
}

/** Reports each gap again, which replaces its hint, with the conditions that are used elsewhere for its two datasets. */
export function suggestJoins(gaps: readonly JoinGap[], model: Model, diagrams: readonly Diagram[]): void {
  const written = model.project.targets.flatMap((target) => usesIn(target, model.directory));
  const uses = [...written.sort((a, b) => compareTexts(a.where, b.where)), ...drawnUses(diagrams, model)];
  for (const gap of gaps.slice(0, mostGaps)) {
    const found = suggestions(
      gap,
      uses.filter(({ datasets }) => datasets.includes(gap.wanted)),
    );
    if (found.length > 0) gap.report('no-relationship', gap.at, gap.message, [gap.hint, ...found].join(' '));
  }
}
