import { readFileSync } from 'node:fs';
import { Ajv } from 'ajv';
import { CORE_SCHEMA, load, mergeTag } from 'js-yaml';
import { expect, test } from 'vitest';
import { projectJsonSchema } from '../../src/formats/yaml/json-schema.ts';
import { columnsWith, read, targetWith } from './reading.ts';

const validate = new Ajv({ allowUnionTypes: true }).compile(projectJsonSchema());
const isValid = (text: string) => validate(load(text, { schema: CORE_SCHEMA.withTags(mergeTag) }));

test('the published schema is current', async () => {
  const text = `${JSON.stringify(projectJsonSchema(), null, 2)}\n`;
  await expect(text).toMatchFileSnapshot('../../schema/mapwright.schema.json');
});

test.each([
  readFileSync(new URL('everything.yaml', import.meta.url), 'utf8'),
  'sources:\ntargets:\n',
  columnsWith('a: 1', 'b: true', 'c: { value: "" }'),
  targetWith('max_quarantined: 10', 'description:', 'steps: { filter: a }'),
])('the schema and the reader accept project %#', (text) => {
  expect(read(text).diagnostics).toEqual([]);
  expect(isValid(text)).toBe(true);
});

test.each([
  'format: 2',
  'target: {}',
  'targets: { t: { key: id } }',
  'sources: { s: { columns: { id: } } }',
  'sources: { s: { sheet: One, columns: { id: text } } }',
  'sources: { s: { file: a.csv, sql: select 1, columns: { id: text } } }',
  columnsWith('a: { requird: true }'),
  columnsWith('a: { required: maybe }'),
  columnsWith('a: { rule: x, value: y }'),
  columnsWith('a: { value: null }'),
  columnsWith('a: [Group]'),
  targetWith('load: upsert'),
  targetWith('max_quarantined: lots'),
  targetWith('steps: [{ filter: a, join: b }]'),
])('the schema and the reader refuse %j', (text) => {
  expect(read(text).diagnostics).not.toEqual([]);
  expect(isValid(text)).toBe(false);
});
