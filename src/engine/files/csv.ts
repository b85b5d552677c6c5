import { landCsv } from './csv-land.ts';
import { type CsvFile, inspectCsv } from './csv-layout.ts';
import { type CsvGroup, declaredCells, isDataRow, readCsv } from './csv-sql.ts';
import { type DataFile, fileName, groupBy, type Reader, type Reading, unionAll } from './reading.ts';
import { textFile } from './text-file.ts';

function streamed({ request, scratch }: Reader, files: CsvGroup): string {
  for (const { path } of files) scratch.noteStreamed(path);
  const columns = [...declaredCells(files[0].layout), `${fileName(files)} as _file`];
  const ordinal = request.numbered && files.length > 1;
  // Over one file the numbers stream with the rows, and nothing is sorted.
  const window = ordinal ? 'partition by file_index order by ordinality' : '';
  if (request.numbered) columns.push(`row_number() over (${window}) as _row`);
  return `select ${columns.join(', ')} from ${readCsv(files)}${ordinal ? ' with ordinality' : ''} where ${isDataRow(files)}`;
}

async function landed(reader: Reader, groups: readonly CsvGroup[]): Promise<Pick<Reading, 'select' | 'malformed'>> {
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
  const groups = [...groupBy(files, ({ layout }) => JSON.stringify(layout)).values()];
  const headings = groups.map(([{ name, layout }]) => ({ file: name, headers: layout.headers, places: layout.places }));
  if (land) return { ...(await landed(reader, groups)), headings, cells: true, landed: true };
  return { select: unionAll(groups.map((group) => streamed(reader, group))), headings, cells: true };
}
