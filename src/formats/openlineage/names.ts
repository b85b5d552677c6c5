import type { CheckedDataset } from '../../check/checked.ts';
import { isStored } from '../../check/inputs.ts';
import { isClusterPath } from '../../model/cluster-path.ts';
import type { Placement } from '../../model/placement.ts';

/** What identifies a dataset or a job. */
export interface Named {
  readonly namespace: string;
  readonly name: string;
}

/** Where a project's datasets are. */
export interface Whereabouts {
  /** Such as `postgres://HOST:PORT`. */
  readonly namespace: string;
  readonly database: string;
  readonly place: Placement;
  /** The absolute form of a path in the project. */
  readonly absolute: (path: string) => string;
}

/** Whether events name what it reads in its place. A query that names no dataset is as far as lineage goes. */
export const isSeenThrough = (dataset: CheckedDataset): boolean =>
  dataset.kind === 'target' ? !isStored(dataset) : dataset.sql !== undefined && dataset.reads.length > 0;

function clusterFileName(path: string): Named {
  const [, scheme = 'file', authority, name = ''] = /^(?:([^:/]+):(?:\/\/([^/]*))?)?(.*)$/s.exec(path) ?? [];
  const system = scheme.toLowerCase().replace(/^s3[an]$/, 's3');
  if (!authority) return { namespace: system, name };
  // A store of objects has keys, which start with no slash.
  return { namespace: `${system}://${authority}`, name: /^(?:s3|gs|wasbs?)$/.test(system) ? name.slice(1) : name };
}

/** By https://openlineage.io/docs/spec/naming, so that other tools' events about the same table meet ours. */
export function datasetName(dataset: CheckedDataset, { namespace, database, place, absolute }: Whereabouts): Named {
  const { file, sql } = dataset.kind === 'source' ? dataset.definition : {};
  if (file && isClusterPath(file.path.value)) return clusterFileName(file.path.value);
  if (file) return { namespace: 'file', name: absolute(file.path.value) + (file.sheet ? `#${file.sheet.value}` : '') };
  const { schema, name } = place(dataset.name);
  return { namespace: sql ? 'inmemory://' : namespace, name: `${database}.${schema}.${name}` };
}
