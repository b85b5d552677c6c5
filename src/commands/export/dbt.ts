import { existsSync, realpathSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import type { CheckedSource } from '../../check/checked.ts';
import { filesRead, isFile } from '../../check/inputs.ts';
import { namesIn } from '../../formats/dbt/names.ts';
import { modelFiles, projectFile, projectFiles } from '../../formats/dbt/project.ts';
import type { Export, ReadFile } from '../../formats/dbt/setting.ts';
import { MapwrightError, present, UsageError } from '../../model/errors.ts';
import { pathFrom } from '../../model/file-names.ts';
import { fileColumns } from '../../model/stored.ts';
import { tracesIn } from '../../plan/trace.ts';
import { column, form, integer, op, select, text } from '../../sql/build.ts';
import { printerFor } from '../../sql/print.ts';
import type { Compiled } from '../check/check.ts';
import { readManifest } from '../output/build-manifest.ts';
import { refuseTodos } from '../project/todos.ts';
import type { Exported, ExportOptions } from './export.ts';
import { exportFolder } from './folder.ts';
import { isInModel, outPath } from './out.ts';

/** Without links, since `..` leads from where a folder really is. */
const real = (path: string): string =>
  existsSync(path) ? realpathSync(path) : join(real(dirname(path)), basename(path));

function folderFor(options: ExportOptions, root: string): string {
  const dir = outPath(options, root);
  if (isInModel(dir, root))
    throw new UsageError("Under model/, dbt's files would be read as a part of the project.", 'Name another folder.');
  if (!options.modelsOnly && existsSync(join(dir, projectFile)) && !readManifest(dir).has(projectFile))
    throw new MapwrightError(`${dir} is a dbt project already.`, 'Add --models-only to put the models into it.');
  return dir;
}

/** dbt runs in its own folder, so files are read from there. `_file` stays the path from the project folder. */
async function filesFrom(dir: string, { root, project, destination: { dialect } }: Compiled): Promise<Export['files']> {
  const read = filesRead(project);
  if (dialect.name !== 'duckdb' || read.size === 0) return new Map();
  const { discreetFor, scriptFiles } = await import('../script-files.ts');
  const [here, there] = [real(root), real(dir)];
  const moved = [...read].map((source) => {
    const file = present(source.definition.file);
    const written = resolve(here, file.path.value);
    const isGlob = !existsSync(written);
    const fixed = dirname(isGlob ? resolve(here, file.path.value.replace(/[*?[].*/s, 'any')) : written);
    const path = { ...file.path, value: pathFrom(there, written) };
    const seen: CheckedSource = { ...source, definition: { ...source.definition, file: { ...file, path } } };
    const [theirs = '', ours = ''] = [there, here].map((folder) => pathFrom(folder, fixed).replace(/.$/s, '$&/'));
    return { source, seen, theirs, ours };
  });
  const sources = moved.map(({ seen }) => seen);
  const scripted = await scriptFiles(there, sources, dialect).catch(async (error) => {
    // Once more, for a message with the paths that the project has.
    const cause = await scriptFiles(root, read, dialect).then(
      () => error,
      (own) => own,
    );
    throw discreetFor(project, cause);
  });
  const printer = printerFor(dialect);
  return new Map(
    moved.map(({ source, seen, theirs, ours }): [CheckedSource, ReadFile] => {
      const { relation, query } = present(scripted.get(seen));
      const name = op(
        '||',
        text(ours),
        form('substr($1, $2)', column(fileColumns.file), integer([...theirs].length + 1)),
      );
      const cells = [...relation.columns.values()].map((stored) => stored.name);
      const others = [
        ...cells,
        fileColumns.row,
        ...(relation.malformed ? [fileColumns.malformed, fileColumns.line] : []),
      ];
      const renamed = select([...others.map((each) => column(each)), { sql: name, as: fileColumns.file }], {
        from: { kind: 'raw', texts: [present(query)], names: [], as: 'file' },
      });
      return [source, { relation, query: printer.statement(renamed) }];
    }),
  );
}

function refuseUnfit({ project, destination: { dialect } }: Compiled): void {
  if (dialect.name !== 'duckdb' && dialect.name !== 'postgres')
    throw new MapwrightError(
      'The dbt export is for DuckDB and Postgres, and this environment is on Spark, which has no transactions.',
      'Choose another with --env or --url, or write scripts with `mapwright build`.',
    );
  refuseTodos(project);
}

export async function exportDbt(compiled: Compiled, options: ExportOptions): Promise<Exported> {
  const { root, project, destination } = compiled;
  refuseUnfit(compiled);
  const { modelsOnly = false } = options;
  const dir = folderFor(options, root);
  const { dialect, place } = destination;
  const names = namesIn(project, place, modelsOnly);
  const from = { project, dialect, place, names, traces: tracesIn(project), files: await filesFrom(dir, compiled) };
  const within = modelsOnly ? `mapwright_${names.project}/` : '';
  // Whatever the manifest lists and this export does not write would be removed.
  const earlier = [...readManifest(dir).keys()];
  const isOurs = (path: string) => ['models/', 'macros/'].some((top) => path.startsWith(top + within));
  if (modelsOnly ? !earlier.every(isOurs) : earlier.length > 0 && !earlier.includes(projectFile))
    throw new MapwrightError(
      `${dir} holds the output of another command or project.`,
      'Name another folder with --out.',
    );

  const files = [...modelFiles(from, within)];
  if (!modelsOnly) {
    const file =
      dialect.name === 'duckdb' ? (await destination.address()).namespace.slice('duckdb://'.length) : undefined;
    const database = file === undefined || file === ':memory:' ? file : pathFrom(real(dir), real(file));
    files.unshift(...projectFiles(from, compiled.env, database));
  }
  const contents = new Map(files.map(({ path, content }) => [path, content]));
  const { written, removed } = await exportFolder(dir, contents, '', options.force);
  const landed = dialect.name === 'postgres' ? project.sources.filter(isFile).map(({ name }) => name) : [];
  const notes = [
    ...(landed.length > 0
      ? [
          `Postgres reads no file under dbt, so fill a table with the cells of each of ${landed.join(', ')}. \`dbt run-operation mapwright_create_landing_tables\` creates them.`,
        ]
      : []),
    ...removed,
  ];
  return { written, notes };
}
