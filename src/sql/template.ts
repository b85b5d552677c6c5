/** How tightly printed SQL holds together. An operand that holds less tightly than its operator gets brackets. */
export const Tightness = { or: 1, and: 2, not: 3, comparison: 4, concat: 5, sum: 6, product: 7, atom: 9 } as const;

export interface Slot {
  /** Which argument goes here, from 0. */
  readonly arg: number | 'all';
  /** Whether the text around it already sets it apart, as a function's brackets do. */
  readonly enclosed: boolean;
}

/** A form, split at its arguments. */
export interface Template {
  readonly texts: readonly string[];
  readonly slots: readonly Slot[];
  readonly tightness: number;
}

/** SQL that holds no text, with `_` for each part in brackets and each `case`. */
export function outlineOf(sql: string): string {
  const outline = sql.replace(/\([^()]*\)|\bcase\b(?:(?!\bcase\b).)*?\bend\b/g, '_');
  return outline === sql ? sql : outlineOf(outline);
}

function tightnessOf(spelling: string): number {
  const outline = outlineOf(spelling.replace(/'[^']*'/g, '_'));
  if (/^[\w$[\]*]+$/.test(outline)) return Tightness.atom;
  if (outline.includes(' or ')) return Tightness.or;
  if (outline.includes(' and ') && !outline.includes(' between ')) return Tightness.and;
  return outline.startsWith('not ') || outline.includes(' and ') ? Tightness.not : Tightness.comparison;
}

const compiled = new Map<string, Template>();

export function templateOf(spelling: string): Template {
  let template = compiled.get(spelling);
  if (!template) {
    const pieces = spelling.split(/\$(\d+|\*)/);
    const texts = pieces.filter((_, index) => index % 2 === 0);
    const slots = pieces
      .filter((_, index) => index % 2 === 1)
      .map((arg, index): Slot => {
        const opened = /(?:[([]|, |\b(?:when|then|else|where) )$/.test(texts[index] ?? '');
        const closed = /^(?:[)\],]| (?:as|when|then|else|end)\b)/.test(texts[index + 1] ?? '');
        return { arg: arg === '*' ? 'all' : Number(arg) - 1, enclosed: opened && closed };
      });
    template = { texts, slots, tightness: tightnessOf(spelling) };
    compiled.set(spelling, template);
  }
  return template;
}
