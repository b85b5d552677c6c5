import { once } from 'node:events';
import { createServer, type IncomingMessage, type Server, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { extname } from 'node:path';
import { MapwrightError, UsageError } from '../../model/errors.ts';
import type { Finding } from '../../site/data.ts';
import { dataFile, findingOf, shellFiles } from '../../site/site.ts';
import { type Compiled, compile } from '../check/check.ts';
import { afterEachSave, type WatchOptions } from '../check/watch.ts';
import { profilesFolder } from '../profile/stored.ts';
import type { DocsOptions } from './docs.ts';
import { lastRuns } from './runs.ts';
import { projectFiles, sqlWherePossible } from './site.ts';

export interface ServeDocsOptions extends Omit<DocsOptions, 'out'>, Partial<WatchOptions> {
  /** With 0, the system chooses one. By default it is 4180. */
  readonly port?: number | undefined;
  readonly onListening?: (url: string) => unknown;
}

const loopback = '127.0.0.1';
const contentTypes: Readonly<Record<string, string>> = { '.html': 'html', '.js': 'javascript', '.css': 'css' };

// The data files are scripts, which any other site could load if these did not forbid it.
const guards = {
  'Cache-Control': 'no-store',
  'Cross-Origin-Resource-Policy': 'same-origin',
  'Content-Security-Policy': "frame-ancestors 'none'",
  'X-Content-Type-Options': 'nosniff',
};

/** The pages of the last version without errors, and the findings of the latest. All of it is in memory. */
class LiveSite {
  #files = new Map([dataFile('catalogue', () => ({ project: '', env: '', dialect: '', entries: [], todos: [] }))]);
  #good: Compiled | undefined;
  #findings: readonly Finding[] = [];
  readonly #listeners = new Set<ServerResponse>();
  #version = Date.now();

  async update(options: ServeDocsOptions): Promise<Compiled> {
    const compiled = await compile(options);
    if (compiled.ok) {
      const sqlOf = await sqlWherePossible(compiled, options);
      this.#files = new Map(projectFiles(compiled, sqlOf));
      this.#good = compiled;
    }
    this.announce(compiled.diagnostics.map(findingOf));
    return compiled;
  }

  announce(findings: readonly Finding[]): void {
    this.#findings = findings;
    this.#version += 1;
    for (const listener of this.#listeners) listener.write(`data: ${this.#version}\n\n`);
  }

  /** Only opening the page asks for the runs. A save does not, since `run` often follows it and needs the lock. */
  async #text(path: string): Promise<string | undefined> {
    if (path === 'data/runs.js') {
      const runs = this.#good ? (await lastRuns(this.#good)).runs : { targets: [] };
      return dataFile('runs', () => runs)[1]();
    }
    const status = dataFile('status', () => ({ version: this.#version, findings: this.#findings }));
    return (this.#files.get(path) ?? new Map([...shellFiles, status]).get(path))?.();
  }

  async answer(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const send = (status: number, text: string, type = 'plain') =>
      void response.writeHead(status, { ...guards, 'Content-Type': `text/${type}; charset=utf-8` }).end(text);
    // Any other name is one that someone has pointed at this machine. The port may differ, behind a tunnel.
    if (!/^(?:127\.0\.0\.1|localhost)(?::\d+)?$/i.test(request.headers.host ?? ''))
      return send(403, `This site answers only as ${loopback} or localhost.\n`);
    if (request.method !== 'GET' && request.method !== 'HEAD') return send(405, 'This site can only be read.\n');
    const path = request.url?.split('?')[0]?.slice(1) || 'index.html';
    if (path === 'changes') {
      response.writeHead(200, { ...guards, 'Content-Type': 'text/event-stream' }).write(`data: ${this.#version}\n\n`);
      this.#listeners.add(response.on('close', () => this.#listeners.delete(response)));
      return;
    }
    const text = await this.#text(path);
    if (text === undefined) send(404, 'There is no such page.\n');
    else send(200, text, contentTypes[extname(path)]);
  }
}

async function listen(server: Server, port: number): Promise<string> {
  await once(server.listen(port, loopback), 'listening').catch((error: NodeJS.ErrnoException) => {
    const why = error.code === 'EADDRINUSE' ? 'is in use' : `cannot be opened (${error.code})`;
    throw new MapwrightError(`Port ${port} ${why}.`, 'Name another with --port, or 0 for any that is free.');
  });
  return `http://${loopback}:${(server.address() as AddressInfo).port}/`;
}

export async function serveDocs(options: ServeDocsOptions): Promise<void> {
  const { port = 4180, onListening, onResult } = options;
  if (!Number.isInteger(port) || port < 0 || port > 65535)
    throw new UsageError(`There is no port ${port}.`, 'Write a number from 0 to 65535.');
  const site = new LiveSite();
  const server = createServer((request, response) =>
    site.answer(request, response).catch((error) => {
      response.destroy();
      options.onError?.(error);
    }),
  );
  const onError = (error: unknown) => {
    const { message, hint = null } = error as MapwrightError;
    site.announce([{ severity: 'error', code: '', message, hint, place: '' }]);
    return options.onError?.(error);
  };
  const update = async () => {
    const { ok, diagnostics } = await site.update(options);
    const url = server.listening ? undefined : await listen(server, port);
    await onResult?.({ ok, diagnostics });
    if (url) await onListening?.(url);
  };
  try {
    await afterEachSave({ ...options, onError }, update, [profilesFolder]);
  } finally {
    server.close().closeAllConnections();
  }
}
