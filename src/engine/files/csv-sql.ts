import { quoteText } from '../../sql/duckdb/quote.ts';
import type { CsvFile, Layout } from './csv-layout.ts';
import { emptyMark } from './csv-records.ts';
import { pathList } from './reading.ts';

/** Files that have one layout. */
export type CsvGroup = readonly [CsvFile, ...CsvFile[]];

const lineEndOptions: Readonly<Record<string, string>> = { '\n': '\\n', '\r\n': '\\r\\n', '\r': '\\r' };

const cellNames = ({ width }: Layout) => Array.from({ length: width }, (_, place) => `c${place}`);

/** A call of DuckDB's CSV reader that gives each cell as it was written, in columns `c0`, `c1`, … */
export function readCsv(files: CsvGroup, moreOptions: readonly string[] = []): string {
  const { layout } = files[0];
  // Past the last header only an empty cell can be cast, so the reader rejects a row that has a value there.
  const blank = `enum('', ' '${layout.tellsEmpty ? `, '${emptyMark}'` : ''})`;
  const columns = cellNames(layout).map(
    (name, place) => `${name}: ${quoteText(place < layout.headers.length ? 'varchar' : blank)}`,
  );
  const options = [
    `columns = {${columns.join(', ')}}`,
    `delim = ${quoteText(layout.separator)}`,
    `new_line = '${lineEndOptions[layout.lineEnd]}'`,
    `skip = ${layout.skip}`,
    `auto_detect = false, header = false, hive_partitioning = false, compression = 'none', quote = '"', escape = '"'`,
    // The reader forgives extra cells that are NULL, as in `1,Smith, John,`. No unquoted cell is a line end.
    'nullstr = chr(10), allow_quoted_nulls = false',
    ...moreOptions,
  ];
  return `read_csv(${pathList(files)}, ${options.join(', ')})`;
}

/** True unless a row is blank or repeats the header, as happens where files were joined end to end. */
export function isDataRow(files: CsvGroup): string {
  const { layout } = files[0];
  const cells = cellNames(layout);
  const headers = layout.headers.slice(0, layout.width);
  // Naming every cell also makes the reader check the encoding of those that nothing else reads.
  const filled = `regexp_matches(concat(${cells.join(', ')}), '[^\\s\\x{A0}\\x{1A}]')`;
  const asSaved = (place: number) => (layout.tellsEmpty ? `replace(c${place}, '${emptyMark}', '')` : `c${place}`);
  const repeats = headers.map((header, place) =>
    place === 0
      ? `trim(${asSaved(0)}, chr(65279) || '" ') = ${quoteText(header.replace(/^[" ]+|[" ]+$/g, ''))}`
      : `${asSaved(place)} = ${quoteText(header)}`,
  );
  const lone = `${files[0].name}${files.length > 1 ? ', or a later file of its glob,' : ''} repeats its header, \`${headers[0]}\`, among its rows. Remove that line, or rename the header if it is a value.`;
  const repeated = headers.length > 1 ? 'false' : `error(${quoteText(lone)})`;
  // Two comparisons settle nearly every row: it starts with a visible character, and differs from the header.
  const probe = headers.length > 1 ? 1 : 0;
  const quick = `c0 >= '!' and c0 < chr(160) and c${probe} <> ${quoteText(headers[probe] ?? '')}`;
  return `case when ${quick} then true when ${repeats.join(' and ')} then ${repeated} else ${filled} end`;
}

/** The declared columns, as `d0`, `d1`, … */
export function declaredCells({ places, tellsEmpty }: Layout): string[] {
  const cell = (name: string) =>
    tellsEmpty ? `case when ${name} = '${emptyMark}' then '' when ${name} <> '' then ${name} end` : name;
  return places.map((place, index) => `${place === undefined ? 'null::varchar' : cell(`c${place}`)} as d${index}`);
}
