import { byKey } from '../../model/order.ts';

import { unicodePattern } from '../../model/pattern.ts';
/** A product of words, each to a power. */
export interface Unit {
  readonly kind: 'unit';
  /** The standard spelling, so equal units have equal names. */
  readonly name: string;
  readonly powers: ReadonlyMap<string, number>;
}

/**
 * What a number is measured in. A `plain` one, such as a constant or a count, fits any unit and is a bare factor. An
 * `undeclared` one comes from a column that has no unit. Of a value with no measure at all, nothing is said.
 */
export type Measure = Unit | { readonly kind: 'plain' } | { readonly kind: 'undeclared'; readonly column: string };

export const plain: Measure = { kind: 'plain' };

export const unitHint = 'A unit is words joined by `*` and `/`, such as `USD/item`, or `1` for a ratio.';

function unitOf(terms: Iterable<readonly [string, number]>): Unit {
  const sums = new Map<string, number>();
  for (const [word, power] of terms) sums.set(word, (sums.get(word) ?? 0) + power);
  const powers = [...sums].filter(([, power]) => power !== 0).sort(byKey);
  const side = (sign: number) =>
    powers.flatMap(([word, power]) => {
      const times = power * sign;
      return times > 3 ? [`${word}^${times}`] : Array<string>(Math.max(times, 0)).fill(word);
    });
  return { kind: 'unit', name: [side(1).join('*') || '1', ...side(-1)].join('/'), powers: new Map(powers) };
}

export const ratio: Unit = unitOf([]);

/** `a` times `b` to a power, so -1 divides. */
export function multiplied(a: Unit, b: Unit, exponent = 1): Unit {
  return unitOf([...a.powers, ...[...b.powers].map(([word, power]) => [word, power * exponent] as const)]);
}

const unitWord = unicodePattern('u', String.raw`^[\p{L}\p{Sc}%\xb0_][\p{L}\p{M}\p{N}\p{Sc}%\xb0_]*$`);

export const isUnitWord = (text: string): boolean => /^[a-z]+$/i.test(text) || unitWord().test(text);

/** Reads from left to right, so `a/b*c` is `a*c/b`. */
export function parseUnit(written: string): Unit | undefined {
  const terms: [string, number][] = [];
  for (const term of `*${written.normalize()}`.split(/(?=[*/])/)) {
    const word = term.slice(1).trim();
    if (isUnitWord(word)) terms.push([word, term.startsWith('*') ? 1 : -1]);
    else if (word !== '1') return undefined;
  }
  return unitOf(terms);
}

export function differentUnits(a: Measure | undefined, b: Measure | undefined): readonly [Unit, Unit] | undefined {
  return a?.kind === 'unit' && b?.kind === 'unit' && a.name !== b.name ? [a, b] : undefined;
}
