import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { remove, write } from '../lib/files.mjs';
import { pythonPeer } from '../lib/install.mjs';
import { measure } from '../lib/process.mjs';
import { expect } from '../lib/verify.mjs';
import { selectSql, sources } from '../workloads/layers.mjs';

// Later releases of both lines download a binary from outside the registry as they install.
const CORE = '1.12.0';
const V2 = '2.0.0rc196';

// The same DuckDB as Mapwright's driver.
const core = pythonPeer('dbt-core', [`dbt-core==${CORE}`, 'dbt-duckdb==1.12.0', 'duckdb==2.0.0']);
const v2 = pythonPeer('dbt-2', [`dbt==${V2}`]);

function dbt(peer, dir, args) {
  return {
    peer: true,
    command: [peer.bin('dbt'), ...args, '--profiles-dir', dir, '--no-send-anonymous-usage-stats'],
    cwd: dir,
    env: { DBT_SEND_ANONYMOUS_USAGE_STATS: 'false', DBT_DISABLE_VERSION_CHECK: 'true' },
  };
}

function writeProject(dir, database, tables) {
  const output = { type: 'duckdb', path: database, threads: 1 };
  const project = { name: 'bench', profile: 'bench', models: { bench: { '+materialized': 'table' } } };
  write(dir, 'profiles.yml', JSON.stringify({ bench: { target: 'dev', outputs: { dev: output } } }));
  write(dir, 'dbt_project.yml', JSON.stringify(project));
  write(dir, 'models/sources.yml', JSON.stringify({ version: 2, sources: [{ name: 'raw', tables }] }));
}

function writeLayers(dir, targets, database = 'bench.duckdb') {
  const tables = sources.map(({ name }) => ({ name }));
  writeProject(dir, database, tables);
  const refer = ({ schema, name }) => (schema ? `{{ source('${schema}', '${name}') }}` : `{{ ref('${name}') }}`);
  for (const target of targets) write(dir, `models/${target.folder}/${target.name}.sql`, selectSql(target, refer));
}

function cold(peer, dir, targets, args, isDone) {
  return {
    ...dbt(peer, dir, args),
    setup() {
      peer.install();
      writeLayers(dir, targets);
    },
    reset: () => remove(dir, 'target', 'logs'),
    verify() {
      const { nodes } = JSON.parse(readFileSync(join(dir, 'target', 'manifest.json'), 'utf8'));
      expect('models in the manifest', Object.values(nodes).filter(isDone).length, targets.length);
    },
  };
}

export function dbtCompile(dir, targets) {
  const isCompiled = (node) => node.compiled_code?.includes('left join');
  return {
    name: `dbt-core ${CORE} compile`,
    ...cold(core, dir, targets, ['compile', '--no-partial-parse'], isCompiled),
  };
}

// `compile` may download a database driver. `parse` needs none and does less, so the comparison favours dbt.
export function dbt2Parse(dir, targets) {
  const isLinked = (node) => node.depends_on?.nodes?.length === 2;
  const args = ['parse', '--no-version-check', '--no-manage-state'];
  return { name: `dbt ${V2} parse`, ...cold(v2, dir, targets, args, isLinked) };
}

export function dbtRun(dir, targets, database, threads) {
  return {
    name: `dbt-core ${CORE} run --threads ${threads}`,
    ...dbt(core, dir, ['run', '--threads', String(threads)]),
    setup() {
      core.install();
      writeLayers(dir, targets, database);
      // A daily `dbt run` starts from its parse cache, so it has one here.
      measure(dbt(core, dir, ['parse']));
    },
  };
}

/** Keeps the history of `raw.customers` in `dw.customers`, by the first column. */
export function dbtSnapshot(dir, database, [key, ...columns]) {
  const config = {
    target_schema: 'dw',
    unique_key: key,
    strategy: 'check',
    check_cols: columns,
    hard_deletes: 'invalidate',
  };
  const snapshot = { name: 'customers', relation: "source('raw', 'customers')", config };
  const command = dbt(core, dir, ['snapshot']);
  return {
    name: `dbt-core ${CORE} snapshot`,
    ...command,
    // This also leaves the parse cache that a daily run starts from.
    loadFirst: command,
    validTo: 'dbt_valid_to',
    setup() {
      core.install();
      writeProject(dir, database, [{ name: 'customers' }]);
      write(dir, 'snapshots/customers.yml', JSON.stringify({ snapshots: [snapshot] }));
    },
  };
}
