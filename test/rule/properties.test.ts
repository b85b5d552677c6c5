import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { engines } from '../support/engines.ts';
import { evaluate } from './evaluate.ts';
import { exactly, type Fraction, parse, rounded, spell } from './exact-model.ts';

const fault = '!bad_value';
const seed = 20260918;
const joined = (...parts: fc.Arbitrary<string>[]) => fc.tuple(...parts).map((texts) => texts.join(''));
const oneOf = (...texts: string[]) => fc.constantFrom(...texts);
const digits = (maxLength: number) => fc.string({ unit: oneOf(...'00012599'), maxLength, size: 'max' });

const numberText = fc.oneof(
  joined(oneOf('', '', '-', '+', ' '), digits(5), oneOf('', '.'), digits(4), oneOf('', '', ' ', 'e2', 'E-3', 'e+0')),
  joined(oneOf('', '-'), digits(22), oneOf('', '.'), digits(22), oneOf('', '', 'e17', 'e-20', 'e-40', 'e40')),
  fc.string({ unit: oneOf(...'0123.,-+e_x '), minLength: 1, maxLength: 6 }),
);

function asInteger(text: string, bits: number): string {
  const [, whole] = /^([+-]?\d+)(?:\.(?!000$)0+)?$/.exec(text.trim()) ?? [];
  return whole && BigInt.asIntN(bits, BigInt(whole)) === BigInt(whole) ? String(BigInt(whole)) : fault;
}

function asDecimal(text: string, precision: number, scale: number): string {
  const value = parse(text.trim());
  return value ? exactly(value, precision, scale) : fault;
}

function asDate(text: string): string {
  const [, year = '', , month = '', day = ''] = /^(\d{4})([-/])(\d\d?)\2(\d\d?)$/.exec(text) ?? [];
  const iso = `${year}-${month.padStart(2, '0')}-${day.padStart(2, '0')}`;
  return Number(year) > 0 && new Date(iso).toJSON()?.startsWith(iso) ? iso : fault;
}

const readers: Readonly<Record<string, (text: string) => string>> = {
  smallint: (text) => asInteger(text, 16),
  bigint: (text) => asInteger(text, 64),
  'decimal(5,2)': (text) => asDecimal(text, 5, 2),
  'decimal(3,3)': (text) => asDecimal(text, 3, 3),
  'decimal(18,0)': (text) => asDecimal(text, 18, 0),
  'decimal(38,18)': (text) => asDecimal(text, 38, 18),
};

type Shape = readonly [precision: number, scale: number];

const decimals = ([precision, scale]: Shape) =>
  fc
    .integer({ min: 0, max: precision })
    .chain((length) => fc.bigInt(1n - 10n ** BigInt(length), 10n ** BigInt(length) - 1n))
    .map((value) => spell(value, scale));

function arithmetic([a, b]: Fraction, [c, d]: Fraction, [, left]: Shape, [, right]: Shape): string[] {
  const scale = Math.max(left, right);
  const dividing = (result: () => string) => (c === 0n ? '!division_by_zero' : result());
  // The limits that docs/functions.md states.
  const within = (room: number, result: string) => (a * a < b * b * 100n ** BigInt(room - right) ? result : fault);
  const meet = exactly([a, b], 38, scale) !== fault && exactly([c, d], 38, scale) !== fault;
  const aligned = (result: string) => (meet ? result : fault);
  return [
    aligned(exactly([a * d + c * b, b * d], 38, scale)),
    aligned(exactly([a * d - c * b, b * d], 38, scale)),
    exactly([a * c, b * d], 38, left + right),
    dividing(() => within(27, exactly(rounded([a * d, b * c], 10), 38, 10))),
    dividing(() => within(38, exactly([(a * d) / (b * c), 1n], 38, 0))),
    exactly(rounded([a, b], 1), 38, 1),
    aligned(String(a * d < c * b)),
  ];
}

describe.each(engines)('on $name', (engine) => {
  test('text is read as a number exactly when it is one of that type', async () => {
    const texts = fc.sample(numberText, { seed, numRuns: 1500 });
    const rules = Object.keys(readers).map((type) => `cast(x as ${type})`);
    const cells = await evaluate(
      engine,
      ['x', ...rules],
      { x: 'text' },
      texts.map((text) => [text]),
    );
    expect(cells).toEqual(texts.map((text) => [text, ...Object.values(readers).map((read) => read(text))]));
  });

  test('text is read as a date exactly when the calendar has it', async () => {
    const [mark, year] = [oneOf('-', '-', '/'), oneOf('0000', '0001', '1900', '2000', '2024', '9999', '26')];
    const [month, day] = [oneOf('0', '00', '2', '02', '04', '12', '13'), oneOf('0', '00', '1', '29', '30', '31', '32')];
    const texts = fc.sample(joined(year, mark, month, mark, day), { seed, numRuns: 800 });
    const cells = await evaluate(
      engine,
      ['x', 'cast(x as date)'],
      { x: 'text' },
      texts.map((text) => [text]),
    );
    expect(cells).toEqual(texts.map((text) => [text, asDate(text)]));
  });

  test.each<[Shape, Shape]>([
    [
      [4, 2],
      [3, 3],
    ],
    [
      [18, 2],
      [18, 6],
    ],
    [
      [9, 0],
      [20, 4],
    ],
    [
      [38, 0],
      [5, 2],
    ],
    [
      [38, 18],
      [38, 0],
    ],
    [
      [38, 9],
      [38, 9],
    ],
  ])('arithmetic on decimals %j and %j is exact or a fault', async (left, right) => {
    const rows = fc.sample(fc.tuple(decimals(left), decimals(right)), { seed, numRuns: 300 });
    const rules = ['a', 'b', 'a + b', 'a - b', 'a * b', 'a / b', 'div(a, b)', 'round(a, 1)', 'a < b'];
    const cells = await evaluate(engine, rules, { a: `decimal(${left})`, b: `decimal(${right})` }, rows);
    const model = (a: string, b: string) => arithmetic(parse(a) as Fraction, parse(b) as Fraction, left, right);
    expect(cells).toEqual(rows.map(([a, b]) => [a, b, ...model(a, b)]));
  });
});
