// Each contender loads the first day untimed, and is timed on the second.
import { checksum, withDatabase } from '../lib/duckdb.mjs';
import { write } from '../lib/files.mjs';
import { measure } from '../lib/process.mjs';
import { DATABASE, fillSource, keepSeed, restoreSeed, withWarehouse } from '../lib/seeded.mjs';
import { expect } from '../lib/verify.mjs';
import * as customers from '../workloads/customers.mjs';
import { dbtSnapshot } from './dbt.mjs';
import { columnsYaml, mapwright, writeSettings } from './mapwright.mjs';
import { plainSql } from './plain-sql.mjs';
import { sqlmeshScd2 } from './sqlmesh.mjs';

const { customerColumns, customerNames, firstDaySql, secondDaySql } = customers;

// Printing an instant is slow.
const values = customerColumns.map(({ name, type }) => (type === 'timestamptz' ? `epoch_us(${name})` : name));
const versions = [...values, 'epoch_us(valid_from)', 'epoch_us(valid_to)', 'is_current'];

async function summarize(connection, select, columns) {
  await connection.run(`create temp view result as ${select}`);
  return checksum(connection, ['result'], columns);
}

function secondLoad(dir, day, contender, { loadFirst, expectedSql, storedSql = 'from dw.customers', columns }) {
  let expected;
  return {
    ...contender,
    async setup() {
      await contender.setup();
      await fillSource(dir, 'customers', firstDaySql(day));
      measure(loadFirst);
      await fillSource(dir, 'customers', secondDaySql(day));
      await keepSeed(dir);
      expected = await withDatabase(':memory:', (connection) => summarize(connection, expectedSql, columns));
    },
    reset: () => restoreSeed(dir),
    async verify() {
      expect(
        'customers',
        await withWarehouse(dir, (connection) => summarize(connection, storedSql, columns)),
        expected,
      );
    },
  };
}

const loads = {
  history: { result: customers.historySql, columns: versions },
  merge: { result: customers.currentSql, columns: values },
  dual_history: { result: customers.dualHistorySql, columns: versions },
};

export const customersModel = (day, load) => `sources:
  raw.customers:
    columns:
${columnsYaml(customerColumns)}
targets:
  dw.customers:
    from: raw.customers
    key: [id]
    load: ${load}
    ${load === 'table' ? '' : `feed: ${day.isFeed ? 'changes' : 'full'}`}
    ${load === 'dual_history' ? 'effective: changed_at' : ''}
`;

export function mapwrightLoad(dir, day, load, { name = `mapwright ${load}`, memoryLimit, flags = [] } = {}) {
  const { result, columns } = loads[load];
  const setup = () => {
    writeSettings(dir, DATABASE, memoryLimit);
    write(dir, 'model/customers.yaml', customersModel(day, load));
  };
  const at = (time) => mapwright(dir, ['run', '--load-time', time, ...flags], { name, setup });
  const loadFirst = at(customers.FIRST_LOAD);
  return secondLoad(dir, day, at(customers.SECOND_LOAD), { loadFirst, expectedSql: result(day), columns });
}

// Peers stamp versions from their own clocks, so only whether a version is open is compared.
function peerLoad(dir, day, { loadFirst, validTo, ...contender }) {
  return secondLoad(dir, day, contender, {
    loadFirst,
    expectedSql: customers.historySql(day),
    storedSql: `select *, ${validTo} is null as is_current from dw.customers`,
    columns: [...values, 'is_current'],
  });
}

export const dbtHistory = (dir, day) => peerLoad(dir, day, dbtSnapshot(dir, DATABASE, customerNames));

export const sqlmeshHistory = (dir, day) => peerLoad(dir, day, sqlmeshScd2(dir, DATABASE, customerColumns));

/** Reads the warehouse that the history load in `seedDir` starts from, and raises unless it saw every value. */
export function readBothSides(dir, day, seedDir) {
  const digest = `bit_xor(hash(${customerNames.join(', ')}))`;
  const sides = [
    ['raw.customers', secondDaySql(day)],
    ['dw.customers where is_current', firstDaySql(day)],
  ];
  return {
    ...plainSql('reading both sides once', dir, DATABASE, ''),
    setup: () =>
      withDatabase(':memory:', async (connection) => {
        const script = [];
        for (const [side, select] of sides) {
          const [[expected]] = (await connection.runAndReadAll(`select ${digest} from (${select})`)).getRows();
          script.push(
            `select case when ${digest} is distinct from ${expected} then error('other rows') end from ${side};`,
          );
        }
        write(dir, 'script.sql', script.join('\n'));
      }),
    reset: () => restoreSeed(dir, seedDir),
  };
}
