// The second day of the customers on Postgres. Each run starts from a copy of its contender's database.
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { createDatabase, execute } from '../../scripts/postgres/databases.mjs';
import { withDatabase } from '../lib/duckdb.mjs';
import { write } from '../lib/files.mjs';
import { measure, execute as runToEnd } from '../lib/process.mjs';
import { expect } from '../lib/verify.mjs';
import * as customers from '../workloads/customers.mjs';
import { customersModel } from './customer-loads.mjs';
import { mapwright } from './mapwright.mjs';
import { checksum, copyIn, driverCommand, quietServer } from './postgres.mjs';

const values = customers.customerColumns.map(({ name, type }) => `${name} ${type}`);
const versions = [...values, 'valid_from timestamptz', 'valid_to timestamptz', 'is_current boolean'];
const results = {
  table: [customers.currentSql, values],
  history: [customers.historySql, versions],
  dual_history: [customers.dualHistorySql, versions],
};

export async function customersServer(dir) {
  const { url, stop } = await quietServer();
  const file = join(dir, 'rows.csv');
  mkdirSync(dir, { recursive: true });

  async function fill(env, table, columns, select) {
    await withDatabase(':memory:', (connection) => connection.run(`copy (${select}) to '${file}' (header)`));
    await execute(env.BENCH_URL, `drop table if exists ${table}; create table ${table} (${columns.join(', ')})`);
    runToEnd(driverCommand(copyIn(table), file), { env });
  }

  function secondLoad(name, day, load, contender) {
    const project = join(dir, name.replace(/\W+/g, '-'));
    const at = (time, ...flags) => mapwright(project, ['run', '--load-time', time, ...flags]);
    const [result, columns] = results[load];
    const stored = `(select ${columns.map((each) => each.split(' ')[0]).join(', ')} from dw.customers)`;
    const env = {};
    let [seed, copy, expected] = [];
    return {
      command: contender(at),
      name,
      env,
      async setup() {
        write(project, 'mapwright.yaml', 'environments:\n  dev: { engine: postgres, url_env: BENCH_URL }\n');
        write(project, 'model/customers.yaml', customersModel(day, load));
        seed = await createDatabase(url);
        env.BENCH_URL = seed.url;
        await execute(seed.url, 'create schema raw');
        await fill(env, 'expected', columns, result(day));
        expected = await checksum(seed.url, 'expected');
        await fill(env, 'raw.customers', values, customers.firstDaySql(day));
        measure({ ...at(customers.FIRST_LOAD), env });
        await fill(env, 'raw.customers', values, customers.secondDaySql(day));
        await execute(seed.url, 'drop table expected');
        await execute(seed.url, 'vacuum (freeze, analyze)');
      },
      async reset() {
        await copy?.drop();
        copy = await createDatabase(url, `template ${new URL(seed.url).pathname.slice(1)} strategy file_copy`);
        env.BENCH_URL = copy.url;
      },
      verify: async () => expect('customers', await checksum(copy.url, stored), expected),
    };
  }

  return {
    stop,
    ours: (name, day, load, flags = []) =>
      secondLoad(name, day, load, (at) => at(customers.SECOND_LOAD, ...flags).command),
    /** A floor for `history`: the same table and driver, with no checks and nothing kept for a rollback. */
    plain: (name, day, sql) => secondLoad(name, day, 'history', () => driverCommand(sql)),
  };
}
