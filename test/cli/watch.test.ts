import { renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { folder, mapwright, start, write } from './harness.ts';

const settings = 'name: watched\nsources:\n  s.a: { columns: { id: integer } }\n';
const mapping = (from: string) => `targets:\n  t.a: { from: ${from} }\n`;

async function watching(files: Record<string, string>) {
  const dir = folder({ 'mapwright.yaml': settings, ...files });
  const started = start(dir, 'check', '--watch', '--json');
  const reports = () => started.output.stdout.split('\n').slice(0, -1);
  const sees = (text: string) => expect.poll(() => reports().at(-1), { timeout: 20_000 }).toContain(text);
  await sees('"ok":true');
  return { ...started, dir, reports, sees };
}

test('it sees saves in place, and repeated saves by renaming', async () => {
  const { dir, sees } = await watching({ 'model/a.yaml': mapping('s.a') });
  write(dir, { 'model/a.yaml': mapping('s.in_place') });
  await sees('s.in_place');
  for (const name of ['s.first', 's.second', 's.third']) {
    write(dir, { 'model/.a.tmp': mapping(name) });
    renameSync(join(dir, 'model/.a.tmp'), join(dir, 'model/a.yaml'));
    await sees(name);
  }
});

test('it sees new folders, changes in them, and their removal', async () => {
  const { dir, sees } = await watching({});
  for (const name of ['s.first', 's.second']) {
    write(dir, { 'model/new/deep/a.yaml': mapping(name) });
    await sees(name);
    write(dir, { 'model/new/deep/a.yaml': mapping(`${name}_changed`) });
    await sees(`${name}_changed`);
    rmSync(join(dir, 'model'), { recursive: true });
    await sees('"ok":true');
  }
});

test('it outlives a missing mapwright.yaml', async () => {
  const { dir, sees } = await watching({});
  rmSync(join(dir, 'mapwright.yaml'));
  await sees('"ok":false');
  write(dir, { 'mapwright.yaml': settings });
  await sees('"ok":true');
});

test('it ignores data and the warehouse', async () => {
  const { dir, reports } = await watching({});
  write(dir, { 'data/a.csv': 'id\n', 'mapwright.duckdb': '' });
  await sleep(500);
  expect(reports()).toHaveLength(1);
});

test.skipIf(process.platform === 'win32')('Ctrl-C ends it quietly', async () => {
  const { child, ended } = await watching({});
  child.kill('SIGINT');
  expect(await ended).toMatchObject({ status: 130, stderr: '' });
});

test('it does not wait on a folder that holds no project', async () => {
  expect((await mapwright(folder(), 'check', '--watch')).status).not.toBe(0);
  expect((await mapwright(folder(), 'check', '--watch', '-C', 'no/such/folder')).status).not.toBe(0);
});
