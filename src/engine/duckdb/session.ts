import { type DuckDBConnection, type DuckDBResult, DuckDBTypeId } from '@duckdb/node-api';
import type { StoredColumn } from '../../model/stored.ts';
import { decimal, maxPrecision } from '../../model/type.ts';
import { type Cell, closedError, type Rows, type Session } from '../warehouse.ts';
import { cellsOf } from './cells.ts';
import { engineError } from './engine-error.ts';
import { requireQuery } from './only-queries.ts';
import { storedColumn } from './stored-type.ts';

function columnsOf(result: DuckDBResult): StoredColumn[] {
  return result.columnNames().map((name, index) => storedColumn(name, String(result.columnType(index))));
}

/** `sum` of integers is a HUGEINT, which a reader expects to see as a number. */
function browsedColumnsOf(result: DuckDBResult): StoredColumn[] {
  return columnsOf(result).map((column, index) =>
    result.columnTypeId(index) === DuckDBTypeId.HUGEINT ? { ...column, type: decimal(maxPrecision, 0) } : column,
  );
}

/** About 200 converted columns. From there on, DuckDB spends longer on three of its optimisers than they can save. */
const longestOptimised = 200_000;
const fewerOptimisers = "set disabled_optimizers = 'projection_placement,projection_pullup,common_subexpressions'";

export class DuckDbSession implements Session {
  readonly #connection: DuckDBConnection;
  readonly #translate: (error: unknown) => Error;
  readonly #onClose: () => void;
  readonly #running = new Set<Promise<unknown>>();
  #closed = false;

  constructor(connection: DuckDBConnection, translate: (error: unknown) => Error, onClose: () => void) {
    this.#connection = connection;
    this.#translate = translate;
    this.#onClose = onClose;
  }

  async #call<T>(work: () => Promise<T>, translate = this.#translate): Promise<T> {
    if (this.#closed) throw closedError();
    const running = work();
    this.#running.add(running);
    try {
      return await running;
    } catch (error) {
      throw translate(error);
    } finally {
      this.#running.delete(running);
    }
  }

  async #run(sql: string): ReturnType<DuckDBConnection['run']> {
    if (sql.length > longestOptimised) (await this.#connection.run(fewerOptimisers)).closeSync();
    return this.#connection.run(sql);
  }

  execute(sql: string): Promise<void> {
    return this.#call(async () => (await this.#run(sql)).closeSync());
  }

  query(sql: string): Promise<Rows> {
    return this.#call(async () => {
      const result = await this.#run(sql);
      try {
        const rows: Cell[][] = [];
        for (let index = 0; index < result.chunkCount; index++) rows.push(...cellsOf(result.getChunk(index)));
        return { columns: columnsOf(result), rows };
      } finally {
        result.closeSync();
      }
    });
  }

  async *browse(sql: string): AsyncIterable<Rows> {
    await requireQuery(this, sql);
    const result = await this.#call(() => this.#connection.stream(sql), engineError);
    const nextChunk = () => this.#call(() => result.fetchChunk(), engineError);
    try {
      const columns = browsedColumnsOf(result);
      let chunk = await nextChunk();
      if (!chunk?.rowCount) yield { columns, rows: [] };
      for (; chunk?.rowCount; chunk = await nextChunk()) yield { columns, rows: cellsOf(chunk) };
    } finally {
      result.closeSync();
    }
  }

  keepSecret(secret: string): Promise<void> {
    return this.#call(async () =>
      (await this.#connection.run('set variable mapwright_mask_secret = $1', [secret])).closeSync(),
    );
  }

  interrupt(): void {
    if (!this.#closed) this.#connection.interrupt();
  }

  async close(): Promise<void> {
    if (this.#closed) return;
    this.#closed = true;
    // A statement that is still waiting for a thread misses the first interrupt.
    const interrupting = setInterval(() => this.#connection.interrupt(), 10);
    await Promise.allSettled(this.#running);
    clearInterval(interrupting);
    this.#connection.closeSync();
    this.#onClose();
  }
}
