import { memoized } from '../model/memoized.ts';

export const lineWidth = 100;
const lineStartAt = memoized((depth: number) => `\n${'  '.repeat(depth)}`);

/** As `join`, which would copy a text again at each level that it is nested in. */
export function joined(texts: readonly string[], separator: string): string {
  let whole = texts[0] ?? '';
  for (let index = 1; index < texts.length; index++) whole += separator + texts[index];
  return whole;
}

/** Breaks SQL into lines. Indenting as it is printed, not afterwards, leaves alone the line breaks inside texts. */
export class Layout {
  #depth = 0;

  /** Starts a line at the present depth. */
  get newline(): string {
    return lineStartAt(this.#depth);
  }

  /** Prints items for lines that are one level further in. */
  deeper<Item, Printed>(items: readonly Item[], print: (item: Item, index: number) => Printed): Printed[] {
    this.#depth += 1;
    const printed = items.map(print);
    this.#depth -= 1;
    return printed;
  }

  atMargin(print: () => string): string {
    const outer = this.#depth;
    this.#depth = 0;
    const printed = print();
    this.#depth = outer;
    return printed;
  }

  /** Texts side by side if they fit on a line, and else each on its own, one level further in. */
  fitted(open: string, texts: readonly string[], comma: string, close: string, broken = false): string {
    let length = 0;
    for (const text of texts) length += text.length + 2;
    const flat = length <= lineWidth && !broken;
    const gap = flat ? ' ' : lineStartAt(this.#depth + 1);
    const tight = flat && open.endsWith('(');
    const body = `${open}${tight ? '' : gap}${joined(texts, comma + gap)}`;
    return close === '' ? body : `${body}${flat ? (tight ? '' : ' ') : this.newline}${close}`;
  }

  /** As many texts on a line as fit, and the rest on lines that are one level further in. */
  filled(texts: readonly string[], lineEnd: string, lineStart: string): string {
    const gap = `${lineEnd} ${lineStart}`;
    let body = texts[0] ?? '';
    let length = body.length;
    for (let index = 1; index < texts.length; index++) {
      const text = texts[index] ?? '';
      length += gap.length + text.length;
      if (length <= lineWidth) body += gap + text;
      else {
        body += lineEnd + lineStartAt(this.#depth + 1) + lineStart + text;
        length = text.length;
      }
    }
    return body;
  }

  /** A list between a pair of brackets: on their line if it fits, and else on lines of its own. */
  enclosed(texts: readonly string[]): string {
    const body = this.filled(texts, ',', '');
    return body.length <= lineWidth ? body : lineStartAt(this.#depth + 1) + body + this.newline;
  }
}
