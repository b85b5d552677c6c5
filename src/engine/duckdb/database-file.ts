import {
  closeSync,
  existsSync,
  lstatSync,
  mkdirSync,
  openSync,
  readSync,
  realpathSync,
  rmSync,
  statSync,
} from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { MapwrightError, messageOf } from '../../model/errors.ts';
import { engineError } from './engine-error.ts';

export type AccessMode = 'read' | 'write';

export interface Claim {
  readonly path: string;
  release(): void;
}

// DuckDB's file lock keeps out other processes only. Two writers in one process would corrupt the file.
const claims = new Set<{ readonly path: string; readonly mode: AccessMode }>();

const [waitMilliseconds, pauseMilliseconds] = [5000, 50];

class BeingRead extends MapwrightError {}

function inUse(path: string, holder: string, onlyReads: boolean): MapwrightError {
  return new (onlyReads ? BeingRead : MapwrightError)(
    `The warehouse ${path} is in use by ${holder}.`,
    'A DuckDB file takes one writer or several readers. Wait for the other run to end, or close the program that has it open.',
  );
}

// Asked to open a CSV or Parquet file, DuckDB would make a database in memory and lose all that is written to it.
function isDatabase(path: string): boolean {
  if (!statSync(path).isFile()) return false;
  const start = Buffer.alloc(12);
  const descriptor = openSync(path, 'r');
  try {
    readSync(descriptor, start);
  } finally {
    closeSync(descriptor);
  }
  return start.toString('latin1', 8) === 'DUCK';
}

const [headerBytes, creationMilliseconds] = [3 * 4096, 2000];

/** A kill or a full disk can leave a new file without its headers. It holds nothing, and DuckDB would never open it. */
function removeIfUnfinished(path: string): void {
  const found = lstatSync(path, { throwIfNoEntry: false });
  if (!found?.isFile() || found.size >= headerBytes || existsSync(`${path}.wal`)) return;
  if ((found.size > 0 && !isDatabase(path)) || [...claims].some((claim) => claim.path === realpathSync(path))) return;
  // Another process may be creating it right now, so this one waits as it does for a reader.
  if (Math.abs(Date.now() - found.mtimeMs) < creationMilliseconds) throw inUse(path, 'another process', true);
  rmSync(path, { force: true });
}

/** Reserves a database file within this process, once it is known to be one that can be opened in this mode. */
export function claimDatabaseFile(given: string, mode: AccessMode): Claim {
  if (mode === 'write' && existsSync(given)) removeIfUnfinished(given);
  const exists = existsSync(given);
  if (!exists && mode === 'read') {
    throw new MapwrightError(`The warehouse ${given} does not exist.`, '`mapwright run` creates it.');
  }
  const folder = dirname(resolve(given));
  if (!exists) mkdirSync(folder, { recursive: true });
  const path = exists ? realpathSync(given) : join(realpathSync(folder), basename(given));
  const others = [...claims].filter((claim) => claim.path === path);
  if (others.some((other) => other.mode === 'write' || mode === 'write')) {
    throw inUse(given, 'another command in this process', others[0]?.mode === 'read');
  }
  if (exists && others.length === 0 && !isDatabase(path)) {
    throw new MapwrightError(
      `${given} is not a DuckDB database.`,
      'Give the warehouse another path, or move this file.',
    );
  }
  const claim = { path, mode };
  claims.add(claim);
  return { path, release: () => void claims.delete(claim) };
}

export function openingError(path: string, error: unknown): MapwrightError {
  if (error instanceof MapwrightError) return error;
  const message = messageOf(error);
  if (/Conflicting lock|Could not set lock|used by another process/.test(message)) {
    const id = /\(PID (\d+)\)/.exec(message)?.[1];
    // DuckDB says where a reader would be let in. Windows does not tell the two apart.
    const onlyReads = /in read-only mode|used by another process/.test(message);
    return inUse(path, id ? `another process (${id})` : 'another process', onlyReads);
  }
  return new MapwrightError(`The warehouse ${path} cannot be opened: ${engineError(error).message}`);
}

/** A reader, such as the documentation server, is soon done, so a writer waits a little for it. */
export async function afterReaders<Opened>(open: () => Promise<Opened>): Promise<Opened> {
  const end = performance.now() + waitMilliseconds;
  for (;;) {
    try {
      return await open();
    } catch (error) {
      if (!(error instanceof BeingRead) || performance.now() > end) throw error;
      await sleep(pauseMilliseconds);
    }
  }
}
