import type { Span } from './outline.ts';

interface Pasted extends Span {
  readonly message: string;
  readonly hint: string;
  /** The text at the same length, with every such mistake mended. */
  readonly repaired: string;
}

const leftovers = [
  {
    pattern: /\u00a0(?<=(?:^ *-?|:)\u00a0)[ \u00a0]*/gm,
    message: 'This is a no-break space, which YAML does not take for a space.',
    hint: 'Replace it, and any others in this file, with ordinary spaces.',
  },
  {
    pattern: /^```\w*/gm,
    message: 'This is a Markdown code fence, which is not YAML.',
    hint: 'Remove the lines that start with three backticks.',
  },
];

/** What copying from a web page or a chat left in a file that YAML cannot parse. */
export function findPasted(text: string): Pasted | undefined {
  for (const { pattern, message, hint } of leftovers) {
    const [first] = text.matchAll(pattern);
    if (!first) continue;
    const repaired = text.replace(pattern, (found) => ' '.repeat(found.length));
    return { start: first.index, end: first.index + first[0].length, message, hint, repaired };
  }
  return undefined;
}
