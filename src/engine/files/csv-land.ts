import { MapwrightError, present } from '../../model/errors.ts';
import { groupBy } from '../../model/group-by.ts';
import { type CsvFile, normalise } from './csv-layout.ts';
import { findMalformed } from './csv-malformed.ts';
import { maxRowLength } from './csv-records.ts';
import { type CsvGroup, declaredCells, isDataRow, readCsv } from './csv-sql.ts';
import { fileNameSql, pathList, type Reader } from './reading.ts';
import { isReaderFailure } from './scratch.ts';
import { writeCopy } from './text-file.ts';

export interface LandedCsv {
  /** Selects the declared columns, `_file`, `_malformed` and `_line`. If numbered, `place` orders a file's rows. */
  readonly select: string;
  readonly malformed: boolean;
}

/** The byte positions of the rows that the engine rejected, by the file's index. */
type Rejects = ReadonlyMap<number, readonly number[]>;

const careful = [`max_line_size = ${maxRowLength * 3}`];

/** Rejects that may be the reader's own doing. It takes a change of line end after a quoted cell for a stray quote. */
const doubtful = "('LINE SIZE OVER MAXIMUM', 'INVALID STATE', 'UNQUOTED VALUE')";

/** Stores the regular rows. Returns nothing if the files need a careful second reading. */
async function storeRows(
  { session, request }: Reader,
  files: CsvGroup,
  table: string,
  options: readonly string[],
): Promise<Rejects | undefined> {
  // Threads that tolerate errors can each start inside a quoted cell, and make rows of its lines.
  const call = readCsv(files, ['store_rejects = true', 'parallel = false', ...options]);
  const place = 'row_number() over (partition by file_index order by ordinality)';
  const rows = request.numbered
    ? `(select *, file_index, ${files.length > 1 ? place : 'ordinality'} as place from ${call} with ordinality)`
    : call;
  const columns = [...declaredCells(files[0].layout), 'file_index', ...(request.numbered ? ['place'] : [])];
  try {
    await session.execute(
      `drop table if exists temp.reject_errors; drop table if exists temp.reject_scans;
       create or replace table ${table} as select ${columns.join(', ')} from ${rows} where ${isDataRow(files)}`,
    );
  } catch (error) {
    if (options !== careful && error instanceof MapwrightError && isReaderFailure(error.message)) return undefined;
    throw error;
  }
  const rejects = await session.query(
    `select file_id, min(line_byte_position), bool_or(error_type::text in ${doubtful})
     from temp.reject_errors group by file_id, line order by file_id, line`,
  );
  if (options !== careful && rejects.rows.some((row) => row[2] === 'true')) return undefined;
  const byFile = groupBy(rejects.rows, (row) => row[0] ?? '');
  return new Map([...byFile].map(([index, found]) => [Number(index), found.map((row) => Number(row[1]))]));
}

/** Stores the malformed rows among the rejected, and returns their table if there are any. */
async function storeMalformed(reader: Reader, files: CsvGroup, rejects: Rejects): Promise<string | undefined> {
  let count = 0;
  async function* jsonLines(): AsyncGenerator<string> {
    for (const [index, file] of files.entries()) {
      if (file.quotesChecked && !rejects.has(index)) continue;
      for await (const rows of findMalformed(file, rejects.get(index) ?? [])) {
        count += rows.length;
        yield rows.map((row) => `${JSON.stringify({ ...row, file_index: index })}\n`).join('');
      }
    }
  }
  const copy = await writeCopy(reader, files[0].name, jsonLines());
  if (count === 0) return undefined;
  const table = reader.scratch.newTable().sql;
  await reader.session.execute(
    `create table ${table} as from read_json(${pathList([copy])}, format = 'newline_delimited', hive_partitioning = false,
       columns = {text: 'varchar', line: 'bigint', after: 'bigint', file_index: 'bigint'})`,
  );
  return table;
}

async function normaliseAll(reader: Reader, [first, ...rest]: CsvGroup): Promise<CsvGroup> {
  const copies: [CsvFile, ...CsvFile[]] = [await normalise(reader, first)];
  for (const file of rest) copies.push(await normalise(reader, file));
  return copies;
}

/** Reads files into scratch tables, keeping the rows that cannot be split into cells. */
export async function landCsv(reader: Reader, given: CsvGroup): Promise<LandedCsv> {
  const table = reader.scratch.newTable().sql;
  let files = given;
  let rejects = await storeRows(reader, files, table, []);
  if (!rejects) {
    files = await normaliseAll(reader, files);
    rejects = present(await storeRows(reader, files, table, careful));
  }
  const malformed = await storeMalformed(reader, files, rejects);
  const { numbered } = reader.request;
  const file = `${fileNameSql(files)} as _file`;
  const regular = `select * exclude (file_index), ${file}, null::varchar as _malformed, null::bigint as _line from ${table}`;
  if (!malformed) return { select: regular, malformed: false };
  const irregular = `select ${file}, text as _malformed, line as _line${numbered ? ', after as place' : ''} from ${malformed}`;
  return { select: `${regular} union all by name ${irregular}`, malformed: true };
}
