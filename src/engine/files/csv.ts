import { MapwrightError } from '../../model/errors.ts';
import { groupBy } from '../../model/group-by.ts';
import { landCsv } from './csv-land.ts';
import { type CsvFile, inspectCsv } from './csv-layout.ts';
import { type CsvGroup, declaredCells, isDataRow, readCsv } from './csv-sql.ts';
import { type DataFile, fileNameSql, type Reader, type Reading, unionAll } from './reading.ts';
import { isReaderFailure } from './scratch.ts';
import { textFile } from './text-file.ts';

function streamed({ request }: Reader, files: CsvGroup): string {
  const columns = [...declaredCells(files[0].layout), `${fileNameSql(files)} as _file`];
  const ordinal = request.numbered && files.length > 1;
  // Over one file the numbers stream with the rows, and nothing is sorted.
  const window = ordinal ? 'partition by file_index order by ordinality' : '';
  if (request.numbered) columns.push(`row_number() over (${window}) as _row`);
  return `select ${columns.join(', ')} from ${readCsv(files)}${ordinal ? ' with ordinality' : ''} where ${isDataRow(files)}`;
}

type Landed = Pick<Reading, 'select' | 'malformed'>;

/** Stores what a stream would give, which is quickest. Returns nothing at the first irregular row. */
async function landRegular({ session, scratch }: Reader, select: string): Promise<Landed | undefined> {
  const table = scratch.newTable().sql;
  try {
    await session.execute(`create table ${table} as ${select}`);
    return { select: `from ${table}` };
  } catch (error) {
    if (error instanceof MapwrightError && isReaderFailure(error.message)) return undefined;
    throw error;
  }
}

async function landIrregular(reader: Reader, groups: readonly CsvGroup[]): Promise<Landed> {
  const parts = [];
  for (const group of groups) parts.push(await landCsv(reader, group));
  const rows = unionAll(parts.map(({ select }) => select));
  const number = 'row_number() over (partition by _file order by place, _line nulls first)';
  return {
    select: reader.request.numbered ? `select *, ${number} as _row from (${rows})` : rows,
    malformed: parts.some(({ malformed }) => malformed),
  };
}

export async function readCsvFiles(reader: Reader, found: readonly DataFile[], land: boolean): Promise<Reading> {
  const files: CsvFile[] = [];
  for (const file of found) files.push(await inspectCsv(reader, textFile(reader, file)));
  const groups = [...groupBy(files, (file) => (file.quotesChecked ? JSON.stringify(file.layout) : file.path)).values()];
  const headings = groups.map(([{ name, layout }]) => ({ file: name, headers: layout.headers, places: layout.places }));
  const select = unionAll(groups.map((group) => streamed(reader, group)));
  if (land) {
    const landed = (await landRegular(reader, select)) ?? (await landIrregular(reader, groups));
    return { ...landed, headings, cells: true, landed: true };
  }
  for (const { path } of files) reader.scratch.noteStreamed(path);
  return { select, headings, cells: true };
}
