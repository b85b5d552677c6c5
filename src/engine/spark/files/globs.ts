import { escapePattern } from '../../../model/escape-pattern.ts';
import { accentForms } from '../../../model/names.ts';
import { unicodePattern } from '../../../model/pattern.ts';

// The cluster matches globs as Hadoop does: with `*`, `?`, `[a-z]`, `[!a]`, `{a,b}` and a backslash that escapes.

const characterSet = String.raw`\[(?:\\.|[^\]\\])+\]`;
const piece = unicodePattern('gsu', String.raw`\\\P{L}|${characterSet}|\\?\p{L}\p{M}*|.`);
const piecesOf = (glob: string): string[] => glob.match(piece()) ?? [];

/** Whether a piece that stands for one character matches this one. */
function takes(one: string, character: string): boolean {
  if (!/^\[./s.test(one)) return one === '?' || one.replace(/^\\/, '') === character;
  const [, negated, members = ''] = /^\[([!^])?(.*)\]$/s.exec(one) ?? [];
  const ranges = [...members.matchAll(/\\?(.)(?:-\\?(.))?/gsu)];
  return ranges.some(([, from = '', to = from]) => from <= character && character <= to) === !negated;
}

/** One glob for each choice in braces. */
function spelledOut(pieces: readonly string[]): string[][] {
  const end = pieces.indexOf('}');
  const start = pieces.lastIndexOf('{', end);
  if (end < 0 || start < 0) return [[...pieces]];
  const commas = pieces.flatMap((each, at) => (each === ',' && start < at && at < end ? at : []));
  return [start, ...commas].flatMap((from, index) =>
    spelledOut(pieces.toSpliced(start, end - start + 1, ...pieces.slice(from + 1, commas[index] ?? end))),
  );
}

function hiddenNames([first = '', ...rest]: readonly string[]): string[][] {
  if (first === '*') return [['_', '*', ...rest], ['.', '[^_]', '*', ...rest], ...hiddenNames(rest)];
  return ['_', '.'].flatMap((start) => (takes(first, start) ? [[start, ...rest]] : []));
}

/** The globs for those matches whose name starts with `_` or `.`, but for the `._` files of macOS. */
export function hiddenMatches(glob: string): string[] {
  return spelledOut(piecesOf(glob)).flatMap((pieces) => {
    const cut = pieces.lastIndexOf('/') + 1;
    return hiddenNames(pieces.slice(cut)).map((name) =>
      [...pieces.slice(0, cut), ...name].map((each) => (each === ',' ? '\\,' : each)).join(''),
    );
  });
}

const letters = [...'abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ'];
const cases = (text: string) => [text, text.toLowerCase(), text.toUpperCase()];

function otherSpellings(one: string): string[] {
  if (/^\[[^!^]/.test(one))
    return letters.filter((letter) => !takes(one, letter) && cases(letter).some((each) => takes(one, each)));
  const text = one.replace(/^\\/, '');
  return one.startsWith('[') ? [] : [...new Set(cases(text).flatMap(accentForms))].filter((each) => each !== text);
}

/** The glob for the same names in any letter case, and with accents in either form. */
export const inAnySpelling = (glob: string): string =>
  piecesOf(glob)
    .map((one) => {
      const others = otherSpellings(one);
      // Before a brace, Spark would take it for the start of a setting.
      return others.length > 0 ? `{${[one, ...others]}}` : one.replace(/^\\?\$$/, () => '[$]');
    })
    .join('');

/** A path's folders before its first wildcard, which the cluster does not list, and the rest. */
export function splitAtWildcard(path: string): readonly [fixed: string, rest: string] {
  const wildcard = path.search(/[*?[{]/);
  const cut = path.lastIndexOf('/', wildcard < 0 ? path.length : wildcard) + 1;
  return [path.slice(0, cut), path.slice(cut)];
}

/** A pattern, for JavaScript and Java, of the matches that a local glob passes over and Spark would read. */
export function passedOver(path: string): string {
  const named = path.split('/').filter((part) => part.startsWith('.'));
  return String.raw`/${named.map((folder) => `(?!${escapePattern(folder)}/)`).join('')}\.[^./][^/]*/|/~\$[^/]*$`;
}
