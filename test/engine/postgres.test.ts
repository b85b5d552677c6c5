import { once } from 'node:events';
import { type AddressInfo, connect, createServer, type Socket } from 'node:net';
import { expect, onTestFinished, test } from 'vitest';
import { createDatabase, execute } from '../../scripts/postgres/databases.mjs';
import { openDuckDb } from '../../src/engine/duckdb/warehouse.ts';
import { requireSupported } from '../../src/engine/postgres/server.ts';
import { openPostgres } from '../../src/engine/postgres/warehouse.ts';
import type { Rows, Session } from '../../src/engine/warehouse.ts';
import { typeName } from '../../src/model/type.ts';
import { postgresUrl } from '../support/engines.ts';
import { freshPostgres, postgresTest } from './postgres-database.ts';

async function browsed(session: Session, sql: string): Promise<Rows[]> {
  const batches: Rows[] = [];
  for await (const batch of session.browse(sql)) batches.push(batch);
  return batches;
}

const samples = {
  boolean: ['true', 'false'],
  bigint: ['-9223372036854775808'],
  'decimal(38,10)': ['1234567890123456789012345678.5', '-0.05'],
  'double precision': ['0.1', '1e15', '1e16', '1e-5', '0.30000000000000004', 'NaN', '-Infinity'],
  real: ['0.1', '1e10'],
  date: ['0001-02-03', '12345-01-01', 'infinity'],
  time: ['01:02:03.450', '00:00:00'],
  timestamp: ['2026-09-18 11:30:00.120', '-infinity'],
  timestamptz: ['2026-09-18 11:30:00+05:45', '1800-01-01 00:00:00'],
  text: ['', 'é\\😀'],
};

postgresTest('cells and types are those of DuckDB', async () => {
  const values = Object.entries(samples).flatMap(([type, texts]) => texts.map((text) => `cast('${text}' as ${type})`));
  values.push("date '0001-01-01' - 400", "timestamp '0001-01-01' - interval '1 hour'", 'cast(null as date)');
  const sql = `select ${values.map((value, index) => `${value} as c${index}`).join(', ')}`;
  const duckdb = await openDuckDb(':memory:', 'write');
  onTestFinished(() => duckdb.close());
  expect(await (await freshPostgres()).session.query(`select 0; ${sql}`)).toEqual(
    await (await duckdb.connect()).query(sql),
  );
});

postgresTest('the catalog has types, comments and kinds', async () => {
  const { warehouse, session } = await freshPostgres();
  await session.execute(`
    create domain code as varchar(3); create domain strict_code as code not null; create domain token as uuid;
    create table t (a varchar(9), b numeric(8,2), c strict_code, d timestamptz(3), gone int,
      e numeric, f real, g char(2), h token, i jsonb, j numeric(40), k numeric(3,-1), l int[]);
    alter table t drop gone; comment on table t is 'Words'; create materialized view m as select 1 as one`);
  const catalog = await warehouse.catalog();
  const found = catalog.find({ schema: 'public', name: 't' });
  expect(found).toMatchObject({ kind: 'table', comment: 'Words' });
  expect(found?.columns.map(({ type }) => typeName(type))).toEqual([
    ...['text(9)', 'decimal(8,2)', 'text(3)', 'timestamptz'],
    ...Array(8).fill('unknown'),
  ]);
  expect(catalog.find({ schema: 'public', name: 'm' })).toMatchObject({ kind: 'view', comment: null });
});

postgresTest('a name is found exactly, or else as the one that differs in case', async () => {
  const { warehouse, session } = await freshPostgres();
  const names = ['Only', 'Only__errors', 'Only_else', 'twin', 'Twin'];
  await session.execute(`create schema "Dw"; ${names.map((name) => `create table "Dw"."${name}" ()`).join(';')}`);
  const catalog = await warehouse.catalog();
  expect(catalog.schemas).toContain('Dw');
  const found = ['only', 'Twin', 'twin', 'TWIN'].map((name) => catalog.find({ schema: 'Dw', name })?.table.name);
  expect(found).toEqual(['Only', 'Twin', 'twin', undefined]);
  for (const name of ['Only', 'only']) {
    const near = await warehouse.catalog({ schema: 'Dw', name });
    expect(names.filter((each) => near.find({ schema: 'Dw', name: each }))).toEqual(['Only', 'Only__errors']);
  }
});

postgresTest('browsing streams one query, and writes nothing', async () => {
  const { session, column } = await freshPostgres();
  await session.execute('create table t (a int); create sequence s');
  const batches = await browsed(session, '-- all\n(select generate_series(1, 10000));');
  expect(batches.map(({ rows }) => rows.length)).toEqual([5000, 5000]);
  expect(await browsed(session, 'table t')).toMatchObject([{ columns: [{ name: 'a' }], rows: [] }]);
  expect(await browsed(session, 'show timezone')).toMatchObject([{ rows: [['UTC']] }]);
  expect((await browsed(session, 'select 1.5 + 1'))[0]?.columns[0]?.type).toMatchObject({ kind: 'decimal', scale: 1 });
  for (const sql of [
    'insert into t values (1)',
    'select 1; commit; insert into t values (1)',
    'with w as (insert into t values (1) returning a) table w',
    'explain analyze insert into t values (1)',
    'select 1 as a into u',
    "select nextval('s')",
  ]) {
    await expect(browsed(session, sql), sql).rejects.toMatchObject({ name: 'MapwrightError' });
  }
  expect(await column('select count(*) from t')).toEqual(['0']);
});

postgresTest('an error keeps its text, and an interrupt stops one statement only', async () => {
  const { session, column } = await freshPostgres();
  await expect(session.execute("select cast('a: marker' as integer)")).rejects.toThrow('"a: marker"');
  const interrupting = setInterval(() => session.interrupt(), 10);
  await expect(session.execute('select pg_sleep(30)').finally(() => clearInterval(interrupting))).rejects.toThrow(
    'canceling',
  );
  expect(await column('select 1 from pg_sleep(0.1)')).toEqual(['1']);
});

postgresTest('closing ends a statement that is running', async () => {
  const { warehouse, session } = await freshPostgres();
  const sleeping = session.execute('select pg_sleep(30)').catch((error) => error.message);
  await warehouse.catalog();
  await warehouse.close();
  expect(await sleeping).toContain('canceling');
});

postgresTest('a session that the server ends says so, and the catalog reconnects', async () => {
  const { url, warehouse, session } = await freshPostgres();
  const idle = await warehouse.connect();
  await warehouse.catalog();
  const sleeping = session.execute('select pg_sleep(30)').catch((error) => error.message);
  await execute(
    url,
    'select pg_terminate_backend(pid, 5000) from pg_stat_activity where datname = current_database() and pid <> pg_backend_pid()',
  );
  expect(await sleeping).toContain('connection to Postgres was lost');
  await expect(idle.execute('select 1')).rejects.toThrow('connection to Postgres was lost');
  expect((await warehouse.catalog()).schemas).toContain('public');
});

postgresTest('a socket that breaks is a lost connection', async () => {
  const url = new URL((await freshPostgres()).url);
  const [port, host] = [Number(url.port), url.hostname];
  const sockets: Socket[] = [];
  const relay = createServer((near) => {
    const far = connect(port, host);
    sockets.push(...[near, far].map((socket) => socket.on('error', () => {})));
    near.pipe(far).pipe(near);
  }).listen(0, '127.0.0.1');
  await once(relay, 'listening');
  url.host = `127.0.0.1:${(relay.address() as AddressInfo).port}`;
  const warehouse = await openPostgres(url.href, 'write');
  const sleeping = (await warehouse.connect()).execute('select pg_sleep(30)');
  relay.close();
  for (const socket of sockets) socket.destroy();
  await expect(sleeping).rejects.toThrow('connection to Postgres was lost');
  await warehouse.close();
  await expect(openPostgres(url.href, 'write')).rejects.toThrow(`Cannot connect to Postgres at ${url.host}`);
});

postgresTest('a database that is not in UTF-8 is refused', async () => {
  const { url, drop } = await createDatabase(postgresUrl, "template template0 encoding 'LATIN1' locale 'C'");
  await expect(openPostgres(url, 'write').finally(drop)).rejects.toThrow('encoded in LATIN1');
});

test('a server before 15 is refused', () => {
  expect(() => requireSupported('14.9 (Debian)', 'UTF8')).toThrow('15 or later');
  expect(() => requireSupported('18beta1', 'UTF8')).not.toThrow();
});
