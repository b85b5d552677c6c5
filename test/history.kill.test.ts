import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { describe, expect, test } from 'vitest';
import { run } from '../src/index.ts';
import { bin } from './cli/harness.ts';
import { engines } from './support/engines.ts';
import { inSandbox, type Sandbox } from './support/sandbox.ts';

const preload = new URL('support/kill-at.mjs', import.meta.url).href;
const [first, second] = ['2026-01-01T00:00:00Z', '2026-01-02T00:00:00Z'];
// Every point takes a process. `KILL_STRIDE=1` tries them all.
const stride = Number(process.env.KILL_STRIDE ?? 3);

const loads = [
  { load: 'history', tables: ['t.items'] },
  { load: 'dual_history', tables: ['t.items__recorded', 't.items__deleted'], feed: 'full', effective: 'now()' },
];

/** After a first load, the next one changes, adds, closes and quarantines a row, and adds a column. */
async function setScene({ write, project, warehouse }: Sandbox, keys: object): Promise<void> {
  const sources = { 's.items': { columns: { id: 'integer', colour: 'text', size: 'integer' } } };
  const map = (more: object) => {
    const columns = { sk: { surrogate: 'version' }, id: {}, colour: { required: true }, ...more };
    const targets = { 't.items': { from: 's.items', key: ['id'], columns, ...keys } };
    write('mapwright.yaml', JSON.stringify({ name: 'kill', on_error: 'quarantine', sources, targets }));
  };
  await warehouse.execute(`create schema s; create table s.items (id integer, colour text, size integer);
    insert into s.items values (1, 'red', 1), (2, 'tan', 2), (3, 'grey', 3)`);
  map({});
  expect((await run({ ...project, loadTime: first })).ok).toBe(true);
  await warehouse.execute(
    `delete from s.items; insert into s.items values (1, 'blue', 1), (2, null, 2), (4, 'pink', 4)`,
  );
  map({ size: {} });
}

async function stateOf({ rows }: Sandbox, tables: readonly string[]): Promise<string[][]> {
  const state = [await rows("select count(*) from meta.run_target where status = 'loaded'")];
  for (const table of [...tables, 'meta.state']) state.push((await rows(`select * from ${table}`)).sort());
  return [...state, await rows('select fault from t.items__errors')];
}

async function runKilledAt({ project }: Sandbox, point: number): Promise<string | null> {
  const args = ['--import', preload, bin, 'run', '--url', project.url, '--load-time', second];
  const env = { ...process.env, KILL_AT: String(point) };
  const [, signal] = await once(spawn(process.execPath, args, { cwd: project.dir, env, stdio: 'ignore' }), 'close');
  return signal;
}

describe.skipIf(process.platform === 'win32').each(engines)('$name', { timeout: 300_000 }, (engine) => {
  test.each(loads)('a $load load that is killed leaves the old state or the new', async ({ tables, ...keys }) => {
    const loaded = await inSandbox(engine, async (sandbox) => {
      await setScene(sandbox, keys);
      await run({ ...sandbox.project, loadTime: second });
      return stateOf(sandbox, tables);
    });
    await inSandbox(engine, async (sandbox) => {
      await setScene(sandbox, keys);
      const old = await stateOf(sandbox, tables);
      let [state, kills] = [old, 0];
      for (let point = stride; JSON.stringify(state) === JSON.stringify(old) && point < 60; point += stride) {
        if (await runKilledAt(sandbox, point)) kills++;
        state = await stateOf(sandbox, tables);
      }
      expect(state).toEqual(loaded);
      expect(state).not.toEqual(old);
      expect(kills * stride).toBeGreaterThan(8);
    });
  });
});
