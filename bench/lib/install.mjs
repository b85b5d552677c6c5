import { existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { write } from './files.mjs';
import { cache } from './paths.mjs';
import { execute } from './process.mjs';

function installer(name, pins, fill) {
  const dir = join(cache, 'peers', name);
  const stamp = join(dir, 'pins');
  const install = () => {
    if (existsSync(stamp) && readFileSync(stamp, 'utf8') === pins.join('\n')) return;
    console.error(`Installing ${pins.join(' ')}`);
    rmSync(dir, { recursive: true, force: true });
    fill(dir);
    write(dir, 'pins', pins.join('\n'));
  };
  return { dir, install };
}

/** `overrides` replace the versions that the pins ask for. */
export function pythonPeer(name, pins, overrides = []) {
  const { dir, install } = installer(name, [...pins, ...overrides], (dir) => {
    execute(['python3', '-m', 'venv', dir]);
    // Wheels only: some of dbt's source packages download a binary from outside the registry as they build.
    const flags = ['--quiet', '--disable-pip-version-check', '--only-binary', ':all:'];
    execute([join(dir, 'bin', 'pip'), 'install', ...flags, ...pins]);
    if (overrides.length > 0) execute([join(dir, 'bin', 'pip'), 'install', ...flags, '--no-deps', ...overrides]);
  });
  return { install, bin: (program) => join(dir, 'bin', program) };
}

export function npmPeer(name, pins) {
  const { dir, install } = installer(name, pins, (dir) => {
    write(dir, 'package.json', '{ "private": true }\n');
    const flags = ['--ignore-scripts', '--no-audit', '--no-fund', '--no-update-notifier'];
    execute(['npm', 'install', '--prefix', dir, ...flags, ...pins]);
  });
  return { install, module: (path) => join(dir, 'node_modules', path) };
}
