import type { Report } from '../../model/diagnostic.ts';
import { MapwrightError } from '../../model/errors.ts';
import { placeOf, type SourceFile } from '../../model/position.ts';
import { type FoundReference, type FoundTable, fullName, type TableName } from '../catalog/found.ts';
import { importedFrom } from '../catalog/imported.ts';
import type { Imported, ImportNote } from '../definitions.ts';
import { isNothing } from '../yaml/node.ts';
import { readDocuments } from '../yaml/tree.ts';
import { customOf, Part } from './part.ts';
import { classifiedOwner, type Log, nameOf, ObjectReader } from './read-object.ts';
import { custom } from './terms.ts';
import { errorIn } from './trial.ts';

interface Found {
  readonly contract: Part;
  readonly reader: ObjectReader;
  readonly table: FoundTable;
}

export const refuse: Report = (_code, at, message, hint) => {
  throw new MapwrightError(`${placeOf(at)}: ${message}`, hint);
};

function contractsIn(file: SourceFile): Part[] {
  const documents = readDocuments(file, { report: refuse, unparsed: [] }).filter((node) => !isNothing(node));
  return documents.map((node) => {
    const contract = new Part(node);
    const version = contract.text('apiVersion');
    if (contract.text('kind') !== 'DataContract')
      throw new MapwrightError(
        `${file.path} is not a contract in the Open Data Contract Standard: it does not say \`kind: DataContract\`.`,
        contract.get('sources') || contract.get('targets')
          ? "Mapwright's own YAML needs no import. Put it under model/."
          : undefined,
      );
    if (!/^v?3(?:\.|$)/.test(version ?? ''))
      throw new MapwrightError(
        `${file.path} has ${version ? `\`apiVersion: ${version}\`` : 'no `apiVersion`'}, and Mapwright reads version 3 of the standard.`,
      );
    return contract;
  });
}

function ownerOf(contract: Part): string | undefined {
  // Version 3.0 lists the members, and 3.1 has a team that holds them.
  const team = contract.get('team')?.kind === 'map' ? contract.part('team') : undefined;
  const owners = (team ? team.parts('members') : contract.parts('team'))
    .filter((member) => /\bowner\b/i.test(member.text('role') ?? '') && !member.get('dateOut'))
    .flatMap((member) => member.text('name') ?? member.text('username') ?? []);
  return owners.join(', ') || (team?.text('name') ?? customOf(contract).get('owner')?.texts('value').join(', '));
}

/** The server in production, or else the first. Its address is never copied. */
function serverOf(contract: Part, notes: ImportNote[]): Part {
  const servers = contract.parts('servers');
  const server =
    servers.find((each) => /^prod/i.test(each.text('environment') ?? each.text('server') ?? '')) ??
    contract.part('servers');
  const others = servers.filter(({ node }) => node !== server.node).map((each) => each.text('server') ?? each.where);
  if (others.length > 0) {
    const message = `The servers ${others.join(', ')}. Schemas and types are those of ${server.text('server')}.`;
    notes.push({ kind: 'skipped', where: server.where, message });
  }
  return server;
}

function tableName(object: Part, server: Part): TableName {
  const name = customOf(object).get(custom.dataset)?.text('value') ?? nameOf(object, 'object');
  const isOwn = customOf(object).has(custom.dataset);
  const dot = isOwn || object.text('physicalType') !== 'file' ? name.lastIndexOf('.') : -1;
  if (dot > 0) return { schema: name.slice(0, dot), name: name.slice(dot + 1) };
  const database = /^(?:mysql|clickhouse|hive|impala|glue)$/.test(server.text('type') ?? '')
    ? server.text('database')
    : undefined;
  const schema = server.text('schema') ?? server.text('dataset') ?? database;
  return {
    schema: isOwn ? undefined : schema,
    name: isOwn || !name.includes('.') ? name : (object.text('name') ?? name),
  };
}

/** The file of an object on a `local` server, where the path can only be this object's. */
function fileOf(server: Part, object: Part, isAlone: boolean, notes: ImportNote[]): string | undefined {
  const written = server.text('type') === 'local' ? server.text('path') : undefined;
  if (written === undefined) return undefined;
  const file = written.replace(/\{(?:model|object)\}/g, () => nameOf(object, 'object'));
  const isInside = !/^(?:[/\\~]|\w+:)|(?:^|[/\\])\.\.(?:[/\\]|$)/.test(file);
  const reason = !isInside
    ? 'It leads out of the project.'
    : isAlone || file !== written
      ? errorIn({ file, columns: { value: 'text' } })
      : 'It does not say which object it holds.';
  if (!reason) return file;
  notes.push({
    kind: 'todo',
    where: server.where,
    message: `Give ${nameOf(object, 'object')} its \`file\`. The server's path is not used. ${reason}`,
  });
  return undefined;
}

function objectsOf(contract: Part, log: Log): Found[] {
  const server = serverOf(contract, log.notes);
  const [owner, version] = [ownerOf(contract), contract.text('version')];
  const objects = contract.parts('schema');
  const purpose =
    contract.get('description')?.kind === 'map' && objects.length === 1 ? contract.part('description') : undefined;
  if (objects.length === 0)
    log.notes.push({ kind: 'skipped', where: contract.where, message: 'This contract has no `schema`.' });
  const found = objects.map((object) => {
    const name = tableName(object, server);
    const reader = new ObjectReader(object, fullName(name), server.text('type'), log);
    const table = reader.table();
    const file = fileOf(server, object, objects.length === 1, log.notes);
    const keys = { file, contract: version === undefined ? undefined : { version }, ...table.keys };
    const description = table.description ?? purpose?.text('purpose');
    return { contract, reader, table: { ...name, ...table, description, owner, keys } };
  });
  const unread = purpose
    ? purpose.unread().map((key) => `description.${key}`)
    : contract.items('description').map(() => 'description');
  log.unread('Keys of the contract', unread);
  return found;
}

/** What `object.property` or `file#/schema/object/properties/property` leads to. */
function resolved(reference: string, home: Found, all: readonly Found[]): { found: Found; column: string } | undefined {
  const hash = reference.indexOf('#');
  const path = reference.slice(hash + 1);
  const [, object, property = ''] =
    /^\/?schema\/([^/]+)\/properties\/([^/]+)$/.exec(path) ?? /^([^/]+)\.([^./]+)$/.exec(path) ?? [];
  const file = hash > 0 ? reference.slice(0, hash).split('/').at(-1) : undefined;
  const near = all.filter(({ contract }) => (file ? contract.node.file.path === file : contract === home.contract));
  const found = ['id', 'name', 'physicalName']
    .map((key) => near.find(({ reader }) => object && reader.part.text(key) === object))
    .find(Boolean);
  const column = found?.reader.property(property)?.name;
  return found && column !== undefined ? { found, column } : undefined;
}

function referencesOf(home: Found, all: readonly Found[], notes: ImportNote[]): FoundReference[] {
  const declared = [
    ...home.reader.properties.flatMap(({ part, name }) =>
      // On a property, a list is several relationships.
      part
        .parts('relationships')
        .flatMap((each) => each.texts('to').map((to) => ({ each, from: [{ found: home, column: name }], to: [to] }))),
    ),
    ...home.reader.part
      .parts('relationships')
      .map((each) => ({ each, from: each.texts('from').map((end) => resolved(end, home, all)), to: each.texts('to') })),
  ];
  return declared.flatMap(({ each: { where }, from, to }) => {
    const ends = to.map((end) => resolved(end, home, all));
    const parent = ends[0]?.found;
    const columns = from.flatMap((end) => (end?.found === home ? end.column : []));
    const parentColumns = ends.flatMap((end) => (end && end.found === parent ? end.column : []));
    const isOurs = columns.length > 0 && columns.length === from.length;
    if (isOurs && parent && parentColumns.length === to.length)
      return { columns, parent: parent.table, parentColumns, where };
    const reason = isOurs ? 'that is not in this import' : 'it does not start at properties of that object';
    notes.push({
      kind: 'skipped',
      where,
      message: `The relationship from ${fullName(home.table)} to ${to.join(', ')}: ${reason}.`,
    });
    return [];
  });
}

/** Keys that name a part, and say nothing about the data. */
const naming = new Set(['id', 'name', 'physicalType', 'logicalType']);

/** The sources of some contracts, whose relationships may lead from one to another. */
export function readContracts(
  files: readonly SourceFile[],
  label: string,
  earlier: readonly ImportNote[] = [],
  declared: readonly FoundTable[] = [],
): Imported {
  const notes = [...earlier];
  const unread = new Map<string, Set<string>>();
  const log: Log = {
    notes,
    unread(owner, keys) {
      for (const key of keys)
        if (!naming.has(key)) unread.set(owner, (unread.get(owner) ?? new Set<string>()).add(key));
    },
  };
  const contracts = files.flatMap(contractsIn);
  const all = contracts.flatMap((contract) => objectsOf(contract, log));
  const tables = all.map((found) => ({ ...found.table, references: referencesOf(found, all, notes) }));
  for (const part of [...contracts, ...all.map(({ reader }) => reader.part)])
    log.unread(
      'Custom properties',
      [...customOf(part).keys()].filter((key) => key !== custom.dataset && key !== 'owner'),
    );
  for (const contract of contracts) log.unread('Keys of the contract', contract.unread());
  for (const { reader } of all) {
    log.unread('Keys of objects', reader.part.unread());
    for (const { part } of reader.properties) log.unread('Keys of properties', part.unread());
  }
  for (const [owner, keys] of unread)
    notes.push({
      kind: owner === classifiedOwner ? 'note' : 'skipped',
      where: label,
      message: `${owner}: ${[...keys].join(', ')}.`,
    });
  return importedFrom(tables, 'standard', notes, declared);
}
