import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { writeDocuments } from '../bench/tools/shape-commands.mjs';
import { shapes } from '../bench/workloads/shapes.mjs';
import { build, check } from '../src/index.ts';

function projectOf(documents) {
  const dir = mkdtempSync(join(tmpdir(), 'mapwright-test-'));
  onTestFinished(() => rmSync(dir, { recursive: true }));
  writeDocuments(dir, documents);
  return dir;
}

async function modelOf(shape, count, dialect = 'duckdb') {
  const dir = projectOf(shapes[shape].documents(count));
  expect(await build({ dir, only: 'sql', dialect })).toMatchObject({ ok: true, diagnostics: [] });
  return readFileSync(join(dir, 'build', 'dev', 'models', `${shape}.last.sql`), 'utf8');
}

test.each([
  ['inline', 15],
  ['unions', 30],
])('the SQL of the shape %s grows with the mapping', async (shape, count) => {
  const [small, large] = [await modelOf(shape, count), await modelOf(shape, count * 4)];
  expect(large.length / small.length).toBeLessThan(6.5);
});

const number = { type: 'bigint' };
const side = (from, more = {}) => ({ join: 'side', on: `side.id = ${from}.a`, ...more });

test.each([
  ['filters on it', () => ({ steps: [{ filter: 'a <> 0' }] }), 'a + 1', 12, 2.4],
  ['checks it', () => ({ checks: { ordered: 'a >= b' } }), 'a + 1', 12, 2.4],
  ['joins on it', (from) => ({ steps: [side(from)] }), 'side.n', 5, 2.4],
  ['joins on it, and adds what that brings', (from) => ({ steps: [side(from)] }), 'a + side.n', 4, 2.4],
  // Here each link narrows every fault before it to the rows of one side.
  ['has a full join on it', (from) => ({ steps: [side(from, { type: 'full' })] }), 'coalesce(a, side.n)', 4, 5],
])('twice the links, where each may spoil a value and %s, make no flood of SQL', async (_, more, rule, count, most) => {
  async function sizeOf(length) {
    const targets = Array.from({ length }, (_, at) => {
      const from = at === 0 ? 'feed' : `t${at - 1}`;
      const load = at === length - 1 ? 'table' : 'inline';
      return [`t${at}`, { load, from, ...more(from), columns: { a: rule, b: 'b' } }];
    });
    const sources = {
      feed: { file: 'feed.csv', columns: { a: number, b: number } },
      side: { file: 'side.csv', key: ['id'], columns: { id: number, n: number } },
    };
    const dir = projectOf([{ sources, targets: Object.fromEntries(targets) }]);
    expect(await build({ dir, only: 'sql' })).toMatchObject({ ok: true });
    return readFileSync(join(dir, 'build', 'dev', 'models', `t${length - 1}.sql`), 'utf8').length;
  }
  expect((await sizeOf(2 * count)) / (await sizeOf(count))).toBeLessThan(most);
});

test('Teradata takes a chain of thousands of named queries', async () => {
  expect((await modelOf('derived', 3000, 'teradata')).match(/ as \($/gim).length).toBeGreaterThan(3000);
});

test('a chain of 200 inline targets is within the limits', async () => {
  expect(await check({ dir: projectOf(shapes.inline.documents(200)) })).toEqual({ ok: true, diagnostics: [] });
});
