import { resolve } from 'node:path';
import { collectDiagnostics } from '../model/diagnostic.ts';
import { MapwrightError } from '../model/errors.ts';
import type { Environment } from '../model/project.ts';
import { typeName } from '../model/type.ts';
import { destinationFor } from './project/environment.ts';
import { todaysSettings } from './project/todays-settings.ts';
import type { QueryOptions, Table } from './results.ts';

/** A mistake in a mapping does not stop a query, but one that may hide which warehouse is meant does. */
function environmentsFor(options: QueryOptions): readonly Environment[] {
  if (options.url !== undefined && options.env === undefined) return [];
  const { report, sorted } = collectDiagnostics();
  const { environments } = todaysSettings(options, ['environments'], report);
  const mistake = sorted().find(({ severity }) => severity === 'error');
  if (!mistake) return environments;
  throw new MapwrightError(`${mistake.file}:${mistake.line}: ${mistake.message}`, mistake.hint ?? undefined);
}

export async function* queryBatches(options: QueryOptions): AsyncIterable<Table> {
  const warehouse = await destinationFor(resolve(options.dir ?? '.'), environmentsFor(options), options).open('read');
  try {
    const session = await warehouse.connect();
    for await (const { columns, rows } of session.browse(options.sql)) {
      yield { columns: columns.map(({ name, type }) => ({ name, type: typeName(type) })), rows };
    }
  } finally {
    await warehouse.close();
  }
}

export async function query(options: QueryOptions): Promise<Table> {
  const batches: Table[] = [];
  for await (const batch of queryBatches(options)) batches.push(batch);
  return { columns: batches[0]?.columns ?? [], rows: batches.flatMap(({ rows }) => rows) };
}
