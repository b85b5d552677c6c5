import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import type { CheckedProject, CheckedSource } from '../check/checked.ts';
import { commonFormat, matchingFiles } from '../engine/files/find-files.ts';
import type { Reader } from '../engine/files/reading.ts';
import { relationOf } from '../engine/files/relation.ts';
import { storableName } from '../engine/postgres/files/layout.ts';
import { scriptCsv } from '../engine/scripted/csv.ts';
import { scriptJsonLines } from '../engine/scripted/json-lines.ts';
import { scriptParquet } from '../engine/scripted/parquet.ts';
import { type ScriptedReading, type Scripting, unscriptable } from '../engine/scripted/reading.ts';
import { withUpload } from '../engine/scripted/whole-text.ts';
import { isClusterPath } from '../model/cluster-path.ts';
import { DataError } from '../model/errors.ts';
import { hasWildcard } from '../model/file-format.ts';
import { pathFrom } from '../model/file-names.ts';
import type { ScriptedFile } from '../plan/scripts/build.ts';
import { fileRequest } from '../run/relations.ts';
import type { Dialect } from '../sql/dialect.ts';
import { withFileReader } from './project/file-reader.ts';

function readingOf(scripting: Scripting): Promise<ScriptedReading> {
  const { files, path } = scripting;
  const format = commonFormat(files.length > 0 ? files : [{ name: path }]);
  if (format === 'workbook') throw unscriptable(scripting, 'it is a workbook', 'Save it as CSV');
  return { csv: scriptCsv, jsonLines: scriptJsonLines, parquet: scriptParquet }[format](scripting);
}

/** Tells apart the files of one script, without changing when the project gains another. */
function tableNameFor(source: string, taken: Set<string>): string {
  let name = `file_${source
    .toLowerCase()
    .replace(/[^a-z0-9]+/g, '_')
    .slice(0, 40)}`;
  while (taken.has(name)) name += '_';
  taken.add(name);
  return name;
}

async function scriptFile(reader: Reader, dialect: Dialect, name: string): Promise<ScriptedFile> {
  const { request } = reader;
  const files = await matchingFiles(request);
  const typed = resolve(request.root, request.settings.path.value);
  const written = files.find(({ path }) => path.normalize() === typed.normalize())?.path ?? typed;
  const path = pathFrom(request.root, written);
  const isGlob = !existsSync(written) && (files.length > 0 || hasWildcard(path));
  const scripting = { ...reader, dialect, path, isGlob, files };
  const reading = await readingOf(scripting);
  const { queries, proof } = reading;
  const storable = dialect.name === 'postgres' ? storableName : undefined;
  const { relation, selected } = relationOf({ ...request, numbered: true }, reading, dialect.identifier, storable);
  // A branch of its own, since a test on the rows is never made where there are none.
  const absent = dialect.text(`No file matches ${path}. Run this from the project folder.`);
  const guard = proof ? `\nunion all by name\nselect error(${absent}) as _file where not ${proof}` : '';
  const query = `with ${queries.join(',\n')}\nselect ${selected} from parsed${guard}`;
  const create = `create temporary table ${name} as\n${query};\n`;
  const table = `${dialect.temporarySchema}.${name}`;
  return {
    relation: { ...relation, table: { name } },
    open: dialect.name === 'postgres' ? `${withUpload(scripting, create)}\nanalyze ${table};\n` : create,
    close: `drop table ${table};\n`,
    ...(dialect.name === 'duckdb' && { query }),
  };
}

/** No script for Spark can reach a local file. It reads a landing table in its place. */
async function scriptClusterFiles(
  root: string,
  sources: Iterable<CheckedSource>,
): Promise<Map<CheckedSource, ScriptedFile>> {
  const { scriptClusterFile } = await import('../engine/scripted/spark.ts');
  const scripted = new Map<CheckedSource, ScriptedFile>();
  const taken = new Set<string>();
  for (const source of sources) {
    const request = fileRequest(root, source, true);
    if (isClusterPath(request.settings.path.value))
      scripted.set(source, scriptClusterFile({ request, name: `${tableNameFor(source.name, taken)}_rows` }));
  }
  return scripted;
}

/** Works out how scripts read each source's files, from those that are there now. */
export async function scriptFiles(
  root: string,
  sources: Iterable<CheckedSource>,
  dialect: Dialect,
): Promise<Map<CheckedSource, ScriptedFile>> {
  if (dialect.name === 'spark' || dialect.name === 'databricks') return scriptClusterFiles(root, sources);
  return withFileReader(async (tools) => {
    const scripted = new Map<CheckedSource, ScriptedFile>();
    const taken = new Set<string>();
    for (const source of sources) {
      const reader = { ...tools, request: fileRequest(root, source, false) };
      scripted.set(source, await scriptFile(reader, dialect, tableNameFor(source.name, taken)));
    }
    return scripted;
  });
}

/** The message of a file that cannot be read may quote its values. */
export const discreetFor = ({ targets, sources }: CheckedProject, error: unknown): unknown =>
  error instanceof DataError &&
  (targets.some(({ personal }) => personal.all.size > 0) || sources.some(({ personalFile }) => personalFile))
    ? error.discreet
    : error;
