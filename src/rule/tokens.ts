import { unicodePattern } from '../model/pattern.ts';
import { RuleSyntaxError, type Span } from './syntax.ts';

export interface Token extends Span {
  readonly kind: 'word' | 'keyword' | 'quoted' | 'number' | 'string' | 'symbol' | 'end';
  /** What it says, without quotes. */
  readonly value: string;
  /** What the grammar matches: a word in lower case, a symbol, or nothing for anything quoted. */
  readonly key: string;
}

const keywords = new Set(
  'and or not is null in between like case when then else end true false distinct from as over'.split(' '),
);

export const isKeyword = (word: string): boolean => keywords.has(word.toLowerCase());

const gap = /(?:\s+|--[^\n]*|\/\*[\s\S]*?\*\/)+/y;
const asciiWord = /[a-z_]\w*(?![\w\u0080-\uffff])/iy;
const anyWord = unicodePattern('uy', String.raw`[\p{L}\p{N}_][\p{L}\p{N}\p{M}_]*`);
const number = /(?:\d+(?:\.\d*)?|\.\d+)(?:e[+-]?\d+)?(?![\w\u00c0-\uffff])/iy;
const bareDate = /\d{4}-\d\d-\d\d\b/y;
const symbol = /<>|!=|<=|>=|\|\||::|==|&&|[-+*/%=<>(),.]/y;
const quotes: Readonly<Record<string, RegExp>> = {
  "'": /'(?:[^']|'')*'/y,
  '"': /"(?:[^"]|"")+"/y,
  '[': /\[(?:[^\]]|\]\])+\]/y,
};

const strayHints: Readonly<Record<string, string>> = {
  '‘': "Retype the curly quotes as straight ones: '…'.",
  '’': "Retype the curly quotes as straight ones: '…'.",
  '“': "Text goes in straight single quotes: '…'.",
  '–': 'Retype the dash as a minus: `-`.',
  '−': 'Retype the dash as a minus: `-`.',
  '`': 'Write an awkward name [in brackets].',
  ';': 'A rule is one expression, with no semicolon.',
  '{': 'Rules name columns directly. Braces belong in `sql`.',
  '&': 'Join texts with `||`, and tests with `and`.',
  '^': 'Write `power(a, b)`.',
  '~': 'Write `matches(x, pattern)`.',
  '!': 'Write `not`.',
};

/** By the last word of an operator that other SQL has before a text. */
const foreignOperators = new Map([
  ['ilike', "Write `lower(x) like 'pattern'`, or give the column `case_sensitive: false`."],
  ['rlike', 'Write `matches(x, pattern)`.'],
  ['regexp', 'Write `matches(x, pattern)`.'],
  ['zone', 'Write `to_local(x, zone)` or `to_instant(x, zone)`.'],
]);

function matchAt(pattern: RegExp, source: string, at: number): string | undefined {
  pattern.lastIndex = at;
  return pattern.test(source) ? source.slice(at, pattern.lastIndex) : undefined;
}

function word(value: string, start: number): Token {
  const key = value.toLowerCase();
  return { kind: keywords.has(key) ? 'keyword' : 'word', value, key, start, end: start + value.length };
}

function tokenAt(source: string, start: number): Token {
  const ascii = matchAt(asciiWord, source, start);
  if (ascii) return word(ascii, start);
  const digits = matchAt(number, source, start);
  const date = digits?.length === 4 && matchAt(bareDate, source, start);
  if (date) {
    const span = { start, end: start + date.length };
    throw new RuleSyntaxError(span, 'This looks like a date, but would be a subtraction.', `Write \`date '${date}'\`.`);
  }
  if (digits) return { kind: 'number', value: digits, key: '', start, end: start + digits.length };
  if (source.startsWith('/*', start))
    throw new RuleSyntaxError({ start, end: start + 2 }, 'This comment is never closed.', 'End it with `*/`.');
  const sign = matchAt(symbol, source, start);
  if (sign) return { kind: 'symbol', value: sign, key: sign, start, end: start + sign.length };
  const first = source.charAt(start);
  const quote = quotes[first];
  if (quote) {
    const close = first === '[' ? ']' : first;
    const quoted = matchAt(quote, source, start);
    if (!quoted) {
      const hint =
        first === "'" ? "Inside a text, a quote is written twice: 'it''s'." : "Text goes in single quotes: '…'.";
      throw new RuleSyntaxError({ start, end: source.length }, `This \`${first}\` is empty or never closed.`, hint);
    }
    const value = quoted.slice(1, -1).replaceAll(close + close, close);
    return { kind: first === "'" ? 'string' : 'quoted', value, key: '', start, end: start + quoted.length };
  }
  const letters = matchAt(anyWord(), source, start);
  if (letters) return word(letters, start);
  const hint = strayHints[first] ?? 'Write a name that holds a symbol [in brackets].';
  throw new RuleSyntaxError({ start, end: start + 1 }, `\`${first}\` has no meaning in a rule.`, hint);
}

/** A cursor over the tokens of one rule. */
export class Tokens {
  readonly source: string;
  /** Where the last token taken ends. */
  end = 0;
  private readonly tokens: Token[] = [];
  private readonly last: Token;
  private index = 0;

  constructor(source: string) {
    this.source = source;
    for (let at = 0; ; ) {
      at += matchAt(gap, source, at)?.length ?? 0;
      if (at >= source.length) break;
      const token = tokenAt(source, at);
      this.tokens.push(token);
      at = token.end;
    }
    const end = this.tokens.at(-1)?.end ?? 0;
    this.last = { kind: 'end', value: '', key: '', start: Math.max(0, end - 1), end };
  }

  peek(ahead = 0): Token {
    return this.tokens[this.index + ahead] ?? this.last;
  }

  next(): Token {
    const token = this.peek();
    this.index += 1;
    this.end = token.end;
    return token;
  }

  /** Takes these words or symbols if they come next. */
  take(key: string, second?: string): boolean {
    if (this.peek().key !== key || (second !== undefined && this.peek(1).key !== second)) return false;
    this.next();
    if (second !== undefined) this.next();
    return true;
  }

  expect(key: string, hint?: string): void {
    if (!this.take(key)) throw this.unexpected(`\`${key}\``, hint);
  }

  unexpected(wanted: string, hint?: string): RuleSyntaxError {
    const token = this.peek();
    const found = token.kind === 'end' ? 'the rule ends' : `found \`${this.source.slice(token.start, token.end)}\``;
    // A name of several words may have taken the operator in.
    const last = token.kind === 'string' ? -1 : 0;
    const foreign = this.peek(last + 1).kind === 'string' ? foreignOperators.get(this.peek(last).key) : undefined;
    return new RuleSyntaxError(token, `Expected ${wanted}, but ${found}.`, foreign ?? hint);
  }
}
