import type { Report } from '../model/diagnostic.ts';
import { caseless, lastPart, nameKey, suggest } from '../model/names.ts';
import type { Text } from '../model/position.ts';
import type { Project, Source, Target } from '../model/project.ts';
import { definedOnce } from './defined-once.ts';

export type Dataset = Source | Target;

export const isTarget = (dataset: Dataset): dataset is Target => 'steps' in dataset;

const qualifiers = new WeakMap<Dataset, readonly string[]>();

/** The keys of the names by which a rule may call a dataset. */
export function qualifiersOf(dataset: Dataset): readonly string[] {
  const { name, label } = dataset;
  const known = qualifiers.get(dataset) ?? [
    ...new Set([name.value, lastPart(name.value), label ?? name.value].map(nameKey)),
  ];
  qualifiers.set(dataset, known);
  return known;
}

/** Finding the nearest of thousands of names is worth it for the first mistakes only. */
const suggestionBudget = 200;

/** The datasets of a project by name. */
export class Directory {
  readonly datasets: readonly Dataset[];
  private readonly byName: ReadonlyMap<string, Dataset>;
  private byQualifier: Map<string, Dataset[]> | undefined;
  private readonly unparsed: readonly string[];
  private readonly report: Report;
  private suggestions = 0;

  constructor(project: Project, report: Report) {
    this.unparsed = project.unparsed;
    this.report = report;
    this.byName = definedOnce<Dataset>([...project.sources, ...project.targets], report, caseless);
    this.datasets = [...this.byName.values()];
  }

  /** The datasets that a full name, a last part or a label could mean. */
  matching(name: string): readonly Dataset[] {
    const exact = this.byName.get(caseless(name));
    if (exact) return [exact];
    return this.qualified(name);
  }

  qualified(name: string): readonly Dataset[] {
    if (!this.byQualifier) {
      this.byQualifier = new Map();
      for (const dataset of this.datasets) {
        for (const key of qualifiersOf(dataset)) {
          const same = this.byQualifier.get(key);
          if (same) same.push(dataset);
          else this.byQualifier.set(key, [dataset]);
        }
      }
    }
    return this.byQualifier.get(nameKey(name)) ?? [];
  }

  /** Whether a name may be defined in something that could not be parsed. */
  mayBeUnparsed(name: string): boolean {
    return this.unparsed.some((text) => text.includes(name));
  }

  hint(name: string): string | undefined {
    if (++this.suggestions > suggestionBudget) return undefined;
    return suggest(
      name,
      this.datasets.map((dataset) => (name.includes('.') ? dataset.name.value : lastPart(dataset.name.value))),
    );
  }

  /** The one dataset of this name. Anything else is reported. `reader` is not among those that a short name may mean. */
  find(name: Text, reader?: Dataset): Dataset | undefined {
    const all = this.matching(name.value);
    const found = all.length > 1 ? all.filter((dataset) => dataset !== reader) : all;
    if (found.length === 1) return found[0];
    if (found.length > 1) {
      this.report(
        'ambiguous-name',
        name,
        `\`${name.value}\` could be more than one dataset.`,
        `Write one of ${found.map((each) => each.name.value).join(', ')}.`,
      );
    } else if (!this.mayBeUnparsed(name.value)) {
      this.report('unknown-name', name, `There is no dataset \`${name.value}\`.`, this.hint(name.value));
    }
    return undefined;
  }
}
