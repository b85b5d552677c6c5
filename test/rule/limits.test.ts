import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { types } from '../../src/model/type.ts';
import { builtinGroups } from '../../src/rule/builtins/index.ts';
import { checkRule } from '../../src/rule/check-rule.ts';
import { invalid, noTraits, read } from '../../src/rule/expr.ts';
import { ruleLimits } from '../../src/rule/limits.ts';
import { engines } from '../support/engines.ts';
import { column, evaluate } from './evaluate.ts';

const names = Object.values(builtinGroups).flatMap((group) => group.flatMap(({ name, doc }) => (doc ? [name] : [])));
const values = "a 0 -1 2.50 1e400 null true 'day' 'UTC' 'YYYY' '(' '' constructor now()".split(' ');
const grammar = `( ) , . * + - / || = < :: ' " [ -- /* 😀 and or not is in between like escape case when then else end
  distinct from as over partition order by rows preceding ignore nulls cast( extract( date decimal(5,2) __proto__`;

function expectDiagnosticOrValue(value: string): void {
  const places: number[] = [];
  const expr = checkRule(
    { value, file: { path: 'rule', text: value }, start: 0, end: value.length },
    {
      report: (_, { start }) => places.push(start),
      resolve: () => read({ name: 'a', type: types.timestamptz, traits: noTraits }),
      allows: 'windows',
    },
  );
  expect(expr === invalid).toBe(places.length > 0);
  for (const start of places) expect(start).toBeLessThanOrEqual(value.length);
}

test('any run of tokens gives a value or a diagnostic', () => {
  const token = fc.constantFrom(...values, ...grammar.split(/\s+/), 'sum(', 'if(');
  const rule = fc.array(token, { minLength: 1, maxLength: 8 }).map((tokens) => tokens.join(' '));
  fc.assert(fc.property(rule, expectDiagnosticOrValue), { seed: 1, numRuns: 5000 });
});

test('any call gives a value or a diagnostic', () => {
  const call = (arg: fc.Arbitrary<string>) =>
    fc
      .tuple(fc.constantFrom(...names), fc.array(arg, { maxLength: 4 }), fc.constantFrom('', '', ' over (order by 1)'))
      .map(([name, args, over]) => `${name}(${args.join(', ')})${over}`);
  const value = fc.constantFrom(...values);
  fc.assert(fc.property(call(fc.oneof(value, value, call(value))), expectDiagnosticOrValue), {
    seed: 1,
    numRuns: 10_000,
  });
});

describe.each(engines)('on $name', (engine) => {
  const depth = ruleLimits.depth - 10;
  // Spark takes minutes to plan as many steps that may each fail.
  const steps = engine.name === 'spark' ? 30 : depth;
  const width = engine.name === 'spark' ? 60 : 1200;
  const nested = (open: string, close: string) => `${open.repeat(depth)}x${close.repeat(depth)}`;
  const times = (length: number, part: (index: number) => string) => Array.from({ length }, (_, index) => part(index));

  test('rules that have an overflow in common are faults, each of its own', async () => {
    const rules = ['a * a', 'a * a + 1', 'a + a * a', 'b * b', 'b * b * 0.5'];
    const cells = await evaluate(engine, rules, { a: 'bigint', b: 'decimal(38,0)' }, [['4294967296', '9'.repeat(38)]]);
    expect(cells).toEqual([rules.map(() => '!bad_value')]);
  });

  test.each([
    ['integer', '7', '2'],
    ['bigint', '4000000000000000000', '4000000000000000001'],
    ['decimal(12,2)', '9999999999.99', '0.01'],
    ['double', '0.1', '1e17'],
  ])('a long sum of %s is what its terms give one by one', async (type, x, y) => {
    const terms = times(33, (at) =>
      at < 3 ? ' + 1' : ([' + x', ' - y', ' - x', ' + y', ' + 3'][(at - 3) % 5] as string),
    );
    const nested = terms.reduce((sum, term) => `(${sum}${term})`, '1');
    const rows = await evaluate(engine, [`1${terms.join('')}`, nested], { x: type, y: type }, [
      [x, y],
      [x, null],
    ]);
    expect(rows).toEqual([
      [rows[0]?.[1], expect.stringMatching(/^-?\d/)],
      [null, null],
    ]);
  });

  test.each([
    ['bigint', '4000000000000000000'],
    ['decimal(38,0)', '9'.repeat(37)],
    ['double', '1e307'],
  ])('a long sum of %s that overflows is a fault', async (type, x) => {
    const [cell] = await column(engine, times(33, () => 'x').join(' + '), { x: type }, [[x]]);
    expect(cell).toMatch(/^(!bad_value ?)+$/);
  });

  test('a long coalesce has the faults of the values that it reaches', async () => {
    const rule = `coalesce(${times(9, (at) => `div(nullif(x, ${at > 3 ? 0 : 5}), y - ${at})`).join(', ')})`;
    const rows = [
      ['8', '2'],
      ['8', '0'],
      ['5', '4'],
      ['5', '9'],
      [null, '1'],
    ];
    expect(await column(engine, rule, { x: 'integer', y: 'integer' }, rows)).toEqual([
      '4',
      '!division_by_zero',
      '!division_by_zero',
      '1',
      null,
    ]);
  });

  test.each([
    ['a sum', times(width, () => 'x').join(' + '), 'integer', String(2 * width)],
    ['a sum of amounts', times(width, () => 'x').join(' + '), 'decimal(12,2)', `${2 * width}.00`],
    ['joined texts', times(width, () => 'x').join(' || '), 'text', '2'.repeat(width)],
    ['concat', `concat(${times(60, () => 'x, null').join(', ')})`, 'text', '2'.repeat(60)],
    ['concat_ws', `concat_ws('-', ${times(60, () => 'x, null').join(', ')})`, 'text', times(60, () => '2').join('-')],
    ['a product that may overflow', `x${' * 1'.repeat(steps)}`, 'bigint', '2'],
    ['choices that may fail', `${'coalesce(div(1, x - 2 + 1) + '.repeat(25)}x${', 0)'.repeat(25)}`, 'bigint', '27'],
    ['calls', nested('trim(', ')'), 'text', '2'],
    ['choices', nested('if(x = 1, 0, ', ')'), 'integer', '2'],
    ['a wide case', `case x ${times(500, (n) => `when ${n} then 'n${n}'`).join(' ')} end`, 'integer', 'n2'],
    ['a long list', `x in (${times(2000, String).join(', ')})`, 'integer', 'true'],
  ])('%s near the limit runs', async (_, rule, type, result) => {
    expect(await column(engine, rule, { x: type }, [['2']])).toEqual([result]);
  });
});
