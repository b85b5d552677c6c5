import { execFile } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';

const root = fileURLToPath(new URL('../..', import.meta.url));
const installMilliseconds = 600_000;

// npm tells its scripts which project they are in, and a git hook tells git. Neither is true of the scratch folders.
const inherited = /^(npm_config_local_prefix|npm_package_.*|GIT_(DIR|INDEX_FILE|WORK_TREE))$/i;
const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !inherited.test(name)));

async function execute(cwd: string, command: string, ...args: string[]): Promise<string> {
  // npm is a batch file on Windows, which only a shell can start.
  const shell = command === 'npm' && process.platform === 'win32';
  const words = shell ? args.map((word) => `"${word}"`) : args;
  const { stdout } = await promisify(execFile)(command, words, { cwd, env, shell }).catch((error) => {
    throw new Error(`${error.message}\n${error.stdout}`);
  });
  return stdout;
}

let scratch: string;
let repository: string;

// Packing builds, so it is done in a copy: other tests are using this checkout's dist/.
beforeAll(async () => {
  scratch = mkdtempSync(join(tmpdir(), 'mapwright-package-'));
  repository = join(scratch, 'repository');
  for (const path of (await execute(root, 'git', 'ls-files', '-z')).split('\0')) {
    if (path !== '' && existsSync(join(root, path))) cpSync(join(root, path), join(repository, path));
  }
  const settings = ['user.name=test', 'user.email=test@example.invalid', 'commit.gpgsign=false'];
  await execute(repository, 'git', 'init');
  await execute(repository, 'git', 'add', '--all');
  await execute(repository, 'git', ...settings.flatMap((setting) => ['-c', setting]), 'commit', '-m', 'Copy');
});

afterAll(() => rmSync(scratch, { recursive: true, force: true }));

async function tarball(): Promise<string> {
  symlinkSync(join(root, 'node_modules'), join(repository, 'node_modules'), 'junction');
  const printed = await execute(repository, 'npm', 'pack', '--silent', '--pack-destination', scratch);
  return join(scratch, printed.trim().split('\n').at(-1) ?? '');
}

const gitUrl = async () => `git+${pathToFileURL(repository)}`;

describe.each([
  ['tarball', tarball],
  ['git', gitUrl],
])('installed from %s', (name, specifier) => {
  let consumer: string;

  beforeAll(async () => {
    consumer = join(scratch, name);
    mkdirSync(consumer);
    writeFileSync(join(consumer, 'package.json'), '{ "private": true, "type": "module" }');
    await execute(consumer, 'npm', 'install', '--prefer-offline', '--no-audit', '--no-fund', await specifier());
    cpSync(join(repository, 'examples/atlasmart'), join(consumer, 'atlasmart'), { recursive: true });
  }, installMilliseconds);

  const mapwright = (...args: string[]) => execute(consumer, 'npm', 'exec', '--no', '--', 'mapwright', ...args);

  test('the command runs the example', async () => {
    const { targets } = JSON.parse(await mapwright('run', '-C', 'atlasmart', '--json'));
    expect(targets).toContainEqual(
      expect.objectContaining({ name: 'warehouse.fact_sales', read: 13, accepted: 8, filtered: 2, quarantined: 3 }),
    );
  });

  test('the command starts a project', async () => {
    await mapwright('init', 'fresh');
    expect(JSON.parse(await mapwright('check', '-C', 'fresh', '--json')).diagnostics).toEqual([]);
  });

  test('a program that uses the library passes tsc, and runs the example', async () => {
    cpSync(join(root, 'test/package/consumer'), consumer, { recursive: true });
    await execute(consumer, process.execPath, join(root, 'node_modules/typescript/bin/tsc'));
    expect(JSON.parse(await execute(consumer, process.execPath, 'main.js'))).toEqual({
      diagnostics: [],
      finished: ['mart.sales_totals', 'warehouse.dim_customer', 'warehouse.fact_inventory', 'warehouse.fact_sales'],
      totals: [['5', '690.00', '265.00']],
      refused: true,
    });
  });
});

test('the lock file names no registry', () => {
  expect(readFileSync(join(root, 'package-lock.json'), 'utf8')).not.toContain('"resolved"');
});
