import { join } from 'node:path';
import { type DuckDBConnection, DuckDBInstance } from '@duckdb/node-api';
import { createDatabase, execute } from '../../scripts/postgres/databases.mjs';
import { emptyServer, withSession } from '../../scripts/spark/server-state.ts';

export interface TestWarehouse {
  /** What `--url` takes. */
  readonly url: string;
  /** Runs statements as someone other than Mapwright would. */
  execute(sql: string): Promise<void>;
  dispose(): Promise<void>;
}

export interface Engine {
  readonly name: string;
  /** Gives an empty warehouse. It may keep files in `folder`, which the caller removes. */
  fresh(folder: string): Promise<TestWarehouse>;
}

/** Works on a DuckDB file, or on `:memory:`, without Mapwright. */
export async function withDuckDb(
  path: string,
  work: (connection: DuckDBConnection) => Promise<unknown>,
): Promise<void> {
  const instance = await DuckDBInstance.create(path);
  const connection = await instance.connect();
  try {
    await work(connection);
  } finally {
    connection.closeSync();
    instance.closeSync();
  }
}

export const duckdb: Engine = {
  name: 'duckdb',
  async fresh(folder) {
    const url = join(folder, 'mapwright.duckdb');
    return { url, execute: (sql) => withDuckDb(url, (connection) => connection.run(sql)), async dispose() {} };
  },
};

/** A server on which tests may create databases and roles. `npm run test:all` starts one. */
export const postgresUrl = process.env.TEST_POSTGRES_URL;

export const postgres: Engine = {
  name: 'postgres',
  async fresh() {
    const { url, drop } = await createDatabase(postgresUrl);
    // The server's odd defaults are there for Mapwright to meet, not for the SQL that sets a scene.
    const plain = `${url}?options=${encodeURIComponent('-c TimeZone=UTC -c DateStyle=ISO,YMD')}`;
    return { url, execute: async (sql) => void (await execute(plain, sql)), dispose: drop };
  },
};

/** A Spark Connect server that tests may empty. `npm run test:all` and `npm run test:spark` start one. */
export const sparkUrl = process.env.TEST_SPARK_URL;

/** It is not among `engines`. The server has one catalog, so its tests run one at a time, from files named spark*. */
export const spark: Engine = {
  name: 'spark',
  async fresh() {
    const url = sparkUrl ?? '';
    await emptyServer(url);
    return { url, execute: (sql) => withSession(url, (session) => session.execute(sql)), async dispose() {} };
  },
};

const all: readonly Engine[] = postgresUrl ? [duckdb, postgres] : [duckdb];

/** The engines that scenarios are played on. `TEST_ENGINES=duckdb` narrows them. */
export const engines = all.filter(({ name }) => process.env.TEST_ENGINES?.split(',').includes(name) ?? true);
