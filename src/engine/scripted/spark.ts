import { accentForms, nameKey } from '../../model/names.ts';
import { types } from '../../model/type.ts';
import type { ScriptedFile } from '../../plan/scripts/build.ts';
import { spark } from '../../sql/spark/dialect.ts';
import { separatorsFor } from '../files/csv-layout.ts';
import type { Reading } from '../files/reading.ts';
import { clusterFormat } from '../spark/files/cluster.ts';
import {
  type ClusterSource,
  complaint,
  depthOf,
  fileNameSql,
  filesAt,
  isGlob,
  notAFolder,
  pathOf,
  refuseDeepGlob,
  text,
  viewOf,
} from '../spark/files/cluster-source.ts';
import { joinedRecords, repeatedHeader, withCells, withoutMark } from '../spark/files/csv-sql.ts';
import { exactValue, markedObject, objectsOf, provenance } from '../spark/files/json-lines.ts';
import { linesOf, nameKeySql, rowNumber } from '../spark/files/lines.ts';
import { isClutter, missesNone, refuseMaybeHidden } from '../spark/files/missed.ts';
import type { RequestedColumn } from '../warehouse.ts';

// `build` cannot see the files, so a script matches their headers itself, and needs every declared column.

type Scripted = Omit<Reading, 'headings'>;

/** Whether to read the file in the column `uri`. It fails if the path names a folder, or misses a file. */
function isWanted(source: ClusterSource): string {
  const depth = "regexp_count(regexp_replace(uri, '^[^/]*(//[^/]*)?', ''), '/[^/]')";
  const inPlace = `if(${depth} > ${depthOf(pathOf(source))}, raise_error(${text(`${pathOf(source)} names a folder. ${notAFolder}`)}), true)`;
  const proof = missesNone(source);
  return `if(${isClutter(source)}, false, ${inPlace})${proof ? `\n  and (${proof}) = 0` : ''}`;
}

const allLines = (source: ClusterSource) => linesOf(source, pathOf(source), '\n', isWanted(source));

/** The places, from 0, of the `names` that a column answers to: by its name before its label, and exactly before loosely. */
function placesOf({ name, label }: RequestedColumn, names: string): string {
  const wanted = label ? [name, label] : [name];
  const tests = [
    ...wanted.map((each) => `trim(${names}[at]) = ${text(each)}`),
    ...wanted.map((each) => `${nameKeySql(`${names}[at]`)} in (${accentForms(nameKey(each)).map(text)})`),
  ];
  const found = tests.map((test) => `filter(transform(${names}, (name, at) -> at), at -> ${test})`);
  return `get(filter(array(${found.join(', ')}), places -> size(places) > 0), 0)`;
}

const lacks = (source: ClusterSource, { name }: RequestedColumn, what: string) =>
  complaint(source, text(` ${what} \`${name}\`.`));

function scriptCsv(source: ClusterSource): Scripted {
  const { request } = source;
  const [separator = ','] = separatorsFor(request, { name: pathOf(source) }, { text: '' });
  const rows = withCells(source, joinedRecords(source, allLines(source), separator), separator);
  const places = request.columns.map((column) => {
    const found = placesOf(column, 'cells');
    return `if(size(${found}) = 1, ${found}[0], ${lacks(source, column, 'does not start with a row that has one header for')})`;
  });
  const inFile = 'over (partition by uri order by line rows unbounded preceding)';
  const repeats = `${withoutMark('cells[0]')} = ${withoutMark('header[0]')} and slice(cells, 2, size(cells)) = slice(header, 2, size(cells))`;
  const columns = request.columns.map((_, index) => `if(whole, cells[places[${index}]], null) as d${index}`);
  const select = `with placed as (select *, row_number() over (partition by uri order by line) as place from (${rows})),
  headed as (
    select *, first(cells) ${inFile} as header,
      first(if(place = 1, array(\n      ${places.join(',\n      ')}\n      ), null)) ${inFile} as places
    from placed
  )
  select ${columns.join(', ')},
    ${fileNameSql(source)} as _file, if(whole, null, text) as _malformed, if(whole, null, line) as _line, ${rowNumber}
  from (select *, cells is not null and size(cells) = size(header) as whole from headed)
  where case when places is null or place = 1 then false when whole and ${repeats} then if(size(cells) > 1, false, ${repeatedHeader(source)}) else true end`;
  return { select, cells: true, malformed: true };
}

function scriptJsonLines(source: ClusterSource): Scripted {
  const { columns } = source.request;
  const objects = objectsOf(source, allLines(source), true);
  const keys = columns.map((column, index) => `keys[get(${placesOf(column, 'keys')}, 0)] as k${index}`);
  const values = columns.map(
    (column, index) =>
      `if(count(k${index}) over (partition by uri) > 0, ${exactValue(source, `v${index}`)}, ${lacks(source, column, 'has no key')}) as d${index}`,
  );
  const each = (prefix: string) => columns.map((_, index) => prefix + index).join(', ');
  const select = `select ${[...values, ...provenance(source)].join(',\n    ')}
  from (select *, ${keys.join(',\n    ')} from (${objects}))
  lateral view outer json_tuple(${markedObject}, ${each('k')}) found as ${each('v')}`;
  return { select, malformed: true };
}

/** A Parquet file ends with its footer, the footer's length in four bytes, and four more. */
const footerLength = [0, 1, 2, 3]
  .map((at) => `int(conv(hex(substring(content, ${at - 8}, 1)), 16, 10)) * ${256 ** at}`)
  .join(' + ');

/** A footer lists a column as its repetition, the tag of the next field, the length of its name, and the name. */
function footerEntry({ name }: RequestedColumn): string {
  const bytes = [...Buffer.from(name)];
  const length = bytes.length < 128 ? [bytes.length] : [(bytes.length & 127) | 128, bytes.length >> 7];
  const spelt = [...length, ...bytes].map((byte) => `\\x${byte.toString(16).padStart(2, '0')}`);
  return String.raw`(?i)[\x00\x02\x04]\x18${spelt.join('')}`;
}

/** Spark reads NULL for a column that a file lacks. Where a file gives no value for one, its footer tells which it is. */
function haveAllColumns(source: ClusterSource, rows: string): string {
  const { columns } = source.request;
  const doubted = `select size from (${rows}) group by uri, size having ${columns.map((_, index) => `count(d${index}) = 0`).join(' or ')}`;
  // Only a test of its length keeps Spark from reading a whole file.
  const footers = `select _metadata.file_path as uri, decode(substring(content, -8 - (${footerLength})), 'ISO-8859-1') as footer
    from ${filesAt(pathOf(source), 'binaryFile')}
    where length <= (select coalesce(max(size), -1) from (${doubted}))`;
  const tests = columns.map(
    (column) => `when not footer rlike ${text(footerEntry(column))} then ${lacks(source, column, 'has no column')}`,
  );
  return `(select count(case\n    ${tests.join('\n    ')}\n    else 1 end) from (${footers})) >= 0`;
}

function scriptParquet(source: ClusterSource): Scripted {
  const { columns } = source.request;
  const values = columns.map(({ name }, index) => `string(${spark.identifier(name)}) as d${index}`);
  const rows = `select ${values.join(', ')}, _metadata.file_path as uri, _metadata.file_size as size, _metadata.row_index + 1 as _row from ${filesAt(pathOf(source), 'parquet', { mergeSchema: 'true' })}`;
  const tests = [isWanted(source), ...(isGlob(source) ? [haveAllColumns(source, rows)] : [])];
  return {
    select: `select *, ${fileNameSql(source)} as _file from (${rows}) where ${tests.join('\n  and ')}`,
    types: columns.map(() => types.unknown),
    nativeDates: true,
  };
}

/** How a script for Spark reads a path of the cluster. */
export function scriptClusterFile(source: ClusterSource): ScriptedFile {
  refuseDeepGlob(source);
  refuseMaybeHidden(source);
  const script = { csv: scriptCsv, jsonLines: scriptJsonLines, parquet: scriptParquet }[
    clusterFormat(source, [pathOf(source)])
  ];
  const { relation, create } = viewOf(source, { ...script(source), headings: [] });
  return {
    relation,
    open: `${create};\n`,
    close: `drop view ${source.name};\n`,
  };
}
