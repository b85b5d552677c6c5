import { cpSync, readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { describe, expect, test } from 'vitest';
import { run } from '../src/index.ts';
import { engines } from './support/engines.ts';
import { inSandbox, type Sandbox } from './support/sandbox.ts';

const example = fileURLToPath(new URL('../examples/atlasmart', import.meta.url));
const stockFile = 'data/stock_count.csv';
const stock = readFileSync(`${example}/${stockFile}`, 'utf8').trim().split(/\r?\n/);
const nextDay = stock.map((line) => line.replace('2026-03-14', '2026-03-15'));

const tables = [
  'warehouse.dim_customer__recorded',
  'warehouse.fact_sales',
  'warehouse.fact_inventory',
  'mart.sales_totals',
];

async function contents({ rows }: Sandbox): Promise<string[][]> {
  const found = [];
  for (const table of tables) found.push((await rows(`select * from ${table}`)).sort());
  return found;
}

describe.each(engines)('the example on $name', (engine) => {
  const afterFirstRun = (work: (sandbox: Sandbox) => Promise<void>) =>
    inSandbox(engine, async (sandbox) => {
      // The demo leaves its warehouse in the example's folder.
      cpSync(example, sandbox.project.dir, { recursive: true, filter: (path) => !/\.duckdb(\.wal)?$/.test(path) });
      expect(await run(sandbox.project)).toMatchObject({ ok: true, diagnostics: [] });
      await work(sandbox);
    });

  test('gives its totals, keys each sale at its time, and sets the bad lines aside', () =>
    afterFirstRun(async ({ rows }) => {
      expect(await rows('select paid_lines, orders, units, gmv, cost, profit from mart.sales_totals')).toEqual([
        '8,5,10,690.00,425.00,265.00',
      ]);
      const sales = 'warehouse.fact_sales join warehouse.dim_customer using (customer_sk)';
      expect(await rows(`select distinct order_id, segment from ${sales} order by 1`)).toEqual([
        'A1,Consumer',
        'A2,Business',
        'A3,Consumer',
        'A4,Unknown',
        'A5,Unknown',
      ]);
      expect(await rows('select fault, value from warehouse.fact_sales__errors order by 1, 2')).toEqual([
        'bad_value,2026-03-13T12:20:00',
        'bad_value,two',
        'check_failed,-1',
      ]);
    }));

  test('is the same after a second run', () =>
    afterFirstRun(async (sandbox) => {
      const before = await contents(sandbox);
      expect((await run(sandbox.project)).ok).toBe(true);
      expect(await contents(sandbox)).toEqual(before);
    }));

  test.each([
    ['incomplete', nextDay.slice(0, -1), 'check_failed'],
    ['empty', nextDay.slice(0, 1), 'check_failed'],
    ['repeated', [...nextDay, ...nextDay.slice(1)], 'duplicate_key'],
    ['one row short and one repeated', [...nextDay.slice(0, -1), nextDay[1]], 'duplicate_key'],
  ])('blocks a stock count that is %s, and then takes the whole one', (_, lines, fault) =>
    afterFirstRun(async (sandbox) => {
      const before = await contents(sandbox);
      sandbox.write(stockFile, lines.join('\n'));
      const { targets } = await run(sandbox.project);
      expect(targets.filter(({ status }) => status !== 'loaded')).toMatchObject([
        { name: 'warehouse.fact_inventory', status: 'blocked' },
      ]);
      expect(await sandbox.rows('select distinct fault from warehouse.fact_inventory__errors')).toContain(fault);
      expect(await contents(sandbox)).toEqual(before);

      sandbox.write(stockFile, nextDay.join('\n'));
      expect((await run(sandbox.project)).ok).toBe(true);
      expect(await sandbox.rows('select count(*) from warehouse.fact_inventory')).toEqual(['12']);
    }),
  );
});
