import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { folder, mapwright, stackFrame, start, write } from './harness.ts';

const project = (sql: string) => ({
  'mapwright.yaml': `name: slow
sources:
  s.numbers: { sql: "${sql}", columns: { id: bigint } }
targets:
  t.numbers: { from: s.numbers }
`,
});

// Hours of work that gives few rows, so that it needs little memory or disk.
const endless = "select range as id from range(1000000000000) where md5(range::text) like '000%'";

/** A target of three rows, and a run that is busy replacing them. */
async function duringLongLoad() {
  const dir = folder(project('select range as id from range(3)'));
  expect((await mapwright(dir, 'run')).status).toBe(0);
  write(dir, project(endless));
  const running = start(dir, 'run', '--json');
  // The log shows that the run has begun to write. A run that has not written in ten seconds is well into its load.
  const log = join(dir, 'mapwright.duckdb.wal');
  for (let waited = 0; waited < 10_000 && !existsSync(log); waited += 50) await sleep(50);
  await sleep(700);
  expect(running.child.exitCode).toBeNull();
  return { dir, ...running };
}

async function expectWholeAndUsable(dir: string): Promise<void> {
  const { stdout } = await mapwright(dir, 'query', 'select id from t.numbers order by id', '--format', 'csv');
  expect(stdout).toBe('id\n0\n1\n2\n');
  write(dir, project('select range as id from range(4)'));
  expect((await mapwright(dir, 'run')).status).toBe(0);
}

describe.skipIf(process.platform === 'win32')('during a long load', () => {
  test.each([
    ['SIGINT', 130],
    ['SIGTERM', 143],
  ] as const)('%s stops the run, which reports, and leaves the target whole', async (signal, expected) => {
    const { dir, child, ended } = await duringLongLoad();
    child.kill(signal);
    const { status, stdout } = await ended;
    expect(status).toBe(expected);
    expect(JSON.parse(stdout)).toMatchObject({ ok: false, targets: [{ name: 't.numbers', status: 'skipped' }] });
    await expectWholeAndUsable(dir);
  });

  test('SIGKILL leaves the target whole', async () => {
    const { dir, child, ended } = await duringLongLoad();
    child.kill('SIGKILL');
    await ended;
    await expectWholeAndUsable(dir);
  });

  test('a second run is told that the warehouse is held', async () => {
    const { dir } = await duringLongLoad();
    const { status, stderr } = await mapwright(dir, 'run');
    expect(status).toBe(1);
    expect(stderr).toMatch(/another/i);
    expect(stderr).toContain('mapwright.duckdb');
    expect(stderr).not.toMatch(stackFrame);
  });
});
