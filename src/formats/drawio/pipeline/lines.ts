import { parseType } from '../../../model/type-spelling.ts';
import type { Written } from '../../definitions.ts';
import { LogicProblem } from '../../meta/payload.ts';
import { valueIn } from '../../meta/settings.ts';
import { anyQuoted, continuing, flow, quotedPart, shownName } from './text.ts';

/** What the library's blocks show where a person has to write something. */
export const isUnfilled = (text: string): boolean => /^<[\p{L} ,]+>$/u.test(text);

/** A value in YAML, or undefined if it has a mistake. */
export function flowValue(text: string): Written | undefined {
  try {
    return valueIn(text);
  } catch (error) {
    if (error instanceof LogicProblem) return undefined;
    throw error;
  }
}

export function nameIn(text: string): string {
  const value = text.startsWith('"') ? flowValue(text) : /^\[([^\]]+)\]$/.exec(text)?.[1];
  return typeof value === 'string' ? value : text;
}

export interface Line {
  readonly name: string;
  /** What follows `:` or `=`. */
  readonly value: string | undefined;
}

const named = /^("(?:[^"\\]|\\.)*"|\[[^\]]+\]|[^:='"([{<>!]+)\s*(?::(?!:)|=|(?=\{)|$)(.*)$/s;

export function lineOf(text: string): Line | undefined {
  const [, name, value] = named.exec(text) ?? [];
  return name === undefined ? undefined : { name: nameIn(name.trim()), value: value?.trim() || undefined };
}

const count = (text: string, pattern: RegExp) => text.match(pattern)?.length ?? 0;
const startsEntry = /^[^:='"(]+:(?!:)/;

function goesOn(before: string, line: string): boolean {
  if (continuing.test(line)) return lineOf(before)?.value !== undefined || before.endsWith(':');
  const bare = before.replace(anyQuoted, '0');
  if (bare.includes('{')) return /[,{]$/.test(before) || line.startsWith('}');
  if (startsEntry.test(line) || line.startsWith('"') || lineOf(before)?.value === undefined) return false;
  return count(bare, /\(/g) > count(bare, /\)/g) || /(?:[-+*/|,=<]|\s(?:and|or|when|then|else))$/i.test(bare);
}

/** A row of an entity has its marks, its name and its type between tabs. */
function fromAttribute(line: string): string {
  const [marks = '', name, type = '', more] = line.split('\t').map((part) => part.trim());
  const bare = type.replace(/ not null$/i, '');
  if (name === undefined || more !== undefined || !('kind' in parseType(bare))) return line.trim();
  return `${marks} ${shownName(name)}: ${flow({ type: bare, required: bare !== type || undefined })}`.trim();
}

/** The entries of a label. People break a long rule wherever it reaches the edge of its box. */
export function entriesIn(label: string): string[] {
  const entries: string[] = [];
  // An editor keeps a second space from collapsing by making it a fixed one.
  for (const line of label
    .replaceAll('\u00a0', ' ')
    .split(/\r\n?|\n/)
    .map(fromAttribute)) {
    const before = entries.at(-1);
    if (line === '') continue;
    if (before !== undefined && goesOn(before, line))
      entries[entries.length - 1] = before + (before.includes('--') ? '\n' : ' ') + line;
    else entries.push(line);
  }
  return entries;
}

export interface Filling {
  readonly rule: string | undefined;
  /** The other keys, which stand in braces after the rule. */
  readonly keys: ReadonlyMap<string, Written>;
  /** The rule was given as a key, so it is meant as one whatever it looks like. */
  readonly exact: boolean;
}

const quotedOrBrace = new RegExp(`${quotedPart}|\\{`, 'g');
/** YAML would take these quotes off, and leave the name of a column. */
const constantRule = /([{,]\s*rule:\s+)('[^']*')(?=\s*[,}])|"(?:[^"\\]|\\.)*"/g;

/** `rule { key: value }`, of which either part may be missing. Undefined if the braces cannot be read. */
export function fillingOf(text: string): Filling | undefined {
  const brace = [...text.matchAll(quotedOrBrace)].find(([part]) => part === '{')?.index;
  if (brace === undefined) return { rule: text || undefined, keys: new Map(), exact: false };
  const before = text.slice(0, brace).trim();
  const inBraces = text
    .slice(brace)
    .replace(constantRule, (whole, key, constant) => (key ? key + JSON.stringify(constant) : whole));
  const value = flowValue(inBraces.replaceAll('\n', ' '));
  if (!(value instanceof Map)) return undefined;
  const keys = new Map<string, Written>(value);
  const rule = keys.get('rule') === null ? 'null' : keys.get('rule');
  keys.delete('rule');
  if (rule === undefined) return { rule: before || undefined, keys, exact: false };
  return typeof rule === 'string' && before === '' ? { rule, keys, exact: true } : undefined;
}
