import { truncateSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { scriptClusterFile } from '../../src/engine/scripted/spark.ts';
import { sparkAddress } from '../../src/engine/spark/url.ts';
import { openSpark } from '../../src/engine/spark/warehouse.ts';
import type { Session, Warehouse } from '../../src/engine/warehouse.ts';
import type { Relation } from '../../src/model/stored.ts';
import { sparkUrl } from '../support/engines.ts';
import { fileRequest, type Options, useProjectFolder } from './project-folder.ts';

const local = useProjectFolder();

test('another engine refuses a path of the cluster', async () => {
  await expect(local.open('s3a://bucket/people.csv')).rejects.toThrow('is a path on a cluster, which only Spark reads');
});

test.each([
  ['*.csv', '"s3a://b/[!_.]*.csv"'],
  ['*day*.csv', '"s3a://b/{,[!_.]*}day*.csv"'],
  ['{a,{b,_c}}.csv', 'its first character'],
  ['{a/x,b/?}.csv', 'its first character'],
  ['[A-z]*.csv', 'its first character'],
  ['_a.csv', 'Rename the file.'],
])('no script reads %s, since it could not tell what Spark passes over', (name, hint) => {
  const script = () => scriptClusterFile({ request: fileRequest(local.path(), `s3a://b/${name}`), name: 'v' });
  expect(script).toThrow(expect.objectContaining({ hint: expect.stringContaining(hint) }));
});

describe.runIf(sparkUrl)('files on Spark', () => {
  let warehouse: Warehouse;
  let session: Session;
  beforeAll(async () => {
    warehouse = await openSpark(sparkAddress(sparkUrl));
    session = await warehouse.connect();
  });
  afterAll(() => warehouse.close());

  const uri = (name: string) => `file://${local.path(name)}`;
  const open = (path: string, options?: Options) =>
    warehouse.openFile(fileRequest(local.path(), path, options), 'land', session);

  async function contents(on: Session, { table, columns, malformed }: Relation, numbered?: boolean) {
    const names = ['_file', ...(numbered ? ['_row'] : []), ...[...columns.values()].map(({ name }) => name)];
    const from = Object.values(table).join('.');
    const { rows } = await on.query(`select ${names}, ${malformed ? '_malformed, _line' : 'null, null'} from ${from}`);
    return rows.map((row) => JSON.stringify(row).replace(`${uri('')}/`, '')).sort();
  }
  const expected = async (name: string, options: Options = {}) =>
    contents(local.session(), await local.open(name, { ...options, mode: 'land' }), options.numbered);
  async function expectSame(name: string, count: number, options: Options = {}, path = uri(name)) {
    const rows = await expected(name, options);
    expect(rows).toHaveLength(count);
    expect(await contents(session, await open(path, options), options.numbered)).toEqual(rows);
  }
  async function expectScripted(name: string) {
    const request = fileRequest(local.path(), uri(name), { numbered: true });
    const { open, close, relation } = scriptClusterFile({ request, name: 'scripted' });
    await session.execute(open);
    expect(await contents(session, relation, true)).toEqual(await expected(name, { numbered: true }));
    await session.execute(close);
  }

  const ragged = 'id,name\n1,"a ""b"",\r\nc"\n2\n3,x,y\n\n , \n4, "q" \nid,name\n5,"x"y\n6,5" nail\n7,\n8,""';

  test('a local file is uploaded as DuckDB parses it', async () => {
    local.write('p.csv', `${ragged}\n9,a\0b`);
    await expectSame('p.csv', 9, { numbered: true }, 'p.csv');
    local.write('mark.csv', 'id,name\n1,\uFEFFa');
    expect((await session.query(`select name from ${(await open('mark.csv')).table.name}`)).rows).toEqual([
      ['\uFEFFa'],
    ]);
    local.write('none.csv', 'id,name\n');
    await expectSame('none.csv', 0, {}, 'none.csv');
    local.write('large.csv', `id,name\n${`1,${'x'.repeat(1000)}\n`.repeat(9000)}`);
    const { table } = await open('large.csv', { numbered: true });
    expect((await session.query(`select count(distinct _row), min(length(name)) from ${table.name}`)).rows).toEqual([
      ['9000', '1000'],
    ]);
    truncateSync(local.path('large.csv'), 257 * 2 ** 20);
    await expect(open('large.csv')).rejects.toThrow('more than the 256 MB');
  });

  test('the cluster reads the same cells, malformed rows and numbers from CSV', async () => {
    local.write('p.csv', ragged);
    await expectSame('p.csv', 8, { numbered: true });
    await expectScripted('p.csv');
    local.write('in/a b+%.csv', '\uFEFFName;ID\r\n"é;";1\r\n');
    local.write('in/b.csv.gz', gzipSync('Report\n\nid,name,\n2,b\n'));
    local.write('in/c.csv', 'id\tname\n3\tc\t\n');
    await expectSame('in/*', 3);
    local.write('mac.csv', Buffer.from('id,name\r1,\x80\xe9\r2,"a\rb"\r', 'latin1'));
    await expectSame('mac.csv', 2, { settings: { encoding: 'windows-1252' } });
  });

  test('and from rows made of quotes, separators and line ends, over several splits', async () => {
    const inner = fc.string({ unit: fc.constantFrom('a', ',', '""', '\n', '\r\n', ' '), maxLength: 5 });
    const cell = fc.oneof(
      fc.constantFrom('', 'x', ' ', 'a"b', '  "c"', '\\'),
      inner.map((text) => `"${text}"`),
    );
    const row = fc.array(cell, { minLength: 1, maxLength: 3 }).map((cells) => cells.join(','));
    local.write('p.csv', `id,name\n${fc.sample(row, { seed: 9, numRuns: 1500 }).join('\n')}\n`);
    await session.execute('set spark.sql.files.maxPartitionBytes = 4000');
    const rows = await expected('p.csv', { numbered: true });
    expect(rows.length).toBeGreaterThan(1000);
    await expectSame('p.csv', rows.length, { numbered: true }).finally(() =>
      session.execute('reset spark.sql.files.maxPartitionBytes'),
    );
  });

  test('and from JSON Lines', async () => {
    const lines = [
      '{"id": 1.10, "name": {"a": [1e400, "2"]}}',
      '',
      '{"ID": 12345678901234567890123, "name": null}',
      "{'id': 1}",
    ];
    lines.push(
      '{"id": 1, "id": 2}',
      '{"id": 3} {"id": 4}',
      '[1]',
      '{"id": true, "name": "\\u00e9 \\"5\\""}',
      '{}',
      '{"id": 01}',
    );
    local.write('p.jsonl', lines.join('\r\n'));
    await expectSame('p.jsonl', 9, { numbered: true });
    await expectScripted('p.jsonl');
  });

  test('and from Parquet files that differ', async () => {
    const save = (name: string, select: string) =>
      local.session().execute(`copy (select ${select}) to '${local.path(name)}'`);
    await save('a.parquet', "1::int as id, timestamp '1500-01-01 01:02:03.5' as name");
    await save('b [1].parquet', 'timestamp \'2026-01-01\' as "Name", 9007199254740993 as id, 1 as more');
    await expectSame('*.parquet', 2, { numbered: true });
    await expectSame('a.parquet', 1, {}, 'a.parquet');
    await save('c.parquet', '3 as id');
    expect((await open(uri('*.parquet'))).whereMissing('name')).toContain('c.parquet has no column `name`');
  });

  test('a script tells a Parquet column without values from one that a file lacks', async () => {
    const save = (name: string, select: string) =>
      local.session().execute(`copy (select ${select}) to '${local.path(name)}'`);
    await save('day 1.parquet', "1 as id, 'a' as name");
    await save('day 2.parquet', '2 as id, null::text as name');
    await expectScripted('day*.parquet');
    await save('day 3.parquet', "3 as id, 'c' as surname");
    const request = fileRequest(local.path(), uri('day*.parquet'));
    await session.execute(scriptClusterFile({ request, name: 'lacking' }).open);
    await expect(session.query('select id from lacking')).rejects.toThrow('day 3.parquet has no column `name`.');
  });

  test.each([
    ['none.csv', undefined, 'No file matches'],
    ['open.csv', 'id,name\n1,"a\n2,b\n', 'line 2, opens a quote that is never closed'],
    ['latin.csv', Buffer.from('id,name\n1,\xe9\n', 'latin1'), 'not UTF-8 text'],
    ['mixed.csv', 'id,name\n1,a\r2,b\n', 'CR alone'],
    ['book.xlsx', 'x', 'it is a workbook'],
    ['folder/', 'id,name\n', 'it names a folder'],
  ])('the cluster refuses %s', async (name, content, message) => {
    if (content) local.write(name.replace(/\/$/, '/a.csv'), content);
    await expect(open(uri(name))).rejects.toThrow(message);
  });

  test('a glob passes over markers, but over no file of data', async () => {
    for (const name of ['a.csv', '_SUCCESS', '._a.csv']) local.write(`in/${name}`, 'id,name\n1,a\n');
    expect(await contents(session, await open(uri('in/*')))).toHaveLength(1);
    local.write('in/_b.csv', 'id,name\n2,b\n');
    for (const glob of ['*', '*.csv', '{a,?b}.csv'])
      await expect(open(uri(`in/${glob}`))).rejects.toThrow('which Spark would pass over');
  });

  async function scripted(glob: string) {
    const { open, relation } = scriptClusterFile({ request: fileRequest(local.path(), uri(glob)), name: 'scripted' });
    await session.execute(open);
    return contents(session, relation);
  }

  test('a glob passes over hidden folders and lock files, as a local one does', async () => {
    for (const name of ['a/day.csv', '_b/1day.csv', '.c/day.csv', 'a/~$day.csv'])
      local.write(`.in/${name}`, 'id,name\n1,a\n');
    await expectSame('.in/*/*day.csv', 2);
    expect(await scripted('.in/*/{,[!_.]*}day.csv')).toEqual(await expected('.in/*/*day.csv'));
  });

  test.each([
    ['$a*.csv', '$a.csv', '$a.CSV'],
    ['[a-c]*/é.jsonl', 'a/é.jsonl', 'B/e\u0301.jsonl'],
  ])('%s misses no file by its case or its accents', async (glob, taken, missed) => {
    for (const name of [taken, missed]) local.write(name, glob.endsWith('csv') ? 'id,name\n' : '{"id":1,"name":"a"}');
    await expect(open(uri(glob))).rejects.toThrow(`${missed} would be left out`);
    await expect(scripted(glob)).rejects.toThrow(`${missed} would be left out`);
  });
});
