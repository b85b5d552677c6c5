/** Exact numbers as fractions of BigInts, written from the language's definition and sharing no code with it. */
export type Fraction = readonly [top: bigint, bottom: bigint];

const ten = (exponent: number) => 10n ** BigInt(exponent);
const abs = (value: bigint) => (value < 0n ? -value : value);

export function parse(text: string): Fraction | undefined {
  const [, sign, whole = '', places = '', exponent = '0'] =
    /^([+-]?)(?=\.?\d)(\d*)(?:\.(\d*))?(?:e([+-]?\d{1,3}))?$/i.exec(text) ?? [];
  if (sign === undefined) return undefined;
  const shift = Number(exponent) - places.length;
  return [BigInt(`${sign === '-' ? '-' : ''}${whole}${places}`) * ten(Math.max(shift, 0)), ten(Math.max(-shift, 0))];
}

export function spell(digits: bigint, scale: number): string {
  const text = String(abs(digits)).padStart(scale + 1, '0');
  return `${digits < 0n ? '-' : ''}${scale > 0 ? `${text.slice(0, -scale)}.${text.slice(-scale)}` : text}`;
}

/** The number in a decimal type, or a fault if that would change it. */
export function exactly([top, bottom]: Fraction, precision: number, scale: number): string {
  const digits = top * ten(scale);
  return digits % bottom === 0n && abs(digits / bottom) < ten(precision) ? spell(digits / bottom, scale) : '!bad_value';
}

export function rounded([top, bottom]: Fraction, scale: number): Fraction {
  const size = (2n * abs(top) * ten(scale) + abs(bottom)) / (2n * abs(bottom));
  return [top < 0n === bottom < 0n ? size : -size, ten(scale)];
}
