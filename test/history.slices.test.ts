import { expect, onTestFinished, test, vi } from 'vitest';
import { DuckDbSession } from '../src/engine/duckdb/session.ts';
import { run } from '../src/index.ts';
import { duckdb } from './support/engines.ts';
import { inSandbox } from './support/sandbox.ts';

const size = 400_000;
const notes = Object.fromEntries(
  Array.from({ length: 8 }, (_, n) => [`note${n}`, { type: 'text', rule: 'cast(null as text)' }]),
);

const cases = [
  { key: ['id'], fill: 'i', type: 'bigint' },
  { key: ['region', 'id'], fill: "case when i % 2 = 0 then 'a' else 'B' end || md5(cast(i as text))", type: 'text' },
];

test.each(cases)(
  'a table too large for the memory is compared in slices of its $type key',
  { timeout: 120_000 },
  ({ key, fill, type }) =>
    inSandbox(duckdb, async ({ write, project, warehouse, rows }) => {
      write(
        'mapwright.yaml',
        JSON.stringify({
          on_error: 'quarantine',
          environments: { dev: { engine: 'duckdb', memory_limit: '200MB' } },
          sources: { items: { columns: { region: 'integer', id: type, size: 'integer' } } },
          targets: { 't.items': { from: 'items', load: 'history', key, inherit: true, columns: notes } },
        }),
      );
      const load = async (day: number, select: string) => {
        await warehouse.execute(`create or replace table items as ${select}`);
        const { diagnostics, targets } = await run({ ...project, loadTime: `2026-01-0${day}T00:00:00Z` });
        expect(diagnostics).toEqual([]);
        return targets[0];
      };
      const items = (count: number, value: string) =>
        `select 1 as region, ${fill} as id, ${value} as size from range(${count}) t(i)`;
      await load(1, items(size, '0'));

      const queries = vi.spyOn(DuckDbSession.prototype, 'execute');
      onTestFinished(() => queries.mockRestore());
      // Every key changes, so one that fell on a cut and was missed would show.
      const second = `${items(size + 50, '1')} where i % 1000 <> 7`;
      expect(await load(2, second)).toMatchObject({
        status: 'loaded',
        inserted: 49,
        updated: size - 400,
        deleted: 400,
      });
      expect(queries.mock.calls.some(([sql]) => sql.includes('insert into temp.mapwright_changes'))).toBe(true);

      const faulty = `${second} union all ${items(3, '2')} union all select 1, null, 3`;
      expect(await load(3, faulty)).toMatchObject({
        status: 'loaded',
        quarantined: 7,
        inserted: 0,
        updated: 0,
        deleted: 0,
      });
      expect(await rows('select count(*), count(distinct id), sum(size) from t.items where is_current')).toEqual([
        Array(3)
          .fill(size - 351)
          .join(),
      ]);
    }),
);
