import { intendedEnd, intendedValue, lineEnd, quoted, type Trap, traps } from './quoting.ts';

export interface PlacedTrap extends Trap {
  readonly start: number;
  readonly end: number;
}

const quotedScalar = /^(?:'(?:[^']|'')*'(?!')|"(?:[^"\\]|\\.)*")/;
const unknownEscape = /\\(?![0abtnvfre "/\\N_LP]|x[\da-fA-F]{2}|u[\da-fA-F]{4}|U[\da-fA-F]{8})/;
const flowKey = /^(?:"[^"]*"\s*:\s*|'[^']*'\s*:\s*|[^\s'"[\]{}(),#][^'"[\]{}(),:#]*:\s+)/;

function quoteTrap(value: string): Trap | undefined {
  const scalar = quotedScalar.exec(value)?.[0];
  if (scalar === undefined) {
    const hint = `Close it. If the quote is part of the value, write \`${quoted(value)}\`.`;
    return { code: 'syntax', message: 'This quote is never closed.', hint };
  }
  if (scalar !== value) return scalar.includes(' #') ? traps.quoteAndComment(value) : traps.leadingQuote(value);
  if (value.startsWith("'") || !unknownEscape.test(value.replaceAll('\\\\', ''))) return undefined;
  return traps.backslash(value);
}

function scalarTrap(value: string, inFlow: boolean): Trap | undefined {
  if (/^['"]/.test(value)) return quoteTrap(value);
  if (value.startsWith('{{')) return traps.leadingBraces(value);
  if (value.startsWith('[')) return traps.leadingBracket(value);
  if (/^(?:[|>][-+\d]*|[*&][\w-]+)$/.test(value)) return undefined;
  if (/^(?:[!&*|>%@`,\]}]|[-?:](?:\s|$))/.test(value)) return traps.symbol(value);
  if (inFlow && value.includes(',')) return traps.comma(value);
  if (inFlow && /[[\]{}]/.test(value)) return traps.innerBracket(value);
  if (value.includes(' #')) return traps.comment(value);
  if (!/:(?:\s|$)/.test(value)) return undefined;
  const colon = traps.colon(value);
  const twoKeys = inFlow && /^[^'"]*\s\w+: /.test(value);
  return twoKeys ? { ...colon, hint: `If a new key starts here, put a comma before it. ${colon.hint}` } : colon;
}

/** Whether a value that starts with a bracket is a YAML collection, and not a rule such as `[Group] || x`. */
function isCollection(text: string, start: number, inFlow: boolean): boolean {
  if (text[start] === '{') return text[start + 1] !== '{';
  if (text[start] !== '[') return false;
  return !/^\[[^[\]{}'"]*\]\s*\S/.test(intendedValue(text, start, inFlow));
}

function placed(trap: Trap | undefined, start: number, value: string): PlacedTrap | undefined {
  return trap && { ...trap, start, end: start + value.length };
}

function trapInFlow(text: string, start: number, end: number): PlacedTrap | undefined {
  const open: number[] = [];
  for (let at = start; at < end; ) {
    const character = text.charAt(at);
    if (character === '#') at = lineEnd(text, at);
    else if (/[\s,]/.test(character)) at++;
    else if (character === ']' || character === '}') {
      open.pop();
      at++;
    } else if (at === start || isCollection(text, at, true)) open.push(at++);
    else {
      const limit = lineEnd(text, at);
      const key = flowKey.exec(text.slice(at, limit))?.[0];
      if (key) at += key.length;
      if (key && isCollection(text, at, true)) continue;
      const value = intendedValue(text, at, true);
      const cut = /^ #\S[^,\]}]*(?=[,\]}])/.exec(text.slice(at + value.length, limit))?.[0].trimEnd() ?? '';
      const balanced = intendedEnd(text, at, limit, true) !== undefined || /^['"]/.test(value);
      const found = balanced ? placed(scalarTrap(value + cut, true), at, value + cut) : undefined;
      if (found) return found;
      at = balanced ? at + Math.max(value.length, key ? 0 : 1) : at + value.search(/[,\]}]|$/) + Number(!value);
    }
  }
  const unclosed = open.at(-1);
  if (unclosed === undefined) return undefined;
  const [opener, closer] = text[unclosed] === '{' ? '{}' : '[]';
  const hint = `Add \`${closer}\` after its last value.`;
  return { code: 'syntax', message: `This \`${opener}\` is never closed.`, hint, start: unclosed, end: unclosed + 1 };
}

/** The first trap in the value between `start` and `end`, which YAML could not parse. */
export function findTrap(text: string, start: number, end: number): PlacedTrap | undefined {
  const valueStart = start + (/^&[\w-]+ +(?=[[{])/.exec(text.slice(start, end))?.[0].length ?? 0);
  if (isCollection(text, valueStart, false)) return trapInFlow(text, valueStart, end);
  // A value such as `>` or `,` alone is too short for the scan to tell from punctuation.
  const value = intendedValue(text, start, false) || text.charAt(start);
  return placed(scalarTrap(value, false), start, value);
}

/** What is wrong with a line that stands among keys and is not one. */
export function trapInKey(line: string): Trap | undefined {
  const cut = /^([^:#'"]*\S #[^:]*):(?:\s|$)/.exec(line)?.[1];
  if (cut !== undefined && !/ {2}#|# \w/.test(cut)) return traps.comment(cut);
  if (/:(?:\s|$)/.test(line) || /^(?:-\s|-$|[\]}%]|---|\.\.\.)/.test(line)) return undefined;
  const message = 'This line is neither a `key: value` nor an item of a list.';
  if (line.startsWith('-')) return { code: 'syntax', message, hint: 'Put a space after the dash.' };
  const hint = line.includes(':')
    ? `Put a space after the colon: \`${line.replace(':', ': ')}\`.`
    : 'Put a colon after the key. A value that goes on from the line above is indented further than its key.';
  return { code: 'syntax', message, hint };
}
