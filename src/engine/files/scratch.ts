import { randomUUID } from 'node:crypto';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { TableName } from '../../model/stored.ts';
import { quoteName } from '../../sql/duckdb/quote.ts';

const readerFailure = /CSV Error on Line|CSV Parser|CSV Reader|Maximum line size/i;

/** Whether DuckDB's message says that its CSV reader gave up on a file. */
export function isReaderFailure(message: string): boolean {
  return readerFailure.test(message);
}

/** The tables and temporary files that last until a warehouse is closed. */
export class Scratch {
  /** An attached in-memory database. Unlike a temporary table, its tables are seen by every session. */
  readonly database = 'mapwright_scratch';
  /** DuckDB creates this folder when memory runs short, and removes it. */
  readonly spillFolder = join(tmpdir(), `mapwright-spill-${randomUUID()}`);
  readonly #streamed = new Set<string>();
  #folder: string | undefined;
  #count = 0;

  newTable(): { readonly table: TableName; readonly sql: string } {
    const name = `file_${++this.#count}`;
    return {
      table: { database: this.database, schema: 'main', name },
      sql: `${quoteName(this.database)}.main.${name}`,
    };
  }

  newFile(): string {
    if (this.#folder === undefined) {
      this.#folder = mkdtempSync(join(tmpdir(), 'mapwright-'));
      process.once('exit', this.removeFiles);
    }
    return join(this.#folder, `${++this.#count}.csv`);
  }

  readonly removeFiles = (): void => {
    process.off('exit', this.removeFiles);
    if (this.#folder !== undefined) rmSync(this.#folder, { recursive: true, force: true });
    this.#folder = undefined;
  };

  noteStreamed(path: string): void {
    this.#streamed.add(path);
  }

  /** Tells a streamed file's failure from that of a `read_csv` in the user's own SQL, which landing would not mend. */
  isStreamFailure(message: string): boolean {
    if (this.#streamed.size === 0 || !isReaderFailure(message)) return false;
    const path = /^ {2}file = (.*)$/m.exec(message)?.[1];
    return path === undefined || this.#streamed.has(path);
  }
}
