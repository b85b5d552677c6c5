import { doubleText } from '../../model/double-text.ts';
import { oids } from './stored-type.ts';

type Spell = (text: string) => string;

const asSent: Spell = (text) => text;
const floatText: Spell = (text) => doubleText(Number(text));
const dateText: Spell = (text) => (text.endsWith(' BC') ? text.replace(/^(\S+)(.*) BC$/, '$1 (BC)$2') : text);
const timestampText: Spell = (text) => dateText(text).replace(/ (?=\d\d:)/, 'T');

const spellers: Readonly<Record<number, Spell>> = {
  [oids.boolean]: (text) => (text === 't' ? 'true' : 'false'),
  [oids.real]: floatText,
  [oids.double]: floatText,
  [oids.date]: dateText,
  [oids.timestamp]: timestampText,
  [oids.timestamptz]: (text) => timestampText(text).replace(/\+00$/, 'Z'),
};

/** Turns the server's text for a type, under the session's settings, into what `--format csv` prints. */
export function spellerFor(oid: number): Spell {
  return spellers[oid] ?? asSent;
}
