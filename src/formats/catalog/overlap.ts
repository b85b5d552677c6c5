import { groupBy } from '../../model/group-by.ts';
import type { ImportNote } from '../definitions.ts';
import type { TableDraft } from './drafts.ts';
import { called, type FoundColumn, type FoundTable, fullName } from './found.ts';

/** What the user would lose without a word by keeping the source. */
function differences(table: FoundTable, { dataset, columns, found }: TableDraft): ImportNote[] {
  const own = ({ name }: FoundColumn) => called(columns, name)?.found;
  const lacking = table.columns.filter((column) => !own(column));
  const unmarked = table.columns.filter((column) => column.keys?.pii && !own(column)?.keys?.pii);
  const said = (what: string, some: readonly FoundColumn[]): ImportNote[] => {
    const names = some.map(({ name }) => name).join(', ');
    const message = `${dataset} in ${found.where} lacks ${what} ${names}. Add that, or remove the source and import again.`;
    return names ? [{ kind: 'todo', where: table.where, message }] : [];
  };
  return [...said('columns:', lacking), ...said('`pii` on', unmarked)];
}

/** A name stands for one table, so a source that the project has is kept as it is. Gives the other tables. */
export function undeclared(
  tables: readonly FoundTable[],
  kept: ReadonlyMap<string, TableDraft>,
  notes: ImportNote[],
): FoundTable[] {
  const own = (table: FoundTable) => kept.get(fullName(table).toLowerCase());
  const byFile = groupBy(
    tables.flatMap((table) => own(table) ?? []),
    ({ found }) => found.where,
  );
  // They come first, since they are the reason if nothing is left to import.
  notes.unshift(
    ...Array.from(byFile, ([where, sources]): ImportNote => {
      const message = `Sources that are there already: ${sources.map(({ dataset }) => dataset).join(', ')}.`;
      return { kind: 'skipped', where, message };
    }),
    ...tables.flatMap((table) => {
      const source = own(table);
      return source ? differences(table, source) : [];
    }),
  );
  return tables.filter((table) => !own(table));
}
