import type { Scalar } from './node.ts';

const escapeLengths: Readonly<Record<string, number>> = { x: 4, u: 6, U: 10 };

function isSpace(character: string | undefined): boolean {
  return character === ' ' || character === '\n' || character === '\r' || character === '\t';
}

/**
 * Where each character of a decoded scalar, and its end, stands in the file. Folding and indentation change only white
 * space, so the other characters can be paired in order.
 */
export function scalarOffsets({ file: { text }, start, end, value, style }: Scalar): number[] {
  const offsets: number[] = [];
  let at = start;
  while (offsets.length < value.length) {
    const character = value[offsets.length];
    if (!isSpace(character)) while (at < end && isSpace(text[at])) at++;
    if (style !== 'double' || text[at] !== '\\') {
      offsets.push(at);
      if (style === 'single' && character === "'") at += 2;
      else if (at < end && isSpace(character) === isSpace(text[at])) at++;
    } else if (text[at + 1] === '\n' || text[at + 1] === '\r') {
      do at++;
      while (isSpace(text[at]));
    } else {
      const letter = text.charAt(at + 1);
      if (letter === 'U' && (value.codePointAt(offsets.length) ?? 0) > 0xffff) offsets.push(at);
      offsets.push(at);
      at += escapeLengths[letter] ?? 2;
    }
  }
  offsets.push(at);
  return offsets;
}
