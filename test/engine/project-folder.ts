import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { afterAll, beforeAll, beforeEach } from 'vitest';
import { openDuckDb } from '../../src/engine/duckdb/warehouse.ts';
import type { FileRequest, Session, Warehouse } from '../../src/engine/warehouse.ts';
import type { Text } from '../../src/model/position.ts';

export interface Options {
  /** Names, each with an optional label after a colon. */
  readonly columns?: readonly string[];
  readonly mode?: 'stream' | 'land';
  readonly numbered?: boolean;
  readonly decimal?: string;
  readonly settings?: { readonly encoding?: string; readonly separator?: string; readonly sheet?: string };
}

const typed = (value: string): Text => ({ value, file: { path: 'mapwright.yaml', text: value }, start: 0, end: 0 });

export function fileRequest(root: string, path: string, options: Options = {}): FileRequest {
  const settings = Object.entries(options.settings ?? {}).map(([key, value]) => [key, typed(value)]);
  return {
    root,
    source: 'people',
    settings: { path: typed(path), ...Object.fromEntries(settings) },
    columns: (options.columns ?? ['id', 'name']).map((column) => {
      const [name = '', label] = column.split(':');
      return { name, label };
    }),
    decimal: options.decimal ?? '.',
    numbered: options.numbered ?? false,
  };
}

/** A warehouse in memory for the tests of one file, and an empty project folder for each test. */
export function useProjectFolder() {
  const parent = mkdtempSync(join(tmpdir(), 'engine-test-'));
  let root: string;
  let warehouse: Warehouse;
  let session: Session;
  beforeAll(async () => {
    warehouse = await openDuckDb(':memory:', 'write');
    session = await warehouse.connect();
  });
  beforeEach(() => {
    root = mkdtempSync(join(parent, 'project-'));
  });
  afterAll(async () => {
    await warehouse.close();
    rmSync(parent, { recursive: true });
  });

  const path = (name = '') => join(root, name);
  const write = (name: string, content: string | Uint8Array) => {
    mkdirSync(dirname(path(name)), { recursive: true });
    writeFileSync(path(name), content);
  };
  const open = (name: string, options: Options = {}) =>
    warehouse.openFile(fileRequest(root, name, options), options.mode ?? 'stream');
  const read = async (name: string, options: Options = {}, select = '* exclude (_file)') => {
    const { table } = await open(name, options);
    const order = options.numbered ? 'order by _file, _row' : '';
    return (await session.query(`select ${select} from ${table.database}.${table.schema}.${table.name} ${order}`)).rows;
  };
  return { path, write, open, read, session: () => session, warehouse: () => warehouse };
}
