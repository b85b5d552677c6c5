import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { folder, mapwright, stackFrame } from './harness.ts';

test.each(['shop', 'my: #1 shop', '2026', '---'])('a new project in "%s" checks cleanly and runs', async (name) => {
  const parent = folder();
  expect((await mapwright(parent, 'init', `./${name}`)).status).toBe(0);
  const dir = join(parent, name);
  expect(JSON.parse((await mapwright(dir, 'check', '--json')).stdout)).toEqual({ ok: true, diagnostics: [] });
  expect((await mapwright(dir, 'run')).status).toBe(0);
  const { stdout } = await mapwright(dir, 'query', 'select * from mart.orders order by 1', '--format', 'csv');
  expect(stdout).toBe(
    'order_id,ordered_on,product,amount\n1,2026-03-02,TEAPOT,24.50\n2,2026-03-02,MUG,25.00\n4,2026-03-04,MUG,12.50\n',
  );
});

test('each YAML file names a schema that is in the project', async () => {
  const dir = folder();
  const { written }: { written: string[] } = JSON.parse((await mapwright(dir, 'init', '--json')).stdout);
  expect(written).toEqual(expect.arrayContaining(['mapwright.yaml', '.gitignore']));
  for (const file of written.filter((path) => path.endsWith('.yaml'))) {
    const [, schema = ''] = /^# yaml-language-server: \$schema=(.+)/.exec(readFileSync(join(dir, file), 'utf8')) ?? [];
    expect(JSON.parse(readFileSync(join(dir, dirname(file), schema), 'utf8'))).toHaveProperty('$schema');
  }
});

test('a file in the way stops it before anything is written', async () => {
  const dir = folder({ 'data/orders.csv': 'mine' });
  expect(await mapwright(dir, 'init')).toMatchObject({ status: 1, stderr: expect.stringContaining('data/orders.csv') });
  expect(readdirSync(dir)).toEqual(['data']);
  expect(readFileSync(join(dir, 'data/orders.csv'), 'utf8')).toBe('mine');
});

test('a .gitignore is kept', async () => {
  const dir = folder({ '.gitignore': 'mine' });
  expect(await mapwright(dir, 'init')).toMatchObject({ status: 0, stdout: expect.stringContaining('Kept') });
  expect(readFileSync(join(dir, '.gitignore'), 'utf8')).toBe('mine');
});

test('a file in the place of the folder is a plain failure', async () => {
  const { status, stderr } = await mapwright(folder({ shop: '' }), 'init', 'shop');
  expect(status).toBe(1);
  expect(stderr).toContain('a folder is needed');
  expect(stderr).not.toMatch(stackFrame);
});
