import { copyFileSync, mkdirSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { withDatabase } from './duckdb.mjs';
import { remove } from './files.mjs';

export const DATABASE = 'bench.duckdb';
const SEED = 'seed.duckdb';

export const withWarehouse = (dir, action) => withDatabase(join(dir, DATABASE), action);

/** Creates or replaces a table of the schema `raw`. */
export function fillSource(dir, table, select) {
  mkdirSync(dir, { recursive: true });
  const sql = `create schema if not exists raw; create or replace table raw.${table} as ${select}; checkpoint`;
  return withWarehouse(dir, (connection) => connection.run(sql));
}

/** Keeps the warehouse as it is now, for `restoreSeed`. */
export async function keepSeed(dir) {
  await withWarehouse(dir, (connection) => connection.run('checkpoint'));
  renameSync(join(dir, DATABASE), join(dir, SEED));
}

export function restoreSeed(dir, seedDir = dir) {
  remove(dir, DATABASE, `${DATABASE}.wal`);
  copyFileSync(join(seedDir, SEED), join(dir, DATABASE));
}
