import { spawnSync } from 'node:child_process';
import { mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { cache } from './paths.mjs';

// Node cannot read a child's resource usage; without GNU time, memory goes unreported.
const hasGnuTime = spawnSync('time', ['-f', '%M', 'true']).status === 0;

/** Runs a command to its end, and throws with the end of its output unless it exits with `status`. */
export function execute([program, ...args], { cwd, env, status = 0 } = {}) {
  const result = spawnSync(program, args, {
    cwd,
    env,
    encoding: 'utf8',
    maxBuffer: 2 ** 29,
    stdio: ['ignore', 'pipe', 'pipe'],
  });
  if (result.error) throw result.error;
  if (result.status !== status) {
    const lines = stripVTControlCharacters(`${result.stdout}\n${result.stderr}`).split('\n');
    const tail = lines.filter((line) => line.trim()).slice(-12);
    throw new Error([`exit ${result.signal ?? result.status}`, ...tail.map((line) => line.slice(0, 200))].join('\n'));
  }
  return result.stdout;
}

/** Wall time of a whole process, and the peak resident memory of the largest process that it waited for. */
export function measure({ command, cwd, env }) {
  // A home of its own and no inherited settings, so that no user's accounts or configuration take part.
  const home = join(cache, 'home');
  mkdirSync(home, { recursive: true });
  const options = { cwd, env: { PATH: process.env.PATH, LANG: 'C.UTF-8', HOME: home, DO_NOT_TRACK: '1', ...env } };
  const usage = join(cache, 'peak-memory');
  const start = performance.now();
  const stdout = execute(hasGnuTime ? ['time', '-f', '%M', '-o', usage, ...command] : command, options);
  const seconds = (performance.now() - start) / 1000;
  const megabytes = hasGnuTime ? (Number(readFileSync(usage, 'utf8')) * 1024) / 1e6 : undefined;
  return { stdout, seconds, megabytes };
}
