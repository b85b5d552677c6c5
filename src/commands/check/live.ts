import { readdir } from 'node:fs/promises';
import { posix, resolve } from 'node:path';
import type { CheckedSource } from '../../check/checked.ts';
import { reportDrift, reportLoss, type Seen, type SeenColumn } from '../../check/drift.ts';
import { isFile } from '../../check/inputs.ts';
import { indexOf } from '../../check/name-index.ts';
import { variantFor } from '../../check/raw-sql.ts';
import { describe } from '../../engine/describe.ts';
import type { FileRequest, Session, Warehouse } from '../../engine/warehouse.ts';
import { vendorOf } from '../../formats/catalog/described.ts';
import { isClusterPath } from '../../model/cluster-path.ts';
import type { DescribedTable } from '../../model/described.ts';
import type { Report } from '../../model/diagnostic.ts';
import { DataError, MapwrightError, present } from '../../model/errors.ts';
import { nearest } from '../../model/names.ts';
import type { Position } from '../../model/position.ts';
import type { StoredColumn, TableName } from '../../model/stored.ts';
import { AsDeclared } from '../../plan/as-declared.ts';
import { fileRequest, relationOver } from '../../run/relations.ts';
import { printerFor } from '../../sql/print.ts';
import type { Compiled } from './check.ts';

interface Comparison extends Pick<Compiled, 'root' | 'destination'> {
  readonly declared: AsDeclared;
  readonly report: Report;
}

const stoppedBy =
  ({ declared }: Comparison, source: CheckedSource) =>
  (column?: string) =>
    declared.stoppedWithout(source, column).map(({ name }) => name);

function compare(comparison: Comparison, source: CheckedSource, seen: Seen): void {
  reportDrift(source, seen, stoppedBy(comparison, source), comparison.report);
}

function lose(comparison: Comparison, source: CheckedSource, ...finding: Parameters<Report>): void {
  reportLoss(comparison.report, finding, stoppedBy(comparison, source)());
}

/** Matches columns as a run does. */
function matching(source: CheckedSource, columns: readonly (StoredColumn & SeenColumn)[]): Omit<Seen, 'label'> {
  const index = indexOf(columns);
  return {
    columns,
    matched: relationOver(source, { name: source.name }, columns).columns,
    rivals: ({ name, label }) =>
      [index.find(name.value), index.find(label ?? name.value)]
        .find(({ length }) => length > 0)
        ?.map(({ name }) => name) ?? [],
  };
}

const fullName = ({ schema, name }: TableName) => `${schema}.${name}`;

function whereElse({ schema = '', name }: TableName, unclaimed: readonly DescribedTable[], schemas: readonly string[]) {
  const beside = unclaimed.filter((table) => table.schema.toLowerCase() === schema.toLowerCase());
  const renamed = nearest(
    name,
    beside.map((table) => table.name),
  );
  if (renamed !== undefined) return `Did you mean \`${schema}.${renamed}\`?`;
  if (schemas.some((each) => each.toLowerCase() === schema.toLowerCase()))
    return 'Create it, or give the source a `file` or `sql`.';
  const near = nearest(schema, schemas);
  return `There is no schema \`${schema}\` either. ${near ? `Did you mean \`${near}\`?` : 'Is this the right --env or --url?'}`;
}

async function compareTables(
  comparison: Comparison,
  sources: readonly CheckedSource[],
  warehouse: Warehouse,
  session: Session,
) {
  const { dialect, place } = comparison.destination;
  const wanted = [...new Set(sources.map(({ name }) => place(name).schema))];
  const places = sources.map(({ name }) => place(name));
  const { schemas, tables } = await describe(session, dialect, wanted, places);
  const catalog = await warehouse.catalog(undefined, places);
  const keyOf = ({ schema, name }: TableName) => `${schema}\0${name}`;
  const byName = new Map(tables.map((table) => [keyOf(table), table]));
  const found = sources.map(({ name }) => {
    const stored = catalog.find(place(name));
    return stored && byName.get(keyOf(stored.table));
  });
  const claimed = new Set(found);
  const unclaimed = tables.filter((table) => !claimed.has(table));
  sources.forEach((source, index) => {
    const [table, at, asked] = [found[index], source.definition.name, place(source.name)];
    if (!table)
      lose(
        comparison,
        source,
        'missing-source',
        at,
        `The warehouse has no ${fullName(asked)}.`,
        whereElse(asked, unclaimed, schemas),
      );
    else if (table.unreadable)
      lose(comparison, source, 'unreadable-source', at, `${fullName(table)} cannot be read. ${table.unreadable}`);
    else {
      const vendor = vendorOf(dialect.name);
      const sizesText = vendor !== 'duckdb' && table.kind === 'table';
      compare(comparison, source, {
        label: fullName(table),
        ...matching(source, table.columns),
        vendor,
        sizesText,
        table,
      });
    }
  });
}

async function compareQuery(comparison: Comparison, source: CheckedSource, session: Session): Promise<void> {
  const { dialect } = comparison.destination;
  const written = present(source.definition.sql);
  const at: Position = variantFor(written, dialect.name) ?? source.definition.name;
  try {
    const { columns } = await session.query(printerFor(dialect).statement(comparison.declared.probe(source)));
    compare(comparison, source, { label: `the \`sql\` of ${source.name}`, ...matching(source, columns) });
  } catch (error) {
    if (!(error instanceof MapwrightError)) throw error;
    // Were the connection lost, every query would seem broken.
    await session.execute('select 1');
    const withheld =
      "The engine's message is withheld, because it may quote a value. `preview` a target that reads it.";
    const [said, hint] = error instanceof DataError ? ['', withheld] : [`: ${error.message}`, error.hint];
    lose(comparison, source, 'unreadable-source', at, `The \`sql\` of ${source.name} does not work${said}`, hint);
  }
}

async function compareOnCluster(comparison: Comparison, source: CheckedSource, session: Session): Promise<void> {
  const [{ seeOnCluster }, { NotFound }] = await Promise.all([
    import('./live-cluster.ts'),
    import('../../engine/spark/engine-error.ts'),
  ]);
  const request = fileRequest(comparison.root, source, false);
  try {
    for (const seen of await seeOnCluster(source, request, session)) compare(comparison, source, seen);
  } catch (error) {
    if (!(error instanceof MapwrightError)) throw error;
    await session.execute('select 1');
    const { message, hint } = error instanceof DataError ? error.discreet : error;
    const code = error instanceof NotFound ? 'missing-source' : 'unreadable-source';
    lose(comparison, source, code, request.settings.path, message, hint);
  }
}

async function compareWarehouse(comparison: Comparison, sources: readonly CheckedSource[]): Promise<void> {
  const { dialect, open } = comparison.destination;
  // On a server `peek` may write temporary tables, and nothing here needs to.
  const warehouse = await open(dialect.can.sharesWarehouse ? 'read' : 'peek');
  try {
    const session = await warehouse.connect();
    const tables = sources.filter((source) => !source.sql && !isFile(source));
    if (tables.length > 0) await compareTables(comparison, tables, warehouse, session);
    for (const source of sources.filter(({ sql }) => sql)) await compareQuery(comparison, source, session);
    for (const source of sources.filter(isFile)) await compareOnCluster(comparison, source, session);
  } finally {
    await warehouse.close();
  }
}

async function fileBeside({ root, settings }: FileRequest): Promise<string | undefined> {
  const { dir, base } = posix.parse(settings.path.value);
  const near = nearest(base, await readdir(resolve(root, dir)).catch(() => []));
  return near && posix.join(dir, near);
}

async function compareFiles(comparison: Comparison, sources: readonly CheckedSource[]): Promise<void> {
  const [{ withFileReader }, { matchingFiles }, { seeFiles }] = await Promise.all([
    import('../project/file-reader.ts'),
    import('../../engine/files/find-files.ts'),
    import('./live-files.ts'),
  ]);
  await withFileReader(async (tools) => {
    for (const source of sources) {
      const request = fileRequest(comparison.root, source, false);
      try {
        for (const seen of await seeFiles(source, { ...tools, request })) compare(comparison, source, seen);
      } catch (error) {
        if (!(error instanceof MapwrightError)) throw error;
        const { message, hint } = error instanceof DataError ? error.discreet : error;
        const isAbsent = (await matchingFiles(request).catch(() => undefined))?.length === 0;
        const near = isAbsent ? await fileBeside(request) : undefined;
        const code = isAbsent ? 'missing-source' : 'unreadable-source';
        lose(comparison, source, code, request.settings.path, message, near ? `Did you mean \`${near}\`?` : hint);
      }
    }
  });
}

/** Reports how the sources of a project that has no errors differ from the warehouse and the files. It writes nothing. */
export async function checkLive({ root, project, destination }: Compiled, report: Report): Promise<void> {
  const comparison = { root, destination, declared: new AsDeclared(project, destination), report };
  const isLocal = ({ definition: { file } }: CheckedSource) =>
    file !== undefined && !(destination.dialect.name === 'spark' && isClusterPath(file.path.value));
  const stored = project.sources.filter((source) => !isLocal(source));
  const files = project.sources.filter(isLocal);
  if (stored.length > 0) await compareWarehouse(comparison, stored);
  if (files.length > 0) await compareFiles(comparison, files);
}
