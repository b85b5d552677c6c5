import type { Tokens } from './tokens.ts';

const sides = new Map(Object.entries({ both: 'trim', leading: 'ltrim', trailing: 'rtrim' }));

/** The function that SQL's `trim(leading '0' from x)` stands for. Undefined where plain arguments follow. */
export function takeTrimSide(tokens: Tokens): string | undefined {
  const [first, second] = [tokens.peek(), tokens.peek(1)];
  if (first.kind === 'string') return second.key === 'from' ? 'trim' : undefined;
  const side = second.kind === 'string' || second.key === 'from' ? sides.get(first.key) : undefined;
  if (side) tokens.next();
  return side;
}
