import type { CheckedSource } from '../../check/checked.ts';
import type { Seen, SeenColumn } from '../../check/drift.ts';
import { storedType } from '../../engine/duckdb/stored-type.ts';
import { locateHeader } from '../../engine/files/csv-layout.ts';
import { commonFormat, findFiles } from '../../engine/files/find-files.ts';
import { matchHeaders } from '../../engine/files/headers.ts';
import { readFiles } from '../../engine/files/open-file.ts';
import { describeAll } from '../../engine/files/parquet.ts';
import type { DataFile, Heading, Reader } from '../../engine/files/reading.ts';
import { readHead, textFile } from '../../engine/files/text-file.ts';
import { isBlank } from '../../model/blank-headers.ts';
import { groupBy } from '../../model/group-by.ts';
import type { Type } from '../../model/type.ts';

type Typed = Heading & { readonly engineTypes?: readonly string[] };

/** The reader of rows copies all of a file that is compressed or not in UTF-8. Here the head is enough. */
async function csvHeading(reader: Reader, file: DataFile): Promise<Heading> {
  const text = textFile(reader, file);
  const { header } = locateHeader(reader.request, text, await readHead(text));
  return matchHeaders(reader.request.columns, header.cells, file.name);
}

async function headingsOf(reader: Reader): Promise<readonly Typed[]> {
  const files = await findFiles(reader.request);
  const format = commonFormat(files);
  if (format === 'parquet')
    return (await describeAll(reader, files)).flatMap((group) =>
      group.files.map(({ name }) => ({ ...group, file: name })),
    );
  if (format !== 'csv') return (await readFiles(reader, files, false)).headings;
  const headings: Heading[] = [];
  for (const file of files) headings.push(await csvHeading(reader, file));
  return headings;
}

export async function seeFiles(source: CheckedSource, reader: Reader): Promise<Seen[]> {
  return seenIn(source, await headingsOf(reader), storedType);
}

/** The files of a source, with one entry for all that have the same columns. */
export function seenIn(source: CheckedSource, headings: readonly Typed[], typeOf: (spelling: string) => Type): Seen[] {
  const alike = groupBy(headings, ({ headers, engineTypes }) => JSON.stringify([headers, engineTypes]));
  return [...alike.values()].map(([{ file, headers, places, engineTypes }, ...others]) => {
    const columns = headers.map((name, place): SeenColumn => {
      const spelling = engineTypes?.[place];
      return spelling === undefined ? { name: name.trim() } : { name, spelling, type: typeOf(spelling) };
    });
    const matched = new Map(
      source.contract.flatMap(({ field }, index) => {
        const column = columns[places[index] ?? -1];
        return column ? [[field.name, column] as const] : [];
      }),
    );
    return {
      label: others.length === 0 ? file : `${file} (and ${others.length} more like it)`,
      columns: columns.filter(({ name }) => !isBlank(name)),
      matched,
      // In a file with no header, a cell that reads like a column's name makes its row the header.
      doubtful: !engineTypes && matched.size * 2 <= places.length && source.columns.some(({ pii }) => pii?.length),
    };
  });
}
