import { hash } from 'node:crypto';
import type { Session } from '../../engine/warehouse.ts';
import { columnsOf, type MetaTable, type MetaTables, settingsColumn, tableNames } from '../../formats/meta/tables.ts';
import { hasSettings, writeMeta } from '../../formats/meta/write.ts';
import { unreported } from '../../model/diagnostic.ts';
import { MapwrightError } from '../../model/errors.ts';
import { metaSchema } from '../../model/placement.ts';
import type { Catalog } from '../../model/stored.ts';
import { type Type, types } from '../../model/type.ts';
import { ensureTable, mark, roleOf } from '../../plan/ownership.ts';
import { lock, transaction } from '../../plan/statements.ts';
import { refuseNewerFormat } from '../../run/run-log.ts';
import { cast, column, derived, form, table as from, integer, select, text } from '../../sql/build.ts';
import { type Printer, printerFor } from '../../sql/print.ts';
import type { Query, Statement } from '../../sql/tree.ts';
import type { Compiled } from '../check/check.ts';
import { beginSnapshot } from '../import/meta-input.ts';
import { readProjectFiles } from '../project/project-files.ts';
import { readDocuments } from '../project/read-project.ts';
import type { Exported, ExportOptions } from './export.ts';

const role = 'meta table';

function typeOf(name: string): Type {
  if (/_id$|^precedence$|^ordinal_position$/.test(name)) return types.integer;
  return /^is_(?:active|copy|generated)$/.test(name) ? types.boolean : types.text;
}

/** The rows travel as one JSON constant, because DuckDB takes seconds to parse a long `values`. */
function rowsQuery(rows: readonly Readonly<Record<string, string>>[], columns: readonly string[]): Query {
  const json = text(JSON.stringify(rows.map((row) => columns.map((name) => row[name] ?? null))));
  const each = form(
    {
      duckdb: `unnest(from_json($1, '[["varchar"]]'))`,
      postgres: 'jsonb_array_elements(cast($1 as jsonb))',
      spark: "explode(from_json($1, 'array<array<string>>'))",
    },
    json,
  );
  const cell = (place: number) =>
    form(
      { duckdb: 'list_extract($1, $2 + 1)', postgres: '($1 ->> $2)', spark: '$1[$2]' },
      column('cells'),
      integer(place),
    );
  return select(
    columns.map((name, place) => cast(cell(place), typeOf(name))),
    { from: derived(select([{ sql: each, as: 'cells' }]), 'given') },
  );
}

/** The table is emptied and not dropped, so that views and grants on it stay. */
function refill(name: MetaTable, tables: MetaTables, catalog: Catalog): Statement[] {
  const table = { schema: metaSchema, name };
  const found = catalog.find(table);
  if (found && roleOf(found) !== role) {
    throw new MapwrightError(
      `${metaSchema}.${name} is a ${found.kind} that \`export meta\` did not create, so nothing was written.`,
      'Rename or drop what is there, or export into another warehouse with --url.',
    );
  }
  const columns = columnsOf(name);
  const statements = ensureTable(
    found,
    table,
    columns.map((each) => ({ name: each, type: typeOf(each) })),
    role,
  );
  if (found) statements.push({ kind: 'delete', table });
  statements.push({ kind: 'insert', table, columns, rows: rowsQuery(tables[name], columns) });
  return statements;
}

/** Of every cell that is not NULL, in columns that people added too. The order of the rows does not count. */
async function rowsDigest(name: MetaTable, catalog: Catalog, session: Session, printer: Printer): Promise<string> {
  const table = { schema: metaSchema, name };
  const names = catalog.find(table)?.columns.map((each) => each.name) ?? columnsOf(name);
  const values = names.map((each) => cast(column(each), types.text));
  const { rows } = await session.query(printer.statement(select(values, { from: from(table) })));
  const lines = rows.map((cells) =>
    JSON.stringify(cells.flatMap((cell, at) => (cell === null ? [] : [names[at], cell]))),
  );
  return hash('sha256', lines.sort().join('\n'));
}

export async function exportMeta(compiled: Compiled, options: ExportOptions): Promise<Exported> {
  const { root, project, destination } = compiled;
  const { documents } = await readDocuments(readProjectFiles(root, unreported), { report: unreported, unparsed: [] });
  const tables = writeMeta(project, documents);
  const { dialect } = destination;
  if (!dialect.can.transactions)
    throw new MapwrightError(
      'The meta tables must change together, and Spark commits one table at a time.',
      'Export them into DuckDB or Postgres with --url.',
    );
  const printer = printerFor(dialect);
  const warehouse = await destination.open('write');
  try {
    // Closing the session ends the lock, and a transaction that failed.
    const session = await warehouse.connect();
    for (const statement of lock(dialect, 'take', { schema: metaSchema, name: 'dataset' }))
      await session.execute(printer.statement(statement));
    const catalog = await warehouse.catalog();
    await refuseNewerFormat(session, catalog, printer);
    const schema: Statement[] = catalog.schemas.has(metaSchema) ? [] : [{ kind: 'create schema', schema: metaSchema }];
    const statements = tableNames.flatMap((name) => refill(name, tables, catalog));
    await beginSnapshot(session, dialect);
    const digestOf = (name: MetaTable) => rowsDigest(name, catalog, session, printer);
    const edited = new Map<MetaTable, string>();
    for (const name of options.force ? [] : tableNames) {
      const found = catalog.find({ schema: metaSchema, name });
      const digest = found && (await digestOf(name));
      if (digest && !found.comment?.includes(digest)) edited.set(name, digest);
    }
    await session.execute(printer.script([...schema, ...statements]));
    const marks: Statement[] = [];
    for (const name of tableNames) {
      const digest = await digestOf(name);
      // Edits that the project has taken over come back as they were.
      if (edited.get(name) === digest) edited.delete(name);
      marks.push(mark('table', { schema: metaSchema, name }, role, `Exported with the digest ${digest}.`));
    }
    if (edited.size > 0)
      throw new MapwrightError(
        `Rows of ${[...edited.keys()].map((name) => `${metaSchema}.${name}`).join(', ')} have been edited since the last export, so nothing was written.`,
        'Keep the edits with `mapwright import`, then add --force to replace the rows.',
      );
    await session.execute(printer.script([...marks, transaction('commit')]));
  } finally {
    await warehouse.close();
  }
  const left = [...(project.params.length > 0 ? ['parameters'] : []), ...(project.tests.length > 0 ? ['tests'] : [])];
  const notes = [
    ...(hasSettings(tables)
      ? [`What has no column of its own, such as files, keys, steps and loads, is in \`${settingsColumn}\`.`]
      : []),
    ...(left.length > 0 ? [`The project's ${left.join(' and ')} are not in the tables.`] : []),
  ];
  return { written: tableNames.map((name) => `${metaSchema}.${name}`), notes };
}
