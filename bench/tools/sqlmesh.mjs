import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { remove, write } from '../lib/files.mjs';
import { pythonPeer } from '../lib/install.mjs';
import { expect } from '../lib/verify.mjs';
import { selectSql, sourceColumns, sources } from '../workloads/layers.mjs';

const VERSION = '0.236.4';

// Without sqlglotc, the compiled build of its parser, with which this version fails to load a project.
const peer = pythonPeer('sqlmesh', [`sqlmesh==${VERSION}`]);

const refer = ({ schema = 'main', name }) => `${schema}.${name}`;

function writeLayers(dir, targets) {
  const config = {
    gateways: { local: { connection: { type: 'duckdb' } } },
    model_defaults: { dialect: 'duckdb' },
    disable_anonymized_analytics: true,
  };
  const columns = Object.fromEntries(sourceColumns.map(({ name, type }) => [name, type]));
  write(dir, 'config.yaml', JSON.stringify(config));
  write(dir, 'external_models.yaml', JSON.stringify(sources.map((source) => ({ name: refer(source), columns }))));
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
    env: { SQLMESH__DISABLE_ANONYMIZED_ANALYTICS: 'true' },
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
