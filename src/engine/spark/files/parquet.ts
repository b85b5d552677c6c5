import { groupBy } from '../../../model/group-by.ts';
import { type Type, types, widestExact } from '../../../model/type.ts';
import { spark } from '../../../sql/spark/dialect.ts';
import { matchHeaders } from '../../files/headers.ts';
import { type Reading, unionAll } from '../../files/reading.ts';
import { storedColumn } from '../stored-type.ts';
import { askEach } from '../tables.ts';
import { type ClusterReader, fileName, fileNameSql, filesAt, globOf, unreadable } from './cluster-source.ts';

/** Given several files, Spark takes the columns of one, and reads NULL where another lacks them. */
async function describeEach(reader: ClusterReader, uris: readonly string[]) {
  const described = await askEach(uris, async (uri) => {
    const file = fileName(reader, uri);
    const { rows } = await reader.session.query(`describe select * from ${filesAt(globOf(reader, [uri]), 'parquet')}`);
    const heading = matchHeaders(
      reader.request.columns,
      rows.map(([name]) => name ?? ''),
      file,
    );
    return { ...heading, uri, engineTypes: rows.map(([, type]) => type ?? '') };
  });
  return [...groupBy(described, ({ headers, engineTypes }) => JSON.stringify([headers, engineTypes])).values()];
}

/** One type for a column across files: their own, or an exact one that holds them all. */
function commonType(reader: ClusterReader, column: string, spellings: readonly string[]): Type {
  const distinct = [...new Set(spellings)];
  const found = distinct.map((spelling) => storedColumn(column, spelling).type);
  const type = found.length <= 1 ? (found[0] ?? types.text) : widestExact(found);
  if (type) return type;
  throw unreadable(
    reader,
    `\`${column}\` is ${distinct.join(' in some files and ')} in others`,
    'Narrow the glob, and `union` a second source for the rest.',
  );
}

export async function inspectParquet(reader: ClusterReader, uris: readonly string[]) {
  const groups = await describeEach(reader, uris);
  const headings = groups.map(([first]) => first);
  async function read(): Promise<Reading> {
    const common = reader.request.columns.map(({ name }, index) =>
      commonType(
        reader,
        name,
        headings.flatMap(({ places, engineTypes }) => engineTypes[places[index] ?? -1] ?? []),
      ),
    );
    const selects = groups.map((files) => {
      const [{ headers, places }] = files;
      const table = filesAt(
        globOf(
          reader,
          files.map(({ uri }) => uri),
        ),
        'parquet',
      );
      const values = common.map((type, index) => {
        const header = headers[places[index] ?? -1];
        const value = header === undefined ? 'null' : spark.identifier(header);
        return `${type.kind === 'unknown' ? value : `cast(${value} as ${spark.type(type)})`} as d${index}`;
      });
      const rowsOfAll = `select ${values.join(', ')}, _metadata.file_path as uri, _metadata.row_index + 1 as _row from ${table}`;
      return `select *, ${fileNameSql(reader)} as _file from (${rowsOfAll})`;
    });
    return { select: unionAll(selects), headings, types: common, nativeDates: true };
  }
  return { headings, read };
}
