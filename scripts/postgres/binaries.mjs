import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync, realpathSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';

const debianFolder = '/usr/lib/postgresql';

export const isRoot = process.getuid?.() === 0;

function findBinaries() {
  const versions = existsSync(debianFolder) ? readdirSync(debianFolder).sort((a, b) => b - a) : [];
  const folders = [
    ...(process.env.PATH ?? '').split(delimiter),
    ...versions.map((version) => join(debianFolder, version, 'bin')),
  ];
  const found = folders.find((folder) => ['initdb', 'postgres'].every((name) => existsSync(join(folder, name))));
  return found && dirname(realpathSync(join(found, 'postgres')));
}

function install() {
  const aptGet = ['env', 'DEBIAN_FRONTEND=noninteractive', 'apt-get', '--quiet', '--yes'];
  const [command, ...prefix] = isRoot ? aptGet : ['sudo', ...aptGet];
  console.error('No Postgres server was found. Installing the package postgresql.');
  try {
    for (const args of [['update'], ['install', '--no-install-recommends', 'postgresql']]) {
      execFileSync(command, [...prefix, ...args], { stdio: ['inherit', process.stderr, process.stderr] });
    }
  } catch (cause) {
    throw new Error('Install Postgres 15 or later, and put the folder of `initdb` on the PATH.', { cause });
  }
}

/** The folder that holds the server's programs. They are installed if need be. */
export function postgresBinaries() {
  if (!findBinaries()) install();
  return findBinaries();
}
