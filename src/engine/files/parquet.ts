import { MapwrightError, present } from '../../model/errors.ts';
import { groupBy } from '../../model/group-by.ts';
import { type Type, typeName, types, widestExact } from '../../model/type.ts';
import { storedColumn, storedType } from '../duckdb/stored-type.ts';
import { matchHeaders } from './headers.ts';
import { type DataFile, fileNameSql, type Heading, pathList, type Reader, type Reading, unionAll } from './reading.ts';

/** Files that have one schema. */
interface Group extends Heading {
  readonly files: readonly DataFile[];
  readonly engineTypes: readonly string[];
}

const readCall = (files: readonly DataFile[]) => `read_parquet(${pathList(files)}, hive_partitioning = false)`;

/** Sums up a file's rows of `parquet_schema`. */
export const wholeSchema =
  'list((name, type, repetition_type, num_children, converted_type, scale, precision, logical_type) order by column_id)';

/** Given several files, DuckDB would cast them all to the types of the first, rounding as it goes. */
async function groupBySchema({ session }: Reader, files: readonly DataFile[]): Promise<(readonly DataFile[])[]> {
  if (files.length === 1) return [files];
  const { rows } = await session.query(
    `select file_name, ${wholeSchema}::text
     from parquet_schema(${pathList(files)}) group by file_name`,
  );
  const schemas = new Map(rows.map(([path, schema]) => [path, schema]));
  return [...groupBy(files, ({ path }) => schemas.get(path) ?? path).values()];
}

async function describe({ session, request }: Reader, files: readonly DataFile[]): Promise<Group> {
  const { rows } = await session.query(`describe from ${readCall(files.slice(0, 1))}`);
  const headers = rows.map(([name]) => name ?? '');
  const heading = matchHeaders(request.columns, headers, present(files[0]).name);
  return { ...heading, files, engineTypes: rows.map(([, type]) => type ?? '') };
}

/** One type for a column across files: their own, an exact one that holds them all, or else text. */
export function commonType(engineTypes: readonly string[]): { readonly type: Type; readonly cast: string } {
  const found = [...new Set(engineTypes)].map(storedType);
  const [only = types.text] = found;
  const widened = engineTypes.some((spelling) => storedColumn('', spelling).widened);
  if (found.length <= 1) return { type: only, cast: widened || found.length === 0 ? `::${typeName(only)}` : '' };
  const type = widestExact(found) ?? types.text;
  return { type, cast: `::${typeName(type)}` };
}

export async function describeAll(reader: Reader, files: readonly DataFile[]): Promise<Group[]> {
  try {
    const groups: Group[] = [];
    for (const alike of await groupBySchema(reader, files)) groups.push(await describe(reader, alike));
    return groups;
  } catch (error) {
    if (!(error instanceof MapwrightError) || error.hint !== undefined) throw error;
    const file = files.find(({ path }) => error.message.includes(path));
    const name = file?.name ?? reader.request.settings.path.value;
    const cause = file ? error.message.replaceAll(file.path, file.name) : error.message;
    throw new MapwrightError(`${name} cannot be read as Parquet: ${cause}`, 'Check that the file was copied whole.');
  }
}

export async function readParquet(reader: Reader, files: readonly DataFile[]): Promise<Reading> {
  const groups = await describeAll(reader, files);
  const common = reader.request.columns.map((_, index) =>
    commonType(groups.flatMap(({ places, engineTypes }) => engineTypes[places[index] ?? -1] ?? [])),
  );
  const selects = groups.map((group) => {
    const columns = group.places.map(
      (place, index) => `${place === undefined ? 'null' : `c${place}`}${common[index]?.cast} as d${index}`,
    );
    columns.push(`${fileNameSql(group.files)} as _file`);
    if (reader.request.numbered) columns.push('file_row_number + 1 as _row');
    const renamed = group.headers.map((_, place) => `c${place}`).join(', ');
    return `select ${columns.join(', ')} from ${readCall(group.files)} as stored(${renamed})`;
  });
  return { select: unionAll(selects), headings: groups, types: common.map(({ type }) => type), nativeDates: true };
}
