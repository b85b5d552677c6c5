import type { Keys, Written } from '../formats/definitions.ts';
import { yamlText } from '../formats/yaml/write.ts';
import { isBlank, keysOfHeaders, nameByPlace } from '../model/blank-headers.ts';
import { nameKey } from '../model/names.ts';
import { fileColumns } from '../model/stored.ts';
import { typeName } from '../model/type.ts';
import { nameBytes, systemColumns } from '../sql/postgres/names.ts';
import type { Subject } from './scan.ts';

export interface NamedHeader {
  readonly name: string;
  /** The header, where the name would not find it. */
  readonly label?: string;
  readonly nameless?: boolean;
}

const reserved = new Set<string>([...Object.values(fileColumns), ...systemColumns]);

function shortened(name: string, bytes: number): string {
  const characters = [...name].slice(0, bytes);
  while (Buffer.byteLength(characters.join('')) > bytes) characters.pop();
  return characters.join('').trim();
}

/** A column is named as its header, unless that is blank, repeated, or no name on some engine. */
export function namedHeaders(headers: readonly string[]): NamedHeader[] {
  const keys = headers.map(nameKey);
  const taken = keysOfHeaders(headers);
  return headers.map((header, place) => {
    if (isBlank(header)) return { name: nameByPlace(headers, place), nameless: true };
    const [key, name] = [nameKey(header), header.replace(/[\s\p{Cc}]+/gu, ' ').trim()];
    const isOwn = keys.indexOf(key) === keys.lastIndexOf(key) && key !== '' && nameKey(name) === key;
    const isFree = !reserved.has(name.toLowerCase()) && !/^_mapwright/i.test(name);
    if (isOwn && isFree && Buffer.byteLength(name) <= nameBytes) return { name };
    const stem = shortened(name.replace(/^_+/, ''), nameBytes - 8) || 'column';
    let number = 1;
    while (taken.has(nameKey(`${stem}_${number}`))) number++;
    taken.add(nameKey(`${stem}_${number}`));
    return { name: `${stem}_${number}`, label: header.trim() };
  });
}

/** The name of a file without its endings. A glob is named by its fixed part, or else by its folder. */
export function sourceNameFor(path: string): string {
  const stems = path
    .replace(/(?:\.[a-z0-9]+)?(?:\.gz)?$/i, '')
    .split('/')
    .reverse();
  const names = stems.map((stem) =>
    stem
      .normalize('NFC')
      .toLowerCase()
      .replace(/[^\p{L}\p{M}\p{N}_]+/gu, '_')
      .replace(/_+/g, '_')
      .replace(/^_|_$/g, ''),
  );
  return shortened(names.find(Boolean) ?? 'file', nameBytes);
}

function columnKeys({ field: { type, label, pii }, spelling }: Subject): Written {
  const more = { label, format: spelling.format?.written, pii: pii?.[0] };
  return Object.values(more).some(Boolean) ? { type: typeName(type), ...more } : typeName(type);
}

/** A model file with one source. What was only seen in the data, such as a key, is no promise, and is not declared. */
export function draftText(
  name: string,
  settings: Keys,
  columns: readonly Subject[],
  comment: readonly string[],
): string {
  const source: Keys = {
    ...settings,
    columns: new Map<string, Written>(columns.map((each) => [each.field.name, columnKeys(each)])),
  };
  return yamlText(new Map([['sources', new Map([[name, source]])]]), comment);
}
