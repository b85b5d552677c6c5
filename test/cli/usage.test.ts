import { spawnSync } from 'node:child_process';
import { closeSync, existsSync, openSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import manifest from '../../package.json' with { type: 'json' };
import { describeFailure } from '../../src/cli/failure.ts';
import { createProgram } from '../../src/cli/program.ts';
import { asUsageError } from '../../src/cli/usage.ts';
import { bin, folder, mapwright, stackFrame } from './harness.ts';

test('--version and --help succeed', async () => {
  expect(await mapwright(folder(), '--version')).toMatchObject({ status: 0, stdout: `${manifest.version}\n` });
  expect(await mapwright(folder(), 'run', '--help')).toMatchObject({
    status: 0,
    stdout: expect.stringContaining('--env'),
  });
});

test.each([
  [[], 'Name a command'],
  [['chek'], 'Did you mean check?'],
  [['check', 'extra'], 'too many arguments'],
  [['run', '--parm', 'a=1'], 'Did you mean --param?'],
  [['run', '--param', 'a'], 'name=value'],
  [['run', '--param', 'a=1', '--param', 'a=2'], 'set twice'],
  [['query', 'select', '1'], 'Put the SQL in quotes'],
  [['run', '--select', 'a'], 'Name the targets after the command'],
  [['preview'], 'target'],
  [['preview', 't', '--limit', '1.5'], 'whole number'],
  [['query', 'select 1', '--format', 'xml'], 'table, csv, json'],
])('%j is wrong usage', async (args, text) => {
  const human = await mapwright(folder(), ...args);
  expect(human).toMatchObject({ status: 2, stdout: '', stderr: expect.stringContaining(text) });
  expect(human.stderr).not.toMatch(stackFrame);

  const { status, stdout } = await mapwright(folder(), ...args, '--json');
  expect(status).toBe(2);
  expect(JSON.parse(stdout).ok).toBe(false);
  expect(JSON.stringify(JSON.parse(stdout).error)).toContain(text);
});

test.each([
  ['profile a.csv b.csv', 'Put a glob'],
  ['docs generate', 'docs --serve'],
  ['check shop', '-C DIR'],
  ['rollback 3', 'takes no number'],
  ['run --target prod', '--env'],
  ['run --vars a', '--param'],
  ['run --full-refresh', 'drops no table'],
  ['run --dry-run', 'preview'],
  ['compile', '`build` writes'],
  ['seed', '`run` loads'],
])('%s is answered with what to write instead', async (line, hint) => {
  const refusal = await createProgram().parseAsync(line.split(' '), { from: 'user' }).catch(asUsageError);
  expect(refusal).toMatchObject({ hint: expect.stringContaining(hint) });
});

test('a project in a folder above is pointed out', async () => {
  const dir = folder({ 'mapwright.yaml': 'name: a', 'data/a.csv': '' });
  expect((await mapwright(join(dir, 'data'), 'check')).stderr).toContain('There is one in a folder above');
});

test('--json does not go with another format', async () => {
  expect((await mapwright(folder(), 'query', 'select 1', '--json', '--format', 'csv')).status).toBe(2);
});

test('a refusal by the system is a message with a hint', () => {
  const error = Object.assign(new Error("EACCES: permission denied, open 'a, b.yaml'"), {
    code: 'EACCES',
    syscall: 'open',
    path: 'a, b.yaml',
  });
  expect(describeFailure(error)).toEqual({
    message: 'Cannot use a, b.yaml: permission denied (EACCES).',
    hint: expect.stringContaining('permissions'),
  });
});

test.runIf(existsSync('/dev/full'))('output that cannot be written is a failure', () => {
  const full = openSync('/dev/full', 'w');
  const { status, stderr } = spawnSync(process.execPath, [bin, 'init', '--json'], {
    cwd: folder(),
    stdio: ['ignore', full, 'pipe'],
    encoding: 'utf8',
  });
  closeSync(full);
  expect(status).toBe(1);
  expect(stderr).toContain('no space left on device');
  expect(stderr).not.toMatch(stackFrame);
});
