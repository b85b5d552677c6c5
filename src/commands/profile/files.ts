import { statSync } from 'node:fs';
import type { CheckedProject, CheckedSource } from '../../check/checked.ts';
import { isFile } from '../../check/inputs.ts';
import { openDuckDb } from '../../engine/duckdb/warehouse.ts';
import { isOnCluster, matchingFiles } from '../../engine/files/find-files.ts';
import type { DataFile } from '../../engine/files/reading.ts';
import type { FileRequest, Warehouse } from '../../engine/warehouse.ts';
import { MapwrightError } from '../../model/errors.ts';
import { formatOf } from '../../model/file-format.ts';
import { withoutPasswords } from '../../model/passwords.ts';
import type { Relation } from '../../model/stored.ts';
import { fileRequest } from '../../run/relations.ts';
import { chosenEnvironment } from '../project/environment.ts';

/** Files are profiled in an engine of their own, so no warehouse need be there, or free. */
export function openEmbedded(project: CheckedProject | undefined, env: string | undefined): Promise<Warehouse> {
  const environment = project && chosenEnvironment(project.environments, env);
  return openDuckDb(':memory:', 'write', environment?.memoryLimit?.value);
}

export function refuseClusterFile(path: string): void {
  if (!isOnCluster(path)) return;
  throw new MapwrightError(
    `${withoutPasswords(path)} is a path on a cluster, and \`profile\` reads only the files of this machine.`,
    'Profile a copy of it, or a source that reads it as a table or with `sql`.',
  );
}

/** Closes a warehouse after the work, or to stop it. Closing also removes the copies of files. */
export async function closing<T>(
  warehouse: Warehouse,
  signal: AbortSignal | undefined,
  work: () => Promise<T>,
): Promise<T> {
  // The same failure is thrown again below.
  const stop = () => void warehouse.close().catch(() => {});
  signal?.addEventListener('abort', stop);
  try {
    signal?.throwIfAborted();
    return await work();
  } catch (error) {
    throw signal?.aborted ? new MapwrightError('The profile was stopped, and nothing was written.') : error;
  } finally {
    signal?.removeEventListener('abort', stop);
    await warehouse.close();
  }
}

/** Parquet gives one column without reading the rest. Any other format is parsed once, and kept. */
export async function openForProfile(warehouse: Warehouse, request: FileRequest): Promise<Relation> {
  const isParquet = (await matchingFiles(request)).every(({ name }) => formatOf(name) === 'parquet');
  return warehouse.openFile({ ...request, tellsEmpty: true }, isParquet ? 'stream' : 'land', await warehouse.connect());
}

/** The same through any link, and in any spelling of its path. */
function identity({ path }: DataFile): string {
  const { dev, ino } = statSync(path, { bigint: true });
  return `${dev} ${ino}`;
}

/** The sources that read any of these files. */
export async function readersOf(
  root: string,
  { sources }: CheckedProject,
  files: readonly DataFile[],
): Promise<CheckedSource[]> {
  const wanted = new Set(files.map(identity));
  const readers: CheckedSource[] = [];
  for (const source of sources.filter(isFile)) {
    // A source that names a folder reads no file.
    const own = await matchingFiles(fileRequest(root, source, false)).catch((error) =>
      error instanceof MapwrightError ? [] : Promise.reject(error),
    );
    if (own.some((file) => wanted.has(identity(file)))) readers.push(source);
  }
  return readers;
}
