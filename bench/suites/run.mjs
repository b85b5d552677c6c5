import { copyFileSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { checksum, withDatabase } from '../lib/duckdb.mjs';
import { remove } from '../lib/files.mjs';
import { fasterThan } from '../lib/goals.mjs';
import { expect } from '../lib/verify.mjs';
import { dbtRun } from '../tools/dbt.mjs';
import { mapwright, writeLayers } from '../tools/mapwright.mjs';
import { plainSql } from '../tools/plain-sql.mjs';
import { layeredTargets, selectSql, sourceTablesSql, targetColumns } from '../workloads/layers.mjs';

const ROWS = 1000;
const DATABASE = 'bench.duckdb';

export async function setup({ dir, scaled }) {
  const targets = layeredTargets(scaled(200));
  const names = targets.map(({ name }) => name);
  const script = targets.map((target) => `create table ${target.name} as ${selectSql(target)};`).join('\n');
  const summarize = (connection) => checksum(connection, names, targetColumns);

  mkdirSync(dir, { recursive: true });
  const seed = join(dir, 'seed.duckdb');
  await withDatabase(seed, (connection) => connection.run(sourceTablesSql(ROWS)));
  const expected = await withDatabase(':memory:', async (connection) => {
    await connection.run(`${sourceTablesSql(ROWS)}\n${script}`);
    return summarize(connection);
  });

  const loading = (folder, create) => {
    const home = join(dir, folder);
    return {
      ...create(home),
      reset() {
        remove(home, DATABASE, `${DATABASE}.wal`);
        copyFileSync(seed, join(home, DATABASE));
      },
      verify: async () => expect('tables', await withDatabase(join(home, DATABASE), summarize), expected),
    };
  };
  const ours = loading('mapwright', (home) =>
    mapwright(home, ['run'], { setup: () => writeLayers(home, targets, DATABASE) }),
  );
  const floor = loading('plain', (home) => plainSql('plain SQL, no checks', home, DATABASE, script));
  const dbt = [1, 2, 4].map((threads) => loading(`dbt-${threads}`, (home) => dbtRun(home, targets, DATABASE, threads)));
  return {
    title: `${targets.length} targets over sources of ${ROWS} rows, first load`,
    contenders: [ours, floor, ...dbt],
    goals: [fasterThan(ours, dbt, 3)],
  };
}
