import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { DuckDBInstance } from '@duckdb/node-api';
import { isFile } from '../../src/check/inputs.ts';
import { compile } from '../../src/commands/check/check.ts';
import { build, type RunOptions } from '../../src/index.ts';
import type { Site } from '../support/scripts.ts';
import { bteq, type Exit, requestsOf, type Translator } from './bteq.ts';

export const filesIn = ({ dir }: Pick<Site, 'dir'>, folder: string): string[] =>
  readdirSync(join(dir, 'build/dev', folder))
    .sort()
    .map((name) => join(dir, 'build/dev', folder, name));

/** What only a real loader, or only `run`, can do. */
export class OutOfReach extends Error {}

const quoted = (name: string) => `"${name.replaceAll('"', '""')}"`;

/** Fills the landing tables from plain CSV files, as the user's loader would. */
async function land({ dir }: Site, instance: DuckDBInstance): Promise<void> {
  const { project, destination } = await compile({ dir });
  const connection = await instance.connect();
  try {
    for (const source of project.sources.filter(isFile)) {
      const { schema, name } = destination.place(source.name);
      const [table, path] = [`${quoted(schema)}.${quoted(name)}`, source.definition.file?.path.value ?? ''];
      if (!(await connection.run(`delete from ${table}`).catch(() => undefined))) continue;
      const cells = `read_csv($1, all_varchar = true, header = true, delim = ',', quote = '"', escape = '"', skip = 0)`;
      const rows = `select ${source.contract.map(({ field }) => quoted(field.name))}, $2, row_number() over () from ${cells}`;
      await connection.run(`insert into ${table} ${rows}`, [join(dir, path), path]).catch(() => {
        throw new OutOfReach('a file is not plain CSV');
      });
    }
  } finally {
    connection.closeSync();
  }
}

export interface Replaying extends RunOptions {
  /** Sees each request of the load scripts first, and may fail it. */
  readonly before?: (request: string, instance: DuckDBInstance) => unknown;
}

/** Builds for Teradata, and plays the scripts on DuckDB as sqlglot translates them. Gives those that failed. */
export async function replay(site: Site, translator: Translator, options: Replaying = {}): Promise<Exit[]> {
  const { params, allowDeletes, loadTime, before } = options;
  const built = await build({ dir: site.dir, dialect: 'teradata', only: 'sql', params, allowDeletes });
  if (!built.ok)
    throw new OutOfReach(`it is refused: ${built.diagnostics.find((d) => d.severity === 'error')?.message}`);
  const files = ['ddl', 'load', 'models'].flatMap((folder) => filesIn(site, folder));
  for (const request of files.flatMap((file) => requestsOf(readFileSync(file, 'utf8'))))
    await translator.forDuckDb(request);

  // Teradata's SQL lacks the fences without which DuckDB spells out a whole chain to move a filter (src/sql/fences.ts).
  const instance = await DuckDBInstance.create(site.url, { threads: '1', disabled_optimizers: 'filter_pushdown' });
  const exits: Exit[] = [];
  try {
    const connection = await instance.connect();
    await connection.run(readFileSync(new URL('functions.sql', import.meta.url), 'utf8'));
    const [setUp = ''] = filesIn(site, 'ddl');
    for (const [, name = ''] of readFileSync(setUp, 'utf8').matchAll(/The database (.*?) does not exist/g))
      await connection.run(`create schema if not exists ${quoted(name.replaceAll("''", "'"))}`);
    for (const file of filesIn(site, 'ddl')) exits.push(await bteq(await instance.connect(), translator, file));
    if (exits.some(({ said }) => said.includes('was not made by Mapwright for this mapping')))
      throw new OutOfReach('a table must change its columns');
    if (exits.every(({ code }) => code === 0)) {
      await land(site, instance);
      for (const [place, file] of filesIn(site, 'load').entries()) {
        exits.push(await bteq(await instance.connect(), translator, file, (request) => before?.(request, instance)));
        if (place === 0 && loadTime)
          await connection.run(`update meta.run set load_time = timestamptz '${loadTime}' where status = 'scripted'`);
      }
    }
    connection.closeSync();
  } finally {
    instance.closeSync();
  }
  if (exits.some(({ said }) => said.includes('is not stored as the kind of type')))
    throw new OutOfReach('a source is stored as another kind of type');
  return exits.filter(({ code }) => code !== 0);
}
