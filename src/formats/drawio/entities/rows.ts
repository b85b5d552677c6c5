import type { DrawnAttribute } from '../../../model/diagram.ts';
import { nameKey } from '../../../model/names.ts';
import { oneLine } from '../../../model/wording.ts';
import { isKnownType } from '../../catalog/vendor-types.ts';

/** One line of an entity. */
export interface Row {
  /** From left to right. */
  readonly cells: readonly string[];
  /** The shapes that a line may be attached to in order to mean this row. */
  readonly ids: readonly string[];
  /** It is a key by its looks alone. */
  readonly underlined: boolean;
}

/** A foreign key in words, such as `REFERENCES customers (id)`. */
export interface WrittenReference {
  readonly columns: readonly string[];
  readonly parent: string;
  readonly parentColumns: readonly string[];
}

export interface ReadRows {
  readonly attributes: ReadonlyMap<Row, DrawnAttribute>;
  readonly references: readonly WrittenReference[];
  /** The rows that say something else, such as a method or a sentence. */
  readonly unread: readonly string[];
}

const longestRow = 400;
const mostWords = 5;
/** Above those of marks such as `FK12`. */
const firstFreeNumber = 100;

const mark = String.raw`(?:PFK|PK|FK|UK|UQ|AK|UNIQUE|NN|AI|IDX|IX)\d{0,2}|primary key|foreign key|🔑`;
const marks = String.raw`(?:${mark})(?:[\s,/&+|]{1,3}(?:${mark})){0,5}`;
const onlyMarks = new RegExp(String.raw`^[(\[{<«]{0,2}(?:${marks}|[UI]\d{1,2})[)\]}>»]{0,2}$`, 'iu');
const markInText = new RegExp(
  String.raw`[(\[{<«]{1,2}${marks}[)\]}>»]{1,2}|(?<=^|[\s,])${marks}(?=$|[\s,:])|^🔑`,
  'giu',
);
const nullability = /[\s,([]+(?:(?:not|non)[ -]?null|null(?:able)?|auto_?increment|identity(?:\([\d, ]*\))?)\b[)\]]?/gi;
/** Not `Default`, as in the name `Is Default Address`. */
const defaultValue = /\s(?:default|check|DEFAULT|CHECK)[\s(].*$/;
const reference = /\s(?:references|->|→)\s*([^\s(),]+)\s*(?:\(([^()]*)\))?/i;
const constraint = /^(?:constraint \S+ )?(primary key|foreign key|unique)\s*\(([^()]*)\)/i;
const header = /^(?:key|column|field|attribute|name|(?:column|field|attribute) name)$/i;
const typeForm = /^(\w+)(?: precision| varying)?\s?(?:\(.*\))?(?: with(?:out)? time zone| unsigned)?(?:\[\])?$/i;
/** Types that also end names, as in `Order Date`. */
const everyday =
  /^(?:date|time|timestamp|number|name|text|year|money|point|line|path|image|set|object|map|box|long|character|variant|serial|guid|uuid|oid|geography|circle|union|period)$/i;

const physical = /_|\p{Ll}\p{Lu}/u;

export const isMarks = (text: string): boolean => text.length < 60 && onlyMarks.test(text.trim());
const isType = (text: string) => isKnownType(typeForm.exec(text)?.[1] ?? '');
const unquoted = (name: string) => name.trim().replace(/^["`[](.+)["`\]]$/, '$1');
const listOf = (text = '') => text.split(',').map(unquoted).filter(Boolean);
const isName = (text: string) =>
  /[\p{L}\p{N}]/u.test(text) && !/\w\(|[=;!?]|\.$/.test(text) && text.split(' ').length <= mostWords;

interface Parts {
  readonly name: string;
  readonly type?: string | undefined;
  readonly description?: string | undefined;
  /** The type may be the last word of the name. */
  readonly doubtful?: boolean;
}

function nameAndType(text: string): Parts {
  const [, before, after] = /^([^:]+?) ?: ?(.*)$/.exec(text) ?? /^(.+?) [-–] (.+)$/.exec(text) ?? [];
  if (before)
    return after?.includes(' ') && !isType(after)
      ? { name: before, description: after }
      : { name: before, type: after };
  const [, outside, inside = ''] = /^([^(]+?) ?\((.+)\)$/.exec(text) ?? [];
  if (outside && isType(inside)) return { name: outside, type: inside };
  const words = text.split(' ');
  for (let at = 1; at < words.length; at++) {
    const [name, type] = [words.slice(0, at).join(' '), words.slice(at).join(' ')];
    const looksPhysical = physical.test(name) || (/\p{Ll}/u.test(name) && /^[A-Z]{4,}$/.test(type));
    if (isType(type)) return { name, type, doubtful: everyday.test(type) && !looksPhysical };
  }
  const [first = '', second = '', third] = words;
  if (!second || third) return { name: text };
  if (isType(first) && !everyday.test(first) && !/^\p{Lu}\p{Ll}+$/u.test(first)) return { name: second, type: first };
  return first.includes('_') ? { name: first, type: second } : { name: text };
}

function partsOf([first = '', second, ...rest]: readonly string[]): Parts {
  if (second === undefined) return nameAndType(first);
  const description = rest.join(' ') || undefined;
  if (isType(second)) return { name: first, type: second, description };
  const isTypeFirst =
    isType(first) && (!everyday.test(first) || (/^(?:date|time|text)/.test(first) && physical.test(second)));
  if (isTypeFirst) return { name: second, type: first, description };
  const parts = nameAndType(first);
  if (!parts.type && !second.includes(' ')) return { name: first, type: second, description };
  return { ...parts, description: [second, ...rest].join(' ') };
}

interface Line extends Parts {
  readonly marks: readonly string[];
  readonly required: boolean;
  readonly refers: RegExpExecArray | null;
}

/** With its type in a cell of its own, a name is taken as it stands, whatever it looks like. */
function exactName(cells: readonly string[]): number | undefined {
  const [first = '', second, third = ''] = cells;
  const type = ` ${third}`.replace(nullability, '').trim();
  return second && (first === '' || isMarks(first)) && isType(type) ? 1 : undefined;
}

function lineOf(cells: readonly string[]): Line | undefined {
  const exact = exactName(cells);
  const filled = cells.filter(Boolean).length;
  const nameAt = exact ?? cells.findIndex((cell) => cell !== '' && !isMarks(cell));
  const found: string[] = [];
  const others = ` ${cells.filter((_, index) => index !== exact).join(' ')}`;
  const plain = cells.flatMap((cell, index) => {
    if (index === exact) return [cell];
    if (isMarks(cell) && filled > 1) {
      found.push(cell);
      return [];
    }
    const bare = (index > nameAt ? ` ${cell}` : cell)
      .replace(reference, '')
      .replace(defaultValue, '')
      .replace(nullability, '')
      .replace(markInText, (each) => {
        // `Unique Visitors` and `AI Score` are names.
        if (/^(?:Unique|ai|nn|idx|ix|uk)$/i.test(each) && cell.startsWith(each)) return each;
        found.push(each);
        return '';
      });
    return bare.replace(/\s+/g, ' ').replace(/^[\s+\-#~*•:,]+|[\s,:*]+$/g, '') || [];
  });
  const parts = partsOf(plain);
  if (exact === undefined && !isName(parts.name)) return undefined;
  return {
    ...parts,
    name: exact === undefined ? unquoted(parts.name) : parts.name,
    marks: found.flatMap((each) => each.toUpperCase().match(/PRIMARY|FOREIGN|🔑|[A-Z]+\d*/gu) ?? []),
    required: /\b(?:not|non)[ -]?null\b/i.test(others),
    refers: reference.exec(others),
  };
}

function referenceOf(columns: readonly string[], [, parent = '', list]: RegExpExecArray): WrittenReference {
  return { columns, parent: unquoted(parent), parentColumns: listOf(list) };
}

const textOf = ({ cells }: Row) => oneLine(cells.join(' '));

/** Tells `Order Date` from `due date` by how the other rows write their types. */
function nameEndings(lines: readonly Line[]): (line: Line) => boolean {
  const isTitled = ({ type }: Line) => /^\p{Lu}\p{Ll}/u.test(type ?? '');
  const sure = new Set(lines.filter(({ type, doubtful }) => type && !doubtful).map(isTitled));
  const allTyped = lines.every(({ type }) => type);
  return (line) => line.doubtful === true && (isTitled(line) ? !sure.has(true) : sure.size === 0 && !allTyped);
}

/** What the rows of one entity say. */
export function readRows(rows: readonly Row[]): ReadRows {
  const lines = new Map<Row, Line>();
  const references: WrittenReference[] = [];
  const unread: string[] = [];
  const added = new Map<string, string[]>();
  for (const [index, row] of rows.entries()) {
    const text = textOf(row);
    const cells = row.cells.map((cell) => cell.trim());
    const isHeader =
      index === 0 && header.test(cells.find(Boolean) ?? '') && cells.some((cell) => /^(?:data ?)?type$/i.test(cell));
    if (isHeader || /^[-_=.…\s]*$/.test(text)) continue;
    const [, kind, list] = constraint.exec(text) ?? [];
    const line = kind || row.cells.join('').length > longestRow ? undefined : lineOf(cells);
    const refers = kind ? reference.exec(text.slice(0, longestRow)) : line?.refers;
    if (refers) references.push(referenceOf(line ? [line.name] : listOf(list), refers));
    if (line) lines.set(row, line);
    else if (!kind) unread.push(text);
    const letter = kind?.charAt(0).toUpperCase();
    for (const [place, key] of listOf(list).map(nameKey).entries())
      added.set(key, [...(added.get(key) ?? []), `${letter}K${letter === 'P' ? place : index + firstFreeNumber}`]);
  }
  const endsName = nameEndings([...lines.values()]);
  const attributes = [...lines].map(([row, line]): [Row, DrawnAttribute] => {
    const isOneName = endsName(line);
    const name = isOneName ? `${line.name} ${line.type}` : line.name;
    const all = [...line.marks, ...(added.get(nameKey(name)) ?? [])];
    const having = (pattern: RegExp) => all.filter((each) => pattern.test(each));
    return [
      row,
      {
        name,
        type: isOneName ? undefined : line.type || undefined,
        description: line.description,
        key: row.underlined || having(/^(?:PF?K|PRIMARY|🔑)/u).length > 0,
        keyPlace: Number(having(/^PK\d/)[0]?.slice(2) ?? 0),
        foreign: having(/^(?:P?FK|FOREIGN)/),
        unique: having(/^(?:U|AK)/),
        required: line.required || all.includes('NN'),
        text: textOf(row),
      },
    ];
  });
  return { attributes: new Map(attributes), references, unread };
}

export const hasKnownType = ({ type }: DrawnAttribute): boolean => type !== undefined && isType(type);
