import { MapwrightError } from '../../../model/errors.ts';
import { hasWildcard } from '../../../model/file-format.ts';
import type { Relation } from '../../../model/stored.ts';
import { spark } from '../../../sql/spark/dialect.ts';
import type { Reading } from '../../files/reading.ts';
import { relationOf } from '../../files/relation.ts';
import type { FileRequest } from '../../warehouse.ts';
import type { SparkSession } from '../session.ts';

/** Files that the cluster reads, through a view of this name. */
export interface ClusterSource {
  readonly request: FileRequest;
  readonly name: string;
}

export interface ClusterReader extends ClusterSource {
  readonly session: SparkSession;
}

export const { text } = spark;

const root = /^(?:[a-z][a-z\d+.-]+:(?:\/\/[^/]*)?)?/i;

export const pathOf = ({ request }: ClusterSource) => request.settings.path.value;

export const isGlob = (source: ClusterSource) => hasWildcard(pathOf(source));

export const depthOf = (path: string) => path.replace(root, '').split('/').filter(Boolean).length;

export function unreadable(source: ClusterSource, cause: string, hint: string): MapwrightError {
  return new MapwrightError(
    `Spark cannot read ${pathOf(source)}, the file of ${source.request.source}: ${cause}.`,
    hint,
  );
}

export function refuseDeepGlob(source: ClusterSource): void {
  if (pathOf(source).includes('**'))
    throw unreadable(source, 'it takes `**` for `*`', 'Write one `*/` for each level of folders.');
}

/** A file as Spark spells it, as the source spells it. */
export const fileName = (source: ClusterSource, uri: string) =>
  root.exec(pathOf(source))?.[0] + decodeURIComponent(uri.replace(root, ''));

/** The same in SQL, for the column `uri`. */
export function fileNameSql(source: ClusterSource): string {
  if (!isGlob(source)) return text(pathOf(source));
  const rest = `regexp_replace(uri, '^[^/]*(//[^/]*)?', '')`;
  return `concat(${text(root.exec(pathOf(source))?.[0] ?? '')}, url_decode(replace(${rest}, '+', '%2B')))`;
}

/** Raises an error that starts with the name of the row's file. */
export const complaint = (source: ClusterSource, ...parts: string[]) =>
  `raise_error(concat(${[fileNameSql(source), ...parts].join(', ')}))`;

export const notAFolder = 'To read the files in a folder, write a glob that names them, such as FOLDER/*.csv.';

/**
 * The files as a table with `_metadata`, which a view of them would hide. Without `recursiveFileLookup`, folders such
 * as day=1 would become columns.
 */
export function filesAt(path: string, format: string, options: Record<string, string> = {}): string {
  const all = { ...options, recursiveFileLookup: 'true', ignoreCorruptFiles: 'false', ignoreMissingFiles: 'false' };
  const spelt = Object.entries(all).map(([key, value]) => `${key} = ${text(value)}`);
  return `${format}.${spark.identifier(path)} with (${spelt.join(', ')})`;
}

/** A glob that matches these files and no others, so that one that arrives later is not read unseen. */
export function globOf(source: ClusterSource, uris: readonly string[]): string {
  const paths = uris.map((uri) => decodeURIComponent(uri.replace(root, '')).replace(/[*?[\]{},\\]/g, '\\$&'));
  return (
    root.exec(pathOf(source))?.[0] + (paths.length === 1 ? paths.join('') : `/{${paths.map((path) => path.slice(1))}}`)
  );
}

/** The relation of a reading, and the statement that creates it. */
export function viewOf({ request, name }: ClusterSource, reading: Reading): { relation: Relation; create: string } {
  const { relation, selected } = relationOf(request, reading, spark.identifier);
  return {
    relation: { ...relation, table: { name } },
    create: `create or replace temporary view ${name} as\nselect ${selected} from (\n${reading.select}\n)`,
  };
}
