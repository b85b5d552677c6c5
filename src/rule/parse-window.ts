import type { FrameBound } from '../sql/tree.ts';
import { type Node, RuleSyntaxError, type WindowNode } from './syntax.ts';
import type { Tokens } from './tokens.ts';

const frameStarts = new Set(['between', 'unbounded', 'current']);

/** Whether the next word starts a clause of a window, and so is not part of the name before it. */
export function startsWindowClause(tokens: Tokens): boolean {
  const [{ key }, next] = [tokens.peek(), tokens.peek(1)];
  if (key === 'order') return next.key === 'by';
  if (key === 'nulls') return next.key === 'first' || next.key === 'last';
  if (key === 'rows' || key === 'range') return next.kind === 'number' || frameStarts.has(next.key);
  return (key === 'asc' || key === 'desc') && [',', ')', 'nulls', 'rows', 'range'].includes(next.key);
}

function bound(tokens: Tokens, unbounded: 'preceding' | 'following'): FrameBound {
  if (tokens.take('current', 'row')) return 0;
  if (tokens.take('unbounded', unbounded)) return 'unbounded';
  if (!/^\d{1,9}$/.test(tokens.peek().value))
    throw tokens.unexpected(`a number of rows, \`current row\` or \`unbounded ${unbounded}\``);
  const rows = Number(tokens.next().value);
  if (tokens.take('preceding')) return -rows;
  tokens.expect('following');
  return rows;
}

function frame(tokens: Tokens): WindowNode['frame'] {
  const { start } = tokens.peek();
  if (!tokens.take('rows')) return undefined;
  const between = tokens.take('between');
  const first = bound(tokens, 'preceding');
  if (between) tokens.expect('and');
  const last = between ? bound(tokens, 'following') : 0;
  if (first !== 'unbounded' && last !== 'unbounded' && first > last) {
    throw new RuleSyntaxError({ start, end: tokens.end }, 'This frame ends before it starts.');
  }
  return [first, last];
}

/** Reads what follows `over`. */
export function parseWindow(tokens: Tokens, expression: () => Node): WindowNode {
  const partition: Node[] = [];
  const order: WindowNode['order'][number][] = [];
  tokens.expect('(');
  if (tokens.take('partition', 'by')) {
    do partition.push(expression());
    while (tokens.take(','));
  }
  if (tokens.take('order', 'by')) {
    do {
      const by = expression();
      const descending = !tokens.take('asc') && tokens.take('desc');
      const nulls = (['first', 'last'] as const).find((place) => tokens.take('nulls', place));
      order.push({ by, descending, nulls });
    } while (tokens.take(','));
  }
  const rows = frame(tokens);
  tokens.expect(')', 'A window is `over (partition by … order by … rows between … and …)`.');
  return { partition, order, frame: rows };
}
