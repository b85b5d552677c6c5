import { Readable } from 'node:stream';
import type pg from 'pg';
import { MapwrightError } from '../../model/errors.ts';
import type { StoredColumn } from '../../model/stored.ts';
import { decimal, maxPrecision } from '../../model/type.ts';
import { type Cell, notAQuery, type Rows, type Session } from '../warehouse.ts';
import type { Connection } from './connection.ts';
import { oids, storedType } from './stored-type.ts';

type Result = pg.QueryArrayResult<Cell[]>;

const batchRows = 5_000;
const cursor = 'mapwright_rows';

function columnsOf({ fields }: Result): StoredColumn[] {
  return fields.map(({ name, dataTypeID, dataTypeModifier }) => ({
    name,
    type: storedType(dataTypeID, dataTypeModifier),
  }));
}

/** A computed `numeric` has no size, but a reader expects to see it as a number. */
function browsedColumnsOf(result: Result): StoredColumn[] {
  return columnsOf(result).map((column, index) => {
    if (column.type.kind !== 'unknown' || result.fields[index]?.dataTypeID !== oids.numeric) return column;
    const scale = Math.max(0, ...result.rows.map((row) => row[index]?.split('.')[1]?.length ?? 0));
    return { ...column, type: decimal(maxPrecision, Math.min(scale, maxPrecision)) };
  });
}

function firstWord(sql: string): string {
  return /^\w*/.exec(sql.replace(/^(?:[\s(]|--.*|\/\*[\s\S]*?\*\/)+/, ''))?.[0].toLowerCase() ?? '';
}

export class PostgresSession implements Session {
  readonly #connection: Connection;
  readonly #onClose: () => void;
  /** What works for this session outside the server, and must stop with it. */
  readonly helpers = new Set<Pick<Session, 'interrupt'>>();

  constructor(connection: Connection, onClose: () => void) {
    this.#connection = connection;
    this.#onClose = onClose;
  }

  get isOpen(): boolean {
    return this.#connection.isOpen;
  }

  /** In the extended protocol, the server takes one statement only. */
  async #send(text: string, queryMode?: 'extended'): Promise<Result> {
    if (text.includes('\0')) throw new MapwrightError('Postgres cannot hold the character NUL in a text or a name.');
    const request = { text, rowMode: 'array', queryMode } as const;
    const results: Result | Result[] = await this.#connection.use((client) => client.query<Cell[]>(request));
    return [results].flat().reduce((_, last) => last);
  }

  async execute(sql: string): Promise<void> {
    await this.#send(sql);
  }

  /** A server may log statements with their parameters, but not the data of a COPY. */
  async keepSecret(secret: string): Promise<void> {
    const table = 'pg_temp.mapwright_secret';
    await this.execute(`begin; create table ${table} (hex text) on commit drop`);
    await this.copy(
      `copy ${table} from stdin`,
      Readable.from([Buffer.from(`${Buffer.from(secret).toString('hex')}\n`)]),
    );
    await this.execute(
      `select set_config('mapwright.mask_secret', convert_from(decode(hex, 'hex'), 'UTF8'), false) is null from ${table}; commit`,
    );
  }

  async query(sql: string): Promise<Rows> {
    const result = await this.#send(sql);
    return { columns: columnsOf(result), rows: result.rows };
  }

  async *browse(sql: string): AsyncIterable<Rows> {
    const word = firstWord(sql);
    const streams = ['select', 'with', 'values', 'table'].includes(word);
    if (!streams && word !== 'explain' && word !== 'show') {
      throw notAQuery('Write a SELECT, EXPLAIN or SHOW.');
    }
    // A cursor is otherwise planned for its first rows, not for all.
    await this.execute('begin read only; set local cursor_tuple_fraction = 1');
    try {
      const nextBatch = () => this.#send(`fetch ${batchRows} from ${cursor}`);
      const opened = await this.#send(streams ? `declare ${cursor} no scroll cursor for ${sql}` : sql, 'extended');
      let batch = streams ? await nextBatch() : opened;
      const columns = browsedColumnsOf(batch);
      yield { columns, rows: batch.rows };
      while (streams && batch.rows.length === batchRows) {
        batch = await nextBatch();
        if (batch.rows.length > 0) yield { columns, rows: batch.rows };
      }
    } finally {
      await this.rollBack();
    }
  }

  /** Runs a `COPY … FROM STDIN`. The chunks must not throw. */
  async copy(sql: string, chunks: AsyncIterable<Uint8Array>): Promise<void> {
    const { copyIn } = await import('./copy-in.ts');
    await this.#connection.use((client) => copyIn(client, sql, chunks));
  }

  /** Without a connection it has nothing to do: the server has rolled back. */
  async rollBack(): Promise<void> {
    await this.execute('rollback').catch(() => undefined);
  }

  interrupt(): void {
    for (const helper of this.helpers) helper.interrupt();
    this.#connection.cancel();
  }

  async close(): Promise<void> {
    this.interrupt();
    await this.#connection.close();
    this.#onClose();
  }
}
