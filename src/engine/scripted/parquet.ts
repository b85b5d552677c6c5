import { types } from '../../model/type.ts';
import { commonType, describeAll, wholeSchema } from '../files/parquet.ts';
import { duckDbFileName, duckDbFiles, named, type ScriptedReading, type Scripting, unscriptable } from './reading.ts';

export async function scriptParquet(scripting: Scripting): Promise<ScriptedReading> {
  const { dialect, files, path, isGlob } = scripting;
  if (dialect.name !== 'duckdb') throw unscriptable(scripting, 'it is Parquet', 'Save it as CSV');
  const [group, another] = files.length > 0 ? await describeAll(scripting, files) : [];
  if (!group) throw unscriptable(scripting, 'it is not there to tell its types', 'Put a file with its schema there');
  if (another) throw unscriptable(scripting, 'its files differ in schema', 'Give them one schema');
  const { headers, places, engineTypes } = group;
  const { argument, wanted } = duckDbFiles(scripting);
  const call = `read_parquet(${argument}, hive_partitioning = false)`;
  const common = places.map((place) =>
    place === undefined ? undefined : commonType(engineTypes.slice(place, place + 1)),
  );
  const expected = headers.map((header, place) => dialect.text(`${header} ${engineTypes[place]}`));

  const changed = `${path} does not have the columns that this script was built for. Mend the file, or build again.`;
  const queries = [
    named(
      'verified',
      `select case when list(column_name || ' ' || column_type) = [${expected.join(', ')}]`,
      // Given several files, DuckDB would cast them all to the types of the first.
      ...(isGlob
        ? [
            `  and (select count(distinct fields) from (select ${wholeSchema} as fields from parquet_schema(${argument}) group by file_name)) = 1`,
          ]
        : []),
      `  then true else error(${dialect.text(changed)}) end`,
      `from (describe from ${call})`,
    ),
    named(
      'parsed',
      'select',
      ...places.map((place, index) =>
        place === undefined ? `  cast(null as text) as d${index},` : `  c${place}${common[index]?.cast} as d${index},`,
      ),
      `  ${duckDbFileName(scripting)} as _file, file_row_number + 1 as _row`,
      `from ${call} as stored(${headers.map((_, place) => `c${place}`).join(', ')})`,
      ...(isGlob ? [`where ${wanted}`] : []),
    ),
  ];
  return {
    queries,
    headings: [group],
    types: common.map((each) => each?.type ?? types.text),
    nativeDates: true,
    proof: '(from verified)',
  };
}
