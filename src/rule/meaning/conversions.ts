import { multiplied, ratio, type Unit } from './unit.ts';

/** A positive fraction in its lowest terms. */
export type Factor = readonly [above: bigint, below: bigint];

/** An amount of a unit. */
export interface Worth {
  readonly factor: Factor;
  readonly unit: Unit;
}

function fraction(above: bigint, below: bigint): Factor {
  let [a, b] = [above, below];
  while (b > 0n) [a, b] = [b, a % b];
  return [above / a, below / a];
}

function scaled([a, b]: Factor, [c, d]: Factor, exponent: number): Factor {
  const power = BigInt(Math.abs(exponent));
  return exponent < 0 ? fraction(a * d ** power, b * c ** power) : fraction(a * c ** power, b * d ** power);
}

/** Reads `0.01` or `1/60`. */
export function parseFactor(written: string): Factor | undefined {
  const [, whole, places = '', divisor = '1'] = /^(\d+)(?:\.(\d+))?(?:\/(\d+))?$/.exec(written) ?? [];
  if (whole === undefined) return undefined;
  const [above, below] = [BigInt(whole + places), BigInt(divisor) * 10n ** BigInt(places.length)];
  return above > 0n && below > 0n ? fraction(above, below) : undefined;
}

/** The factor as a decimal number, if it is one of at most so many places. */
export function decimalText([above, below]: Factor, mostPlaces: number): string | undefined {
  for (let places = 0; places <= mostPlaces; places++) {
    const shifted = above * 10n ** BigInt(places);
    if (shifted % below !== 0n) continue;
    const digits = String(shifted / below).padStart(places + 1, '0');
    return places === 0 ? digits : `${digits.slice(0, -places)}.${digits.slice(-places)}`;
  }
  return undefined;
}

/** What the project's `units` allow. */
export class Conversions {
  /** Each declared word, in words that are not declared. */
  private readonly bases = new Map<string, Worth>();

  /** The words in `worth` that have declarations must have been given before. */
  declare(word: string, { factor, unit }: Worth): void {
    const base = this.inBaseUnits(unit);
    this.bases.set(word, { factor: scaled(factor, base.factor, 1), unit: base.unit });
  }

  /** What a number in one unit is multiplied by to be in the other. */
  between(from: Unit, to: Unit): Factor | undefined {
    const [a, b] = [this.inBaseUnits(from), this.inBaseUnits(to)];
    return a.unit.name === b.unit.name ? scaled(a.factor, b.factor, -1) : undefined;
  }

  private inBaseUnits({ powers }: Unit): Worth {
    let [factor, unit]: [Factor, Unit] = [[1n, 1n], ratio];
    for (const [word, power] of powers) {
      const base = this.bases.get(word);
      if (base) factor = scaled(factor, base.factor, power);
      unit = multiplied(unit, base?.unit ?? { kind: 'unit', name: word, powers: new Map([[word, 1]]) }, power);
    }
    return { factor, unit };
  }
}
