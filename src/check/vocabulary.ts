import type { Report } from '../model/diagnostic.ts';
import { nameKey, suggest } from '../model/names.ts';
import type { Project } from '../model/project.ts';
import type { CodeSetDefinition, UnitDefinition } from '../model/vocabulary.ts';
import { CodeSet } from '../rule/meaning/code-set.ts';
import { Conversions, parseFactor, type Worth } from '../rule/meaning/conversions.ts';
import { isUnitWord, parseUnit } from '../rule/meaning/unit.ts';
import type { Vocabulary } from '../rule/meaning/vocabulary.ts';
import { definedOnce } from './defined-once.ts';

const deepestUnits = 100;

const asTyped = (name: string) => name;
const composed = (name: string) => name.normalize();

function worthOf({ name, worth }: UnitDefinition, report: Report): Worth | undefined {
  const [, amount = '', rest = ''] = /^\s*(\S+)(.*)$/.exec(worth.value) ?? [];
  const [factor, unit] = [parseFactor(amount), parseUnit(rest.trim() || '1')];
  if (!isUnitWord(name.value)) {
    const hint = 'Declare each word by itself. Units made of them convert too.';
    report('invalid-value', name, `\`${name.value}\` is not one word.`, hint);
  } else if (factor && unit) return { factor, unit };
  else {
    const hint = 'Write a number above zero, a space and a unit, such as `0.01 USD` or `1/60 hour`.';
    report('invalid-value', worth, `This does not say what one ${name.value} is worth.`, hint);
  }
  return undefined;
}

function checkUnits(definitions: readonly UnitDefinition[], report: Report): Conversions {
  const conversions = new Conversions();
  const waiting = definedOnce(definitions, report, composed);
  const underway: string[] = [];
  function declare(definition: UnitDefinition): void {
    const word = composed(definition.name.value);
    waiting.delete(word);
    const worth = worthOf(definition, report);
    if (!worth) return;
    underway.push(word);
    const words = [...worth.unit.powers.keys()];
    const again = words.find((each) => underway.includes(each));
    if (again) {
      const circle = [...underway.slice(underway.indexOf(again)), again].join(' → ');
      const hint = 'Remove this one. A declaration converts in both directions.';
      report('cycle', definition.worth, `These units are declared by each other in a circle: ${circle}.`, hint);
    } else if (underway.length > deepestUnits) {
      const message = `More than ${deepestUnits} units wait for each other here.`;
      report('too-large', definition.name, message, 'Declare each by a base unit.');
    } else {
      for (const each of words) {
        const inner = waiting.get(each);
        if (inner) declare(inner);
      }
      conversions.declare(word, worth);
    }
    underway.pop();
  }
  for (const definition of waiting.values()) declare(definition);
  return conversions;
}

function checkCodeSet({ name, codes }: CodeSetDefinition, report: Report): CodeSet {
  const listed = codes.map(({ code }) => ({ name: code }));
  const meanings = codes.flatMap(({ meaning }) => meaning ?? []);
  const distinct = [...definedOnce(listed, report, asTyped).keys()];
  return new CodeSet(name.value, distinct, meanings.length > 0 ? meanings : undefined);
}

function speaksOfMeaning({
  codes = [],
  units = [],
  metrics = [],
  functions = [],
  sources,
  targets,
  unparsed,
}: Project): boolean {
  return (
    codes.length + units.length + metrics.length + unparsed.length > 0 ||
    functions.some(({ params, returns }) => returns?.unit ?? params?.some(({ unit }) => unit)) ||
    [...sources, ...targets].some(({ columns }) => columns?.some((column) => column.unit ?? column.codes))
  );
}

export function checkVocabulary(project: Project, report: Report): Vocabulary | undefined {
  if (!speaksOfMeaning(project)) return undefined;
  const definitions = [...definedOnce(project.codes ?? [], report)];
  const sets = new Map(definitions.map(([key, definition]) => [key, checkCodeSet(definition, report)]));
  return {
    conversions: checkUnits(project.units ?? [], report),
    unresolved: new Set(),
    codeSet(name, unknown) {
      const set = sets.get(nameKey(name));
      if (set || project.unparsed.some((text) => text.includes(name))) return set;
      const names = definitions.map(([, definition]) => definition.name.value);
      unknown(`There is no code set \`${name}\`.`, suggest(name, names) ?? 'Declare it under `codes`.');
      return undefined;
    },
  };
}
