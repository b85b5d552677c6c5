import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { withDatabase } from '../lib/duckdb.mjs';
import { paymentsSql } from './payments.mjs';

/** Writes `payments.csv`, and gives its path. */
export async function writePaymentsFile(dir, rows) {
  const path = join(dir, 'payments.csv');
  mkdirSync(dir, { recursive: true });
  const sql = `copy (${paymentsSql(rows)}) to '${path.replaceAll("'", "''")}' (header)`;
  await withDatabase(':memory:', (connection) => connection.run(sql));
  return path;
}
