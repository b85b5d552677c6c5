import { expect } from 'vitest';
import { execute } from '../../scripts/postgres/databases.mjs';
import { decimal, type Type, typeName, types } from '../../src/model/type.ts';
import { freshPostgres, postgresTest } from './postgres-database.ts';
import { fileRequest, useProjectFolder } from './project-folder.ts';

const folder = useProjectFolder();

async function lander() {
  const database = await freshPostgres();
  async function land(path: string, standards: Readonly<Record<string, Type | undefined>>) {
    const columns = Object.entries(standards).map(([name, standard]) => ({ name, standard }));
    const request = { ...fileRequest(folder.path(), path, { numbered: true }), columns };
    const relation = await database.warehouse.openFile(request, 'stream', database.session);
    const stored = [...relation.columns.values()];
    const select = [...stored.map(({ name }) => `"${name}"`), ...(relation.malformed ? ['_malformed'] : [])].join();
    return {
      relation,
      types: stored.map(({ type, spaced }) => typeName(type) + (spaced ? ' spaced' : '')),
      rows: await database.rows(`select ${select} from ${relation.table.name} order by _file, _row`),
    };
  }
  return { ...database, land };
}

const manyRows = (count: number) => Array.from({ length: count }, (_, index) => `${index},x\n`).join('');

postgresTest('text arrives as it was saved, under names that Postgres can hold', async () => {
  const { land, column } = await lander();
  const long = 'n'.repeat(63);
  folder.write('a.csv', `xmin,${long}1,${long}2\n\\.,, \n"a\rb","""\n,",\\N\n`);
  const { rows, relation } = await land('a.csv', { xmin: undefined, [`${long}1`]: undefined, [`${long}2`]: undefined });
  expect(rows).toEqual([
    ['\\.', '', ' '],
    ['a\rb', '"\n,', '\\N'],
  ]);
  expect(await column(`select distinct _file from ${relation.table.name}`)).toEqual(['a.csv']);
  expect((await land('a.csv', { xmin: undefined })).rows).toEqual([['\\.'], ['a\rb']]);
});

postgresTest('a column is typed only if every cell is in the standard spelling', async () => {
  const { land } = await lander();
  const cases: [Type, string, string, string][] = [
    [types.integer, '-1', '', 'integer'],
    [types.integer, '1', '01', 'text'],
    [types.integer, '1', ' ', 'text'],
    [types.smallint, '1', '40000', 'text'],
    [decimal(2, 2), '0.50', '-0.05', 'decimal(2,2)'],
    [decimal(5, 2), '1.50', '1.5', 'text'],
    [types.double, '0.1', '1e+16', 'double'],
    [types.double, '1', 'nan', 'text'],
    [types.boolean, 'true', 'false', 'boolean'],
    [types.boolean, 'true', 't', 'text'],
    [types.date, '0001-01-01', '9999-12-31', 'date'],
    [types.date, '2026-01-01', 'infinity', 'text'],
    [types.time, '01:02:03', '24:00:00', 'text'],
    [types.timestamp, '2026-01-01T01:02:03.5', '', 'timestamp'],
    [types.timestamp, '2026-01-01 01:02:03', '', 'timestamp spaced'],
    [types.timestamp, '2026-01-01 01:02:03', '2026-01-01T01:02:03', 'text'],
    [types.timestamptz, '2026-01-01T01:02:03Z', '', 'timestamptz'],
    [types.timestamptz, '2026-01-01T01:02:03Z', '2026-01-01T01:02:03', 'text'],
  ];
  const lines = [cases.map((_, index) => `c${index}`), cases.map((each) => each[1]), cases.map((each) => each[2])];
  folder.write('a.csv', lines.join('\n'));
  const landed = await land('a.csv', Object.fromEntries(cases.map(([type], index) => [`c${index}`, type])));
  expect(landed.types).toEqual(cases.map((each) => each[3]));
  expect(landed.rows[1]).toEqual(cases.map((each) => each[2] || null));
});

postgresTest.each([
  ['a cell that is not standard', 'two,y', ['text', 'text'], ['two', 'y']],
  ['a ragged row', '1,y,z', ['integer', 'text'], [null, null, '1,y,z']],
  ['a NUL', '1,y\0z', ['integer', 'text'], [null, null, '1,y\\0z']],
  ['a NUL in a ragged row', '1,\0,z', ['integer', 'text'], [null, null, '1,\\0,z']],
])('%s is kept, early or late in a file', async (_, line, expectedTypes, row) => {
  const { land } = await lander();
  for (const count of [1, 30_000]) {
    folder.write('a.csv', `id,name\n${manyRows(count)}${line}\n`);
    const landed = await land('a.csv', { id: types.integer, name: undefined });
    expect([landed.types, landed.rows.length, landed.rows.at(-1)]).toEqual([expectedTypes, count + 1, row]);
  }
});

postgresTest('a file with no rows gives an empty table', async () => {
  folder.write('a.csv', 'id,name\n');
  expect((await (await lander()).land('a.csv', { id: types.integer, name: undefined })).rows).toEqual([]);
});

postgresTest('Parquet keeps the types that Postgres has, and NULL apart from empty text', async () => {
  await folder.session().execute(`copy (
    select 18446744073709551615::ubigint as a, 0.1::float as b, '' as c, null::text as d, 'nan'::double as e,
      timestamptz '2026-01-01 01:02:03+01' as f, date '0001-01-01' - 1 as g, [1, 2] as h
  ) to '${folder.path('a.parquet')}'`);
  const { land } = await lander();
  const landed = await land('a.parquet', Object.fromEntries([...'abcdefgh'].map((name) => [name, undefined])));
  expect(landed.types).toEqual([
    'decimal(20,0)',
    'unknown',
    'text',
    'text',
    'double',
    'timestamptz',
    'text',
    'unknown',
  ]);
  expect(landed.rows).toEqual([
    ['18446744073709551615', '0.1', '', null, 'nan', '2026-01-01T00:02:03Z', '0001-12-31 (BC)', '[1, 2]'],
  ]);
});

postgresTest.each([
  ['pg_terminate_backend', 'connection to Postgres was lost'],
  ['pg_cancel_backend', 'canceling'],
])('%s during the copy is an error', async (stop, message) => {
  const { url, land } = await lander();
  folder.write('a.csv', `id,name\n${manyRows(1000).repeat(3000)}`);
  let outcome: unknown;
  land('a.csv', { id: types.integer, name: undefined }).then(
    () => (outcome = 'landed'),
    (error) => (outcome = error.message),
  );
  const copying = 'pg_stat_progress_copy where datname = current_database() and tuples_processed > 0';
  while (!outcome) await execute(url, `select ${stop}(pid) from ${copying}`);
  expect(outcome).toContain(message);
});
