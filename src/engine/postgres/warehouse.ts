import type { Catalog, Relation, TableName } from '../../model/stored.ts';
import { closedError, type FileRequest, type Session, type Warehouse } from '../warehouse.ts';
import { readCatalog } from './catalog.ts';
import { Connection } from './connection.ts';
import type { FileLander } from './files/lander.ts';
import { requireSupported, setupSql } from './server.ts';
import { PostgresSession } from './session.ts';
import { isWellFormed, malformedUrl } from './url.ts';

/** `read` refuses temporary tables too, and so cannot open files. */
type AccessMode = 'read' | 'write';

class PostgresWarehouse implements Warehouse {
  readonly concurrency = 4;
  readonly sharesFiles = false;
  readonly #url: string;
  readonly #mode: AccessMode;
  readonly #sessions = new Set<Session>();
  /** The session that proved that the server can be used, until someone takes it. */
  #spare: PostgresSession | undefined;
  /** It is never in a transaction, so it sees what is committed now. */
  #catalogSession: Promise<PostgresSession> | undefined;
  #lander: Promise<FileLander> | undefined;
  #closing: Promise<void> | undefined;

  constructor(url: string, mode: AccessMode) {
    this.#url = url;
    this.#mode = mode;
  }

  async prepare(): Promise<void> {
    this.#spare = await this.connect();
  }

  async connect(): Promise<PostgresSession> {
    const spare = this.#spare;
    this.#spare = undefined;
    if (spare?.isOpen) return spare;
    const connection = new Connection(this.#url);
    await connection.open();
    const session: PostgresSession = new PostgresSession(connection, () => this.#sessions.delete(session));
    this.#sessions.add(session);
    try {
      // One that was still connecting when the warehouse closed would keep the process alive.
      if (this.#closing) throw closedError();
      const [version, encoding] = (await session.query(setupSql(this.#mode === 'read'))).rows[0] ?? [];
      requireSupported(version ?? '', encoding ?? '');
      return session;
    } catch (error) {
      await session.close();
      throw error;
    }
  }

  async catalog(beside?: TableName): Promise<Catalog> {
    // It idles through long loads, and a server may end idle sessions.
    const renewed = (session?: PostgresSession) => (session?.isOpen ? session : this.connect());
    this.#catalogSession = this.#catalogSession?.then(renewed, () => renewed()) ?? this.connect();
    return readCatalog(await this.#catalogSession, beside);
  }

  async openFile(request: FileRequest, _mode: 'stream' | 'land', reader: Session): Promise<Relation> {
    if (!(reader instanceof PostgresSession)) throw new Error('Internal error: the reader is of another warehouse.');
    this.#lander ??= import('./files/lander.ts').then(({ openLander }) => openLander());
    return (await this.#lander).land(request, reader);
  }

  close(): Promise<void> {
    this.#closing ??= this.#close();
    return this.#closing;
  }

  async #close(): Promise<void> {
    const lander = await this.#lander?.catch(() => undefined);
    await Promise.all([...[...this.#sessions].map((session) => session.close()), lander?.close()]);
  }
}

export async function openPostgres(url: string, mode: AccessMode): Promise<Warehouse> {
  if (!isWellFormed(url)) throw malformedUrl();
  const warehouse = new PostgresWarehouse(url, mode);
  await warehouse.prepare();
  return warehouse;
}
