import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { remove, write } from '../lib/files.mjs';
import { pythonPeer } from '../lib/install.mjs';
import { expect } from '../lib/verify.mjs';
import { selectSql, sourceColumns, sources } from '../workloads/layers.mjs';

const VERSION = '0.236.4';

// Without sqlglotc, the compiled build of its parser, with which this version fails to load a project.
const peer = pythonPeer('sqlmesh', [`sqlmesh==${VERSION}`]);

// SQLMesh asks for a DuckDB before 2, but runs this load on the version of Mapwright's driver.
const DUCKDB = '2.0.0';
const onOurDuckDb = pythonPeer('sqlmesh-duckdb', [`sqlmesh==${VERSION}`], [`duckdb==${DUCKDB}`]);

const env = { SQLMESH__DISABLE_ANONYMIZED_ANALYTICS: 'true' };

const refer = ({ schema = 'main', name }) => `${schema}.${name}`;

function writeProject(dir, connection, tables, tableColumns) {
  const config = {
    gateways: { local: { connection } },
    model_defaults: { dialect: 'duckdb' },
    disable_anonymized_analytics: true,
  };
  const columns = Object.fromEntries(tableColumns.map(({ name, type }) => [name, type]));
  write(dir, 'config.yaml', JSON.stringify(config));
  write(dir, 'external_models.yaml', JSON.stringify(tables.map((name) => ({ name, columns }))));
}

function writeLayers(dir, targets) {
  writeProject(dir, { type: 'duckdb' }, sources.map(refer), sourceColumns);
  for (const target of targets) {
    const header = `MODEL (name ${refer(target)}, kind FULL, grain id);`;
    write(dir, `models/${target.folder}/${target.name}.sql`, `${header}\n\n${selectSql(target, refer)}`);
  }
}

// Loading renders, qualifies and types every query; `info` is the command that adds least to that.
export function sqlmeshLoad(dir, targets) {
  return {
    name: `SQLMesh ${VERSION} info`,
    peer: true,
    command: [peer.bin('sqlmesh'), 'info', '--skip-connection'],
    cwd: dir,
    env,
    setup() {
      peer.install();
      writeLayers(dir, targets);
    },
    reset: () => remove(dir, '.cache', 'logs'),
    verify(stdout) {
      expect('models loaded', Number(/Models: (\d+)/.exec(stdout)?.[1]), targets.length + sources.length);
      expect('queries rendered', readdirSync(join(dir, '.cache', 'optimized_query')).length, targets.length);
    },
  };
}

/** Keeps the history of `raw.customers` in `dw.customers`, by the first column. */
export function sqlmeshScd2(dir, database, columns) {
  const [key, ...tracked] = columns.map(({ name }) => name);
  const model = `MODEL (
  name dw.customers,
  kind SCD_TYPE_2_BY_COLUMN (unique_key ${key}, columns [${tracked.join(', ')}], invalidate_hard_deletes true),
  start '2020-01-01'
);

select ${[key, ...tracked].join(', ')} from raw.customers`;
  const sqlmesh = (...args) => ({ command: [onOurDuckDb.bin('sqlmesh'), ...args], cwd: dir, env });
  return {
    name: `SQLMesh ${VERSION} SCD type 2, DuckDB ${DUCKDB}`,
    peer: true,
    ...sqlmesh('run'),
    // Planned in the past, so that `run` finds a load due.
    loadFirst: sqlmesh('plan', '--auto-apply', '--no-prompts', '--execution-time', '2020-01-02'),
    validTo: 'valid_to',
    setup() {
      onOurDuckDb.install();
      writeProject(dir, { type: 'duckdb', database }, ['raw.customers'], columns);
      write(dir, 'models/customers.sql', model);
    },
  };
}
