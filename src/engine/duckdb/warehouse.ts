import { DuckDBInstance } from '@duckdb/node-api';
import { messageOf } from '../../model/errors.ts';
import type { Catalog, Relation } from '../../model/stored.ts';
import { quoteName } from '../../sql/duckdb/quote.ts';
import { openFile } from '../files/open-file.ts';
import { Scratch } from '../files/scratch.ts';
import { type FileRequest, NeedsLanding, type OwnHeading, type Session, type Warehouse } from '../warehouse.ts';
import { attachments } from './attachments.ts';
import { readCatalog } from './catalog.ts';
import { type AccessMode, afterReaders, type Claim, claimDatabaseFile, openingError } from './database-file.ts';
import { engineError } from './engine-error.ts';
import { keyCuts } from './key-cuts.ts';
import { DuckDbSession } from './session.ts';

/** Each running statement holds one of Node's four worker threads. All are used on any machine, since commits wait for the disk. */
const workerThreads = 4;

class DuckDbWarehouse implements Warehouse {
  readonly concurrency = workerThreads;
  readonly sharesFiles = true;
  readonly keyCuts = keyCuts;
  readonly attachments = attachments;
  readonly #instance: DuckDBInstance;
  readonly #scratch: Scratch;
  readonly #claim: Claim | undefined;
  readonly #sessions = new Set<Session>();
  #closing: Promise<void> | undefined;

  constructor(instance: DuckDBInstance, scratch: Scratch, claim: Claim | undefined) {
    this.#instance = instance;
    this.#scratch = scratch;
    this.#claim = claim;
  }

  async #connect(translate: (error: unknown) => Error): Promise<Session> {
    const connection = await this.#instance.connect().catch((error) => Promise.reject(engineError(error)));
    const session: Session = new DuckDbSession(connection, translate, () => this.#sessions.delete(session));
    this.#sessions.add(session);
    return session;
  }

  async #withSession<T>(work: (session: Session) => Promise<T>): Promise<T> {
    const session = await this.#connect(engineError);
    try {
      return await work(session);
    } finally {
      await session.close();
    }
  }

  prepare(): Promise<void> {
    const scratch = quoteName(this.#scratch.database);
    return this.#withSession((session) =>
      session.execute(`set global TimeZone = 'UTC'; attach ':memory:' as ${scratch} (read_write)`),
    );
  }

  connect(): Promise<Session> {
    return this.#connect((error) =>
      this.#scratch.isStreamFailure(messageOf(error))
        ? new NeedsLanding(engineError(error).message)
        : engineError(error),
    );
  }

  catalog(): Promise<Catalog> {
    return this.#withSession(readCatalog);
  }

  openFile(request: FileRequest, mode: 'stream' | 'land'): Promise<Relation> {
    return this.#withSession((session) => openFile({ request, session, scratch: this.#scratch }, mode));
  }

  async ownHeadings(request: FileRequest): Promise<OwnHeading[]> {
    const { ownHeadings } = await import('../files/own-headings.ts');
    return this.#withSession((session) => ownHeadings({ request, session, scratch: this.#scratch }));
  }

  close(): Promise<void> {
    this.#closing ??= this.#close();
    return this.#closing;
  }

  async #close(): Promise<void> {
    try {
      await Promise.all([...this.#sessions].map((session) => session.close()));
      this.#instance.closeSync();
    } finally {
      this.#claim?.release();
      this.#scratch.removeFiles();
    }
  }
}

/** Opens a DuckDB file, or a new database in memory for the path `:memory:`. */
export function openDuckDb(path: string, mode: AccessMode, memoryLimit?: string): Promise<Warehouse> {
  return afterReaders(() => openNow(path, mode, memoryLimit));
}

async function openNow(path: string, mode: AccessMode, memoryLimit?: string): Promise<Warehouse> {
  const scratch = new Scratch();
  let claim: Claim | undefined;
  let warehouse: DuckDbWarehouse | undefined;
  try {
    claim = path === ':memory:' ? undefined : claimDatabaseFile(path, mode);
    const instance = await DuckDBInstance.create(claim?.path ?? path, {
      autoinstall_known_extensions: 'false',
      ...(memoryLimit && { memory_limit: memoryLimit }),
      ...(claim && mode === 'read' && { access_mode: 'READ_ONLY' }),
      // By default DuckDB spills beside the database file, or into the current folder.
      ...((!claim || mode === 'read') && { temp_directory: scratch.spillFolder }),
    });
    warehouse = new DuckDbWarehouse(instance, scratch, claim);
    await warehouse.prepare();
    return warehouse;
  } catch (error) {
    await warehouse?.close();
    claim?.release();
    throw openingError(path, error);
  }
}
