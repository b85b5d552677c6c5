import type { DiagnosticCode } from '../../model/diagnostic.ts';
import { unicodePattern } from '../../model/pattern.ts';

/** A way in which YAML's own punctuation takes over a value that was meant as text. */
export interface Trap {
  readonly code: DiagnosticCode;
  readonly message: string;
  readonly hint: string;
}

/** `value` as a YAML scalar that reads back as itself. */
export function quoted(value: string): string {
  const line = value.replace(/\s*[\r\n]\s*/g, ' ');
  return /["\\]/.test(line) && !line.includes("'") ? `'${line}'` : JSON.stringify(line);
}

function trap(message: string, value: string, code: DiagnosticCode = 'syntax'): Trap {
  return { code, message, hint: `Put the whole value in quotes: \`${quoted(value)}\`.` };
}

export const traps = {
  comma: (value: string) => trap('Inside `{ }` or `[ ]`, YAML ends a value at its first comma.', value),
  innerBracket: (value: string) => trap('Inside `{ }` or `[ ]`, YAML ends a value at a bracket or a brace.', value),
  leadingQuote: (value: string) =>
    trap('This value starts with a quote, so YAML ends it where that quote closes.', value),
  leadingBracket: (value: string) => trap('This value starts with `[`, so YAML reads it as a list.', value),
  leadingBraces: (value: string) => trap('This value starts with `{{`, so YAML reads it as a map.', value),
  colon: (value: string) => trap('This value holds `: `, so YAML reads what stands before it as a key.', value),
  comment: (value: string) =>
    trap('YAML reads ` #` as the start of a comment, which cuts this value short.', value, 'cut-by-comment'),
  quoteAndComment: (value: string) =>
    trap('This value starts with a quote and holds ` #`, so YAML does not read it whole.', value, 'cut-by-comment'),
  tag: (value: string) => trap('This value starts with `!`, so YAML drops its first word as a tag.', value),
  anchor: (value: string) =>
    trap('This value starts with `&`, so YAML drops its first word as an anchor, which nothing uses.', value),
  backslash: (value: string): Trap => ({
    code: 'syntax',
    message: 'Inside double quotes, YAML reads a backslash as the start of an escape.',
    hint: `Double each backslash: \`${value.replace(/\\\\?(?!")/g, '\\\\')}\`.`,
  }),
  symbol: (value: string) => trap(`YAML gives \`${value.charAt(0)}\` a meaning at the start of a value.`, value),
} satisfies Record<string, (value: string) => Trap>;

const wordCharacter = unicodePattern('u', String.raw`[\p{L}\p{N}]`);

/** The apostrophe of `it's` and the inches of `5"` open nothing. */
function opensQuote(text: string, at: number, start: number): boolean {
  const character = text[at];
  if (character !== "'" && character !== '"') return false;
  return at === start || !wordCharacter().test(text.charAt(at - 1));
}

/**
 * Where the value at `start` ends for its author, who sees quotes and brackets as SQL does. It is undefined if one of
 * them is still open at `limit`.
 */
export function intendedEnd(text: string, start: number, limit: number, inFlow: boolean): number | undefined {
  let depth = 0;
  let quote: string | undefined;
  let end = start;
  for (let at = start; at < limit; at++) {
    const character = text.charAt(at);
    if (quote) {
      if (character === quote && text[at + 1] === quote) at++;
      else if (character === quote) quote = undefined;
    } else if (opensQuote(text, at, start)) quote = character;
    else if ('([{'.includes(character)) depth++;
    else if (depth > 0) depth -= Number(')]}'.includes(character));
    else if (inFlow && ',]}'.includes(character)) break;
    else if (character === '#' && at > end) break;
    if (character.trim()) end = at + 1;
  }
  return quote || depth > 0 ? undefined : end;
}

/** The end of the line that holds `at`. The search is bounded, because generated YAML can be one long line. */
export function lineEnd(text: string, at: number): number {
  const limit = Math.min(text.length, at + 4000);
  let end = at;
  while (end < limit && text[end] !== '\n' && text[end] !== '\r') end++;
  return end;
}

/** The value at `start` as its author meant it, as far as its line goes. */
export function intendedValue(text: string, start: number, inFlow: boolean): string {
  const limit = lineEnd(text, start);
  return text.slice(start, intendedEnd(text, start, limit, inFlow) ?? limit).trimEnd();
}
