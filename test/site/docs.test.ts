import { existsSync, readFileSync, rmSync } from 'node:fs';
import { get } from 'node:http';
import { join } from 'node:path';
import { DuckDBInstance } from '@duckdb/node-api';
import { describe, expect, test } from 'vitest';
import { build, docs, profile, rollback, run } from '../../src/index.ts';
import { folder, mapwright, start, write } from '../cli/harness.ts';
import { engines } from '../support/engines.ts';
import { inSandbox } from '../support/sandbox.ts';
import { dataOf, files, served, shop, unfinished, withParam } from './project.ts';

test("a build's site has the SQL of its models, and does not change with a run", async () => {
  const dir = folder(files);
  await build({ dir });
  const site = dataOf(join(dir, 'build/dev/docs/index.html'));
  const model = readFileSync(join(dir, 'build/dev/models/dw.sales.sql'), 'utf8');
  expect(site.section('dw.sales', 'SQL').text).toBe(model);
  expect(site.text).not.toContain(dir);
  await run({ dir });
  expect((await build({ dir })).builds[0]).toMatchObject({ written: 0, removed: [] });
  expect(dataOf((await docs({ dir })).index).section('dw.sales', 'SQL').text).toBe(model);
});

describe.each(engines)('on $name', (engine) => {
  test('the last run is shown as counts, and no personal value with it', () =>
    inSandbox(engine, async ({ project, write }) => {
      for (const [name, text] of Object.entries(files)) write(name, text);
      await run(project);
      write('orders.csv', `${files['orders.csv']}4,1,5,paid,2024-01-01 10:00:00,private-too\n`);
      await run(project);
      await profile({ ...project, of: 'erp.orders' });
      const { index, no_runs } = await docs(project);
      const site = dataOf(index);
      expect(no_runs).toBeNull();
      expect(site.runs.targets).toMatchObject([
        {
          target: 'dw.sales',
          run: 2,
          status: 'loaded',
          finished: expect.stringMatching(/^\d{4}-\d\d-\d\d.\d\d:\d\d.*(Z|\+00(:00)?)$/),
          counts: { read: 4, accepted: 1, filtered: 1, quarantined: 2 },
          faults: [['bad_value', 'born', 'quarantined', 2]],
        },
      ]);
      expect(site.section('erp.orders', 'Profile').note).toContain('Rows: 4');
      expect(site.text).not.toMatch(/private-|1971/);
      expect(site.text).not.toContain(project.url);
      await rollback(project);
      const [{ status, counts }] = dataOf((await docs(project)).index).runs.targets;
      expect([status, counts]).toEqual(['restored', {}]);
    }));
});

test('a warehouse that is missing or locked is said, and the site is written', async () => {
  const dir = folder(files);
  const missing = await mapwright(dir, 'docs');
  expect(missing).toMatchObject({ status: 0, stderr: expect.stringContaining('does not exist') });
  expect(existsSync(join(dir, 'mapwright.duckdb'))).toBe(false);
  const holder = await DuckDBInstance.create(join(dir, 'mapwright.duckdb'));
  const locked = await mapwright(dir, 'docs', '--out', 'site').finally(() => holder.closeSync());
  expect(locked).toMatchObject({ status: 0, stderr: expect.stringContaining('is in use') });
  expect(dataOf(join(dir, 'site/index.html')).runs).toEqual({ targets: [], note: expect.stringContaining('in use') });
});

test('todos, a parameter without a value and a missing file cost only the SQL that needs them', async () => {
  const dir = folder({ ...files, 'mapwright.yaml': withParam, 'model/more.yaml': unfinished });
  const site = dataOf((await docs({ dir })).index);
  expect(site.catalogue.todos.map(({ text }) => text)).toEqual(['Ask purchasing for the cost', 'Agree the bands']);
  expect(site.section('dw.sales', 'SQL').kind).toBe('code');
  expect(site.section('dw.margin', 'SQL')).toMatchObject({
    kind: 'text',
    text: expect.stringContaining('todo: margin'),
  });
  expect(site.section('dw.recent', 'SQL').text).toContain('`first` has no value');
  rmSync(join(dir, 'orders.csv'));
  expect(dataOf((await docs({ dir, params: { first: '77' } })).index).section('dw.recent', 'SQL').text).toContain(
    '> 77',
  );
});

test('a file without its header line is not quoted', async () => {
  const dir = folder({ ...files, 'orders.csv': 'id,1,5,paid,never,private-text\n' });
  const site = dataOf((await docs({ dir })).index);
  expect(site.section('dw.sales', 'SQL').text).toContain('`mapwright build` says why');
  expect(site.text).not.toContain('private-text');
});

test("a password in a mapping's text stays out of the site", async () => {
  const dir = folder({ ...files, 'mapwright.yaml': shop.replace('erp-team', 'see postgres://me:hunter2@db/erp') });
  expect(dataOf((await docs({ dir })).index).text).not.toContain('hunter2');
});

test('what only looks like a password is shown as it is written', async () => {
  const texts = ['mailto:erp@example.test', '^[[:alnum:]]+@'];
  const dir = folder({ ...files, 'mapwright.yaml': shop.replace('erp-team', texts.join(' ')) });
  expect(dataOf((await docs({ dir })).index).catalogue.entries[0].owner).toBe(texts.join(' '));
});

test('it writes nothing for a project with errors, nor over the work of others', async () => {
  const dir = folder({ ...files, 'mine/index.html': 'mine' });
  await build({ dir });
  await expect(docs({ dir, out: join(dir, 'mine') })).rejects.toThrow('index.html');
  await expect(docs({ dir, out: join(dir, 'build/dev') })).rejects.toThrow('another command');
  expect(readFileSync(join(dir, 'mine/index.html'), 'utf8')).toBe('mine');
  write(dir, { 'mapwright.yaml': shop.replace('qty * price', 'qty * prize') });
  expect(await docs({ dir })).toMatchObject({ ok: false, index: null });
  expect(existsSync(join(dir, 'build/site'))).toBe(false);
});

describe('the server', () => {
  const statusOf = (url: string, path: string, host: string) =>
    new Promise((resolve) => get(url, { path, headers: { host } }, (reply) => resolve(reply.resume().statusCode)));

  test('answers on loopback, under its own names, with its own files', async () => {
    const url = await served({ dir: folder(files) });
    expect(url).toMatch(/^http:\/\/127\.0\.0\.1:\d+\/$/);
    expect(await statusOf(url, '/', 'localhost:8000')).toBe(200);
    expect(await statusOf(url, '/', 'localhost.example.test')).toBe(403);
    for (const path of ['/orders.csv', '/../mapwright.yaml']) expect(await statusOf(url, path, 'localhost')).toBe(404);
    expect((await fetch(`${url}data/catalogue.js`)).headers.get('cross-origin-resource-policy')).toBe('same-origin');
    await expect(served({ dir: folder(files), port: Number(new URL(url).port) })).rejects.toThrow('is in use');
  });

  test('leaves the warehouse free for a run, and ends at Ctrl-C', async () => {
    const dir = folder(files);
    await run({ dir });
    const { child, output, ended } = start(dir, 'docs', '--serve', '--port', '0');
    await expect.poll(() => output.stdout, { timeout: 20_000 }).toContain('http');
    const runs = async () => (await fetch(`${/http\S+\//.exec(output.stdout)}data/runs.js`)).text();
    expect(await runs()).toContain('"run":1');
    expect((await run({ dir })).ok).toBe(true);
    expect(await runs()).toContain('"run":2');
    child.kill('SIGINT');
    expect((await ended).status).toBe(130);
  });
});
