import { firstFree, nameKey } from '../../model/names.ts';
import type { ImportNote, Keys } from '../definitions.ts';
import { called, type FoundColumn, type FoundTable, fullName, type TableName } from './found.ts';
import type { ChosenType } from './vendor-types.ts';

/** What a table and a column share while they are turned into a source. */
export interface Described {
  label: string | undefined;
  readonly remarks: string[];
}

export interface ColumnDraft extends Described {
  readonly name: string;
  readonly found: FoundColumn;
  readonly chosen: ChosenType;
  references?: string;
}

export interface TableDraft extends Described, TableName {
  /** The name of the source. */
  readonly dataset: string;
  readonly found: FoundTable;
  readonly columns: readonly ColumnDraft[];
  key: readonly ColumnDraft[];
  readonly unique: (readonly ColumnDraft[])[];
  readonly references: Keys[];
}

export const namesOf = (columns: readonly ColumnDraft[]): string[] => columns.map(({ name }) => name);

/** The columns that a list names, if all of them are there. */
export function listed({ columns }: TableDraft, names: readonly string[]): ColumnDraft[] | undefined {
  const found = names.flatMap((name) => called(columns, name) ?? []);
  return found.length === names.length && found.length > 0 ? found : undefined;
}

export const sameColumns = (a: readonly ColumnDraft[], b: readonly ColumnDraft[]): boolean =>
  a.length === b.length && a.every((column) => b.includes(column)) && b.every((column) => a.includes(column));

/** A name for each table that is a dataset's name and is not taken, whatever the letter case. */
export function datasetNamer(
  tables: readonly FoundTable[],
  notes: ImportNote[],
  declared: readonly FoundTable[] = [],
): (table: FoundTable) => string {
  const wanted = new Set([...tables, ...declared].map((table) => fullName(table).toLowerCase()));
  const given = new Set<string>();
  const part = (text: string) => (text.trim() === '' ? '_' : text.replace(/[.\p{Cc}]/gu, '_'));
  return (table) => {
    const own = fullName(table);
    const base = [...(table.schema ? table.schema.split('.').slice(-2) : []), table.name].map(part).join('.');
    const taken = (name: string) => given.has(name.toLowerCase()) || (name !== own && wanted.has(name.toLowerCase()));
    const name = firstFree(base, taken);
    given.add(name.toLowerCase());
    if (name !== own) {
      const reason = base === own ? 'Another table has the name' : 'A source cannot have the name';
      const message = `${reason} \`${own}\`, so this one is \`${name}\`. Give it \`sql\` that reads the table.`;
      notes.push({ kind: 'todo', where: table.where, message });
    }
    return name;
  };
}

/** A label that a rule could take for something else moves into the description. Gives those that lost theirs. */
export function settleLabels<T extends Described & { readonly name: string }>(drafts: readonly T[]): T[] {
  const uses = new Map<string, number>();
  for (const { name, label } of drafts)
    for (const key of new Set([name, label ?? name].map(nameKey))) uses.set(key, (uses.get(key) ?? 0) + 1);
  const clashing = drafts.filter(
    ({ name, label }) => label && nameKey(label) !== nameKey(name) && (uses.get(nameKey(label)) ?? 0) > 1,
  );
  for (const draft of clashing) {
    draft.remarks.push(`Business name: ${draft.label}.`);
    draft.label = undefined;
  }
  return clashing;
}
