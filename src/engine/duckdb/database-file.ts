import { closeSync, existsSync, mkdirSync, openSync, readSync, realpathSync, statSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { MapwrightError } from '../../model/errors.ts';
import { engineError, messageOf } from './engine-error.ts';

export type AccessMode = 'read' | 'write';

export interface Claim {
  readonly path: string;
  release(): void;
}

// DuckDB's file lock keeps out other processes only. Two writers in one process would corrupt the file.
const claims = new Set<{ readonly path: string; readonly mode: AccessMode }>();

function inUse(path: string, holder: string): MapwrightError {
  return new MapwrightError(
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

/** Reserves a database file within this process, once it is known to be one that can be opened in this mode. */
export function claimDatabaseFile(given: string, mode: AccessMode): Claim {
  const exists = existsSync(given);
  if (!exists && mode === 'read') {
    throw new MapwrightError(`The warehouse ${given} does not exist.`, '`mapwright run` creates it.');
  }
  const folder = dirname(resolve(given));
  if (!exists) mkdirSync(folder, { recursive: true });
  const path = exists ? realpathSync(given) : join(realpathSync(folder), basename(given));
  const others = [...claims].filter((claim) => claim.path === path);
  if (others.some((other) => other.mode === 'write' || mode === 'write')) {
    throw inUse(given, 'another command in this process');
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
    return inUse(path, id ? `another process (${id})` : 'another process');
  }
  return new MapwrightError(`The warehouse ${path} cannot be opened: ${engineError(error).message}`);
}
