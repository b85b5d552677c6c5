import { statSync } from 'node:fs';
import { MapwrightError } from '../../../model/errors.ts';
import type { Relation, StoredColumn } from '../../../model/stored.ts';
import { isDated, isReadAsText, types } from '../../../model/type.ts';
import { isOrdinary } from '../../../rule/convert/ordinary.ts';
import { toText } from '../../../rule/convert/to-text.ts';
import { column, form, select, TRUE, table } from '../../../sql/build.ts';
import { duckdb } from '../../../sql/duckdb/dialect.ts';
import { printerFor } from '../../../sql/print.ts';
import { spark } from '../../../sql/spark/dialect.ts';
import type { Sql } from '../../../sql/tree.ts';
import { findFiles } from '../../files/find-files.ts';
import { provenanceOf } from '../../files/provenance.ts';
import type { Cell, FileRequest, Session, Warehouse } from '../../warehouse.ts';
import { arrowOf } from '../cells.ts';
import type { SparkSession } from '../session.ts';

/** Every row passes through the memory of Spark's driver. */
const limitMegabytes = 256;
const limitBytes = limitMegabytes * 2 ** 20;
/** Far below the 128 MB that Spark takes in one message, whatever the characters. */
const partCharacters = 8 * 2 ** 20;
/** Where each cell starts. */
const bytesPerCell = 4;

interface SentColumn extends StoredColumn {
  /** In DuckDB. */
  readonly value: Sql;
}

const printer = printerFor(duckdb);

/** DuckDB's client drops a U+FEFF from the start of a text, so each text travels behind one more character. */
const shielded = (value: Sql) => form("'.' || $1", value);

function tooLarge({ settings }: FileRequest): MapwrightError {
  return new MapwrightError(
    `${settings.path.value} holds more than the ${limitMegabytes} MB that are uploaded to Spark for one source.`,
    'Put the files where the cluster reads them, and give that path in `file`, such as s3a://bucket/orders/*.csv.',
  );
}

/** What Spark has no type for, and a column of dates with one that engines spell apart, goes as text. */
async function sentColumn(parser: Session, parsed: Relation, { name, type }: StoredColumn): Promise<SentColumn> {
  const value = column(name);
  const asText = { name, type: type.kind === 'unknown' ? type : types.text, value: toText(value, type) };
  if (type.kind === 'unknown' || type.kind === 'time') return asText;
  if (!isDated(type)) return { name, type, value };
  const holds = form('bool_and($1)', isOrdinary(value, type, duckdb.can) ?? TRUE);
  const { rows } = await parser.query(
    printer.statement(select([{ sql: holds, as: 'holds' }], { from: table(parsed.table) })),
  );
  return rows[0]?.[0] === 'false' ? asText : { name, type, value };
}

/** Sends the rows as text, in parts that the executors keep, and gives the names of the parts. */
async function sendParts(
  request: FileRequest,
  batches: ReturnType<Session['browse']>,
  reader: SparkSession,
  to: string,
) {
  const parts: string[] = [];
  let rows: (readonly Cell[])[] = [];
  let [size, total, width] = [0, 0, 0];
  const send = async () => {
    const name = `${to}_${parts.length + 1}`;
    parts.push(name);
    await reader.temporary.create(name, { local: { arrow: arrowOf(rows, width) } }, rows.length);
    [rows, size] = [[], 0];
  };
  for await (const batch of batches) {
    width = batch.columns.length;
    for (const row of batch.rows) {
      const length = row.reduce((sum, cell) => sum + (cell?.length ?? 0), 0);
      rows.push(row);
      size += length + width * bytesPerCell;
      total += length - (row[0]?.length ?? 0);
      if (total > limitBytes) throw tooLarge(request);
      if (size > partCharacters) await send();
    }
  }
  if (rows.length > 0 || parts.length === 0) await send();
  return parts;
}

/** Brings local files into temporary tables. An embedded DuckDB parses them, as it does for every engine. */
export async function upload(
  embedded: Warehouse,
  request: FileRequest,
  reader: SparkSession,
  to: string,
): Promise<Relation> {
  const files = await findFiles(request);
  if (files.reduce((sum, { path }) => sum + statSync(path).size, 0) > limitBytes) throw tooLarge(request);
  const parser = await embedded.connect();
  reader.helpers.add(parser);
  try {
    const parsed = await embedded.openFile(request, 'land', parser);
    const declared = new Map<string, SentColumn>();
    for (const [key, found] of parsed.columns) declared.set(key, await sentColumn(parser, parsed, found));
    // The name of the file comes first, and does not count towards the limit.
    const columns = [...provenanceOf(request, parsed.malformed === true), ...declared.values()];
    const values = columns.map(({ value, type }, place) => ({
      sql: isReadAsText(type) ? shielded(value) : value,
      as: `c${place}`,
    }));
    const batches = parser.browse(printer.statement(select(values, { from: table(parsed.table) })));
    const parts = await sendParts(request, batches, reader, to);
    const typed = columns.map(({ name, type }, place) => {
      const value = isReadAsText(type) ? `substr(c${place}, 2)` : `cast(c${place} as ${spark.type(type)})`;
      return `${value} as ${spark.identifier(name)}`;
    });
    const all = parts.map((part) => `select * from ${part}`).join(' union all ');
    await reader.execute(`create or replace temporary view ${to} as select ${typed.join(', ')} from (${all})`);
    return {
      ...parsed,
      table: { name: to },
      columns: new Map([...declared].map(([key, { name, type }]) => [key, { name, type }])),
    };
  } finally {
    reader.helpers.delete(parser);
    await parser.close();
  }
}
