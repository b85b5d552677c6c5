import { present } from '../model/errors.ts';
import { RuleTooLarge, ruleLimits } from './limits.ts';
import { takeTrimSide } from './parse-trim.ts';
import { parseWindow, startsWindowClause } from './parse-window.ts';
import { type CallNode, type Node, RuleSyntaxError, type Span } from './syntax.ts';
import { type Token, Tokens } from './tokens.ts';

const Power = { or: 1, and: 2, not: 3, comparison: 4, concat: 5, sum: 6, product: 7, sign: 8, cast: 9 } as const;

const infixPower = new Map<string, number>([
  ['or', Power.or],
  ['and', Power.and],
  ...['=', '<>', '!=', '<', '<=', '>', '>=', 'is', 'not', 'in', 'between', 'like'].map(
    (key) => [key, Power.comparison] as const,
  ),
  ['||', Power.concat],
  ['+', Power.sum],
  ['-', Power.sum],
  ['*', Power.product],
  ['/', Power.product],
  ['%', Power.product],
  ['::', Power.cast],
]);

/** A longer sum is one call of all its terms, and so is no deeper than a short one. */
const mostNestedTerms = 32;

const typedConstants = new Set(['date', 'time', 'timestamp', 'timestamptz']);
const respellings: Readonly<Record<string, string>> = { '!=': '<>', '%': 'mod' };
const leftoverHints: Readonly<Record<string, string>> = {
  '==': 'Compare with `=`.',
  '&&': 'Write `and`.',
  as: 'The column is named by its key. Write a name that holds a keyword [in brackets].',
  ',': 'A rule gives one value, and a fraction is written with a point.',
};

/** A formula starts with `=`, and a check may be typed without its column. */
function startHint(tokens: Tokens): string | undefined {
  const { key, start } = tokens.peek();
  if (start > 0 || !/^[<>=]/.test(key)) return undefined;
  return key === '=' ? 'A rule does not start with `=`.' : `Name the column too, as in \`amount ${key} 0\`.`;
}

class Parser {
  private readonly tokens: Tokens;
  private depth = 0;
  private operations = 0;
  /** Says where a name of several words must end, in the places where plain words are grammar. */
  private endsName: (tokens: Tokens) => boolean = () => false;

  constructor(source: string) {
    this.tokens = new Tokens(source);
  }

  rule(): Node {
    const node = this.expression();
    const { kind, key } = this.tokens.peek();
    if (kind === 'end') return node;
    const prose = kind === 'symbol' ? undefined : 'If this is prose, put it under `todo`.';
    throw this.tokens.unexpected(
      'an operator or the end of the rule',
      (kind !== 'word' && leftoverHints[key]) || prose,
    );
  }

  private call(name: string, nameSpan: Span, start: number, args: readonly Node[]): CallNode {
    return { kind: 'call', name, nameSpan, args, start, end: this.tokens.end };
  }

  private count(operations: number): void {
    this.operations += operations;
    if (this.operations > ruleLimits.operations) throw new RuleTooLarge('operations');
  }

  private expression(above = 0): Node {
    const outerDepth = this.depth;
    const { start } = this.tokens.peek();
    if (++this.depth > ruleLimits.depth) throw new RuleTooLarge('depth');
    this.count(1);
    let left = this.prefix();
    while ((infixPower.get(this.tokens.peek().key) ?? 0) > above) {
      if (++this.depth > ruleLimits.depth) throw new RuleTooLarge('depth');
      left = this.atSign() ? this.sum(left, start) : this.infix(left, start, this.tokens.next());
    }
    this.depth = outerDepth;
    return left;
  }

  private atSign(): boolean {
    return infixPower.get(this.tokens.peek().key) === Power.sum;
  }

  private sum(first: Node, start: number): Node {
    const [args, signs]: [Node[], Token[]] = [[first], []];
    let nested = first;
    do {
      const [sign, term] = [this.tokens.next(), this.expression(Power.sum)];
      nested = this.call(sign.key, sign, start, [nested, term]);
      signs.push(sign);
      args.push(term);
    } while (this.atSign());
    if (args.length > mostNestedTerms) return { ...this.call('+', present(signs[0]), start, args), signs };
    this.depth += signs.length - 1;
    return nested;
  }

  private infix(left: Node, start: number, operator: Token): Node {
    const { tokens } = this;
    const { key } = operator;
    const power = infixPower.get(key) ?? 0;
    const negated = (inner: Node, not: boolean) => (not ? this.call('not', operator, start, [inner]) : inner);
    switch (key) {
      case '::':
        return this.cast(left, start);
      case 'not':
        if (!['in', 'between', 'like'].includes(tokens.peek().key))
          throw tokens.unexpected('`in`, `between` or `like`');
        return negated(this.infix(left, start, tokens.next()), true);
      case 'is': {
        const not = tokens.take('not');
        if (tokens.take('null')) return this.call(not ? 'is not null' : 'is null', operator, start, [left]);
        const truth = tokens.peek().key === 'true' || tokens.peek().key === 'false';
        if (!truth && !tokens.take('distinct', 'from'))
          throw tokens.unexpected('`null` or `distinct from`', 'Compare values with `=`.');
        const right = truth ? this.prefix() : this.expression(power);
        return negated(this.call('is distinct from', operator, start, [left, right]), not !== truth);
      }
      case 'in': {
        tokens.expect('(', 'Write a name that holds `in` with underscores or [in brackets].');
        const items = this.list();
        tokens.expect(')');
        return this.call('in', operator, start, [left, ...items]);
      }
      case 'between': {
        const low = this.expression(power);
        tokens.expect('and');
        return this.call('between', operator, start, [left, low, this.expression(power)]);
      }
      default: {
        const args = [left, this.expression(power)];
        if (key === 'like' && tokens.take('escape')) args.push(this.prefix());
        while ((key === 'and' || key === 'or' || key === '||') && tokens.take(key)) args.push(this.expression(power));
        return this.call(respellings[key] ?? key, operator, start, args);
      }
    }
  }

  private list(): Node[] {
    const items = [this.expression()];
    while (this.tokens.take(',')) items.push(this.expression());
    return items;
  }

  private prefix(): Node {
    const { tokens } = this;
    const token = tokens.peek();
    const { kind, key, value, start, end } = token;
    if (kind === 'word' || kind === 'quoted') return this.named();
    if (kind === 'number' || kind === 'string') return { kind, value: tokens.next().value, start, end };
    if (tokens.take('true') || tokens.take('false')) return { kind: 'boolean', value: key, start, end };
    if (tokens.take('null')) return { kind: 'null', start, end };
    if (tokens.take('not')) return this.call('not', token, start, [this.expression(Power.not)]);
    if (tokens.take('case')) return this.case(start);
    if (tokens.take('-') || tokens.take('+')) {
      const operand = this.expression(Power.sign);
      const signed = operand.kind === 'number' && !operand.value.startsWith('-');
      if (signed) return { ...operand, value: key === '-' ? `-${operand.value}` : operand.value, start };
      return this.call(
        key === '-' ? 'negate' : '+',
        token,
        start,
        key === '-' ? [operand] : [{ kind: 'number', value: '0', start, end }, operand],
      );
    }
    if (tokens.take('(')) {
      const inner = this.expression();
      tokens.expect(')');
      return inner;
    }
    if (kind === 'keyword') throw tokens.unexpected('a value', `As a name, write it [${value}].`);
    throw tokens.unexpected(
      'a value',
      tokens.peek(-1).key === '%' ? 'Write a name that holds `%` [in brackets].' : startHint(tokens),
    );
  }

  private case(start: number): Node {
    const { tokens } = this;
    const before = this.operations;
    const subject = tokens.peek().key === 'when' ? undefined : this.expression();
    const inSubject = this.operations - before;
    const args: Node[] = [];
    do {
      tokens.expect('when');
      // The subject is in the tree once for each test.
      if (args.length > 0) this.count(inSubject);
      const test = this.expression();
      args.push(subject ? this.call('=', test, test.start, [subject, test]) : test);
      tokens.expect('then');
      args.push(this.expression());
    } while (tokens.peek().key === 'when');
    if (tokens.take('else')) args.push(this.expression());
    tokens.expect('end');
    return { kind: 'case', args, start, end: tokens.end };
  }

  private cast(operand: Node, start: number): Node {
    const { tokens } = this;
    const first = tokens.peek();
    if (first.kind !== 'word') throw tokens.unexpected('a type');
    do tokens.next();
    while (tokens.peek().kind === 'word' && !this.endsName(tokens));
    if (tokens.take('(')) {
      while (['number', 'word'].includes(tokens.peek().kind) || tokens.peek().key === ',') tokens.next();
      tokens.expect(')');
    }
    const typeSpan = { start: first.start, end: tokens.end };
    return {
      kind: 'cast',
      operand,
      type: tokens.source.slice(first.start, tokens.end),
      typeSpan,
      start,
      end: tokens.end,
    };
  }

  private namePart(): string {
    const { tokens } = this;
    const first = tokens.next();
    let name = first.value;
    while (first.kind !== 'quoted' && this.continuesName()) name += ` ${tokens.next().value}`;
    return name;
  }

  private continuesName(): boolean {
    const { kind, key, value } = this.tokens.peek();
    if (kind === 'number') return /^\d+$/.test(value);
    if (kind !== 'word' || this.endsName(this.tokens)) return false;
    return !(key === 'ignore' && this.tokens.peek(1).key === 'nulls');
  }

  private named(): Node {
    const { tokens } = this;
    const first = tokens.peek();
    const { start } = first;
    if (typedConstants.has(first.key) && tokens.peek(1).kind === 'string') {
      tokens.next();
      return { kind: 'typed', type: first.key, value: tokens.next().value, start, end: tokens.end };
    }
    if (first.key === 'interval' && tokens.peek(1).kind === 'string') {
      throw new RuleSyntaxError(first, 'Rules have no intervals.', "Write `date_add('day', 1, x)`.");
    }
    const parts = [this.namePart()];
    let lastStart = start;
    while (tokens.take('.')) {
      if (!['word', 'quoted', 'keyword'].includes(tokens.peek().kind)) throw tokens.unexpected('a name');
      lastStart = tokens.peek().start;
      parts.push(this.namePart());
    }
    const span = { start, end: tokens.end };
    if (tokens.take('(')) return this.invocation(parts.join('.').toLowerCase(), span);
    return { kind: 'name', parts, lastStart, start, end: span.end };
  }

  private endingNamesAt<T>(endsName: (tokens: Tokens) => boolean, parse: () => T): T {
    const outer = this.endsName;
    this.endsName = endsName;
    const parsed = parse();
    this.endsName = outer;
    return parsed;
  }

  private invocation(name: string, nameSpan: Span): Node {
    const { tokens } = this;
    const { start } = nameSpan;
    const closed = (node: Node): Node => {
      tokens.expect(')');
      return { ...node, end: tokens.end };
    };
    if (name === 'cast' || name === 'try_cast') {
      const operand = this.expression();
      tokens.expect('as');
      const cast = closed(this.cast(operand, start));
      return name === 'cast' ? cast : this.call('try', nameSpan, start, [cast]);
    }
    if (name === 'extract') {
      const part = tokens.next();
      tokens.expect('from');
      return closed(this.call(part.value.toLowerCase(), part, start, this.list()));
    }
    const side = name === 'trim' ? takeTrimSide(tokens) : undefined;
    if (side) {
      const characters = tokens.peek().key === 'from' ? [] : [this.expression()];
      tokens.expect('from');
      return closed(this.call(side, nameSpan, start, [this.expression(), ...characters]));
    }
    const star = tokens.take('*');
    const distinct = !star && tokens.take('distinct');
    const args = star || tokens.peek().key === ')' ? [] : this.arguments(name);
    const inside = tokens.take('ignore', 'nulls');
    tokens.expect(')');
    const ignoreNulls = inside || tokens.take('ignore', 'nulls');
    const over = tokens.take('over')
      ? this.endingNamesAt(startsWindowClause, () => parseWindow(tokens, () => this.expression()))
      : undefined;
    return { kind: 'call', name, nameSpan, args, star, distinct, ignoreNulls, over, start, end: tokens.end };
  }

  private arguments(name: string): Node[] {
    const { tokens } = this;
    if (name === 'position') {
      const part = this.expression(Power.comparison);
      tokens.expect('in', 'Write `position(part in text)`.');
      return [part, this.expression()];
    }
    const args = this.list();
    if (name === 'substring' && tokens.take('from')) {
      args.push(
        this.endingNamesAt(
          () => tokens.peek().key === 'for',
          () => this.expression(),
        ),
      );
      if (tokens.take('for')) args.push(this.expression());
    }
    return args;
  }
}

/** Throws `RuleSyntaxError` or `RuleTooLarge`. */
export function parseRule(source: string): Node {
  if (source.length > ruleLimits.characters) throw new RuleTooLarge('characters');
  return new Parser(source).rule();
}
