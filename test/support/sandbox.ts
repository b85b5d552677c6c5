import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { query } from '../../src/index.ts';
import type { Engine, TestWarehouse } from './engines.ts';

/** An empty project folder and an empty warehouse. */
export interface Sandbox {
  /** The options that point a command at them. */
  readonly project: { readonly dir: string; readonly url: string };
  readonly warehouse: TestWarehouse;
  /** The full path of a project file, whose folder is made if need be. */
  path(name: string): string;
  write(name: string, content: string | Uint8Array): void;
  /** The rows of a query, each as a line of CSV. */
  rows(sql: string): Promise<string[]>;
}

export function csvLine(cells: readonly (string | null)[]): string {
  return cells
    .map((cell) => (cell !== null && /^$|[",\n]/.test(cell) ? `"${cell.replaceAll('"', '""')}"` : cell))
    .join();
}

export async function inSandbox<T>(engine: Engine, work: (sandbox: Sandbox) => Promise<T>): Promise<T> {
  const dir = mkdtempSync(join(tmpdir(), 'mapwright-test-'));
  let warehouse: TestWarehouse | undefined;
  function path(name: string): string {
    mkdirSync(dirname(join(dir, name)), { recursive: true });
    return join(dir, name);
  }
  try {
    warehouse = await engine.fresh(dir);
    const project = { dir, url: warehouse.url };
    return await work({
      project,
      warehouse,
      path,
      write: (name, content) => writeFileSync(path(name), content),
      rows: async (sql) => (await query({ ...project, sql })).rows.map(csvLine),
    });
  } finally {
    await warehouse?.dispose();
    rmSync(dir, { recursive: true, force: true });
  }
}
