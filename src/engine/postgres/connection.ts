import { connect, isIPv6 } from 'node:net';
import pg from 'pg';
import type { MapwrightError } from '../../model/errors.ts';
import { closedError } from '../warehouse.ts';
import { spellerFor } from './cells.ts';
import { connectingError, engineError, isRefusal, lostConnection } from './engine-error.ts';
import { malformedUrl } from './url.ts';

const connectMillis = 20_000;
const keepAliveMillis = 15_000;
/** Each request to cancel costs the server a process. */
const cancelEveryMillis = 250;
/** A server that ignores a cancel or a goodbye for this long is hung up on. */
const patienceMillis = 5_000;
const cancelRequestCode = 80_877_102;

/** Without this setting, the driver gives `sslmode` another meaning than psql does. */
function asPsqlReadsIt(url: string): string {
  return /[?&]sslmode=(?:require|verify-ca)\b/.test(url) ? `${url}&uselibpqcompat=true` : url;
}

function clientFor(url: string): pg.Client {
  try {
    return new pg.Client({
      connectionString: asPsqlReadsIt(url),
      fallback_application_name: 'mapwright',
      connectionTimeoutMillis: connectMillis,
      keepAlive: true,
      keepAliveInitialDelayMillis: keepAliveMillis,
      types: { getTypeParser: spellerFor },
    });
  } catch (error) {
    // A certificate file that the URL names cannot be read.
    if (error instanceof Error && 'syscall' in error) throw error;
    throw malformedUrl();
  }
}

/** The server and the database that a URL leads to, with the driver's defaults for what it leaves out. */
export function serverOf(url: string): { readonly authority: string; readonly database: string } {
  const { host, port, database = '' } = clientFor(url);
  const name = host.startsWith('/') ? 'localhost' : isIPv6(host) ? `[${host}]` : host;
  return { authority: `${name}:${port}`, database };
}

/** A socket to the server that does one thing at a time, and on which all work ends, whatever the server does. */
export class Connection {
  readonly #client: pg.Client;
  readonly #cancelRequest = Buffer.alloc(16);
  #queue: Promise<unknown> = Promise.resolve();
  #running: { fail(error: unknown): void; firstCancel?: number; lastCancel?: number } | undefined;
  #cancelling: Promise<unknown> = Promise.resolve();
  #ended: MapwrightError | undefined;

  constructor(url: string) {
    this.#client = clientFor(url);
    this.#client.on('error', (error) => this.#hangUp(lostConnection(error)));
    this.#client.connection.once('backendKeyData', (key: { processID: number; secretKey: number }) => {
      for (const [index, word] of [16, cancelRequestCode, key.processID, key.secretKey].entries()) {
        this.#cancelRequest.writeInt32BE(word, index * 4);
      }
    });
  }

  async open(): Promise<void> {
    try {
      await this.#client.connect();
    } catch (error) {
      throw this.#hangUp(connectingError(this.#client, error));
    }
  }

  get isOpen(): boolean {
    return this.#ended === undefined;
  }

  #hangUp(reason: MapwrightError): MapwrightError {
    this.#ended ??= reason;
    this.#running?.fail(this.#ended);
    this.#client.connection.stream.destroy();
    return this.#ended;
  }

  use<T>(work: (client: pg.Client) => Promise<T>): Promise<T> {
    const result = this.#queue.then(() => this.#run(work));
    // A request to cancel that is still on its way would hit the next statement.
    this.#queue = result.catch(() => undefined).then(() => this.#cancelling);
    return result;
  }

  async #run<T>(work: (client: pg.Client) => Promise<T>): Promise<T> {
    if (this.#ended) throw this.#ended;
    try {
      return await new Promise<T>((resolve, fail) => {
        this.#running = { fail };
        work(this.#client).then(resolve, fail);
      });
    } catch (error) {
      throw isRefusal(error) ? engineError(error) : this.#hangUp(lostConnection(error));
    } finally {
      this.#running = undefined;
    }
  }

  /** Asks the server to stop the statement that is running. It may be called as often as one likes. */
  cancel(): void {
    const [running, now] = [this.#running, performance.now()];
    if (!running || now - (running.lastCancel ?? -Infinity) < cancelEveryMillis) return;
    running.lastCancel = now;
    running.firstCancel ??= now;
    if (now - running.firstCancel > patienceMillis) this.#hangUp(lostConnection('the server does not answer'));
    else this.#cancelling = Promise.all([this.#cancelling, this.#sendCancel()]);
  }

  #sendCancel(): Promise<unknown> {
    const { host, port } = this.#client;
    const socket = host.startsWith('/') ? connect(`${host}/.s.PGSQL.${port}`) : connect(port, host);
    socket.setTimeout(cancelEveryMillis * 4, () => socket.destroy());
    socket.on('error', () => {}).write(this.#cancelRequest);
    return new Promise((resolve) => socket.resume().once('close', resolve));
  }

  async close(): Promise<void> {
    const wasOpen = this.isOpen;
    this.#ended ??= closedError();
    const cancelling = setInterval(() => this.cancel(), 10);
    await this.#queue;
    clearInterval(cancelling);
    if (!wasOpen) return;
    const impatience = setTimeout(() => this.#client.connection.stream.destroy(), patienceMillis);
    await this.#client.end();
    clearTimeout(impatience);
  }
}
