import { isClusterPath } from '../../model/cluster-path.ts';
import { MapwrightError } from '../../model/errors.ts';
import type { Catalog, Relation, TableName } from '../../model/stored.ts';
import { spark } from '../../sql/spark/dialect.ts';
import { closedError, type FileRequest, type Session, type Warehouse } from '../warehouse.ts';
import { readCatalog } from './catalog.ts';
import { Channel } from './channel.ts';
import { Connection } from './connection.ts';
import { SparkSession } from './session.ts';
import type { SparkAddress } from './url.ts';

const oldestVersion = 4;

function requireSupported(version: string): void {
  if (Number.parseInt(version, 10) >= oldestVersion) return;
  throw new MapwrightError(
    `This is Spark ${version}, and Mapwright needs ${oldestVersion}.0 or later.`,
    'On Databricks, choose Runtime 17 or later.',
  );
}

class SparkWarehouse implements Warehouse {
  readonly concurrency: number;
  readonly sharesFiles = false;
  readonly #channel: Channel;
  readonly #sessions = new Set<Session>();
  /** The session that proved that the server can be used, until someone takes it. */
  #spare: SparkSession | undefined;
  #catalogSession: Promise<SparkSession> | undefined;
  /** The DuckDB that parses local files. */
  #embedded: Promise<Warehouse> | undefined;
  #files = 0;
  #closing: Promise<void> | undefined;

  constructor(address: SparkAddress) {
    this.#channel = new Channel(address);
    // Loads in one session would share the names of their temporary tables.
    this.concurrency = address.sessionId ? 1 : 4;
  }

  async prepare(): Promise<void> {
    this.#spare = await this.connect();
  }

  async connect(): Promise<SparkSession> {
    if (this.#closing) throw closedError();
    const spare = this.#spare;
    this.#spare = undefined;
    if (spare) return spare;
    const session: SparkSession = new SparkSession(new Connection(this.#channel), () => this.#sessions.delete(session));
    this.#sessions.add(session);
    try {
      requireSupported(await session.connection.open());
      await Promise.all(spark.sessionSettings.map((setting) => session.execute(setting)));
      return session;
    } catch (error) {
      await session.close();
      throw error;
    }
  }

  async catalog(beside?: TableName, wanted?: readonly TableName[]): Promise<Catalog> {
    const read = async () => {
      this.#catalogSession ??= this.connect();
      return readCatalog(await this.#catalogSession, beside ? [beside, ...(wanted ?? [])] : wanted);
    };
    const hasIdled = this.#catalogSession !== undefined;
    return read().catch((error) => {
      this.#catalogSession = undefined;
      // It idles through long loads, and the server ends idle sessions.
      return hasIdled ? read() : Promise.reject(error);
    });
  }

  async openFile(request: FileRequest, _mode: 'stream' | 'land', reader: Session): Promise<Relation> {
    if (!(reader instanceof SparkSession)) throw new Error('Internal error: the reader is of another warehouse.');
    const name = `mapwright_file_${++this.#files}`;
    if (isClusterPath(request.settings.path.value))
      return (await import('./files/cluster.ts')).openOnCluster({ request, name, session: reader });
    this.#embedded ??= import('../duckdb/warehouse.ts').then(({ openDuckDb }) => openDuckDb(':memory:', 'write'));
    const embedded = await this.#embedded;
    return (await import('./files/uploader.ts')).upload(embedded, request, reader, name);
  }

  close(): Promise<void> {
    this.#closing ??= this.#close();
    return this.#closing;
  }

  async #close(): Promise<void> {
    const embedded = await this.#embedded?.catch(() => undefined);
    await Promise.all([...[...this.#sessions].map((session) => session.close()), embedded?.close()]);
    this.#channel.close();
  }
}

export async function openSpark(address: SparkAddress): Promise<Warehouse> {
  const warehouse = new SparkWarehouse(address);
  await warehouse.prepare().catch((error) => warehouse.close().then(() => Promise.reject(error)));
  return warehouse;
}
