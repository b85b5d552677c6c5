import type { Text } from '../model/position.ts';
import type { NamedRule, Step, Target } from '../model/project.ts';
import { checkCondition, checkRule, type RuleContext } from '../rule/check-rule.ts';
import { type Expr, type Field, invalid, partsOf } from '../rule/expr.ts';
import { measureOf } from '../rule/meaning/infer-units.ts';
import type { Definition } from './checked.ts';
import { gathers, ungatheredFields } from './declarations.ts';
import { checkJoin } from './joins/join.ts';
import { NameIndex } from './name-index.ts';
import { levelsOf } from './personal.ts';
import { reviewAggregate, reviewDerive, reviewFilter } from './playbook/rules.ts';
import { ruleContext } from './resolve.ts';
import { type Row, remapped } from './row.ts';
import { namesakesIn } from './together.ts';
import { checkUnion } from './union.ts';

/** A column that holds a rule's value. A copy keeps the business name and definition. */
export function fieldFor(name: string, rule: Expr): Field {
  const copied = rule.kind === 'field' ? rule.field : undefined;
  const traits = rule.kind === 'constant' || rule.kind === 'param' ? { unit: measureOf(rule) } : rule.traits;
  return {
    name,
    label: copied?.label,
    description: copied?.description,
    computed: !copied || copied.computed,
    stamp: copied?.stamp ?? (rule.kind === 'now' || rule.kind === 'run id'),
    pii: levelsOf(rule),
    type: rule.type,
    traits,
  };
}

/** Inside the steps a label stays with one column, or naming it would be ambiguous. */
function define({ name, rule: written }: NamedRule, context: RuleContext): Definition {
  const rule = written ? checkRule(written, context) : invalid;
  return { field: { ...fieldFor(name.value, rule), label: undefined }, rule };
}

function checkDerive(row: Row, columns: readonly NamedRule[]): void {
  const context: RuleContext = { ...ruleContext(row), allows: 'windows' };
  for (const column of columns) {
    const definition = define(column, context);
    if (row.inDrivingRow(column.name.value).length > 0) {
      row.context.report(
        'duplicate-definition',
        column.name,
        `The row has a column \`${column.name.value}\` already.`,
        'A derive adds columns. Give this one a new name.',
      );
      continue;
    }
    reviewDerive(row, column, definition.rule);
    row.derived.add(definition.field);
    // A rule may have joined a dataset, which must come between this column and the one before.
    const last = row.steps.at(-1);
    if (last?.kind === 'derive')
      row.steps[row.steps.length - 1] = { kind: 'derive', columns: [...last.columns, definition] };
    else row.steps.push({ kind: 'derive', columns: [definition] });
  }
}

function checkAggregate(row: Row, step: Extract<Step, { kind: 'aggregate' }>, target: Target): void {
  const { report } = row.context;
  const context = ruleContext(row);
  const by = step.by.map((written): Definition => {
    const rule = checkRule(written, context);
    return {
      field: fieldFor(
        rule.kind === 'field' ? rule.field.name : written.value.replace(/^[\w ]+\.(?=[\w ]+$)/, ''),
        rule,
      ),
      rule,
    };
  });
  const grouped = (field: Field) => by.find(({ rule }) => rule.kind === 'field' && rule.field === field)?.field;
  const names = new NameIndex(by.map(({ field }) => field));
  const measures = step.measures.map((measure) => {
    const definition = define(measure, { ...context, allows: 'aggregates' });
    const loose = ungatheredFields(definition.rule).find((field) => !grouped(field));
    if (measure.rule && loose && !by.some(({ rule }) => rule === invalid)) {
      const hint = gathers(definition.rule)
        ? 'Add it to `by`.'
        : `Write an aggregate such as \`sum(${loose.name})\`, or add it to \`by\`.`;
      report('misplaced', measure.rule, `\`${loose.name}\` has many values in a group.`, hint);
    }
    if (names.find(measure.name.value).length > 0)
      report('duplicate-definition', measure.name, `The aggregate has a column \`${measure.name.value}\` already.`);
    names.add(definition.field);
    return definition;
  });
  reviewAggregate(row, step, by, measures);
  row.steps.push({ kind: 'aggregate', by, measures, together: namesakesIn(row, target) });

  const before = [{ ...row.driving, fields: row.columns() }, ...row.joined];
  const relationships = before.flatMap((binding) => remapped(binding.relationships, grouped));
  const key = by.map(({ field }) => field);
  row.replace(
    { ...row.driving, fields: names.items, relationships },
    key,
    'An aggregate leaves only its `by` columns and its measures.',
  );
  row.remnants = before.map((binding) => ({
    ...binding,
    fields: binding.fields.flatMap((field) => grouped(field) ?? []),
  }));
  row.incomplete ||= by.some(({ rule }) => partsOf(rule).includes(invalid));
}

function checkLatest(row: Row, step: Extract<Step, { kind: 'latest' }>): void {
  const rules = (list: readonly Text[]) => list.map((written) => checkRule(written, ruleContext(row)));
  const [per, by] = [rules(step.per), rules(step.by)];
  row.steps.push({ kind: 'latest', per, by });
  const fields = per.flatMap((rule) => (rule.kind === 'field' ? [rule.field] : []));
  if (fields.length === per.length) row.key = fields;
}

export function checkStep(row: Row, step: Step, target: Target): void {
  if (step.kind === 'derive') checkDerive(row, step.columns);
  else if (step.kind === 'join') checkJoin(row, step, target);
  else if (step.kind === 'aggregate') checkAggregate(row, step, target);
  else if (step.kind === 'latest') checkLatest(row, step);
  else if (step.kind === 'union') for (const name of step.datasets) checkUnion(row, name, target);
  else {
    // The rule comes first, since it may join the datasets that it names.
    const rule = checkCondition(step.rule, ruleContext(row));
    reviewFilter(row, step.rule, rule);
    row.steps.push({ kind: 'filter', rule });
  }
}
