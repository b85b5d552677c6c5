import { caseless } from '../model/names.ts';
import { unicodePattern } from '../model/pattern.ts';

// A user's SQL is not parsed. These only search its text.

export const word = String.raw`[\p{L}\p{M}\p{N}_]+`;
const textOrComment = /'((?:[^']|'')*)'|--[^\n]*|\/\*[\s\S]*?\*\/|("[^"]*")/g;

/** SQL without its case, its comments and what its texts hold. */
export const codeOf = (sql: string): string =>
  caseless(sql).replace(textOrComment, (_, text, name) => name ?? (text === undefined ? ' ' : "''"));

/** The texts that stand where a path or the name of a table could, without case. */
export function quotedPlaces(sql: string): string[] {
  const whole = caseless(sql);
  return [...whole.matchAll(textOrComment)].flatMap(({ 1: text, index }) =>
    text?.includes('.') && /(?:[([]|'\s*,|\bfrom|\bjoin|=>|:=)$/.test(whole.slice(0, index).trimEnd()) ? text : [],
  );
}

/** A name that is no function, type, alias or qualified column. The rest is matched so that no part of it is one. */
const bareName = unicodePattern('gu', String.raw`(\.|::\s*|\bas\s+)?(?:"([^"]*)"|(${word}))(?=(\s*[(.])|)`);

export const bareNames = (code: string): string[] =>
  [...code.matchAll(bareName())].flatMap(([, before, quoted, plain = quoted, after]) =>
    plain && !before && !after ? plain : [],
  );

/** A star or a `#` where a value starts, and the functions that make columns of a text. */
export const unnamedColumns =
  /(?:^|(?<!\bcount\s*)\(|[,[]|(?<!\b\d+)\.|\b(?:select|distinct|all))\s*[*#]|\b(?:columns|identifier)\s*\(/;
