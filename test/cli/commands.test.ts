import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { folder, mapwright, root, stackFrame, start } from './harness.ts';

function stock(csv: string, target = 'from: s.stock'): string {
  return folder({
    'mapwright.yaml': `name: stock
params:
  floor: { type: integer, default: 0 }
sources:
  s.stock: { file: stock.csv, columns: { sku: text, qty: integer } }
targets:
  t.stock: { ${target} }
`,
    'stock.csv': `sku,qty\n${csv}\n`,
  });
}

async function loaded(): Promise<string> {
  const dir = stock('A,1');
  expect(await mapwright(dir, 'run')).toMatchObject({ status: 0, stderr: '' });
  return dir;
}

test('the example has no diagnostics, with common options on either side of the command', async () => {
  for (const args of ['-C examples/atlasmart --json check', 'check --json -C examples/atlasmart']) {
    const { status, stdout } = await mapwright(root, ...args.split(' '));
    expect([status, JSON.parse(stdout)]).toEqual([0, { ok: true, diagnostics: [] }]);
  }
});

test.each(['check', 'run', 'preview t.stock'])('%s of a project with errors shows them and exits 1', async (line) => {
  const dir = stock('A,1', 'from: s.stok');
  const { status, stdout, stderr } = await mapwright(dir, ...line.split(' '));
  expect(status).toBe(1);
  expect(stdout + stderr).toContain('--> mapwright.yaml:7:20');
  const json = await mapwright(dir, ...line.split(' '), '--json');
  expect(JSON.parse(json.stdout)).toMatchObject({ ok: false, diagnostics: [{ code: 'unknown-name' }] });
});

test.each(['run t.other', 'run --env other', 'run --param other=1', 'preview t.other'])('%s exits 2', async (line) => {
  const { status, stderr } = await mapwright(stock('A,1'), ...line.split(' '));
  expect([status, stderr]).toEqual([2, expect.stringContaining('other')]);
});

test('a blocked run shows the faulty value, safely, and exits 1', async () => {
  const { status, stdout } = await mapwright(stock('A,1\nB,\x1b[2Jtwo'), 'run');
  expect(status).toBe(1);
  expect(stdout).toContain(String.raw`bad_value in qty: "\u001b[2Jtwo"`);
  expect(stdout).toMatch(/t\.stock +blocked/);
  expect(stdout).not.toContain('\x1b');
});

test('a preview as csv has only rows on standard output, and writes nothing', async () => {
  const dir = stock('A,1\nB,two\nC,5', 'from: s.stock, on_error: quarantine, steps: [{ filter: qty > params.floor }]');
  const { status, stdout, stderr } = await mapwright(dir, 'preview', 't.stock', '--format=csv', '--param=floor=2');
  expect([status, stdout]).toEqual([0, 'sku,qty\nC,5\n']);
  expect(stderr).toContain('3 read, 1 accepted, 1 filtered, 1 quarantined');
  expect(existsSync(join(dir, 'mapwright.duckdb'))).toBe(false);
});

test('a preview of a load that would block exits 1', async () => {
  expect((await mapwright(stock('A,1\nB,two'), 'preview', 't.stock')).status).toBe(1);
});

test('a query prints JSON as rows, or as a document', async () => {
  const dir = await loaded();
  const sql = 'select qty, 9007199254740993 as big from t.stock';
  const rows = [{ qty: 1, big: '9007199254740993' }];
  expect(JSON.parse((await mapwright(dir, 'query', sql, '--format', 'json')).stdout)).toEqual(rows);
  expect(JSON.parse((await mapwright(dir, 'query', sql, '--json')).stdout)).toMatchObject({ ok: true, rows });
});

test('a query that the engine refuses exits 1 without a stack trace', async () => {
  const { status, stdout, stderr } = await mapwright(
    await loaded(),
    'query',
    'select nope from t.stock',
    '--format=csv',
  );
  expect([status, stdout, stderr]).toEqual([1, '', expect.stringContaining('nope')]);
  expect(stderr).not.toMatch(stackFrame);
});

test('an endless query streams, and ends quietly when its reader goes', async () => {
  const { child, ended } = start(await loaded(), 'query', 'select * from range(1000000000000)', '--format', 'csv');
  await once(child.stdout, 'data');
  child.stdout.destroy();
  expect(await ended).toMatchObject({ status: 0, stderr: '' });
});
