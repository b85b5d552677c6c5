import { openDuckDb } from '../../engine/duckdb/warehouse.ts';
import type { Reader } from '../../engine/files/reading.ts';
import { Scratch } from '../../engine/files/scratch.ts';

/** Lends the work an engine of its own to look into files with, and removes what it copied. */
export async function withFileReader<Result>(
  work: (tools: Pick<Reader, 'session' | 'scratch'>) => Promise<Result>,
): Promise<Result> {
  const [embedded, scratch] = [await openDuckDb(':memory:', 'write'), new Scratch()];
  try {
    return await work({ session: await embedded.connect(), scratch });
  } finally {
    await embedded.close().finally(scratch.removeFiles);
  }
}
