import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { checksum, withDatabase } from '../lib/duckdb.mjs';
import { remove, write } from '../lib/files.mjs';
import { within } from '../lib/goals.mjs';
import { expect } from '../lib/verify.mjs';
import { columnsYaml, mapwright, writeSettings } from '../tools/mapwright.mjs';
import { plainSql } from '../tools/plain-sql.mjs';
import { paymentColumns, paymentsSql } from '../workloads/payments.mjs';

const DATABASE = 'bench.duckdb';

const model = `sources:
  files.payments_file:
    file: payments.csv
    columns:
${columnsYaml(paymentColumns)}
targets:
  payments:
    from: files.payments_file
`;

const types = paymentColumns.map(({ name, type }) => `'${name}': '${type}'`).join(', ');
const typedRead = `create table payments as from read_csv('payments.csv', header = true, columns = {${types}})`;

function summarize(connection) {
  const names = paymentColumns.map(({ name }) => name);
  return checksum(connection, ['payments'], names);
}

export async function setup({ dir, scaled }) {
  const rows = scaled(5_000_000);
  mkdirSync(dir, { recursive: true });
  const expected = await withDatabase(':memory:', async (connection) => {
    await connection.run(`create view payments as ${paymentsSql(rows)}`);
    await connection.run(`copy payments to '${join(dir, 'payments.csv').replaceAll("'", "''")}' (header)`);
    return summarize(connection);
  });

  const loading = {
    reset: () => remove(dir, DATABASE, `${DATABASE}.wal`),
    verify: async () => expect('payments', await withDatabase(join(dir, DATABASE), summarize), expected),
  };
  const writeProject = () => {
    writeSettings(dir, DATABASE);
    write(dir, 'model/payments.yaml', model);
  };
  const ours = mapwright(dir, ['run'], { setup: writeProject, ...loading });
  const typed = { ...plainSql('typed read_csv', dir, DATABASE, typedRead), ...loading };
  return {
    title: `strict load of ${rows} rows of 6 columns`,
    contenders: [ours, typed],
    goals: [within(ours, typed, 1.5)],
  };
}
