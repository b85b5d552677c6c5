import { onTestFinished, test } from 'vitest';
import { createDatabase } from '../../scripts/postgres/databases.mjs';
import { openPostgres } from '../../src/engine/postgres/warehouse.ts';
import { postgresUrl } from '../support/engines.ts';

export const postgresTest = test.runIf(postgresUrl);

/** An empty database with an open session. Both go when the test ends. */
export async function freshPostgres() {
  const { url, drop } = await createDatabase(postgresUrl);
  const warehouse = await openPostgres(url, 'write');
  onTestFinished(async () => {
    await warehouse.close();
    await drop();
  });
  const session = await warehouse.connect();
  const rows = async (sql: string) => (await session.query(sql)).rows;
  return { url, warehouse, session, rows, column: async (sql: string) => (await rows(sql)).map(([cell]) => cell) };
}
