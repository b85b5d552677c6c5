import { nameKey } from '../../../model/names.ts';
import type { Text } from '../../../model/position.ts';
import type { Step } from '../../../model/project.ts';
import { type Findings, isNothing, type Node } from '../node.ts';
import { decisive, essential, type Field, field, record } from '../record.ts';
import { converted, type Shape } from '../shape.ts';
import { likelyKey } from '../stray-keys.ts';
import { momentFields } from './history.ts';
import { namedRules, rule } from './rules.ts';
import { flag, oneOf, policy, someWords, word, words } from './scalars.ts';

/** A step that is one key with its value. */
function simpleStep<T>(
  kind: Step['kind'],
  shape: Shape<T>,
  description: string,
  build: (value: T, at: Text, findings: Findings) => Step | undefined,
): Shape<Step> {
  const fields: Record<string, Field<T>> = { [kind]: field(shape, description, essential) };
  return converted(record({ id: `${kind}Step`, noun: `a \`${kind}\` step`, fields }), (values, at, findings) => {
    const value = values[kind];
    return value === undefined || values.broken ? undefined : build(value, at, findings);
  });
}

const join = record({
  id: 'joinStep',
  noun: 'a `join` step',
  fields: {
    join: field(word, 'The dataset to join.', essential),
    as: field(word, 'The name by which rules refer to it.', decisive),
    on: field(rule, 'The condition. Without it, the declared relationship is used.', decisive),
    type: field(oneOf('left', 'inner', 'full'), 'The kind of join. The default is `left`.'),
    missing: field(
      oneOf('keep', 'fault', 'unknown', 'infer'),
      'What a row with no match gets: NULLs (the default), a fault, the unknown member or a placeholder.',
    ),
    ...momentFields,
    many: field(flag, 'Whether a row may match more than one row.'),
    onError: field(policy, 'What a fault of this join does.'),
  },
});

const aggregate = record({
  id: 'aggregate',
  noun: '`aggregate`',
  fields: {
    by: field(words, 'The columns to group by.', decisive),
    measures: field(namedRules, 'Aggregates, by the name of the column that each gives.', decisive),
  },
});

const latest = record({
  id: 'latest',
  noun: '`latest`',
  fields: {
    per: field(words, 'The columns that make a group.', essential),
    by: field(someWords, 'The columns whose highest value wins.', essential),
  },
});

const stepShapes: Readonly<Record<Step['kind'], Shape<Step>>> = {
  derive: simpleStep('derive', namedRules, 'Adds columns, in order.', (columns, at) => ({
    kind: 'derive',
    at,
    columns,
  })),
  filter: simpleStep('filter', rule, 'Keeps the rows where the rule is true.', (text, at) => ({
    kind: 'filter',
    at,
    rule: text,
  })),
  join: converted(
    join,
    ({ join: dataset, at: moment, ...values }, at) =>
      dataset && { kind: 'join', at, dataset, ...(moment && { moment }), ...values },
  ),
  aggregate: simpleStep('aggregate', aggregate, 'Leaves one row for each group.', (values, at, { report }) => {
    const { by = [], measures = [], broken } = values;
    if (broken) return undefined;
    if (by.length + measures.length > 0) return { kind: 'aggregate', at, by, measures };
    report('missing-key', at, '`aggregate` needs `by` or `measures`.', 'Indent them further than `aggregate`.');
    return undefined;
  }),
  latest: simpleStep('latest', latest, 'Keeps the latest row of each group.', ({ per, by }, at) =>
    per && by ? { kind: 'latest', at, per, by } : undefined,
  ),
  union: simpleStep('union', someWords, 'Appends the rows of one or more datasets.', (datasets, at) => ({
    kind: 'union',
    at,
    datasets,
  })),
};

export const stepKinds = Object.keys(stepShapes);

function isKind(name: string): name is Step['kind'] {
  return stepKinds.includes(name);
}

const stepsInSql = new Map(
  Object.entries({ where: 'filter', having: 'filter', groupby: 'aggregate', distinct: 'aggregate', unionall: 'union' }),
);

function reportNoKind(node: Node, { report }: Findings): void {
  const hint = `A step starts with one of ${stepKinds.join(', ')}, as in \`- filter: quantity > 0\`.`;
  const key = node.kind === 'map' ? node.entries[0]?.key : undefined;
  const meant = key && (stepsInSql.get(nameKey(key.value)) ?? likelyKey(key.value, stepKinds));
  if (key) report('unknown-key', key, `\`${key.value}\` is not a step.`, meant ? `Did you mean \`${meant}\`?` : hint);
  else if (node.kind !== 'broken') report('invalid-value', node, 'This is not a step.', hint);
}

/** `complete` is false when a step that may add or remove columns was left out. */
export const steps: Shape<{ readonly list: readonly Step[]; readonly complete: boolean }> = {
  read(node, _key, findings) {
    const list: Step[] = [];
    let complete = true;
    for (const item of node.kind === 'list' ? node.items : isNothing(node) ? [] : [node]) {
      const [first, second] = item.kind === 'map' ? item.entries.filter(({ key }) => isKind(key.value)) : [];
      const kind = first?.key.value ?? '';
      if (second) {
        const message = `\`${kind}\` and \`${second.key.value}\` are two steps, but stand in one item of the list.`;
        findings.report('invalid-value', second.key, message, 'Start each step with its own dash.');
      } else if (!first) reportNoKind(item, findings);
      const step = first && !second && isKind(kind) ? stepShapes[kind].read(item, first.key, findings) : undefined;
      if (step) list.push(step);
      else if (second || (kind !== 'filter' && kind !== 'latest')) complete = false;
    }
    return { list, complete };
  },
  schema(definitions) {
    definitions.step = { anyOf: Object.values(stepShapes).map((shape) => shape.schema(definitions)) };
    const items = { $ref: '#/definitions/step' };
    return { anyOf: [{ type: ['array', 'null'], items }, items] };
  },
};
