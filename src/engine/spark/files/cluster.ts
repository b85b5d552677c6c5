import { DataError, MapwrightError } from '../../../model/errors.ts';
import type { FileFormat } from '../../../model/file-format.ts';
import type { Relation } from '../../../model/stored.ts';
import { commonFormat } from '../../files/find-files.ts';
import type { Heading, Reading } from '../../files/reading.ts';
import { NotFound } from '../engine-error.ts';
import {
  type ClusterReader,
  type ClusterSource,
  depthOf,
  fileName,
  notAFolder,
  pathOf,
  refuseDeepGlob,
  unreadable,
  viewOf,
} from './cluster-source.ts';
import { inspectCsv } from './csv.ts';
import { inspectJsonLines } from './json-lines.ts';
import { listing, missesNone, refuseHidden } from './missed.ts';
import { inspectParquet } from './parquet.ts';

interface Inspected {
  readonly headings: readonly Heading[];
  read(): Promise<Reading>;
}

export function clusterFormat(source: ClusterSource, names: readonly string[]): Exclude<FileFormat, 'workbook'> {
  const format = commonFormat(names.map((name) => ({ name })));
  if (format !== 'workbook') return format;
  throw unreadable(source, 'it is a workbook', 'Save it as CSV, or give a local path.');
}

async function listFiles(reader: ClusterReader): Promise<string[]> {
  const path = pathOf(reader);
  const { rows } = await reader.session.query(`${listing(reader)} order by 1`).catch((error) => {
    if (error instanceof NotFound)
      throw new NotFound(`No file matches ${path}.`, `Check \`file\` of ${reader.request.source}.`);
    throw error instanceof MapwrightError && !error.hint
      ? unreadable(
          reader,
          error.message.replace(/\.$/, ''),
          'The cluster needs the connector and the keys for this path.',
        )
      : error;
  });
  const uris = rows.map(([uri]) => uri ?? '');
  if (uris.length === 0)
    throw unreadable(reader, 'it is empty, or its name starts with `_` or `.`', 'Spark passes over such files.');
  if (uris.some((uri) => depthOf(uri) > depthOf(path))) throw unreadable(reader, 'it names a folder', notAFolder);
  await refuseHidden(reader, uris);
  const proof = missesNone(reader);
  // The names of files are not personal, so this message is never withheld.
  if (proof)
    await reader.session
      .query(proof)
      .catch((error) => Promise.reject(error instanceof DataError ? new MapwrightError(error.message) : error));
  return uris;
}

/** Finds the files and their headers. No row leaves the cluster but the first few of a CSV file. */
export async function inspectOnCluster(reader: ClusterReader): Promise<Inspected> {
  refuseDeepGlob(reader);
  const uris = await listFiles(reader);
  const format = clusterFormat(
    reader,
    uris.map((uri) => fileName(reader, uri)),
  );
  return { csv: inspectCsv, jsonLines: inspectJsonLines, parquet: inspectParquet }[format](reader, uris);
}

export async function openOnCluster(reader: ClusterReader): Promise<Relation> {
  const { relation, create } = viewOf(reader, await (await inspectOnCluster(reader)).read());
  await reader.session.execute(create);
  return relation;
}
