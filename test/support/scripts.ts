import { execFile } from 'node:child_process';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { build, query, type RunOptions } from '../../src/index.ts';
import { withDuckDb } from './engines.ts';

export interface Site {
  readonly dir: string;
  readonly url: string;
}

function psql({ dir, url }: Site, files: readonly string[], options: readonly string[]): Promise<string[]> {
  const args = ['-X', '-q', ...options, ...files.flatMap((file) => ['-f', file]), url];
  return new Promise((resolve, reject) => {
    execFile('psql', args, { cwd: dir }, (error, _, stderr) =>
      error && error.code !== 3
        ? reject(error)
        : resolve(stderr.split('\n').filter((line) => /error:|could not/i.test(line))),
    ).stdin?.end();
  });
}

/** As DuckDB's shell does, it goes on after an error. */
async function duckDbShell({ dir, url }: Site, files: readonly string[]): Promise<string[]> {
  const [errors, before] = [[] as string[], process.cwd()];
  await withDuckDb(url, async (connection) => {
    process.chdir(dir);
    // As the header of a script that hashes says to do.
    await connection.run('set variable mapwright_mask_secret = $1', [process.env.MAPWRIGHT_MASK_SECRET ?? '']);
    for (const file of files)
      for (const statement of readFileSync(file, 'utf8').split(/(?<=;)\n\n/))
        await connection.run(statement).catch((error) => errors.push(`${file}: ${error.message}`));
  }).finally(() => process.chdir(before));
  return errors;
}

/** Runs files in one session from the project folder, as a DBA would, and gives the errors that they raise. */
export const runFiles = (site: Site, files: readonly string[], psqlOptions: readonly string[] = []) =>
  site.url.startsWith('postgres') ? psql(site, files, psqlOptions) : duckDbShell(site, files);

export const scriptsIn = ({ dir }: Site, folder: string): string[] =>
  readdirSync(join(dir, 'build/dev', folder))
    .sort()
    .map((name) => join(dir, 'build/dev', folder, name));

export interface ScriptedRun {
  readonly ddlErrors: readonly string[];
  readonly loadErrors: readonly string[];
  readonly targets: readonly Readonly<Record<string, string | number | null>>[];
}

/** Does what `run` does by building and running the scripts. Gives nothing if the project has errors. */
export async function runScripts(site: Site, options: RunOptions = {}): Promise<ScriptedRun | undefined> {
  if (!(await build({ ...site, params: options.params, allowDeletes: options.allowDeletes })).ok) return undefined;
  const ddlErrors = await runFiles(site, scriptsIn(site, 'ddl'));
  const [start = '', ...loads] = scriptsIn(site, 'load');
  const timing = join(site.dir, 'build/timing.sql');
  const moment = options.loadTime ? `timestamptz '${options.loadTime}'` : 'load_time';
  writeFileSync(timing, `update meta.run set load_time = ${moment} where status = 'scripted';\n`);
  const loadErrors = await runFiles(site, [start, timing, ...loads]);
  const sql = 'select target as name, * from meta.run_target where run_id = (select max(run_id) from meta.run)';
  const { columns, rows } = await query({ ...site, sql });
  const targets = rows.map((row) =>
    Object.fromEntries(
      columns.map(({ name, type }, at) => [name, type === 'bigint' ? Number(row[at]) : (row[at] ?? null)]),
    ),
  );
  return { ddlErrors, loadErrors, targets };
}
