import { existsSync } from 'node:fs';
import { basename, resolve } from 'node:path';
import type { Site } from '../../check/places.ts';
import { isPostgresUrl, isWellFormed, malformedUrl } from '../../engine/postgres/url.ts';
import { isSparkUrl, type SparkAddress, sparkAddress } from '../../engine/spark/url.ts';
import type { Warehouse } from '../../engine/warehouse.ts';
import { MapwrightError, present, UsageError } from '../../model/errors.ts';
import { suggest } from '../../model/names.ts';
import { looksLikeUrl } from '../../model/passwords.ts';
import { placement } from '../../model/placement.ts';
import type { Environment } from '../../model/project.ts';
import type { Dialect } from '../../sql/dialect.ts';
import { duckdb } from '../../sql/duckdb/dialect.ts';
import { postgres } from '../../sql/postgres/dialect.ts';
import { nameBytes, systemColumns } from '../../sql/postgres/names.ts';
import { databricks, spark } from '../../sql/spark/dialect.ts';
import { teradata } from '../../sql/teradata/dialect.ts';
import { longestName } from '../../sql/teradata/quote.ts';
import type { BuildOptions, ProjectOptions } from '../results.ts';

/** The warehouse that a command works on. Nothing is opened until it is asked for. */
export interface Destination extends Site {
  readonly dialect: Dialect;
  /** Says which warehouse it is, without a user or a password. */
  address(): Promise<{ readonly namespace: string; readonly database: string }>;
  /** `read` writes nothing. `peek` does not either, and takes a warehouse that is not there yet for an empty one. */
  open(mode: 'write' | 'read' | 'peek'): Promise<Warehouse>;
}

export function chosenEnvironment(
  environments: readonly Environment[],
  wanted: string | undefined,
): Environment | undefined {
  if (wanted === undefined || (environments.length === 0 && wanted === 'dev')) return environments[0];
  const found = environments.find(({ name }) => name.value === wanted);
  if (found) return found;
  throw new UsageError(
    `There is no environment \`${wanted}\`.`,
    suggest(wanted, environments.length > 0 ? environments.map(({ name }) => name.value) : ['dev']),
  );
}

type Schemas = Environment['schemas'];

function duckDbAt(folder: string, written: string, schemas: Schemas, memoryLimit?: string): Destination {
  const path = written === ':memory:' ? written : resolve(folder, written);
  const database = basename(path).split('.').find(Boolean) ?? '';
  const clash = 'DuckDB cannot tell it from the database of that name';
  return {
    dialect: duckdb,
    place: placement(duckdb.defaultSchema, schemas),
    reservedSchemas: new Map([
      ...['temp', 'system'].map((name) => [name, clash] as const),
      ...(database === 'main' ? [] : [[database.toLowerCase(), `${clash}, ${basename(path)}`] as const]),
    ]),
    address: async () => ({ namespace: `duckdb://${path}`, database: path === ':memory:' ? 'memory' : database }),
    async open(mode) {
      const { openDuckDb } = await import('../../engine/duckdb/warehouse.ts');
      if (mode === 'peek' && !existsSync(path)) return openDuckDb(':memory:', 'write', memoryLimit);
      return openDuckDb(path, mode === 'write' ? 'write' : 'read', memoryLimit);
    },
  };
}

function postgresAt(url: () => string, schemas: Schemas): Destination {
  return {
    dialect: postgres,
    place: placement(postgres.defaultSchema, schemas),
    reservedSchemas: new Map(
      ['pg_catalog', 'pg_temp', 'pg_toast'].map((name) => [name, 'Postgres keeps it for itself']),
    ),
    nameRules: { engine: 'Postgres', bytes: nameBytes, systemColumns },
    async address() {
      const { authority, database } = (await import('../../engine/postgres/connection.ts')).serverOf(url());
      return { namespace: `postgres://${authority}`, database };
    },
    async open(mode) {
      const address = url();
      const { openPostgres } = await import('../../engine/postgres/warehouse.ts');
      // A preview needs temporary tables, which a read-only session cannot create.
      return openPostgres(address, mode === 'read' ? 'read' : 'write');
    },
  };
}

function sparkAt(address: () => SparkAddress, schemas: Schemas, dialect = spark): Destination {
  return {
    dialect,
    place: placement(dialect.defaultSchema, schemas),
    reservedSchemas: new Map([['global_temp', 'Spark keeps it for itself']]),
    nameRules: { engine: 'Spark', bytes: Infinity, systemColumns: new Set(), refusesBackticks: true },
    address: async () => ({ namespace: `sc://${address().host}:${address().port}`, database: 'spark_catalog' }),
    async open() {
      const server = address();
      return (await import('../../engine/spark/warehouse.ts')).openSpark(server);
    },
  };
}

function teradataScripts(schemas: Schemas): Destination {
  const unreachable = () =>
    Promise.reject(new MapwrightError('Mapwright writes scripts for Teradata, and opens none.'));
  return {
    dialect: teradata,
    place: placement(teradata.defaultSchema, schemas),
    reservedSchemas: new Map([['dbc', 'Teradata keeps it for itself']]),
    nameRules: { engine: 'Teradata', bytes: longestName, systemColumns: new Set() },
    address: unreachable,
    open: unreachable,
  };
}

/** The URL of an environment, and what to call it in a message. */
function urlOf({ name, engine, urlEnv }: Environment): [url: string, origin: string] {
  const url = urlEnv && process.env[urlEnv.value]?.trim();
  if (!urlEnv || !url) {
    throw new MapwrightError(
      `The environment \`${name.value}\` takes its URL from ${urlEnv?.value ?? '`url_env`'}, which is not set.`,
      `Set it to ${engine === 'spark' ? 'an sc' : 'a postgres'}:// URL, or give one with --url.`,
    );
  }
  return [url, `The value of ${urlEnv.value}`];
}

function postgresUrlOf(environment: Environment): string {
  const [url, origin] = urlOf(environment);
  if (!isWellFormed(url)) throw malformedUrl(origin);
  return url;
}

function destinationAt(url: string, schemas: Schemas, memoryLimit?: string): Destination {
  if (isWellFormed(url)) return postgresAt(() => url, schemas);
  if (isSparkUrl(url)) {
    const address = sparkAddress(url, 'The value of --url', UsageError);
    return sparkAt(() => address, schemas);
  }
  // Taken for a path, a mistyped URL would become a file with the password in its name.
  if (!looksLikeUrl(url)) return duckDbAt('.', url, schemas, memoryLimit);
  const { message, hint } = malformedUrl('The value of --url');
  throw new UsageError(
    isPostgresUrl(url) ? message : '--url takes a Postgres URL, a Spark Connect URL or the path of a DuckDB file.',
    hint,
  );
}

export function destinationFor(
  root: string,
  environments: readonly Environment[],
  { env, url, dialect }: ProjectOptions & Pick<BuildOptions, 'dialect'>,
): Destination {
  const environment = chosenEnvironment(environments, env);
  const schemas = environment?.schemas;
  const memoryLimit = environment?.memoryLimit?.value;
  // Only `build` names a dialect, and it opens nothing.
  if (url !== undefined && dialect === undefined) return destinationAt(url, schemas, memoryLimit);
  if (dialect === 'teradata') return teradataScripts(schemas);
  const engine = dialect ?? environment?.engine;
  if (engine === 'postgres') return postgresAt(() => postgresUrlOf(present(environment)), schemas);
  if (engine === 'spark' || engine === 'databricks') {
    return sparkAt(
      () => sparkAddress(...urlOf(present(environment))),
      schemas,
      engine === 'spark' ? spark : databricks,
    );
  }
  return duckDbAt(root, environment?.path?.value ?? 'mapwright.duckdb', schemas, memoryLimit);
}
