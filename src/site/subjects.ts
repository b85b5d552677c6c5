import type { CheckedDataset, CheckedSource, CheckedTarget, TestedFunction } from '../check/checked.ts';
import { present } from '../model/errors.ts';
import type { Text } from '../model/position.ts';
import { namedRulesOf, type Step, type TargetColumn } from '../model/project.ts';
import { typeName } from '../model/type.ts';
import type { Profile } from '../profile/profile.ts';
import type { Field } from '../rule/expr.ts';
import type { ColumnEntry, Entry, Page, Section } from './data.ts';
import { facts, type Links, rawSql, styled, table, unitOf } from './parts.ts';
import { sourcePage } from './source-page.ts';
import { type TargetSql, targetPage } from './target-page.ts';

/** Something that the site has a page for. */
export interface Subject {
  readonly entry: Entry;
  readonly dataset?: CheckedDataset;
  readonly page: () => Page;
  /** What the search reads of it, then of each of its columns. */
  readonly rules: () => string[];
}

export interface Content {
  readonly sqlOf: (target: CheckedTarget) => TargetSql;
  readonly profiles: ReadonlyMap<string, Profile>;
}

const columnEntry = ({ name, label, description }: Field): ColumnEntry =>
  description ? [name, label ?? '', description] : label ? [name, label] : [name];

const about = ({ label, description, owner }: Pick<Entry, 'label' | 'description' | 'owner'>) => ({
  label,
  description,
  owner,
});

const ruleSection = ({ value }: Text): Section => ({ kind: 'code', title: 'Rule', text: value });

const sortOfSource = ({ definition }: CheckedSource) => (definition.file ? 'file' : definition.sql ? 'query' : 'table');

const lines = (texts: readonly (string | undefined)[]) => texts.filter(Boolean).join('\n');

const bodyOf = ({
  rule,
  sql,
  value,
  todo,
  check = [],
}: Pick<TargetColumn, 'rule' | 'sql' | 'value' | 'todo' | 'check'>) =>
  lines([(rule ?? value ?? todo)?.value, sql && rawSql(sql), ...check.map((each) => each.value)]);

function rulesOfStep(step: Step): (string | undefined)[] {
  if (step.kind === 'filter') return [step.rule.value];
  if (step.kind === 'join') return [step.on?.value];
  return namedRulesOf(step).map(({ name, rule }) => `${name.value} = ${rule?.value}`);
}

function datasetRules(dataset: CheckedDataset, fields: readonly Field[]): string[] {
  const { columns = [], checks = [] } = dataset.definition;
  const own = dataset.kind === 'target' ? dataset.definition.steps.flatMap(rulesOfStep) : [bodyOf(dataset.definition)];
  const declared = new Map(columns.map((column) => [column.name.value, column]));
  return [
    lines([...own, ...checks.map(({ rule }) => rule.value)]),
    ...fields.map(({ name }) => bodyOf(declared.get(name) ?? {})),
  ];
}

function functionPage({ definition, params, result, examples }: TestedFunction): Page {
  const { rule, sql } = definition;
  const value = (text: string | null | undefined) =>
    text === null || text === undefined ? styled('note', 'NULL') : styled('code', text || "''");
  const body: Section = sql
    ? { kind: 'code', title: 'SQL', text: rawSql(sql) }
    : { kind: 'text', title: 'Rule', text: 'It awaits its implementation.' };
  return {
    facts: facts(definition.name, {
      Call: styled('code', `${definition.name.value}(${params.map(({ name }) => name).join(', ')})`),
      Returns: [typeName(result.type), ...styled('note', result.description)],
      Unit: unitOf(result),
    }),
    sections: [
      ...table(
        'Parameters',
        ['Parameter', 'Business name', 'Type', 'Unit', 'Description'],
        params.map((each) => [each.name, each.label ?? '', typeName(each.type), unitOf(each), each.description ?? '']),
      ),
      rule ? ruleSection(rule) : body,
      ...table(
        'Examples',
        [...params.map(({ name, label }) => label ?? name), 'Gives'],
        examples.map(({ given, expect, expectFaults }) => [
          ...params.map((param) => value(given.get(param))),
          [...(expect === undefined ? [] : value(expect)), ...expectFaults.flatMap((fault) => styled('bad', fault))],
        ]),
      ),
    ],
  };
}

export function subjectsOf(links: Links, { sqlOf, profiles }: Content): Subject[] {
  const { project } = links;
  const linkTo = (dataset: CheckedDataset) => [links.id(links.nodeOf(dataset))];
  const datasets = [...project.sources, ...project.targets].map((dataset): Subject => {
    const { kind, name, definition } = dataset;
    const columns = links.columnsOf(dataset).map(({ field }) => present(field));
    const sort = kind === 'source' ? sortOfSource(dataset) : dataset.load.replace('_', ' ');
    return {
      entry: { kind, name, ...about(definition), sort, columns: columns.map(columnEntry) },
      dataset,
      rules: () => datasetRules(dataset, columns),
      page: () =>
        kind === 'source' ? sourcePage(dataset, links, profiles.get(name)) : targetPage(dataset, links, sqlOf(dataset)),
    };
  });
  const functions = project.functions.map((each): Subject => {
    const { label, description, rule, sql } = each.definition;
    const sort = rule ? 'rule' : sql ? 'SQL' : 'pending';
    return {
      entry: { kind: 'function', name: each.name, label: label?.value, description, sort },
      rules: () => [bodyOf(each.definition)],
      page: () => functionPage(each),
    };
  });
  const codes = project.codes.map(
    ({ name, codes }): Subject => ({
      entry: { kind: 'codes', name: name.value },
      rules: () => [lines(codes.map(({ code, meaning }) => code.value + (meaning ? `: ${meaning}` : '')))],
      page: () => ({
        facts: facts(name, { Codes: String(codes.length) }),
        sections: table(
          'Codes',
          ['Code', 'Meaning'],
          codes.map(({ code, meaning }) => [styled('code', code.value), meaning ?? '']),
        ),
      }),
    }),
  );
  const params = project.params.map(
    ({ name, type, default: value, description }): Subject => ({
      entry: { kind: 'param', name, description, sort: typeName(type) },
      rules: () => [''],
      page: () => ({
        facts: [['Default', value === undefined ? styled('note', 'None') : styled('code', value || "''")]],
        sections: [],
      }),
    }),
  );
  const concepts = project.concepts.map(
    ({ name, definition, dataset }): Subject => ({
      entry: { kind: 'concept', name, ...about(definition) },
      rules: () => [definition.rule.value],
      page: () => ({
        facts: facts(definition.name, { About: linkTo(dataset) }),
        sections: [ruleSection(definition.rule)],
      }),
    }),
  );
  const metrics = project.metrics.map(
    ({ name, definition, dataset, unit }): Subject => ({
      entry: { kind: 'metric', name, ...about(definition) },
      rules: () => [definition.rule.value],
      page: () => ({
        facts: facts(definition.name, { Owner: definition.owner, From: linkTo(dataset), Unit: unit?.name }),
        sections: [ruleSection(definition.rule)],
      }),
    }),
  );
  const products = project.products.map(
    ({ name, definition }): Subject => ({
      entry: { kind: 'product', name, ...about(definition) },
      rules: () => [''],
      page: () => ({ facts: facts(definition.name, { Owner: definition.owner }), sections: [] }),
    }),
  );
  return [...datasets, ...functions, ...codes, ...params, ...concepts, ...metrics, ...products];
}
