import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';
import { exportModel } from '../../src/index.ts';
import { folder, write } from '../cli/harness.ts';

const dir = fileURLToPath(new URL('corners', import.meta.url));
const format = 'openlineage';

async function exported(url = 'postgres://loader:hunter2@127.0.0.1:6543/dw') {
  const { written } = await exportModel({ dir, url, format, out: folder() });
  const texts = written.map((path) => readFileSync(path, 'utf8'));
  const events = texts.map((text) => JSON.parse(text));
  return { text: texts.join(), events: Object.fromEntries(events.map((event) => [event.job.name, event])) };
}

const brief = (inputs) =>
  inputs.map(({ name, field, transformations }) =>
    [
      `${name.split('/').at(-1)}.${field}`,
      ...transformations.map(({ type, subtype, masking }) => `${type}/${subtype ?? ''}${masking ? ' masked' : ''}`),
    ].join(' '),
  );

test('each stored target has an event, with standard names and no password or parameter value', async () => {
  const { text, events } = await exported();
  expect(Object.keys(events).sort()).toEqual(
    ['bosses', 'both', 'facts', 'numbers', 'pit', 'staff', 'united', 'versions'].map((name) => `corners.t.${name}`),
  );
  const { job, inputs, outputs } = events['corners.t.facts'];
  const namespace = 'postgres://127.0.0.1:6543';
  expect(inputs).toMatchObject([
    { namespace: 'file', name: join(dir, 'data/sales.csv') },
    { namespace, name: 'dw.t.staff' },
  ]);
  expect(outputs).toMatchObject([
    { namespace, name: 'dw.t.facts' },
    { namespace, name: 'dw.t.staff' },
  ]);
  expect(outputs[0].facets.schema.fields[0]).toEqual({ name: 'id', type: 'integer', ordinal_position: 1 });
  expect(brief(outputs[0].facets.columnLineage.dataset)).toEqual(['sales.csv.tenant INDIRECT/FILTER']);
  expect(job.facets.sql).toMatchObject({ dialect: 'postgres', query: expect.stringContaining("param('tenant')") });
  expect(text).not.toMatch(/hunter2|loader|acme/);
  expect(events['corners.t.numbers'].inputs).toMatchObject([{ namespace: 'inmemory://' }]);
});

test.each([
  ['postgresql://u@[::1]:5432/dw', 'postgres://[::1]:5432'],
  ['postgres://u@/dw?host=/tmp/none&port=5433&password=x', 'postgres://localhost:5433'],
])('%s is in %s', async (url, namespace) => {
  expect((await exported(url)).events['corners.t.pit'].outputs).toMatchObject([{ namespace, name: 'dw.t.pit' }]);
});

test.each([
  ['s3a://lake/in/*.csv', 's3://lake', 'in/*.csv'],
  ['hdfs://master:8020/in/a.csv', 'hdfs://master:8020', '/in/a.csv'],
  ['file:///in/a.csv', 'file', '/in/a.csv'],
  ['/Volumes/main/in/a.csv', 'file', '/Volumes/main/in/a.csv'],
])('%s is named where the cluster has it', async (file, namespace, name) => {
  const yaml = `sources: { s: { file: "${file}", columns: { a: text } } }\ntargets: { t: { from: s } }`;
  const dir = folder({ 'mapwright.yaml': yaml });
  const [event, contract] = [await exportModel({ dir, format }), await exportModel({ dir, format: 'odcs' })].map(
    ({ written }) => readFileSync(written[0], 'utf8'),
  );
  expect(JSON.parse(event).inputs).toMatchObject([{ namespace, name }]);
  expect(contract).toContain('type: custom');
});

test('a path with keys in it is an error, so that no export holds them', async () => {
  const dir = folder({
    'mapwright.yaml': 'sources:\n  s:\n    file: s3a://key:hunter2@lake/a.csv\n    columns: { a: text }',
  });
  const result = await exportModel({ dir, format: 'odcs' });
  expect(result).toMatchObject({ written: [], diagnostics: [{ message: 'This path holds a secret.' }] });
  expect(JSON.stringify(result)).not.toContain('hunter2');
});

test('inline targets and queries are seen through, with their filters and masks', async () => {
  const { events } = await exported();
  const { inputs, outputs } = events['corners.t.both'];
  expect(inputs.map(({ name }) => name.split('/').at(-1))).toEqual(['dw.s.extra', 'sales.csv', 'dw.s.staff']);
  const { fields, dataset } = outputs[0].facets.columnLineage;
  expect(dataset).toEqual([]);
  expect(brief(fields.id.inputFields)).toEqual(['dw.s.extra.id DIRECT/IDENTITY']);
  expect(brief(fields.code.inputFields)).toEqual(['dw.s.extra.id DIRECT/TRANSFORMATION']);
  expect(brief(fields.who.inputFields)).toEqual(
    expect.arrayContaining([
      'dw.s.staff.name DIRECT/TRANSFORMATION',
      'dw.s.staff.land INDIRECT/FILTER',
      'sales.csv.id INDIRECT/JOIN',
    ]),
  );
  expect(brief(fields.mail.inputFields)).toContain('dw.s.staff.mail DIRECT/TRANSFORMATION masked');
  expect(brief(fields.asked.inputFields)).toContain('dw.s.extra.who INDIRECT/JOIN INDIRECT/');
  const united = events['corners.t.united'].outputs[0].facets.columnLineage;
  expect(brief(united.dataset)).toEqual(['sales.csv.id INDIRECT/GROUP_BY', 'dw.s.extra.id INDIRECT/GROUP_BY']);
  expect(brief(united.fields.names.inputFields)).toContain('dw.s.extra.who DIRECT/AGGREGATION masked');
});

const project = (targets: string) => ({
  'mapwright.yaml': `sources: { s: { columns: { id: integer } } }\ntargets: { ${targets} }\n`,
});

test('a folder follows the project, and an edit is kept unless forced', async () => {
  const dir = folder(project('a: { from: s }, b: { from: s }'));
  const [first] = (await exportModel({ dir, format })).written;
  expect(first).toBe(join(dir, 'export/openlineage/a.openlineage.json'));
  write(dir, project('a: { from: s, columns: { id: { type: integer, todo: ask } } }'));
  expect((await exportModel({ dir, format })).notes).toEqual([
    expect.stringContaining('a has no SQL'),
    'Removed b.openlineage.json, whose dataset is gone.',
  ]);
  writeFileSync(first, 'mine');
  await expect(exportModel({ dir, format })).rejects.toThrow('did not write');
  expect(readFileSync(first, 'utf8')).toBe('mine');
  await exportModel({ dir, format, force: true });
  expect(JSON.parse(readFileSync(first, 'utf8')).job.facets).toEqual({});
});

test.each([
  ['all.json', (text) => JSON.parse(text)],
  [
    'all.jsonl',
    (text) =>
      text
        .trimEnd()
        .split('\n')
        .map((line) => JSON.parse(line)),
  ],
])("%s takes all events, but not the place of someone's file", async (name, parse) => {
  const dir = folder({ ...project('a: { from: s }, b: { from: s }'), [name]: '[]' });
  const out = join(dir, name);
  await expect(exportModel({ dir, format, out })).rejects.toThrow('is there already');
  await exportModel({ dir, format, out, force: true });
  write(dir, project('a: { from: s }, c: { from: s }'));
  await exportModel({ dir, format, out });
  expect(parse(readFileSync(out, 'utf8')).map(({ outputs }) => outputs[0].name)).toEqual([
    'mapwright.main.a',
    'mapwright.main.c',
  ]);
  writeFileSync(out, readFileSync(out, 'utf8').replace('main.c', 'main.d'));
  await expect(exportModel({ dir, format, out })).rejects.toThrow('may hold edits');
});
