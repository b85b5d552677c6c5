import { readdirSync } from 'node:fs';
import { expect, onTestFinished, test, vi } from 'vitest';
import { check, query, run } from '../../src/index.ts';
import { freshPostgres, postgresTest } from '../engine/postgres-database.ts';
import { folder, mapwright } from './harness.ts';

const production = '{ engine: postgres, url_env: MAPWRIGHT_TEST_URL, schemas: { mart: dw } }';

function project(environment = production, target = 'mart.t', column = 'id'): string {
  return folder({
    'a.csv': 'id\n1\n',
    'mapwright.yaml': `environments:\n  prod: ${environment}
sources: { a: { file: a.csv, columns: { id: integer } } }
targets: { ${target}: { from: a, columns: { ${column}: id } } }\n`,
  });
}

test('an unset variable matters only when the warehouse is opened', async () => {
  const dir = project();
  expect(await check({ dir })).toEqual({ ok: true, diagnostics: [] });
  await expect(run({ dir })).rejects.toThrow('MAPWRIGHT_TEST_URL, which is not set');
});

test('`schemas` hold for a DuckDB file that stands in for Postgres', async () => {
  const dir = project();
  const options = { dir, url: `${dir}/local.duckdb` };
  expect((await run(options)).ok).toBe(true);
  expect((await query({ ...options, sql: 'select id from dw.t' })).rows).toEqual([['1']]);
});

test('`memory_limit` reaches DuckDB, in a file that --url names too', async () => {
  const dir = project('{ engine: duckdb, memory_limit: 512MiB }');
  for (const options of [{ dir }, { dir, env: 'prod', url: `${dir}/other.duckdb` }]) {
    expect((await run(options)).ok).toBe(true);
    expect((await query({ ...options, sql: "select current_setting('memory_limit')" })).rows).toEqual([['512.0 MiB']]);
  }
});

test.each([
  '{ engine: duckdb, memory_limit: 4 }',
  '{ engine: duckdb, memory_limit: 0GB }',
  '{ engine: postgres, url_env: A, memory_limit: 4GB }',
])('the memory limit in %s is refused', async (environment) => {
  expect((await check({ dir: project(environment) })).diagnostics).toMatchObject([
    { code: 'invalid-value', message: expect.stringContaining('memory_limit') },
  ]);
});

postgresTest('`url_env` names the warehouse', async () => {
  const { url, rows } = await freshPostgres();
  vi.stubEnv('MAPWRIGHT_TEST_URL', url.replace('postgres:', 'postgresql:'));
  onTestFinished(() => void vi.unstubAllEnvs());
  expect((await run({ dir: project() })).ok).toBe(true);
  expect(await rows('table dw.t')).toEqual([['1']]);
});

postgresTest('a wrong password is not shown', async () => {
  const url = new URL((await freshPostgres()).url);
  url.password = 'hunter2';
  const { status, stderr } = await mapwright(project(), 'run', '--url', url.href);
  expect([status, stderr]).toEqual([1, expect.stringContaining('authentication failed')]);
  expect(stderr).not.toContain('hunter2');
});

test.each([
  [`${'s'.repeat(64)}.t`, 'id', 'schema name'],
  ['t'.repeat(54), 'id', 'table name'],
  ['t', 'é'.repeat(32), 'column name'],
  ['t', 'xmin', 'for itself'],
])('Postgres cannot hold %s with %s', async (target, column, message) => {
  const dir = project(production, target, column);
  expect((await check({ dir })).diagnostics).toMatchObject([
    { code: 'invalid-name', message: expect.stringContaining(message) },
  ]);
  expect((await check({ dir, url: 'local.duckdb' })).ok).toBe(true);
});

test('Spark cannot hold a schema with a backtick', async () => {
  const dir = project(production, 'a`b.t', 'id');
  expect((await check({ dir, url: 'sc://127.0.0.1:1' })).diagnostics).toMatchObject([
    { code: 'invalid-name', message: expect.stringContaining('no backtick') },
  ]);
});

test.each([
  '{ engine: postgres }',
  '{ engine: duckdb, url_env: A }',
  '{ engine: postgres, url: "postgres://me:hunter2@127.0.0.1/db" }',
  '{ engine: postgres, url_env: postgres://me:hunter2@127.0.0.1/db }',
  '{ engine: postgres, url_env: postgres://me:hunter2,hunter2@127.0.0.1/db }',
  '{ engine: postgres, url: postgres://me:hunter2,hunter2@127.0.0.1/db }',
  '{ engine: postgres, url_env: host=127.0.0.1 password=hunter2 }',
  '{ engine: postgres, password: hunter2 }',
  '{ engine: duckdb, path: "postgres://me:hunter2@127.0.0.1/db" }',
  '\n    engine: postgres\n    url_env: postgresql://me:hunter2 #hunter2@127.0.0.1/db',
  'postgres://me:hunter2@127.0.0.1/db',
])('the environment %j is refused, and no password is shown', async (environment) => {
  const result = await check({ dir: project(environment) });
  expect(result.ok).toBe(false);
  expect(result.diagnostics[0]?.hint).toBeTruthy();
  expect(JSON.stringify(result)).not.toContain('hunter2');
});

test.each([
  ['--url', 'postgres://me:12/hunter2@127.0.0.1/db'],
  ['--url', 'postgres://me:hunter2#x@127.0.0.1/db'],
  ['--url', 'postgres://me:hunter2'],
  ['--url', 'postgress://me:hunter2@127.0.0.1/db'],
  ['--url', 'postgres:/me:hunter2@127.0.0.1/db'],
  ['--url', 'postgres//u:hunter2@127.0.0.1/db'],
  ['--url', 'me:hunter2@127.0.0.1/db'],
  ['--url', 'host=127.0.0.1 password=hunter2'],
  ['--uri=postgres://me:a hunter2@127.0.0.1/db'],
  ['--uri=postgres://127.0.0.1/db?password=hunter2'],
  ['--env', 'postgres://me:hunter2@127.0.0.1/db'],
  ['--param', 'postgres://me:hunter2=@127.0.0.1/db'],
  ['postgres://me:hunter2@127.0.0.1/db'],
])('%s %s is wrong usage, and no password is shown', async (...args) => {
  const dir = project();
  const { status, stdout, stderr } = await mapwright(dir, 'run', ...args);
  expect(status).toBe(2);
  expect(stdout + stderr).not.toContain('hunter2');
  expect(readdirSync(dir).sort()).toEqual(['a.csv', 'mapwright.yaml']);
});
