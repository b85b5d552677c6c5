import { join } from 'node:path';
import { checksum } from '../lib/duckdb.mjs';
import { write } from '../lib/files.mjs';
import { withinBest } from '../lib/goals.mjs';
import { measure } from '../lib/process.mjs';
import { DATABASE, fillSource, keepSeed, restoreSeed, withWarehouse } from '../lib/seeded.mjs';
import { expect } from '../lib/verify.mjs';
import { mapwright, writeSettings } from '../tools/mapwright.mjs';
import { plainSql } from '../tools/plain-sql.mjs';
import { accountsSql, handWrittenJoins, quarters, salesModel, salesSql } from '../workloads/sales.mjs';

async function summarize(connection, select) {
  await connection.run(`create temp view result as ${select}`);
  return checksum(connection, ['result'], ['sale_id', 'epoch_us(sold_at)', 'amount', 'account_sk']);
}

export function setup({ dir, scaled }) {
  const sales = scaled(10_000_000);
  const accounts = scaled(250_000);
  const home = join(dir, 'mapwright');
  let expected;

  async function seed() {
    writeSettings(home, DATABASE);
    write(home, 'model/sales.yaml', salesModel);
    await fillSource(home, 'sales', salesSql(sales, accounts));
    for (const [quarter, time] of quarters.entries()) {
      await fillSource(home, 'accounts', accountsSql(accounts, quarter));
      measure(mapwright(home, ['run', 'dw.accounts', '--load-time', time]));
    }
    expected = await withWarehouse(home, (connection) => summarize(connection, handWrittenJoins.coalesce));
    await keepSeed(home);
  }

  const loading = (folder) => ({
    reset: () => restoreSeed(folder, home),
    async verify() {
      expect('sales', await withWarehouse(folder, (connection) => summarize(connection, 'from dw.sales')), expected);
    },
  });
  const ours = mapwright(home, ['run', 'dw.sales'], { setup: seed, ...loading(home) });
  const byHand = Object.entries(handWrittenJoins).map(([name, select]) => ({
    ...plainSql(`join with ${name}`, join(dir, name), DATABASE, `create table dw.sales as ${select}`),
    ...loading(join(dir, name)),
  }));
  return {
    title: `${sales} facts joined at their time to about ${accounts * quarters.length} versions`,
    contenders: [ours, ...byHand],
    goals: [withinBest(ours, byHand, 1.3)],
  };
}
