import type { CodeSetDefinition, Concept, Metric, Product, UnitDefinition } from '../../../model/vocabulary.ts';
import { field, needed, record } from '../record.ts';
import { converted, list, named, type Shape, section } from '../shape.ts';
import { cutAtComma } from '../stray-keys.ts';
import { rule } from './rules.ts';
import { literal, prose, word, words } from './scalars.ts';

const bareCodes = list(converted(literal, (code) => ({ code })));
const codesWithMeanings = named(converted(literal, ({ value }, code) => ({ code, meaning: value })));

const codeSet: Shape<CodeSetDefinition> = {
  read(node, name, findings) {
    if (node.kind === 'map' && node.flow && node.entries.some((_, at) => cutAtComma(node.entries, at, [], findings)))
      return undefined;
    const codes = (node.kind === 'map' ? codesWithMeanings : bareCodes).read(node, name, findings);
    // With a code left out, its uses would be reported too.
    if (!codes || (node.kind === 'map' && codes.length < node.entries.length)) return undefined;
    if (codes.length > 0) return { name, codes };
    findings.report('missing-key', name, `\`${name.value}\` has no codes.`, 'List them, or map each to its meaning.');
    return undefined;
  },
  schema: (definitions) => ({ anyOf: [bareCodes.schema(definitions), codesWithMeanings.schema(definitions)] }),
};

const unit = converted(word, (worth, name): UnitDefinition => ({ name, worth }));

const concept = converted(
  record({
    id: 'concept',
    noun: 'a concept',
    fields: {
      on: field(word, 'The dataset whose rows it is true or false of.', needed),
      rule: field(rule, 'The condition.', needed),
      description: field(prose, 'What the concept means.'),
    },
  }),
  ({ on, rule, broken: _, ...values }, name): Concept | undefined => on && rule && { name, on, rule, ...values },
);

const describing = {
  label: field(prose, 'The business name.'),
  description: field(prose, 'What it is for.'),
  owner: field(prose, 'Who answers for it.'),
};

const metric = converted(
  record({
    id: 'metric',
    noun: 'a metric',
    fields: {
      from: field(word, 'The dataset that it measures.', needed),
      rule: field(rule, 'An aggregate, such as `sum(amount)`.', needed),
      unit: field(word, 'The unit that the rule must give.'),
      ...describing,
    },
  }),
  ({ from, rule, broken: _, ...values }, name): Metric | undefined => from && rule && { name, from, rule, ...values },
);

const product = converted(
  record({
    id: 'product',
    noun: 'a product',
    fields: {
      metrics: field(words, 'The metrics that it shows.'),
      datasets: field(words, 'The datasets that it reads directly.'),
      ...describing,
    },
  }),
  ({ broken: _, ...values }, name): Product => ({ name, ...values }),
);

export const vocabularyFields = {
  codes: field(section(codeSet), 'Code sets by name: each a map of code to meaning, or a list of codes.'),
  units: field(section(unit), 'What each unit is worth in another, such as `cent: 0.01 USD`.'),
  concepts: field(section(concept), 'Named conditions, which any rule may use.'),
  metrics: field(section(metric), 'Named aggregates that people depend on.'),
  products: field(section(product), 'Reports and applications, with what they read.'),
};

export const reviewFields = {
  reviewedBy: field(prose, 'Who reviewed the mapping.'),
  approvedBy: field(prose, 'Who approved the mapping.'),
};

export const contract = converted(
  record({
    id: 'contract',
    noun: 'a contract',
    fields: { version: field(word, 'The version that was agreed with the producer.', needed) },
  }),
  ({ version }) => version && { version: version.value },
);

export const order: Shape<number> = {
  read: converted(word, (text, _key, { report }) => {
    if (/^-?\d{1,15}$/.test(text.value)) return Number(text.value);
    report('invalid-value', text, `\`order\` cannot be \`${text.value}\`.`, 'Write a whole number, such as `10`.');
    return undefined;
  }).read,
  schema: () => ({ type: ['integer', 'string'], pattern: '^-?\\d+$' }),
};
