import { existsSync } from 'node:fs';
import { basename, resolve } from 'node:path';
import type { Site } from '../check/places.ts';
import type { Warehouse } from '../engine/warehouse.ts';
import { UsageError } from '../model/errors.ts';
import { suggest } from '../model/names.ts';
import { placement } from '../model/placement.ts';
import type { Environment } from '../model/project.ts';
import type { Dialect } from '../sql/dialect.ts';
import { duckdb } from '../sql/duckdb/dialect.ts';
import type { ProjectOptions } from './results.ts';

/** The warehouse that a command works on. Nothing is opened until it is asked for. */
export interface Destination extends Site {
  readonly dialect: Dialect;
  /** `read` writes nothing. `peek` does not either, and takes a warehouse that is not there yet for an empty one. */
  open(mode: 'write' | 'read' | 'peek'): Promise<Warehouse>;
}

function chosenEnvironment(environments: readonly Environment[], wanted: string | undefined): Environment | undefined {
  if (wanted === undefined || (environments.length === 0 && wanted === 'dev')) return environments[0];
  const found = environments.find(({ name }) => name.value === wanted);
  if (found) return found;
  throw new UsageError(
    `There is no environment \`${wanted}\`.`,
    suggest(wanted, environments.length > 0 ? environments.map(({ name }) => name.value) : ['dev']),
  );
}

export function destinationFor(
  root: string,
  environments: readonly Environment[],
  { env, url }: ProjectOptions,
): Destination {
  const environment = chosenEnvironment(environments, env);
  if (url !== undefined && /^[a-z][a-z+]+:\/\//i.test(url))
    throw new UsageError('--url takes the path of a DuckDB file.');
  const written = url ?? environment?.path?.value ?? 'mapwright.duckdb';
  const path = written === ':memory:' ? written : resolve(url === undefined ? root : '.', written);
  const database = basename(path).split('.').find(Boolean) ?? '';
  const clash = 'DuckDB cannot tell it from the database of that name';
  return {
    dialect: duckdb,
    place: placement(duckdb.defaultSchema),
    reservedSchemas: new Map([
      ...['temp', 'system'].map((name) => [name, clash] as const),
      ...(database === 'main' ? [] : [[database.toLowerCase(), `${clash}, ${basename(path)}`] as const]),
    ]),
    async open(mode) {
      const { openDuckDb } = await import('../engine/duckdb/warehouse.ts');
      if (mode === 'peek' && !existsSync(path)) return openDuckDb(':memory:', 'write');
      return openDuckDb(path, mode === 'write' ? 'write' : 'read');
    },
  };
}
