import { firstOf } from '../../model/wording.ts';
import type { ImportNote } from '../definitions.ts';
import type { Token } from './lexer.ts';
import type { Script } from './script.ts';
import { headOf } from './statements.ts';

export const kinds = {
  settings: 'Settings and commands to the client',
  rights: 'Owners, users and privileges',
  indexes: 'Indexes that are not unique',
  unknown: 'Text that is not understood',
} as const;

const objects: Readonly<Record<string, string>> = {
  view: 'Views',
  procedure: 'Routines',
  proc: 'Routines',
  function: 'Routines',
  package: 'Routines',
  macro: 'Routines',
  aggregate: 'Routines',
  body: 'Routines',
  trigger: 'Triggers',
  index: kinds.indexes,
  sequence: 'Sequences',
  schema: 'Schemas and databases',
  database: 'Schemas and databases',
  extension: 'Extensions',
  synonym: 'Synonyms',
  rule: 'Rules and policies',
  policy: 'Rules and policies',
  event: 'Events',
  table: 'Tables of other kinds',
};

const statements: readonly (readonly [RegExp, string])[] = [
  [
    /^(?:insert|ins|copy|load|bulk|merge|update|delete|del|truncate|replace into)\b/,
    'Statements that load or change rows',
  ],
  [
    /^(?:grant|revoke|deny|(?:create|alter) (?:user|role|login|authorization|default privileges))\b| owner to\b/,
    kinds.rights,
  ],
  [/^(?:set|use|lock|unlock|begin|start|commit|rollback|end|bt|et|print|show|if|else|declare)\b/, kinds.settings],
  [/^(?:select|sel|with|analyze|vacuum|collect|refresh)\b/, 'Queries and statistics'],
  [/^(?:do|call|exec|execute)\b/, 'Calls and blocks of code, with any tables that they would create'],
  [/^drop\b/, 'DROP statements'],
  [/^alter\b/, 'Changes to things other than tables'],
];

const inclusion = /^(?:@.|\\(?:ir?|include\w*)\s|\\\. |:r\s|\.run\s|source$)/i;

/** What is not imported, by kind. No text of a statement is kept, since it may hold a password or personal data. */
export class Skipped {
  private readonly script: Script;
  private readonly groups = new Map<string, { readonly offsets: number[]; readonly names: Set<string> }>();

  constructor(script: Script) {
    this.script = script;
  }

  add(kind: string, offset: number, name?: string): void {
    const group = this.groups.get(kind) ?? { offsets: [], names: new Set() };
    this.groups.set(kind, group);
    group.offsets.push(offset);
    if (name) group.names.add(name);
  }

  statement(tokens: readonly Token[]): void {
    const [first] = tokens;
    if (!first) return;
    if (inclusion.test(first.kind === 'command' ? first.value : first.key))
      return void this.add('Other scripts that this one runs, which are not read', first.start);
    if (first.kind === 'command') return void this.add(kinds.settings, first.start);
    const head = headOf(tokens, first.key === 'alter' ? Infinity : undefined);
    const kind = statements.find(([pattern]) => pattern.test(head))?.[1];
    if (kind || !/^(?:create|replace)$/.test(first.key)) return void this.add(kind ?? kinds.unknown, first.start);
    const at = tokens.slice(0, 20).findIndex(({ key }) => key === 'xml' || Object.hasOwn(objects, key));
    const rest = tokens.slice(at + 1, at + 12).filter(({ key }) => !/^(?:if|not|exists|body|concurrently)$/.test(key));
    const end = rest.findIndex(({ kind, key }, index) =>
      index % 2 ? key !== '.' : !/word|name/.test(kind) || key === 'on',
    );
    const name = rest.slice(0, end < 0 ? undefined : end).map(({ value }) => value);
    const object = objects[tokens[at]?.key ?? ''];
    this.add(object ?? 'Other objects', first.start, object && name.join(''));
  }

  notes(): ImportNote[] {
    return [...this.groups].map(([kind, { offsets, names }]) => {
      const lines = [...new Set(offsets.map((offset) => String(this.script.line(offset))))];
      const listed = names.size > 0 ? `: ${firstOf([...names], 12)}` : '';
      const where = `${lines.length > 1 ? 'lines' : 'line'} ${firstOf(lines, 5)}`;
      return { kind: 'skipped', where, message: `${kind} (${offsets.length})${listed}.` };
    });
  }
}
