import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { readXlsx } from 'hucre/xlsx';
import { describe, expect, test } from 'vitest';
import { exportModel, profile } from '../../src/index.ts';
import { readProfile } from '../../src/profile/stored.ts';
import { folder, start, write } from '../cli/harness.ts';
import { duckdb, engines } from '../support/engines.ts';
import { inSandbox } from '../support/sandbox.ts';
import { project } from './support.ts';

test('in a file, nothing is NULL, and quotes or spaces are empty', async () => {
  const text = 'id,word,n\n1,,9\n2,"",10\n3,   ,-2\n4,"a,"""",b",9\n5, b ,\n6,b,9\n7,x,1,\n8,"",""\n';
  const { rows, malformed, keys, columns } = await project({ 'a.csv': text }).of('a.csv');
  expect({ rows, malformed, keys }).toEqual({ rows: 8, malformed: 1, keys: [['id']] });
  expect(columns[1]).toEqual({
    ...{ name: 'word', type: 'text', count: 8, distinct: 2, distinct_percent: 25, nulls: 1, null_percent: 12.5 },
    ...{ empty: 3, empty_percent: 37.5, min: 'a,"",b', max: 'b', min_length: 1, max_length: 6, avg_length: 2.67 },
    ...{ common: [{ value: 'b', count: 2 }], failing: null, hidden: false },
  });
  expect(columns[2]).toMatchObject({ min: '-2', max: '10', nulls: 1, empty: 1, distinct: 3 });
});

test('text that is mostly numbers or dates is in their order, before the rest', async () => {
  const text = 'a,b,c\n+9,9,31/01/2026\n1e3,10,13/02/2026\n-07,n/a,soon\n';
  const { columns } = await project({ 'a.csv': text }).of('a.csv');
  expect(columns.map(({ type, min, max }) => `${type} ${min} ${max}`)).toEqual([
    'text -07 1e3',
    'text 9 n/a',
    'text 31/01/2026 soon',
  ]);
});

test('a file with no rows has columns and no values', async () => {
  const { columns, keys } = await project({ 'a.csv': 'a,b\n' }).of('a.csv');
  expect([keys, columns[1]]).toMatchObject([[], { count: 0, null_percent: 0, min: null, avg_length: null }]);
});

test('two columns can be a key, also where only a late row tells', async () => {
  const rows = Array.from({ length: 25_000 }, (_, row) => `${row >> 1},${row === 24_999 ? 0 : row % 2},${row % 2}\n`);
  expect((await project({ 'a.csv': `a,b,c\n${rows.join('')}` }).of('a.csv')).keys).toEqual([['a', 'c']]);
});

test('a large column that rises is counted without grouping, but not if one value repeats', async () => {
  const { dir, of } = project();
  const columns = "i as a, 'k' || (i + 1000000) as b, least(i, 249998) as c, nullif(i, 200000) as d";
  await (await duckdb.fresh(dir)).execute(
    `copy (select ${columns} from range(250000) t(i)) to '${join(dir, 'a.parquet')}'`,
  );
  const { keys, columns: found } = await of('a.parquet');
  expect(keys).toEqual([['a'], ['b']]);
  expect(found).toMatchObject([
    { distinct: 250_000, max: '249999', min_length: 1, max_length: 6, avg_length: 5.56, common: [] },
    { distinct: 250_000, min: 'k1000000' },
    { distinct: 249_999, common: [{ value: '249998', count: 2 }] },
    { distinct: 249_999, nulls: 1 },
  ]);
});

test('a wide file gives each column its own figures', async () => {
  const row = (cell: (place: number) => unknown) => `${Array.from({ length: 55 }, (_, place) => cell(place))}\n`;
  const text = `${row((place) => `c${place}`)}${row((place) => place)}short,row\n${row((place) => place * 2)}`;
  const { columns, malformed } = await project({ 'a.csv': text }).of('a.csv');
  expect([malformed, row((place) => `${columns[place].type} ${columns[place].nulls} ${columns[place].max}`)]).toEqual([
    1,
    row((place) => `integer 0 ${place * 2}`),
  ]);
});

test('a column that ignores case is a key only if it is one without case', async () => {
  const column = '{ type: text, case_sensitive: false }';
  const model = `sources:\n  s:\n    file: a.csv\n    columns: { a: ${column}, b: ${column} }\n`;
  expect((await project({ 'a.csv': 'a,b\nx,x\nX,y\n', 'model/m.yaml': model }).of('s')).keys).toEqual([['b']]);
});

test('--approx changes only what depends on distinct values', async () => {
  const { of } = project({ 'a.csv': 'a,b,c\n1,x,007\n2,x,8\n10,,\n' });
  const [exact, approx] = [await of('a.csv'), await of('a.csv', { approx: true })];
  expect(approx).toMatchObject({ approximate: true, keys: [] });
  expect(approx.columns).toEqual(exact.columns.map((column) => ({ ...column, common: [] })));
});

const contract = `
    key: [id]
    nulls: [NA]
    checks: { dear: qty * 2 < 30 }
    columns:
      id: integer
      qty: { type: integer, required: true, check: qty > 0 }
      word: text(3)
      day: date
      ok: boolean
      at: timestamptz
      size: double
`;
const rows = [
  "1, '9', 'B', date '2026-09-18', true, timestamptz '2026-09-18 11:30:00+00', 0.5",
  "2, ' 9', 'a', date '2025-01-01', false, timestamptz '2026-09-18 11:30:00.25+00', 100",
  "2, '20', '', null, true, null, null",
  "3, 'x', 'long', null, null, null, null",
  "4, 'NA', 'a', null, null, null, null",
  "5, '-1', null, null, null, null, null",
];

describe.each(engines)('on $name', (engine) => {
  test.each([
    ['a table', 'raw.t'],
    ['a view', 'raw.v'],
    ['a query', 'raw.q'],
  ])('%s is measured, and held against its contract', (_, name) =>
    inSandbox(engine, async ({ project, warehouse, write, path }) => {
      await warehouse.execute(`create schema raw;
        create table raw.t (id int, qty text, word text, "day" date, ok boolean, "at" timestamptz, size float8);
        insert into raw.t values (${rows.join('), (')}); create view raw.v as select * from raw.t`);
      write('mapwright.yaml', 'name: test\n');
      write(
        'model/a.yaml',
        `sources:\n  ${name}:${name === 'raw.q' ? '\n    sql: select * from raw.t' : ''}${contract}`,
      );
      const { ok, diagnostics, notes, written, ...found } = await profile({ ...project, of: name });
      expect(diagnostics).toEqual([]);
      expect(found.columns).toMatchObject([
        { name: 'id', count: 6, distinct: 5, min: '1', max: '5', failing: 0, common: [{ value: '2', count: 2 }] },
        { name: 'qty', distinct: 4, nulls: 1, min: '-1', max: '20', failing: 3, common: [{ value: '9', count: 2 }] },
        { name: 'word', distinct: 4, nulls: 1, empty: 1, min: '', max: 'a', min_length: 0, max_length: 4, failing: 1 },
        { name: 'day', min: '2025-01-01', max: '2026-09-18', avg_length: 10, null_percent: 66.67 },
        { name: 'ok', min: 'false', max: 'true', min_length: 4, max_length: 5 },
        { name: 'at', min: '2026-09-18T11:30:00Z', max: '2026-09-18T11:30:00.25Z', min_length: 20, max_length: 23 },
        { name: 'size', min: '0.5', max: '100', avg_length: 3 },
      ]);
      expect(found.breaches.map(({ fault, subject, rows }) => `${subject} ${fault} ${rows}`)).toEqual([
        'qty bad_value 1',
        'qty required 1',
        'qty check_failed 1',
        'word bad_value 1',
        'dear check_failed 1',
        'id duplicate_key 2',
      ]);
      expect(readProfile(readFileSync(path(written[0]), 'utf8'), written[0])).toEqual(found);
    }),
  );

  test('a pair that repeats only far apart is no key', () =>
    inSandbox(engine, async ({ project, warehouse, write }) => {
      await warehouse.execute(`create schema raw; create table raw.t as
        select i % 1000 as a, (i - i % 1000) % 21000 as b, i - i % 1000 as c from generate_series(0, 24999) as n(i)`);
      write('mapwright.yaml', 'name: test\n');
      write('model/a.yaml', 'sources:\n  raw.t:\n    columns: { a: bigint, b: bigint, c: bigint }\n');
      expect((await profile({ ...project, of: 'raw.t' })).keys).toEqual([['a', 'c']]);
    }));

  test('a query over a file inherits what is personal, and its errors quote nothing', () =>
    inSandbox(engine, async ({ project, write }) => {
      write('mapwright.yaml', 'name: test\n');
      write('p.csv', people);
      const query = (name: string, value: string) =>
        `  ${name}:\n    sql: select ${value} as email from {{ p }}\n    columns: { email: text }\n`;
      write('model/a.yaml', declared + query('q', 'email') + query('bad', 'cast(email as integer)'));
      expect((await profile({ ...project, of: 'q' })).columns).toMatchObject([
        { distinct: 1, hidden: true, max: null },
      ]);
      await expect(profile({ ...project, of: 'bad' })).rejects.toThrow('withheld');
    }));
});

const people = 'id,E-Mail\n1,secret@example.com\n2,secret@example.com\n';
const declared =
  'sources:\n  p:\n    file: p*.csv\n    columns: { id: integer, email: { type: text, label: E-Mail, pii: high } }\n';
const unmarked = declared.replace(', pii: high', '');

describe('personal values', () => {
  const chain = 'targets:\n  a.t: { from: p }\n  b.t: { from: a.t, columns: { m: { rule: email, mask: redact } } }\n';
  const over = (input: string, type = 'text') =>
    `  q:\n    sql: select id, email from {{ ${input} }}\n    columns: { id: integer, email: ${type} }\n`;
  const twin = '  o: { file: ./p*.csv, columns: { id: integer, email: { type: text, label: E-Mail } } }\n';
  test.each([
    ['a query over a source that a target masks', 'q', unmarked + over('p') + chain],
    ['a query over another source of the file', 'q', declared + twin + over('o')],
    ['a source that a query marks', 'p', unmarked + over('p', '{ type: text, pii: high }')],
    ['a source that a target masks through a query', 'p', unmarked + over('p') + chain.replace('from: p', 'from: q')],
    ['the source', 'p', declared],
    ['its file', './p.csv', declared],
    ['a glob over its file', '*.csv', declared],
    ['another source of the file', 'o', `${declared}  o: { file: p.csv, columns: { id: integer, e-mail: text } }\n`],
    ['a source that a target masks', 'p', unmarked + chain],
    ['a file whose `pii` is misspelt', 'p.csv', declared.replace('pii', 'pi')],
  ])('stay out of the profile of %s', async (_, what, model) => {
    const { of, read } = project({ 'p.csv': people, 'model/m.yaml': model });
    const result = await of(what, what.endsWith('csv') ? { write: true, name: 'draft' } : {});
    expect(result.columns).toMatchObject([
      { hidden: what === 'q' || model.includes('pi:') },
      { hidden: true, distinct: 1, max_length: 18 },
    ]);
    expect(JSON.stringify(result) + result.written.map(read).join()).not.toContain('secret');
  });

  test('pass to a draft of the same file', async () => {
    const { of, read } = project({ 'p.csv': people, 'model/p.yaml': declared });
    await of('p.csv', { write: true, force: true });
    expect(read('model/p.yaml')).toContain('E-Mail: { type: text, pii: high }');
  });

  test('are not shown under another header, or as one', async () => {
    const { of } = project({ 'p.csv': 'Ann,secret@example.com\nBob,b@example.com\n', 'model/m.yaml': declared });
    for (const what of ['p.csv', 'p'])
      expect(String(await of(what).catch((error) => error))).toMatch(/^Mapwright(?!.*secret)/s);
  });

  test('stay out of the table, also from a folder inside the project', async () => {
    const { dir } = project({ 'in/p.csv': people, 'model/m.yaml': declared.replace('p*', 'in/p*') });
    const { status, stdout } = await start(join(dir, 'in'), 'profile', 'p.csv').ended;
    expect(status).toBe(0);
    expect(stdout).toMatch(/^E-Mail +text +1 \(50%\) +0 +0 +\*\*\* +\*\*\* +18$/m);
    expect(stdout).not.toContain('secret');
  });

  test('leave the workbook once they are marked, even if the profile is older', async () => {
    const { dir, of } = project({ 'p.csv': people, 'model/m.yaml': unmarked });
    await of('p');
    write(dir, { 'model/m.yaml': declared });
    const { written } = await exportModel({ dir, format: 'sheet' });
    const { rows } = (await readXlsx(readFileSync(written[0]))).sheets.find(({ name }) => name === 'Source Columns');
    const header = rows.find((row) => row.includes('Maximum (info)'));
    const cells = (title: string) =>
      rows
        .slice(rows.indexOf(header) + 1)
        .flatMap((row) => row[header.indexOf(title)] ?? [])
        .map(String);
    expect([cells('Maximum (info)'), cells('Distinct Count (info)')]).toEqual([
      ['2', '***'],
      ['2', '1'],
    ]);
    expect(JSON.stringify(rows)).not.toContain('secret');
  });
});

test('a stored profile is the same for the same data, and a damaged one is named', async () => {
  const { of, read } = project({ 'p.csv': `id,E-Mail\n1,${'x'.repeat(5000)}\n`, 'model/m.yaml': unmarked });
  const stored = async () => read((await of('p')).written[0]);
  const first = await stored();
  expect([await stored(), first.length < 1200]).toEqual([first, true]);
  for (const damaged of ['', 'null', first.replace('"nulls":0', '"nulls":"0"')])
    expect(() => readProfile(damaged, 'profiles/p.json')).toThrow('profiles/p.json is not a profile');
});

test('what is not there is named', async () => {
  await expect(profile({ dir: folder({}), of: 'a.csv' })).rejects.toThrow('No file matches a.csv');
  const { of } = project({ 'p.csv': 'id\n1\n', 'model/m.yaml': unmarked });
  await expect(of('p')).rejects.toThrow('`p` lacks the column `email`');
  await expect(of('pp')).rejects.toMatchObject({ hint: 'Did you mean `p`?' });
  await expect(of('no.csv')).rejects.toThrow('No file matches no.csv');
  await expect(of('p.csv', { signal: AbortSignal.abort() })).rejects.toThrow('was stopped');
  await expect(of('model')).rejects.toThrow('is a folder');
});
