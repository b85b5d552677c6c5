import { existsSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { reconcile, run } from '../../src/index.ts';
import { mapwright } from '../cli/harness.ts';
import { duckdb, engines } from '../support/engines.ts';
import { inSandbox, type Sandbox } from '../support/sandbox.ts';
import { amount, certified, model, playExtremes, playStar, reconciled } from './scenes.ts';

const items = 'id,kind,note,price\n1,a,x,1.50\n2,a,,2.00\n3,,y,3.00\n4,b,z,oops\n';
const sources = { s: { columns: { id: 'integer', kind: 'text', note: 'text', price: amount('decimal(6,2)') } } };

const shop = (item = {}, targets = {}, settings = {}) => ({
  sources,
  targets: {
    'dw.items': { from: 's', key: ['id'], ...item },
    'dw.kinds': { from: 'dw.items', steps: [{ aggregate: { by: ['kind'], measures: { total: 'sum(price)' } } }] },
    ...targets,
  },
  metrics: { takings: { from: 'dw.items', rule: 'sum(price)' } },
  ...settings,
});

const withColumns = (columns: object) => ({ columns: { id: {}, kind: {}, note: {}, price: {}, ...columns } });

const statuses = ({ targets, metrics }) => [...targets, ...metrics].map(({ name, status }) => `${name}: ${status}`);

describe.each(engines)('reconcile on $name', (engine) => {
  const inShop = (play: (sandbox: Sandbox) => Promise<void>) => () =>
    inSandbox(engine, async (sandbox) => {
      sandbox.write('s.csv', items);
      await certified(sandbox, shop());
      await play(sandbox);
    });

  test('compares histories and facts by key, whatever their surrogates', () => inSandbox(engine, playStar));

  test('compares multisets, with totals that do not overflow', () => inSandbox(engine, playExtremes));

  test(
    'shows a change above in the target below, from the sources, and writes nothing',
    inShop(async (sandbox) => {
      expect((await run(sandbox.project)).ok).toBe(true);
      const tables = "select table_name from information_schema.tables where table_schema in ('dw', 'meta') order by 1";
      const state = () =>
        Promise.all(
          [tables, 'select * from dw.kinds order by 1', 'select count(*) from meta.run'].map((sql) =>
            sandbox.rows(sql),
          ),
        );
      const before = await state();
      sandbox.write('s.csv', `${items}5,,w,10.00\n`);
      expect(await reconciled(sandbox, shop())).toMatchObject({ ok: true, certified: 1 });

      const doubled = withColumns({ price: amount('decimal(6,2)', { rule: 'price * 2' }) });
      expect(await reconciled(sandbox, shop(doubled), { targets: ['kinds'], examples: 1 })).toMatchObject({
        ok: false,
        targets: [
          {
            name: 'dw.kinds',
            differing: 2,
            only_current: { count: 0 },
            columns: [{ count: 2, examples: [{ key: { kind: null }, certified: '13.00', current: '26.00' }] }],
            totals: [{ name: 'total', certified: '16.50', current: '33.00', difference: '16.50' }],
          },
        ],
        metrics: [],
      });
      expect(await state()).toEqual(before);
    }),
  );

  test('finds the changes that only later loads would show', () =>
    inSandbox(engine, async (sandbox) => {
      sandbox.write('s.csv', items);
      await certified(sandbox, shop({ load: 'history', feed: 'full' }));
      const changed = { load: 'history', feed: 'changes', ...withColumns({ note: { track: false } }) };
      expect((await reconciled(sandbox, shop(changed))).targets[0]).toMatchObject({
        status: 'different',
        changes: [
          { kind: 'feed', certified: 'full', current: 'changes' },
          { kind: 'role', column: 'note', certified: 'tracked', current: 'not tracked' },
        ],
      });
    }));

  test(
    'compares values across types, and tells NULL from other values',
    inShop(async (sandbox) => {
      const columns = {
        id: { type: 'text' },
        note: "coalesce(replace(note, 'y', 'Y'), '')",
        price: amount('decimal(9,4)'),
        one: "'1'",
      };
      const { targets, metrics } = await reconciled(sandbox, shop(withColumns(columns)), { targets: ['items'] });
      expect(targets[0]).toMatchObject({
        matched_by: ['id'],
        changes: [
          { column: 'id', certified: 'integer', current: 'text' },
          { column: 'price', certified: 'decimal(6,2)', current: 'decimal(9,4)' },
          { column: 'one', certified: null },
        ],
        columns: [
          {
            name: 'note',
            examples: [
              { certified: null, current: '' },
              { certified: 'y', current: 'Y' },
            ],
          },
        ],
      });
      expect(metrics).toMatchObject([{ status: 'same', certified: '6.50', current: '6.5000', difference: '0.0000' }]);
    }),
  );

  test(
    'reports a side that would block, other quarantined counts, and targets of one side',
    inShop(async (sandbox) => {
      const blocked = await reconciled(sandbox, shop({ on_error: 'block' }));
      expect(statuses(blocked)).toEqual(['dw.items: not compared', 'dw.kinds: not compared', 'takings: not compared']);
      expect(blocked.targets[0]?.current).toMatchObject({ status: 'blocked', message: 'Faulty rows block the load.' });

      const { 'dw.items': filtered, 'dw.kinds': renamed } = shop({ steps: [{ filter: 'id < 4' }] }).targets;
      const changed = { ...shop(), targets: { 'dw.items': filtered, 'dw.sorts': renamed } };
      const result = await reconciled(sandbox, changed);
      expect(statuses(result)).toEqual([
        'dw.items: different',
        'dw.sorts: added',
        'dw.kinds: removed',
        'takings: same',
      ]);
      expect(result.targets[0]).toMatchObject({
        certified: { quarantined: 1 },
        current: { quarantined: 0 },
        differing: 0,
      });
      expect(statuses(await reconciled(sandbox, changed, { targets: ['kinds'] }))).toEqual(['dw.kinds: removed']);
    }),
  );

  test(
    'meets rows by the certified key where the current one repeats on the certified side',
    inShop(async (sandbox) => {
      const { targets } = await reconciled(sandbox, shop({ key: ['kind'], steps: [{ filter: 'id = 1 or id = 4' }] }));
      expect(targets[0]).toMatchObject({
        matched_by: ['id'],
        changes: [{ kind: 'key', certified: 'id', current: 'kind' }],
        only_certified: { count: 2, examples: [{ id: '2' }, { id: '3' }] },
      });
    }),
  );

  test('overlooks the last digits of a sum of doubles, and of no other double', () =>
    inSandbox(engine, async (sandbox) => {
      sandbox.write('s.csv', 'id,kind,x\n1,a,0.1\n2,a,0.2\n');
      const scaled = (factor: string) => ({
        sources: { s: { key: ['id'], columns: { id: 'integer', kind: 'text', x: amount('double') } } },
        targets: {
          each: { from: 's', columns: { id: {}, kind: {}, x: `x * ${factor}` } },
          sums: { from: 'each', steps: [{ aggregate: { by: ['kind'], measures: { x: 'sum(x)' } } }] },
          copy: { from: 'sums' },
        },
        metrics: { mean: { from: 'each', rule: 'avg(x)' } },
      });
      await certified(sandbox, scaled('1'));
      const nudged = await reconciled(sandbox, scaled('1.00000000000001'));
      expect(statuses(nudged)).toEqual(['each: different', 'sums: same', 'copy: same', 'mean: same']);
      const moved = await reconciled(sandbox, scaled('1.000001'));
      expect(statuses(moved)).toEqual(['each: different', 'sums: different', 'copy: different', 'mean: different']);
    }));

  test.each(['certified', 'current'])('shows no value that only the %s side takes for personal', (marking) =>
    inSandbox(engine, async (sandbox) => {
      sandbox.write('s.csv', 'email,pay,age\nsecret-a,7771,30\nsecret-b,8882,40\n');
      const side = (name: string) => {
        const pii = name === marking ? { pii: 'high' } : {};
        const columns = { email: { type: 'text', ...pii }, pay: amount('integer', pii), age: amount('integer') };
        // The side without the marks also has personal values where the other has none.
        const own = name === marking ? { label: "'none'" } : { label: 'email', bonus: 's.pay', pay: 'pay * 10' };
        const steps = name === marking ? [] : [{ filter: 'age < 35' }];
        return {
          sources: { s: { key: ['email'], columns } },
          targets: { t: { from: 's', steps, columns: { email: {}, age: {}, pay: {}, ...own } } },
          metrics: { top: { from: 't', rule: name === marking ? 'max(age)' : 'max(bonus)' } },
        };
      };
      await certified(sandbox, side('certified'));
      const result = await reconciled(sandbox, side('current'));
      expect(JSON.stringify(result)).not.toMatch(/secret|7771|8882/);
      const hidden = { key: { email: '***' }, certified: '***', current: '***' };
      expect(result.targets[0]?.columns).toMatchObject([{ examples: [hidden] }, { examples: [hidden] }]);
      expect(result.targets[0]?.totals[0]).toMatchObject({ name: 'age', [marking]: '70' });
      expect(result.metrics).toMatchObject([{ status: 'different', certified: '***', difference: null }]);
    }),
  );

  test('compares a table with more columns than a query takes twice', () =>
    inSandbox(engine, async (sandbox) => {
      sandbox.write('s.csv', 'id,n\n1,1\n2,0\n');
      const names = Array.from({ length: 850 }, (_, index) => `c${index}`);
      const wide = (last: string) => ({
        sources: { s: { key: ['id'], columns: { id: 'integer', n: amount('smallint') } } },
        targets: {
          t: {
            from: 's',
            steps: [{ derive: { late: last } }],
            columns: {
              id: {},
              ...Object.fromEntries(names.map((name, index) => [name, index < 740 ? 'n' : 'late'])),
            },
          },
        },
      });
      await certified(sandbox, wide('n'));
      const [target] = (await reconciled(sandbox, wide('n * 2'))).targets;
      expect(target?.columns.map(({ name }) => name)).toEqual(names.slice(740));
      expect(target?.columns.at(-1)?.examples).toEqual([{ key: { id: '1' }, certified: '1', current: '2' }]);
      expect(target?.totals.at(-1)).toEqual({ name: 'c849', certified: '1', current: '2', difference: '1' });
    }));
});

test('reconcile takes a number, parameters of one side and a load time, and needs no warehouse', () =>
  inSandbox(duckdb, async (sandbox) => {
    sandbox.write('s.csv', items);
    model(sandbox, shop());
    await expect(reconcile(sandbox.project)).rejects.toThrow('No model has been certified.');
    await certified(sandbox, shop(withColumns({ at: 'now()' })));
    const params = { least: { type: 'integer', default: 0 } };
    const steps = [{ filter: 'id >= params.least' }];
    await certified(
      sandbox,
      shop({ steps, ...withColumns({ at: "timestamptz '2026-03-01T00:00:00Z'" }) }, {}, { params }),
    );
    const cli = (...args: string[]) => mapwright(sandbox.project.dir, 'reconcile', ...args);

    expect(await cli()).toMatchObject({ status: 0, stdout: expect.stringMatching(/price +6.50 +6.50/) });
    const first = ['--certified', '1', '--load-time', '2026-03-01T00:00:00Z'];
    expect(await cli(...first)).toMatchObject({ status: 0 });
    const { status, stdout } = await cli(...first, '--param', 'least=2');
    expect(status).toBe(1);
    expect(stdout).toMatchInlineSnapshot(`
      "dw.items
        1 row only in the certified result:
          id=1

        total  certified  current  difference
        -----  ---------  -------  ----------
        price       6.50     5.00       -1.50

      dw.kinds
        column  rows  example  certified  current
        ------  ----  -------  ---------  -------
        total      1  kind=a   3.50       2.00

        total  certified  current  difference
        -----  ---------  -------  ----------
        total       6.50     5.00       -1.50

      target    result     certified rows  current rows  only certified  only current  differing
      --------  ---------  --------------  ------------  --------------  ------------  ---------
      dw.items  different               3             2               1             0          0
      dw.kinds  different               2             2               0             0          1

      metric   result     certified  current  difference
      -------  ---------  ---------  -------  ----------
      takings  different       6.50     5.00       -1.50

      The current mapping does not give the same as certified model 1.
      "
    `);
    const aside = await cli('--certified', '1', '--load-time', '2026-03-02T00:00:00Z');
    expect(aside.stdout.match(/^dw\.\w+$/gm)).toEqual(['dw.items']);
    await expect(reconcile({ ...sandbox.project, params: { most: '1' } })).rejects.toThrow('no parameter `most`');
    await expect(reconcile({ ...sandbox.project, targets: ['itms'] })).rejects.toThrow('no target `itms`');
    expect(existsSync(sandbox.project.url)).toBe(false);
  }));
