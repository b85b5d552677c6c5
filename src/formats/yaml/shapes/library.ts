import { faultCodes } from '../../../model/fault-codes.ts';
import type { Example, FunctionDefinition, MappingTest, NamedValue, Slot, WrittenRow } from '../../../model/library.ts';
import { type Findings, isNothing, type Node } from '../node.ts';
import { decisive, field, record } from '../record.ts';
import { converted, list, named, type Shape, section, wrongKind } from '../shape.ts';
import { rawSql, rule } from './rules.ts';
import { anyScalar, constant, literal, oneOf, prose, word } from './scalars.ts';

const namedValue: Shape<NamedValue> = {
  read(node, name, findings) {
    const value = isNothing(node) ? null : literal.read(node, name, findings);
    return value === undefined ? undefined : { name, value };
  },
  schema: () => ({ type: [...anyScalar.type, 'null'] }),
};

const namedValues = named(namedValue);

const row: Shape<WrittenRow> = {
  read(node, key, findings) {
    if (node.kind !== 'map') return wrongKind(node, key, findings, 'values by name', 'Write `{ name: value, … }`.');
    return { at: node, values: namedValues.read(node, key, findings) ?? [] };
  },
  schema: (definitions) => ({ type: 'object', additionalProperties: namedValue.schema(definitions) }),
};

const expectFaults = field(list(oneOf(...faultCodes)), 'The faults that must arise. Any other fails.');

/** Without an expectation there would be nothing to fail. */
function expectsSomething(node: Node, what: string, { report }: Findings): void {
  if (
    node.kind === 'map' &&
    node.entries.every(({ key }) => /^(?:given|target|params|load_time|description)$/.test(key.value))
  )
    report('missing-key', node.entries[0]?.key ?? node, `${what} expects nothing.`, 'Add `expect` or `expect_faults`.');
}

const exampleKeys = record({
  id: 'example',
  noun: 'an example',
  fields: {
    given: field(row, 'The arguments by name. One that is left out is NULL.'),
    expect: field(namedValue, 'The result. An unquoted `null` is NULL.'),
    expectFaults,
  },
});

const example: Shape<Example> = {
  read(node, key, findings) {
    if (isNothing(node)) return wrongKind(node, key, findings, 'maps with `given` and `expect`');
    expectsSomething(node, 'This example', findings);
    return { at: node, ...exampleKeys.read(node, key, findings) };
  },
  schema: exampleKeys.schema,
};

const slot = converted(
  record({
    id: 'slot',
    noun: 'a parameter or result',
    fields: {
      type: field(word, 'The type, to which a value converts exactly.', { needed: true }),
      unit: field(word, 'The unit that the value must be in.'),
      label: field(prose, 'The business name.'),
      description: field(prose, 'What the value means.'),
    },
    short: 'type',
  }),
  ({ broken: _, ...values }, name): Slot => ({ name, ...values }),
);

const definition = converted(
  record({
    id: 'function',
    noun: 'a function',
    fields: {
      label: field(word, 'The business name, by which rules may call it too.'),
      description: field(prose, 'What it gives.'),
      params: field(named(slot), 'The parameters in order, each with its type.', decisive),
      returns: field(slot, 'The type of the result.', { needed: true, decisive: true }),
      rule: field(rule, 'The implementation, as a rule over the parameters.', decisive),
      sql: field(rawSql, 'The implementation, as a Jinja template of SQL or a map of them by dialect.', decisive),
      examples: field(list(example), 'Arguments with the result that they must give. `test` runs them.'),
    },
    exclusive: ['rule', 'sql'],
  }),
  (values, name): FunctionDefinition => ({ name, ...values }),
);

const testKeys = record({
  id: 'test',
  noun: 'a test',
  fields: {
    description: field(prose, 'What the test shows.'),
    target: field(word, 'The target that is tested.', { needed: true }),
    given: field(
      named(converted(list(row), (rows, dataset) => ({ dataset, rows }))),
      'The rows of datasets above the target, by dataset name.',
    ),
    params: field(
      named(converted(constant, (value, name) => ({ name, value }))),
      "Values of the project's parameters.",
    ),
    loadTime: field(word, 'The moment that `now()` gives.'),
    expect: field(list(row), 'All rows of the target, in any order, on the columns named.'),
    expectFaults,
  },
});

const test: Shape<MappingTest> = {
  read(node, name, findings) {
    const { target, broken: _, ...values } = testKeys.read(node, name, findings) ?? {};
    if (target) expectsSomething(node, 'This test', findings);
    return target && { name, target, ...values };
  },
  schema: testKeys.schema,
};

export const libraryFields = {
  functions: field(section(definition), 'Functions that any rule may call, by name.'),
  tests: field(named(test), 'Rows that a target must make from given rows, by the name of the test.'),
};
