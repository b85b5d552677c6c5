import {
  type DrawnAttribute,
  type DrawnEnd,
  type DrawnEntity,
  type DrawnRelationship,
  type EntityPage,
  endName,
  keyOf,
} from '../../../model/diagram.ts';
import { groupBy } from '../../../model/group-by.ts';
import { nameKey } from '../../../model/names.ts';
import { firstOf } from '../../../model/wording.ts';
import type { FoundReference, FoundTable, TableName } from '../../catalog/found.ts';
import { countedAsEntities, importedFrom } from '../../catalog/imported.ts';
import type { Imported, ImportNote } from '../../definitions.ts';
import { namedAfter } from './ends.ts';

/** An entity, with what every page says of it. */
interface Table {
  readonly name: string;
  readonly first: DrawnEntity;
  readonly page: EntityPage;
  readonly attributes: DrawnAttribute[];
  key: readonly string[];
  readonly references: FoundReference[];
}

const namesOf = (attributes: readonly DrawnAttribute[]) => attributes.map(({ name }) => name);
const whereOf = (page: EntityPage, entity?: DrawnEntity) => (entity ? `${page.name}, ${entity.name}` : page.name);

/** A title such as `Customer (crm.customers)` has a business name and a table's. */
const labelled = /^(.+) \(([^().]+\.[^()]+)\)$/;

function tableName(title: string): TableName {
  const name = labelled.exec(title)?.[2] ?? title;
  const dot = name.lastIndexOf('.');
  return dot > 0 && dot < name.length - 1 ? { schema: name.slice(0, dot), name: name.slice(dot + 1) } : { name };
}

function addTo(table: Table, entity: DrawnEntity, skip: (message: string) => void): void {
  const before = new Map(table.attributes.map(({ name }, at) => [nameKey(name), at]));
  for (const attribute of entity.attributes) {
    const at = before.get(nameKey(attribute.name)) ?? table.attributes.length;
    const known = table.attributes[at] ?? attribute;
    table.attributes[at] = {
      ...known,
      type: known.type ?? attribute.type,
      required: known.required || attribute.required,
    };
    if (known.type && attribute.type && nameKey(known.type) !== nameKey(attribute.type))
      skip(`\`${attribute.name}\` is \`${attribute.type}\` here, but keeps the \`${known.type}\` that it has first.`);
  }
  const key = spelt(table, keyOf(entity));
  if (table.key.length === 0) table.key = key;
  else if (key.length > 0 && key.join() !== table.key.join())
    skip(`The key is (${key.join(', ')}) here, but stays the (${table.key.join(', ')}) that it is first.`);
}

/** The table's own names for attributes, which another page may spell otherwise. */
function spelt({ attributes }: Table, wanted: readonly DrawnAttribute[]): string[] {
  const own = namesOf(attributes);
  return namesOf(wanted).map((name) =>
    own.includes(name) ? name : (own.find((each) => nameKey(each) === nameKey(name)) ?? name),
  );
}

/** One name is one table across pages. On one page it is so only for two boxes with a key and the same rows. */
function tablesOf(pages: readonly EntityPage[], notes: ImportNote[]): Map<DrawnEntity, Table> {
  const tables = new Map<DrawnEntity, Table>();
  const byName = new Map<string, Table>();
  const taken = new Set(pages.flatMap(({ entities }) => entities.map(({ name }) => nameKey(name))));
  for (const page of pages) {
    const renamed: string[] = [];
    const numbers = new Map<string, number>();
    for (const entity of page.entities) {
      const key = nameKey(entity.name);
      const known = byName.get(key);
      const isCopy = known?.key.length && namesOf(known.attributes).join() === namesOf(entity.attributes).join();
      const isSame = known && (!numbers.has(key) || isCopy || entity.attributes.length === 0);
      let number = numbers.get(key) ?? 1;
      if (known && !isSame) for (number++; taken.has(`${key}${number}`); ) number++;
      numbers.set(key, number);
      const name = known ? `${entity.name}_${number}` : entity.name;
      const table = isSame ? known : { name, first: entity, page, attributes: [], key: [], references: [] };
      if (!known) byName.set(key, table);
      else if (!isSame) renamed.push(name);
      taken.add(nameKey(table.name));
      addTo(table, entity, (message) => notes.push({ kind: 'skipped', where: whereOf(page, entity), message }));
      tables.set(entity, table);
    }
    const message = `Several entities have one name, so these got a number: ${firstOf(renamed)}.`;
    if (renamed.length > 0) notes.push({ kind: 'todo', where: page.name, message });
  }
  return tables;
}

/** The names that an import gives to entities whose own is taken on their page. */
export function numberedIn(pages: readonly EntityPage[]): [DrawnEntity, string][] {
  const tables = [...tablesOf(importedPages(pages), [])];
  return tables.flatMap(([entity, { name }]) => (nameKey(name) === nameKey(entity.name) ? [] : [[entity, name]]));
}

function whyNot({ kind, child, parent }: DrawnRelationship, table: Table | undefined): string | undefined {
  if (kind === 'many-to-many') return 'it is many to many, which takes a table between the two';
  if (kind !== 'to-one') return 'nothing shows which end is the parent';
  if (child.attributes.length === 0) return 'nothing shows which attributes it joins';
  if (!table || table.key.length === 0) return undefined;
  const theirs = spelt(table, parent.attributes);
  const isKey =
    theirs.length === 0 || (theirs.length === table.key.length && theirs.every((name) => table.key.includes(name)));
  // Where the attribute is named after the key, the line has slipped to another row.
  const isMeant = child.attributes.every(
    (each) => each.foreign.length > 0 && !namedAfter(child.entity, parent.entity, keyOf(parent.entity)).includes(each),
  );
  return isKey || isMeant || parent.attributes.every(({ unique }) => unique.length > 0)
    ? undefined
    : 'it does not end at a key of the parent';
}

function uniqueLists(attributes: readonly DrawnAttribute[]): string[][] {
  const marked = attributes.flatMap(({ name, unique }) =>
    unique.map((mark) => ({ name, list: /\d/.test(mark) ? mark : ` ${name}` })),
  );
  return Array.from(groupBy(marked, ({ list }) => list).values(), (members) => members.map(({ name }) => name));
}

function foundTable({ name, first, page, attributes, key, references }: Table): FoundTable {
  return {
    ...tableName(name),
    label: labelled.exec(name)?.[1],
    description: first.otherNames.filter((other) => !name.includes(other)).join(', ') || undefined,
    columns: attributes.map(({ name, type, required, description }) => ({ name, type, required, description })),
    key,
    unique: uniqueLists(attributes),
    references,
    where: whereOf(page, first),
  };
}

/** Plain lists count only where no page is plainly an ER diagram. */
function importedPages(all: readonly EntityPage[]): EntityPage[] {
  const plainly = all.filter(({ certain }) => certain);
  return plainly.length > 0 ? plainly : all.filter(({ entities }) => entities.some(({ attributes }) => attributes[0]));
}

/** Sources from the pages that are ER diagrams. */
export function importedEntities(all: readonly EntityPage[], declared?: readonly FoundTable[]): Imported {
  const notes: ImportNote[] = [];
  const pages = importedPages(all);
  for (const page of all) {
    const messages = pages.includes(page)
      ? page.skipped
      : ['This page is not an ER diagram, or a pipeline with an `output`.'];
    for (const message of messages) notes.push({ kind: 'skipped', where: page.name, message });
  }
  const tables = tablesOf(pages, notes);
  const byName = new Map([...tables.values()].map((table) => [nameKey(table.name), table]));
  for (const page of pages) {
    for (const relationship of page.relationships) {
      const { child, parent } = relationship;
      const [ours, theirs] = [child, parent].map(
        ({ entity }) => tables.get(entity) ?? byName.get(nameKey(entity.name)),
      );
      const reason = whyNot(relationship, theirs);
      const where = `${page.name}, ${ours?.name}`;
      const shown = (end: DrawnEnd, table: Table | undefined) =>
        endName({ ...end, entity: { ...end.entity, name: table?.name ?? end.entity.name } });
      if (reason)
        notes.push({
          kind: 'skipped',
          where,
          message: `The line between ${shown(child, ours)} and ${shown(parent, theirs)} is left out: ${reason}.`,
        });
      else
        ours?.references.push({
          columns: spelt(ours, child.attributes),
          parent: tableName(theirs?.name ?? parent.entity.name),
          parentColumns: theirs && spelt(theirs, parent.attributes),
          where,
        });
    }
  }
  const distinct = [...new Set(tables.values())];
  for (const { attributes, references, page, first } of distinct) {
    const loose = attributes.filter(
      ({ name, foreign }) => foreign.length > 0 && !references.some(({ columns }) => columns.includes(name)),
    );
    const message = `No relationship says what these foreign keys refer to: ${firstOf(namesOf(loose))}.`;
    if (loose.length > 0) notes.push({ kind: 'todo', where: whereOf(page, first), message });
  }
  return countedAsEntities(importedFrom(distinct.map(foundTable), 'standard', notes, declared));
}
