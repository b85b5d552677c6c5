import { fileURLToPath } from 'node:url';
import { execute } from '../../scripts/postgres/databases.mjs';
import { startPostgres } from '../../scripts/postgres/server.mjs';
import { write } from '../lib/files.mjs';
import { execute as runToEnd } from '../lib/process.mjs';
import { expect } from '../lib/verify.mjs';
import { paymentColumns } from '../workloads/payments.mjs';
import { columnsYaml, mapwright } from './mapwright.mjs';

const runner = fileURLToPath(new URL('run-postgres.mjs', import.meta.url));
const definitions = paymentColumns.map(({ name, type }) => `${name} ${type}`).join(', ');

const createPayments = (table) => `create table ${table} (${definitions})`;

export const copyIn = (table) => `copy ${table} from stdin (format csv, header)`;
export const driverCommand = (...args) => [process.execPath, runner, ...args];

/** It keeps its defaults, but for work in the background that would fall on one run. */
export const quietServer = () => startPostgres({ autovacuum: 'off', max_wal_size: '8GB' });

export async function checksum(url, table) {
  const sql = `select count(*), sum(hashtextextended(cast(whole as text), 0)) from ${table} as whole`;
  return (await execute(url, sql)).join();
}

/**
 * A scratch server with the rows of a CSV file in the table `extract`, and contenders that must each load those rows
 * into a table of their own.
 */
export async function paymentsServer(dir, file) {
  const { url, stop } = await quietServer();
  const env = { BENCH_URL: url };
  let expected;
  async function prepare() {
    if (expected) return;
    await execute(url, createPayments('extract'));
    runToEnd(driverCommand(copyIn('extract'), file), { env });
    await execute(url, 'vacuum (freeze, analyze) extract');
    expected = await checksum(url, 'extract');
  }
  const loading = (table) => ({
    env,
    reset: () => execute(url, `drop table if exists ${table}; checkpoint`),
    verify: async () => expect(table, await checksum(url, table), expected),
  });

  return {
    stop,
    /** `source` is the YAML of the keys that the source `extract` has beside its columns. */
    ours(source) {
      const project = `environments:
  dev: { engine: postgres, url_env: BENCH_URL }
sources:
  extract:
    ${source}
    columns:
${columnsYaml(paymentColumns)}
targets:
  payments:
    from: extract
`;
      const setup = () => prepare().then(() => write(dir, 'mapwright.yaml', project));
      return { ...mapwright(dir, ['run'], { setup }), ...loading('payments') };
    },
    /** A floor: the same server and driver as Mapwright, with no checks. Without `sql`, it copies the file. */
    plain(name, sql) {
      return {
        name,
        command: sql ? driverCommand(sql) : driverCommand(copyIn('plain'), file),
        setup: prepare,
        ...loading('plain'),
        reset: () => execute(url, `drop table if exists plain; ${createPayments('plain')}; checkpoint`),
      };
    },
  };
}
