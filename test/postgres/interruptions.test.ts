import pg from 'pg';
import { describe, expect, test, vi } from 'vitest';
import { run } from '../../src/index.ts';
import { mapwright, start } from '../cli/harness.ts';
import { postgres, postgresUrl } from '../support/engines.ts';
import { inScene, type Scene } from './scene.ts';

const before = ['1,nut', '2,bolt'];
const after = [...before, '3,washer'];
const stock = 'select * from dw.stock order by 1';

interface Gate {
  /** Waits until this many of the database's sessions wait for a lock, and gives their process ids. */
  waiting(count: number): Promise<string[]>;
  open(): Promise<unknown>;
}

/** After a first load, the next stops halfway: the table emptied, and one new row in it. */
function withGate(work: (scene: Scene, gate: Gate) => Promise<void>): Promise<void> {
  return inScene(postgres, async (scene) => {
    await scene.load();
    const keeper = new pg.Client(scene.project.url);
    await keeper.connect();
    try {
      await keeper.query(`insert into shop.items values (3, 'washer');
        create function wait() returns trigger language plpgsql
          as 'begin perform pg_advisory_xact_lock_shared(1); return new; end';
        create trigger wait before insert on dw.stock for each row when (new.id = 2) execute function wait();
        select pg_advisory_lock(1)`);
      const waiters =
        "select pid from pg_stat_activity where datname = current_database() and wait_event_type = 'Lock'";
      const found = async (count: number) => {
        const { rows } = await keeper.query(waiters);
        expect(rows).toHaveLength(count);
        return rows.map(({ pid }) => String(pid));
      };
      await work(scene, {
        waiting: (count) => vi.waitFor(() => found(count), 20_000),
        open: () => keeper.query('select pg_advisory_unlock(1)'),
      });
    } finally {
      await keeper.end();
    }
  });
}

describe.runIf(postgresUrl)('on Postgres', () => {
  test('two runs of one target queue, and each leaves it whole', () =>
    withGate(async ({ project, rows }, gate) => {
      const runs = Promise.all([run(project), run(project)]);
      await gate.waiting(2);
      await gate.open();
      const results = await runs;
      expect(results.map(({ run_id }) => run_id).sort()).toEqual([2, 3]);
      const loads = results.flatMap(({ targets }) => targets.map(({ status, deleted }) => `${status} ${deleted}`));
      expect(loads.sort()).toEqual(['loaded 2', 'loaded 3']);
      expect(await rows(stock)).toEqual(after);
    }));

  test('first runs at once share the making of the schemas and the run log', () =>
    inScene(postgres, async ({ map, project, rows }) => {
      map();
      const results = await Promise.all([run(project), run(project), run(project)]);
      expect(results.map(({ run_id, ok }) => `${run_id} ${ok}`).sort()).toEqual(['1 true', '2 true', '3 true']);
      expect(await rows(stock)).toEqual(before);
    }));

  test('a backend that is ended mid-load leaves the target whole, and the run says so', () =>
    withGate(async ({ project, rows, warehouse }, gate) => {
      const running = run(project);
      await warehouse.execute(`select pg_terminate_backend(${await gate.waiting(1)})`);
      expect(await running).toMatchObject({
        ok: false,
        targets: [{ status: 'failed', message: expect.stringContaining('The connection to Postgres was lost') }],
      });
      expect(await rows(stock)).toEqual(before);
      expect(await rows('select status from meta.run where run_id = 2')).toEqual(['failed']);
    }));

  test('a client that is killed mid-load leaves the target whole, and free for the next run', () =>
    withGate(async ({ project, rows, load }, gate) => {
      const { child, ended } = start(project.dir, 'run', '--url', project.url);
      await gate.waiting(1);
      child.kill('SIGKILL');
      await ended;
      await gate.open();
      expect(await rows(stock)).toEqual(before);
      await load();
      expect(await rows(stock)).toEqual(after);
    }));

  test('a password shows neither in the output nor in the run log', () =>
    inScene(postgres, async ({ map, project, rows, warehouse }) => {
      const url = new URL(project.url);
      url.password ||= 'unused-secret';
      const wrong = new URL(url);
      wrong.pathname = 'no_such_database';
      const runAt = ({ href }: URL, ...flags: string[]) => mapwright(project.dir, 'run', '--url', href, ...flags);
      map();
      const ended = [await runAt(url), await runAt(wrong)];
      await warehouse.execute('drop table shop.items');
      ended.push(await runAt(url, '--json'));
      expect(ended.map(({ status }) => status === 0)).toEqual([true, false, false]);
      const log = await rows('select * from meta.run join meta.run_target using (run_id)');
      expect(log).toHaveLength(2);
      expect(JSON.stringify([ended, log])).not.toContain(url.password);
    }));
});
