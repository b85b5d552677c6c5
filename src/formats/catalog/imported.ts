import { groupBy } from '../../model/group-by.ts';
import { firstOf } from '../../model/wording.ts';
import { type Imported, type ImportNote, type Keys, some, type Written } from '../definitions.ts';
import {
  type ColumnDraft,
  datasetNamer,
  listed,
  namesOf,
  sameColumns,
  settleLabels,
  type TableDraft,
} from './drafts.ts';
import { type FoundColumn, type FoundTable, fullName, type Vendor } from './found.ts';
import { undeclared } from './overlap.ts';
import { declareReferences } from './references.ts';
import { chosenType } from './vendor-types.ts';

const tidied = (text: string | undefined) => text?.replace(/[\p{Cc}\s]+/gu, ' ').trim() || undefined;

/** A business name that only repeats the name says nothing. */
const labelOf = ({ name, label }: FoundColumn | FoundTable) => (tidied(label) === name ? undefined : tidied(label));

function columnDraft(found: FoundColumn, vendor: Vendor): ColumnDraft {
  const chosen = chosenType(found.type, found.vendor ?? vendor);
  const remarks = [...(found.remarks ?? [])];
  if (chosen.foreign) remarks.unshift(`Type in the source: ${tidied(found.type)}.`);
  // As `default`, it would replace the NULLs that the source really holds.
  const fallback = found.default?.trim();
  if (fallback && !/^\(*null\)*(?:::[^']*)?$/i.test(fallback)) remarks.push(`Default in the source: ${fallback}.`);
  return { name: found.name, found, chosen, label: labelOf(found), remarks };
}

function tableDraft(found: FoundTable, dataset: string, vendor: Vendor, notes: ImportNote[]): TableDraft {
  const skip = (message: string) => notes.push({ kind: 'skipped', where: found.where, message });
  const columns = new Map<string, ColumnDraft>();
  for (const column of found.columns) {
    if (column.name.trim() === '') skip(`A column of ${dataset} has no name.`);
    else if (columns.has(column.name)) skip(`${dataset} has a second column \`${column.name}\`.`);
    else columns.set(column.name, columnDraft(column, vendor));
  }
  const draft: TableDraft = {
    schema: found.schema,
    name: found.name,
    dataset,
    found,
    label: labelOf(found),
    remarks: [...(found.remarks ?? [])],
    columns: [...columns.values()],
    key: [],
    unique: [],
    references: [],
  };
  function distinct(names: readonly string[]): ColumnDraft[] {
    const list = listed(draft, names);
    if (!list && names.length > 0) skip(`The key (${names.join(', ')}) names a column that ${dataset} does not have.`);
    return [...new Set(list)];
  }
  draft.key = distinct(found.key ?? []);
  for (const list of (found.unique ?? []).map(distinct))
    if (![[], draft.key, ...draft.unique].some((other) => sameColumns(list, other))) draft.unique.push(list);
  return draft;
}

function described(description: string | undefined, remarks: readonly string[]): string | undefined {
  const own = description?.replace(/\r\n?/g, '\n').trim();
  if (!own || remarks.length === 0) return own || remarks.join(' ') || undefined;
  return [/[.!?。]$/.test(own) ? own : `${own}.`, ...remarks].join(' ');
}

function writtenColumn({ found, chosen, label, remarks, references }: ColumnDraft): Written {
  const description = described(found.description, remarks);
  const keys: Keys = { label, required: found.required || undefined, references, ...found.keys, description };
  return Object.values(keys).some((value) => value !== undefined) ? { type: chosen.type, ...keys } : chosen.type;
}

function writtenSource({ found, label, remarks, columns, key, unique, references }: TableDraft): Keys {
  return {
    label,
    description: described(found.description, remarks),
    owner: tidied(found.owner),
    ...found.keys,
    key: some(namesOf(key)),
    unique: some(unique.map(namesOf)),
    references: some(references),
    columns: new Map(columns.map((column) => [column.name, writtenColumn(column)])),
  };
}

/** Notes on the choices that were made, one for all the columns that share a choice. */
function choicesIn(drafts: readonly TableDraft[]): ImportNote[] {
  const choices: { note: string; where: string; name: string }[] = [];
  const add = (note: string, { found }: TableDraft, name: string) => choices.push({ note, where: found.where, name });
  const clash = 'A business name that a rule could take for another name is only in the description';
  for (const draft of settleLabels(drafts)) add(clash, draft, draft.dataset);
  for (const draft of drafts) {
    for (const { name } of settleLabels(draft.columns)) add(clash, draft, `${draft.dataset}.${name}`);
    for (const { name, chosen } of draft.columns) if (chosen.note) add(chosen.note, draft, `${draft.dataset}.${name}`);
  }
  return Array.from(
    groupBy(choices, ({ note }) => note),
    ([note, alike]) => ({
      kind: 'note',
      where: alike[0].where,
      message: `${note}: ${firstOf(alike.map(({ name }) => name))}.`,
    }),
  );
}

/**
 * The sources for tables that another system describes. They check cleanly, and the notes say what that took.
 * `declared` are the project's own sources, under their whole names.
 */
export function importedFrom(
  tables: readonly FoundTable[],
  vendor: Vendor,
  earlier: readonly ImportNote[] = [],
  declared: readonly FoundTable[] = [],
): Imported {
  const notes = [...earlier];
  const kept = new Map(declared.map((each) => [each.name.toLowerCase(), tableDraft(each, each.name, 'standard', [])]));
  const filled = undeclared(tables, kept, notes).filter((table) => {
    if (table.columns.some(({ name }) => name.trim() !== '')) return true;
    // It comes first, since it is the reason if nothing is left to import.
    notes.unshift({ kind: 'skipped', where: table.where, message: `${fullName(table)} has no columns.` });
    return false;
  });
  const datasetName = datasetNamer(filled, notes, declared);
  const drafts = filled.map((table) => tableDraft(table, datasetName(table), vendor, notes));
  declareReferences(drafts, kept, notes);
  notes.push(...choicesIn(drafts));
  const columns = drafts.flatMap((draft) => draft.columns);
  const relationships =
    columns.filter(({ references }) => references).length + drafts.flatMap(({ references }) => references).length;
  return {
    definitions: { sources: new Map(drafts.map((draft) => [draft.dataset, writtenSource(draft)])) },
    notes,
    counts: { tables: drafts.length, columns: columns.length, relationships },
  };
}

/** What was found, in the words of ER models. */
export function countedAsEntities(imported: Imported): Imported {
  const { tables = 0, columns = 0, relationships = 0 } = imported.counts;
  return { ...imported, counts: { entities: tables, attributes: columns, relationships } };
}
