import { MapwrightError } from '../../model/errors.ts';
import { groupBy } from '../../model/group-by.ts';
import { nameKey } from '../../model/names.ts';
import { quoteText } from '../../sql/duckdb/quote.ts';
import type { FileRequest } from '../warehouse.ts';
import { maxRowLength, rowTooLong } from './csv-records.ts';
import { matchHeaders } from './headers.ts';
import { exactValue, withNumbersAsText } from './json-numbers.ts';
import { type DataFile, fileNameSql, type Heading, pathList, type Reader, type Reading, unionAll } from './reading.ts';
import { isReaderFailure } from './scratch.ts';
import { countLineEnds, decode, readHead, type TextFile, textFile, writeCopy } from './text-file.ts';

/** Copies a file in UTF-8 with LF line ends. */
function normalise(reader: Reader, file: TextFile): Promise<TextFile> {
  async function* pieces(): AsyncGenerator<string> {
    let afterReturn = false;
    let [line, length] = [1, 0];
    for await (const { text } of decode(file)) {
      const piece = (afterReturn ? text.replace(/^\n/, '') : text).replace(/\r\n?/g, '\n');
      const ends = countLineEnds(piece);
      line += ends;
      length = ends > 0 ? piece.length - piece.lastIndexOf('\n') : length + piece.length;
      if (length > maxRowLength) throw rowTooLong(file.name, line);
      yield piece;
      afterReturn = text.endsWith('\r');
    }
  }
  return writeCopy(reader, file.name, pieces());
}

async function inspect(reader: Reader, file: TextFile): Promise<TextFile> {
  const { text, native } = await readHead(file);
  if (text.trim() === '') throw new MapwrightError(`${file.name} is empty.`, 'JSON Lines has one object on each line.');
  if (/^\s*(\[|\{[ \t]*[\r\n])/.test(text)) throw notJsonLines(file);
  return native ? file : normalise(reader, file);
}

export function notJsonLines(file: Pick<DataFile, 'name'>): MapwrightError {
  return new MapwrightError(
    `${file.name} is not JSON Lines, which has one whole object on each line.`,
    "`jq -c '.[]'` turns an array into JSON Lines, and `jq -c .` does so for indented objects.",
  );
}

export const objectKeys = "case when regexp_matches(text, '^\\s*\\{') and json_valid(text) then json_keys(text) end";
export const isFilledLine = "regexp_matches(text, '[^\\s\\x{1A}]')";
export const uniqueKeys = 'if(list_unique(keys) = len(keys), keys, null)';

/** Stores each line that is not blank, with its keys if it is one object that repeats no key. */
function storeLines({ session }: Reader, files: readonly DataFile[], table: string): Promise<void> {
  // DuckDB's JSON reader keeps neither a broken line nor its number. No JSON holds this separator.
  const lines = `read_csv(${pathList(files)}, columns = {text: 'varchar'}, delim = chr(31) || chr(30), quote = '', escape = '',
    auto_detect = false, header = false, hive_partitioning = false, compression = 'none', max_line_size = ${maxRowLength})`;
  const line = files.length > 1 ? 'row_number() over (partition by file_index order by ordinality)' : 'ordinality';
  return session.execute(
    `create or replace table ${table} as
     select file_index, line, text, ${uniqueKeys} as keys
     from (
       select *, ${objectKeys} as keys
       from (select file_index, ${line} as line, ltrim(text, chr(65279)) as text from ${lines} with ordinality)
       where ${isFilledLine}
     )`,
  );
}

/** For each declared column, the key that matches it best, then other spellings of that key which other rows use. */
export function spellingsOf({ headers, places }: Heading): string[][] {
  const spare = headers.filter((_, place) => !places.includes(place));
  return places.map((place) => {
    const key = headers[place ?? -1];
    return key === undefined ? [] : [key, ...spare.filter((other) => nameKey(other) === nameKey(key))];
  });
}

export function selectValues(request: FileRequest, spellings: readonly string[][], rows: string): string {
  const keys = spellings.flat();
  const pointers = keys.map((key) => quoteText(`/${key.replaceAll('~', '~0').replaceAll('/', '~1')}`));
  const found = (key: string) => `found[${keys.indexOf(key) + 1}]`;
  const columns = spellings.map((choices, index) => {
    const branches = choices.map((key) => `when list_contains(keys, ${quoteText(key)}) then ${found(key)}`);
    const value = choices.length > 1 ? `case ${branches.join(' ')} end` : choices.map(found).join('');
    return `${value ? exactValue(value, request.decimal) : 'null::varchar'} as d${index}`;
  });
  const object = withNumbersAsText('if(keys is null, null, text)');
  const values = keys.length > 0 ? `json_extract_string(${object}, [${pointers.join(', ')}])` : 'null';
  return `select ${columns.join(', ')}, file_index, line, if(keys is null, text, null) as _malformed
    from (select *, ${values} as found from ${rows})`;
}

/** JSON Lines is always landed, because any line may bring a key that no line before it had. */
export async function readJsonLines(reader: Reader, found: readonly DataFile[]): Promise<Reading> {
  const { session, scratch, request } = reader;
  const files: TextFile[] = [];
  for (const file of found) files.push(await inspect(reader, textFile(reader, file)));
  const lines = scratch.newTable().sql;
  try {
    await storeLines(reader, files, lines);
  } catch (error) {
    if (!(error instanceof MapwrightError) || !isReaderFailure(error.message)) throw error;
    const copies: TextFile[] = [];
    for (const file of files) copies.push(await normalise(reader, file));
    await storeLines(reader, copies, lines);
  }

  const shapes = await session.query(
    `select file_index, to_json(keys) from ${lines} group by file_index, keys order by min(line)`,
  );
  const shapesByFile = groupBy(shapes.rows, ([index]) => index ?? '');
  const headings = files.map((file, index) => {
    const objects = shapesByFile.get(String(index))?.flatMap(([, keys]) => keys ?? []) ?? [];
    if (objects.length === 0) throw notJsonLines(file);
    return matchHeaders(
      request.columns,
      [...new Set(objects.flatMap((keys): string[] => JSON.parse(keys)))],
      file.name,
    );
  });

  const spelt = headings.map((heading, index) => ({ index, spellings: spellingsOf(heading) }));
  const selects = [...groupBy(spelt, ({ spellings }) => JSON.stringify(spellings)).values()].map((alike) => {
    const rows = `${lines} where file_index in (${alike.map(({ index }) => index).join(', ')})`;
    return selectValues(request, alike[0].spellings, rows);
  });
  const table = scratch.newTable().sql;
  const number = request.numbered ? ', row_number() over (partition by file_index order by line) as _row' : '';
  await session.execute(`create table ${table} as select *${number} from (${unionAll(selects)}); drop table ${lines}`);
  return {
    select: `select *, ${fileNameSql(files)} as _file, if(_malformed is null, null, line) as _line from ${table}`,
    headings,
    malformed: shapes.rows.some(([, keys]) => keys === null),
    landed: true,
  };
}
