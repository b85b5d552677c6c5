import { join } from 'node:path';
import { DuckDBInstance } from '@duckdb/node-api';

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

export const duckdb: Engine = {
  name: 'duckdb',
  async fresh(folder) {
    const url = join(folder, 'mapwright.duckdb');
    return {
      url,
      async execute(sql) {
        const instance = await DuckDBInstance.create(url);
        const connection = await instance.connect();
        try {
          await connection.run(sql);
        } finally {
          connection.closeSync();
          instance.closeSync();
        }
      },
      async dispose() {},
    };
  },
};

const all: readonly Engine[] = [duckdb];

/** The engines that scenarios are played on. `TEST_ENGINES=duckdb` narrows them. */
export const engines = all.filter(({ name }) => process.env.TEST_ENGINES?.split(',').includes(name) ?? true);
