import { describe, expect, test } from 'vitest';
import { engines } from '../support/engines.ts';
import { column, evaluate } from './evaluate.ts';

const columns = { team: 'text', points: 'integer' };
const rows = [
  ['a', '10'],
  ['a', null],
  ['a', '10'],
  ['B', '5'],
  [null, null],
];

/** The value in each row, with `-` for NULL. */
const windows: Readonly<Record<string, string>> = {
  'row_number() over (partition by team order by id desc)': '3 2 1 1 1',
  'rank() over (order by points)': '4 1 4 3 1',
  'rank() over (order by points desc)': '1 4 1 3 4',
  'dense_rank() over (order by points asc nulls last)': '2 3 2 1 3',
  'dense_rank() over (order by team)': '3 3 3 2 1',
  'count(*) over (partition by team)': '3 3 3 1 1',
  'count(points) over ()': '3 3 3 3 3',
  'count(distinct points) over (partition by team)': '1 1 1 1 0',
  'sum(distinct points) over ()': '15 15 15 15 15',
  'sum(distinct points) over (order by id rows 2 preceding)': '10 10 10 15 15',
  'count(distinct points) over (order by id rows between 1 following and 1 following)': '0 1 1 0 0',
  'sum(points) over (order by id)': '10 10 20 25 25',
  'sum(points) over (order by points)': '25 - 25 5 -',
  'sum(points) over (order by id rows 1 preceding)': '10 10 10 15 5',
  'sum(points) over (order by id rows between 1 following and unbounded following)': '15 15 5 - -',
  'avg(points) over (order by id rows between current row and 2 following)':
    '10.0000000000 7.5000000000 7.5000000000 5.0000000000 -',
  'avg(distinct points) over (order by id)': '10.0000000000 10.0000000000 10.0000000000 7.5000000000 7.5000000000',
  'min(team) over ()': 'B B B B B',
  'max(points > 5) over (partition by team)': 'true true true false -',
  'lag(points) over (order by id)': '- 10 - 10 5',
  'lag(points, 2, 0.5) over (order by id)': '0.5 0.5 10.0 - 10.0',
  'lag(points ignore nulls) over (order by id)': '- 10 10 10 5',
  'lead(points, 1, 0) ignore nulls over (order by id)': '10 10 5 0 0',
  'lag(points, 2) ignore nulls over (order by id desc)': '5 5 - - -',
  'first_value(points ignore nulls) over (order by id rows between 1 following and 2 following)': '10 10 5 - -',
  'last_value(points ignore nulls) over (order by id rows between 2 preceding and 1 preceding)': '- 10 10 10 5',
  'last_value(points ignore nulls) over (order by id rows between 0 preceding and 0 following)': '10 - 10 5 -',
  'first_value(points ignore nulls) over (order by id desc)': '5 5 5 5 -',
  'last_value(points) over (order by id)': '10 - 10 5 -',
  'last_value(points ignore nulls) over (partition by team order by id)': '10 10 10 5 -',
  'points - lag(points, 1, 0) over (order by id)': '10 - - -5 -',
  'div(100 * points, sum(points) over ())': '40 - 40 20 -',
};

const nines = '9'.repeat(38);
const totals = [
  ['sum', 'bigint', ['9223372036854775807', '1'], '!bad_value'],
  ['sum', 'bigint', ['9223372036854775807', '1', '-2'], '9223372036854775806'],
  ['sum', 'decimal(38,0)', [nines, nines, nines], '!bad_value'],
  ['sum', 'decimal(38,0)', [nines, nines, `-${nines}`], nines],
  ['sum', 'decimal(38,2)', ['0.25', '-0.75', null], '-0.50'],
  ['sum', 'decimal(38,2)', [null], null],
  ['sum', 'double', ['1.7e308', '1.7e308'], '!bad_value'],
  ['avg', 'bigint', ['9223372036854775807', '9223372036854775806'], '9223372036854775806.5000000000'],
  ['avg', 'decimal(12,10)', ['-0.0000000001', '0'], '-0.0000000001'],
  ['avg', 'decimal(38,18)', ['1', '2', '2'], '1.6666666667'],
  ['avg', 'double', ['1', '2', null], '1.5'],
] as const;

describe.each(engines)('on $name', (engine) => {
  test('windows follow their partition, order and frame', async () => {
    const rules = Object.keys(windows);
    const cells = await evaluate(engine, rules, columns, rows);
    const found = rules.map((rule, at) => [rule, cells.map((row) => row[at] ?? '-').join(' ')]);
    expect(Object.fromEntries(found)).toEqual(windows);
  });

  test.each(totals)('%s of %s %j is %s', async (name, type, values, total) => {
    const given = values.map((value) => [value]);
    expect(await column(engine, `${name}(x) over ()`, { x: type }, given)).toEqual(values.map(() => total));
  });
});
