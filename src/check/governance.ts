import { nameKey, suggest } from '../model/names.ts';
import type { Project } from '../model/project.ts';
import type { Metric, Product } from '../model/vocabulary.ts';
import { checkRule } from '../rule/check-rule.ts';
import type { Unit } from '../rule/meaning/unit.ts';
import type { CheckedDataset } from './checked.ts';
import { storedUnit } from './column-meaning.ts';
import type { DatasetRule } from './concepts.ts';
import { type Context, datasetNamed } from './context.ts';
import { startAt } from './dataset-row.ts';
import { gathers, ungatheredFields } from './declarations.ts';
import { definedOnce } from './defined-once.ts';
import { ruleContext } from './resolve.ts';
import { Row } from './row.ts';

export interface CheckedMetric extends DatasetRule {
  readonly name: string;
  readonly definition: Metric;
  /** As declared, or else as its rule gives it. */
  readonly unit: Unit | undefined;
}

export interface CheckedProduct {
  readonly name: string;
  readonly definition: Product;
  readonly metrics: readonly CheckedMetric[];
  readonly datasets: readonly CheckedDataset[];
}

function checkMetric(metric: Metric, context: Context): CheckedMetric | undefined {
  const row = new Row(context);
  const dataset = startAt(row, metric.from);
  if (!dataset) return undefined;
  const rule = checkRule(metric.rule, { ...ruleContext(row), allows: 'aggregates' });
  const [loose] = ungatheredFields(rule);
  if (loose || (!gathers(rule) && rule.type.kind !== 'unknown')) {
    const message = `A metric sums up many rows, but ${loose ? `\`${loose.name}\` is about one` : 'this reads none'}.`;
    context.report('misplaced', metric.rule, message, `Write an aggregate, such as \`sum(${loose?.name ?? '…'})\`.`);
  }
  const inferred = rule.traits.unit?.kind === 'unit' ? rule.traits.unit : undefined;
  const unit = metric.unit ? storedUnit(metric.unit, rule.type, rule, metric.rule, context) : inferred;
  return { name: metric.name.value, definition: metric, dataset, steps: row.steps, rule, unit };
}

export function checkGovernance(
  project: Project,
  context: Context,
): { metrics: CheckedMetric[]; products: CheckedProduct[] } {
  const { directory, report } = context;
  const definitions = [...definedOnce(project.metrics ?? [], report)];
  const metrics = new Map(definitions.map(([key, metric]) => [key, checkMetric(metric, context)]));
  const names = definitions.map(([, { name }]) => name.value);
  const products = [...definedOnce(project.products ?? [], report).values()].map((product) => ({
    name: product.name.value,
    definition: product,
    metrics: (product.metrics ?? []).flatMap((name) => {
      if (!metrics.has(nameKey(name.value)) && !directory.mayBeUnparsed(name.value))
        report('unknown-name', name, `There is no metric \`${name.value}\`.`, suggest(name.value, names));
      return metrics.get(nameKey(name.value)) ?? [];
    }),
    datasets: (product.datasets ?? []).flatMap((name) => datasetNamed(name, context) ?? []),
  }));
  return { metrics: [...metrics.values()].flatMap((metric) => metric ?? []), products };
}
