import { afterEach, describe, expect, test, vi } from 'vitest';
import { SparkSession } from '../src/engine/spark/session.ts';
import { run } from '../src/index.ts';
import { MapwrightError } from '../src/model/errors.ts';
import { leaseTimes } from '../src/run/delta/lease.ts';
import { duckdb, spark, sparkUrl } from './support/engines.ts';
import { inSandbox, type Sandbox } from './support/sandbox.ts';

const day = (number: number) => `2026-01-0${number}T00:00:00Z`;
const columns = { id: 'integer', colour: 'text' };

function map({ write }: Sandbox, source: object, target: object): void {
  const targets = { 't.items': { from: 's.items', key: ['id'], ...target } };
  const sources = { 's.items': { columns, ...source } };
  write('mapwright.yaml', JSON.stringify({ name: 'p', on_error: 'quarantine', sources, targets }));
}

/** Calls `before` ahead of each statement that is sent to Spark. */
function watch(before: (sql: string) => unknown): void {
  vi.restoreAllMocks();
  const { query } = SparkSession.prototype;
  vi.spyOn(SparkSession.prototype, 'query').mockImplementation(async function (sql) {
    await before(sql);
    return query.call(this, sql);
  });
}

/** From the first statement that matches, nothing reaches Spark, as if the process had been killed. */
async function runUntil({ project }: Sandbox, pattern: RegExp, loadTime: string): Promise<void> {
  let isDead = false;
  watch((sql) => {
    isDead ||= pattern.test(sql);
    if (isDead) throw new MapwrightError('Killed.');
  });
  expect((await run({ ...project, loadTime })).targets[0]?.message).toBe('Killed.');
  vi.restoreAllMocks();
}

async function writes({ rows }: Sandbox, table: string): Promise<string[]> {
  const history = await rows(`describe history ${table}`);
  return history.flatMap((line) => /,(MERGE|WRITE|CREATE[A-Z ]*),/.exec(line)?.[1] ?? []).reverse();
}

const usualTimes = { ...leaseTimes };
afterEach(() => {
  vi.restoreAllMocks();
  Object.assign(leaseTimes, usualTimes);
});

describe.runIf(sparkUrl)('on Spark', { timeout: 300_000 }, () => {
  test('a load is one commit, reads its source once, and keeps the layout and settings of its table', () =>
    inSandbox(spark, async (sandbox) => {
      const { project, warehouse, rows } = sandbox;
      await warehouse.execute(`create schema s; create table s.items using delta as
        select * from (values (1, 'red', 1), (2, 'tan', 2), (3, 'grey', 3)) as given (id, colour, size)`);
      const history = { load: 'history', physical: { cluster_by: ['id'] } };
      map(sandbox, {}, history);
      await run({ ...project, loadTime: day(1) });
      await warehouse.execute(`insert overwrite s.items values (1, 'red', 1), (2, 'blue', 2), (4, 'pink', 4);
        alter table t.items set tblproperties ('owner.team' = 'sales')`);
      const sent: string[] = [];
      watch((sql) => sent.push(sql));
      const [loaded] = (await run({ ...project, loadTime: day(2) })).targets;
      expect(loaded).toMatchObject({ inserted: 1, updated: 1, deleted: 1 });
      expect(sent.join('\n').match(/from s\.items\b/g)).toHaveLength(1);

      map(sandbox, { columns: { ...columns, size: 'integer' } }, history);
      await run({ ...project, loadTime: day(3) });
      expect(await writes(sandbox, 't.items')).toEqual([
        'CREATE TABLE AS SELECT',
        'MERGE',
        'CREATE OR REPLACE TABLE AS SELECT',
      ]);
      expect(await rows('select count(*), count(size) from t.items')).toEqual(['8,3']);
      expect(await rows('show tblproperties t.items')).toEqual(
        expect.arrayContaining(['owner.team,sales', 'clusteringColumns,"[[""id""]]"']),
      );
    }));

  test('a table is partitioned as asked, and an empty text never becomes the NULL partition', () =>
    inSandbox(spark, async (sandbox) => {
      const { project, warehouse, rows } = sandbox;
      await warehouse.execute("create schema s; create view s.items as select 1 as id, 'red' as colour");
      map(sandbox, {}, { physical: { partition_by: ['colour'] } });
      await run(project);
      expect(await rows('select _metadata.file_path from t.items')).toEqual([expect.stringContaining('/colour=red/')]);
      await warehouse.execute("create or replace view s.items as select 1 as id, '' as colour");
      expect((await run(project)).targets[0]).toMatchObject({
        status: 'blocked',
        message: expect.stringContaining('empty text'),
      });
      expect(await rows('select colour from t.items')).toEqual(['red']);
    }));

  test('rows that arrive while a load runs are neither counted nor loaded', () =>
    inSandbox(spark, async (sandbox) => {
      const { project, warehouse } = sandbox;
      await warehouse.execute("create schema s; create table s.items using delta as select 1 as id, 'red' as colour");
      map(sandbox, {}, { steps: [{ filter: 'id > 0' }] });
      watch((sql) => /as disproved/.test(sql) && warehouse.execute("insert into s.items values (2, 'tan')"));
      expect((await run(project)).targets[0]).toMatchObject({ read: 1, filtered: 0, inserted: 1 });
      expect(await sandbox.rows('select count(*) from s.items')).toEqual(['2']);
    }));

  test('the folder that a full disk leaves of a new table does not stop the next run', () =>
    inSandbox(spark, async (sandbox) => {
      map(sandbox, { file: 'items.csv' }, {});
      sandbox.write('items.csv', 'id,colour\n1,red\n');
      for (const table of ['meta/held', 'meta/state', 't/items']) sandbox.path(`store/${table}/_delta_log/none`);
      for (const schema of ['meta', 't'])
        await sandbox.warehouse.execute(`create schema ${schema} location 'file://${sandbox.path(`store/${schema}`)}'`);
      expect((await run(sandbox.project)).targets[0]).toMatchObject({ status: 'loaded', inserted: 1 });
    }));

  test('two runs at once take turns', () =>
    inSandbox(spark, async (sandbox) => {
      map(sandbox, { file: 'items.csv' }, { load: 'append' });
      sandbox.write('items.csv', 'id,colour\n1,red\n2,tan\n');
      const both = await Promise.all([run(sandbox.project), run(sandbox.project)]);
      expect(both.map(({ run_id }) => run_id).sort()).toEqual([1, 2]);
      expect(both.map(({ targets }) => targets[0]?.inserted).sort()).toEqual([0, 2]);
      expect(await sandbox.rows("select count(*) from meta.run where status = 'succeeded'")).toEqual(['2']);
      expect(await sandbox.rows('show views in meta')).toEqual([]);
    }));

  test('a MERGE that outlives its client fails once the next load has taken over', () =>
    inSandbox(spark, async (sandbox) => {
      const { project, warehouse, rows, write } = sandbox;
      map(sandbox, { file: 'items.csv' }, { load: 'merge' });
      write('items.csv', 'id,colour\n1,red\n');
      await run(project);
      write('items.csv', 'id,colour\n2,tan\n');
      await runUntil(sandbox, /^merge into t\.items/, day(2));
      const slowly = "select 2 as id, reflect('java.lang.Thread', 'sleep', id + 8000) as colour from range(1)";
      const orphan = warehouse
        .execute(`merge into t.items using (${slowly}) as sent on items.id = sent.id when not matched then insert *`)
        .catch((error) => error);
      leaseTimes.silence = 1500;
      expect((await run(project)).ok).toBe(true);
      expect((await orphan)?.message).toMatch(/metadata/i);
      expect(await rows('select * from t.items order by id')).toEqual(['1,red', '2,tan']);
    }));

  test('a load that is cut off between its commits is undone or finished by the next', async () => {
    const extracts = ['1,red\n2,tan\n3,grey', '1,blue\n2,\n3,grey', '2,pink\n5,teal'];
    const start = (sandbox: Sandbox, number: number) => {
      const mapped = { sk: { surrogate: 'version' }, id: {}, colour: {} };
      const dual = { load: 'dual_history', effective: 'now()', deleted_when: 'colour is null', columns: mapped };
      map(sandbox, { file: 'items.csv' }, dual);
      sandbox.write('items.csv', `id,colour\n${extracts[number - 1]}\n`);
      return { ...sandbox.project, loadTime: day(number) };
    };
    const stateOf = ({ rows }: Sandbox) =>
      Promise.all(
        ['* from t.items__recorded', '* from t.items__deleted', '* from meta.state']
          .concat("inserted, updated, deleted from meta.run_target where status = 'loaded'")
          .map(async (what) => (await rows(`select ${what}`)).sort()),
      );
    const undisturbed = await inSandbox(duckdb, async (sandbox) => {
      for (const number of [1, 2, 3]) await run(start(sandbox, number));
      return stateOf(sandbox);
    });
    await inSandbox(spark, async (sandbox) => {
      leaseTimes.silence = 300;
      await run(start(sandbox, 1));
      await runUntil(sandbox, /^merge into t\.items__recorded/, start(sandbox, 2).loadTime);
      expect(await sandbox.rows('select count(*) from t.items__deleted')).toEqual(['1']);
      await runUntil(sandbox, /^merge into meta\.state/, day(2));
      expect((await run(start(sandbox, 3))).ok).toBe(true);
      expect(await stateOf(sandbox)).toEqual(undisturbed);
    });
  });
});
