import { firstOf } from '../../model/wording.ts';
import { type FoundTable, fullName } from '../catalog/found.ts';
import { importedFrom } from '../catalog/imported.ts';
import type { Imported, ImportNote } from '../definitions.ts';
import { alterSchema, alterTable, renameTables } from './alter.ts';
import { commentOn, extendedProperty, renameObject } from './comments.ts';
import { createUniqueIndex } from './constraints.ts';
import { createTable, createType } from './create.ts';
import { Cursor } from './cursor.ts';
import { type Dialect, dialectNames, dialectsOf } from './dialect.ts';
import { dropIndexes, dropSchemas, dropTables } from './drop.ts';
import type { Token } from './lexer.ts';
import { Schema } from './schema.ts';
import { Script } from './script.ts';
import { headOf, statementsOf } from './statements.ts';

function use(schema: Schema, cursor: Cursor): void {
  if (!cursor.atName) return;
  if (schema.script.dialect === 'sqlserver') schema.database = cursor.name();
  else schema.home = cursor.name();
}

function setHome(schema: Schema, cursor: Cursor): void {
  const names = cursor.items().map((item) => item.next()?.value.split(',')[0]?.trim());
  schema.home = names.find((name) => name && !/^(?:\$user|pg_catalog|default)$/i.test(name));
}

type Reader = (schema: Schema, cursor: Cursor, head: string) => void;

const procedure = (name: string) => new RegExp(String.raw`^(?:exec(?:ute)? )?(?:\S+ \. )*sp_${name}\b`);

/** Each reader gets what follows the words that its pattern matches. */
const readers: readonly (readonly [RegExp, Reader])[] = [
  [
    /^create(?: or replace| set| multiset| global| local| private| temp| temporary| volatile| unlogged| foreign| external| transient| immutable| blockchain| sharded| duplicated)* table\b/,
    (schema, cursor, head) => createTable(schema, cursor, / temp| volatile/.test(head)),
  ],
  [/^ct\b/, (schema, cursor) => createTable(schema, cursor, false)],
  [/^alter(?: foreign| ignore)? table\b/, alterTable],
  [/^drop(?: foreign)? table\b/, dropTables],
  [/^drop index\b/, dropIndexes],
  [/^drop(?: schema| database| user)\b/, dropSchemas],
  [/^alter schema(?= \S+ (?:rename to|transfer) )/, alterSchema],
  [/^rename(?: table\b|(?= \S+ to ))/, renameTables],
  [/^create unique(?: clustered| nonclustered)? index\b/, createUniqueIndex],
  [
    /^create(?: or replace)?(?: \w*editionable)? (?:domain|type)\b(?! body)/,
    (schema, cursor, head) => createType(schema, cursor, head.endsWith('domain')),
  ],
  [/^comment(?: on\b|(?= (?:table|column) ))/, commentOn],
  [procedure('(?:add|update)extendedproperty'), extendedProperty],
  [procedure('rename'), renameObject],
  [/^(?:use|database|set session database)\b/, use],
  [/^(?:set(?: session| local)? search_path (?:=|to)|alter session set current_schema =|set schema)(?= )/, setHome],
];

function readStatement(schema: Schema, tokens: readonly Token[]): void {
  const [first] = tokens;
  const database = first?.kind === 'command' && /^\\c(?:onnect)?\s+"?([\w-]+)"?\s*$/.exec(first.value)?.[1];
  if (database) schema.database = database;
  // SSMS may put a procedure's name in brackets.
  const head = headOf(
    tokens
      .slice(0, 12)
      .map((token) => (/^sp_\w+$/i.test(token.value) ? { ...token, key: token.value.toLowerCase() } : token)),
  );
  for (const [pattern, read] of readers) {
    const words = pattern.exec(head)?.[0];
    if (words === undefined) continue;
    const cursor = Cursor.over(schema.script, tokens);
    cursor.index = words.split(' ').length;
    read(schema, cursor, words);
    return;
  }
  schema.skipped.statement(tokens);
}

/** What `CREATE SCHEMA` holds, up to its terminator, is made in that schema. */
function readStatements(schema: Schema): void {
  let outer: { readonly home: string | undefined } | undefined;
  for (const { tokens, ended } of statementsOf(schema.script)) {
    readStatement(schema, tokens);
    const words = ended ? undefined : /^create schema(?: if not exists)?(?: authorization)?(?= )/.exec(headOf(tokens));
    if (words) {
      outer ??= { home: schema.home };
      schema.home = tokens[words[0].split(' ').length]?.value;
    } else if (ended && outer) [schema.home, outer] = [outer.home, undefined];
  }
}

/** Says which dialect was taken, and what hangs on that if the script left a doubt. */
function dialectNote(fitting: readonly Dialect[], tables: readonly FoundTable[], where: string): ImportNote[] {
  const [taken, ...others] = fitting.map((dialect) => dialectNames[dialect]);
  const has = (type: string) =>
    tables.some(({ columns }) => columns.some((column) => column.type?.toLowerCase() === type));
  if (taken) {
    const doubt = others.length > 0 ? ` It could also be ${others.join(' or ')}: say which with --dialect.` : '';
    return [{ kind: 'note', where, message: `Read as ${taken}.${doubt}` }];
  }
  const doubts = [
    ...(has('date') ? ["Oracle's `DATE` holds a time of day, which is a fault in a `date`."] : []),
    ...(has('timestamp') ? ["SQL Server's `timestamp` is a row version."] : []),
  ];
  const message = `Read as standard SQL. If it is from one system, say which with --dialect. ${doubts.join(' ')}`;
  return doubts.length > 0 ? [{ kind: 'note', where, message }] : [];
}

function caseNote({ tables, script }: Schema): ImportNote[] {
  const names = [...tables].flatMap((table) =>
    table.columns.flatMap(({ name, ignoresCase }) => (ignoresCase ? `${fullName(table)}.${name}` : [])),
  );
  const message = `The source ignores letter case in these, and Mapwright does so only with \`case_sensitive: false\`: ${firstOf(names)}.`;
  return names.length > 0 ? [{ kind: 'note', where: script.label, message }] : [];
}

/** Bytes that are not text do no harm in what is not imported, such as rows of data. */
function refuseDamage({ tables, script }: Schema): void {
  for (const { schema, name, label, description, remarks, columns, offset } of tables) {
    const damage = /\w{0,20}\uFFFD/.exec(JSON.stringify([schema, name, label, description, remarks, columns]))?.[0];
    if (!damage) continue;
    const at = Math.max(script.text.indexOf(damage, offset), offset);
    script.fail(at, 'This has bytes that are not UTF-8 text.', 'Save the script with the encoding UTF-8.');
  }
}

export interface DdlOptions {
  /** Told from the script by default. */
  readonly dialect?: Dialect | undefined;
  /** Some of the file's bytes were not text. */
  readonly damaged?: boolean;
  /** The sources that the project has. */
  readonly declared?: readonly FoundTable[];
}

/** The sources for the tables that a script leaves behind. Nothing in it is run. */
export function readDdl(
  label: string,
  whole: string,
  { dialect, damaged = false, declared }: DdlOptions = {},
): Imported {
  const text = whole.replace(/\r\n?/g, '\n');
  const fitting = dialect ? [dialect] : dialectsOf(text);
  const script = new Script(label, text, fitting[0] ?? 'standard');
  const schema = new Schema(script);
  readStatements(schema);
  const tables = schema.finish();
  if (damaged) refuseDamage(schema);
  const notes = [
    ...schema.skipped.notes(),
    ...(dialect ? [] : dialectNote(fitting, tables, label)),
    ...caseNote(schema),
  ];
  return importedFrom(tables, script.dialect, notes, declared);
}
