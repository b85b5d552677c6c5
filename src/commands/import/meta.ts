import { isPostgresUrl, isWellFormed, malformedUrl } from '../../engine/postgres/url.ts';
import { isSparkUrl, sparkAddress } from '../../engine/spark/url.ts';
import type { Imported } from '../../formats/definitions.ts';
import { readMeta } from '../../formats/meta/read.ts';
import { MapwrightError } from '../../model/errors.ts';
import { destinationFor } from '../project/environment.ts';
import { projectBeside } from './declared-sources.ts';
import type { ImportRequest } from './importers.ts';
import { type Database, metaFilesIn, metaTablesIn } from './meta-input.ts';

/** Opens the file or server to be read. For a folder it is an empty database in memory. */
async function withDatabase<Result>(
  { root, kind, from }: ImportRequest,
  work: (database: Database) => Promise<Result>,
): Promise<Result> {
  if (kind === 'url' && !isPostgresUrl(from) && !isSparkUrl(from))
    throw new MapwrightError(
      'The only URL that can be imported is that of a Postgres database or a Spark cluster.',
      'Write postgres://USER@HOST/DATABASE, or sc://HOST:PORT.',
    );
  if (isPostgresUrl(from) && !isWellFormed(from)) throw malformedUrl('What is to be imported');
  if (isSparkUrl(from)) sparkAddress(from, 'What is to be imported');
  const { dialect, open } = destinationFor(root, [], { url: kind === 'folder' ? ':memory:' : from });
  const warehouse = await open(kind === 'folder' ? 'write' : 'read');
  try {
    return await work({ warehouse, dialect });
  } finally {
    await warehouse.close();
  }
}

/** A call of one of these is a rule. */
async function functionsOf(request: ImportRequest): Promise<string[]> {
  const { functions = [] } = await projectBeside(request);
  return functions.flatMap(({ name, label }) => (label ? [name.value, label.value] : name.value));
}

export function importMeta(request: ImportRequest): Promise<Imported> {
  const { kind, from, label } = request;
  return withDatabase(request, async (database) => {
    const live = async () => (await import('./live.ts')).importLive(database, request);
    if (request.schemas) return live();
    const { tables, unread } =
      kind === 'folder'
        ? await metaFilesIn(from, label, database)
        : { tables: await metaTablesIn(database, label), unread: [] };
    if (!tables) return live();
    const imported = readMeta(tables, await functionsOf(request));
    const skipped = unread.map(
      (where) => ({ kind: 'skipped', where, message: 'It is not a table that is imported.' }) as const,
    );
    return { ...imported, notes: [...skipped, ...imported.notes] };
  });
}
