import type { Relation } from '../../model/stored.ts';
import { quoteName } from '../../sql/duckdb/quote.ts';
import { readCsvFiles } from './csv.ts';
import { commonFormat, findFiles } from './find-files.ts';
import { readJsonLines } from './json-lines.ts';
import { readParquet } from './parquet.ts';
import type { DataFile, Reader, Reading } from './reading.ts';
import { relationOf } from './relation.ts';

export async function readFiles(reader: Reader, files: readonly DataFile[], land: boolean): Promise<Reading> {
  const format = commonFormat(files);
  if (format === 'workbook') return (await import('./xlsx.ts')).readWorkbooks(reader, files);
  return { csv: readCsvFiles, jsonLines: readJsonLines, parquet: readParquet }[format](reader, files, land);
}

/** Makes the files of a source a view or a table in the scratch database of an embedded DuckDB. */
export async function openFile(reader: Reader, mode: 'stream' | 'land'): Promise<Relation> {
  const { request, session, scratch } = reader;
  const reading = await readFiles(reader, await findFiles(request), mode === 'land');
  const { relation, selected } = relationOf(request, reading, quoteName);
  const { table, sql } = scratch.newTable();
  const kind = mode === 'land' && !reading.landed ? 'table' : 'view';
  await session.execute(`create ${kind} ${sql} as select ${selected} from (${reading.select})`);
  return { ...relation, table };
}
