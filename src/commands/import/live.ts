import { describe } from '../../engine/describe.ts';
import { spellingOf, vendorOf } from '../../formats/catalog/described.ts';
import { datasetNamer } from '../../formats/catalog/drafts.ts';
import { called, type FoundTable, fullName } from '../../formats/catalog/found.ts';
import { importedFrom } from '../../formats/catalog/imported.ts';
import type { Imported, ImportNote } from '../../formats/definitions.ts';
import type { DescribedTable } from '../../model/described.ts';
import { UsageError } from '../../model/errors.ts';
import { groupBy } from '../../model/group-by.ts';
import { suggest } from '../../model/names.ts';
import { placement } from '../../model/placement.ts';
import { firstOf } from '../../model/wording.ts';
import { roleOf } from '../../plan/ownership.ts';
import type { Dialect } from '../../sql/dialect.ts';
import { printerFor } from '../../sql/print.ts';
import { declaredSources } from './declared-sources.ts';
import type { ImportRequest } from './importers.ts';
import type { Database } from './meta-input.ts';

const skipped = (where: string, message: string): ImportNote => ({ kind: 'skipped', where, message });

function reasonToSkip(table: DescribedTable): string | undefined {
  if (table.partOf) return `Part of ${table.partOf}`;
  if (roleOf(table) !== undefined) return 'Made by Mapwright';
  return undefined;
}

function foundTable(table: DescribedTable, notes: ImportNote[]): FoundTable {
  const where = fullName(table);
  const denied = table.columns.filter((column) => column.denied).map(({ name }) => name);
  if (denied.length > 0) notes.push(skipped(where, `This role has no right to read ${firstOf(denied)}.`));
  notes.push(...table.others.map((other) => skipped(where, `${other} is not imported.`)));
  const columns = table.columns
    .filter((column) => !column.denied)
    .map((column) => ({
      name: column.name,
      type: spellingOf(column),
      required: column.required,
      default: column.default ?? undefined,
      description: column.comment ?? undefined,
    }));
  return {
    schema: table.schema,
    name: table.name,
    where,
    description: table.comment ?? undefined,
    columns,
    key: table.key,
    unique: table.unique,
    references: table.references.map(({ columns, schema, table, to }) => ({
      columns,
      parent: { schema, name: table },
      parentColumns: to,
    })),
  };
}

/** A table that a run would not find under its source's name, such as one with a dot in its own, is read by a query. */
function withQueries(tables: readonly FoundTable[], dialect: Dialect, notes: ImportNote[]): FoundTable[] {
  const [nameOf, place, printer] = [datasetNamer(tables, []), placement(dialect.defaultSchema), printerFor(dialect)];
  return tables.map((table) => {
    const dataset = nameOf(table);
    const { schema, name } = place(dataset);
    if (schema === table.schema && name === table.name) return table;
    notes.push({
      kind: 'note',
      where: table.where,
      message: `Its source is \`${dataset}\`, which reads it with \`sql\`.`,
    });
    return { ...table, keys: { sql: `select * from ${printer.table(table)}` } };
  });
}

/** The tables and views of a database as sources. */
export async function importLive({ warehouse, dialect }: Database, request: ImportRequest): Promise<Imported> {
  const { label, schemas } = request;
  const description = await describe(await warehouse.connect(), dialect, schemas);
  const known = description.schemas.map((name) => ({ name }));
  const chosen = schemas?.map((wanted) => {
    const found = called(known, wanted);
    if (found) return found.name;
    throw new UsageError(`${label} has no schema \`${wanted}\` to import.`, suggest(wanted, description.schemas));
  });
  const tables = description.tables.filter(({ schema }) => chosen?.includes(schema) ?? true);

  const byReason = groupBy(tables, (table) => reasonToSkip(table) ?? '');
  const notes = [...byReason].flatMap(([reason, some]) =>
    reason ? skipped(label, `${reason}: ${some.map(fullName).join(', ')}.`) : [],
  );
  const found = (byReason.get('') ?? []).flatMap((table) => {
    if (!table.unreadable && table.columns.length > 0) return foundTable(table, notes);
    notes.push(skipped(fullName(table), table.unreadable ?? 'It has no columns.'));
    return [];
  });
  if (!chosen && dialect.name !== 'spark' && tables.length > 0)
    notes.push(skipped(label, 'The system schemas: information_schema and pg_*.'));
  const imported = importedFrom(
    withQueries(found, dialect, notes),
    vendorOf(dialect.name),
    notes,
    await declaredSources(request),
  );
  // All that it leaves to do is to give a renamed table its `sql`.
  return {
    ...imported,
    notes: imported.notes.filter(({ kind, message }) => kind !== 'todo' || !message.includes('`sql`')),
  };
}
