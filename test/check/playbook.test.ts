import { expect, test } from 'vitest';
import { check, run } from '../../src/index.ts';
import { duckdb } from '../support/engines.ts';
import { inSandbox } from '../support/sandbox.ts';

const sources = `params: { least: { type: integer, default: 1 } }
concepts:
  Large: { on: s.lines, rule: qty * price > 10 }
sources:
  s.shops: { key: [code], columns: { code: text, town: text } }
  s.orders: { key: [id], columns: { id: integer, shop: { type: text, references: s.shops.code }, due: date } }
  s.lines: { columns: { order_id: { type: integer, references: s.orders.id }, qty: integer, price: "decimal(6,2)" } }
  s.returns: { columns: { order_id: integer, qty: integer, price: "decimal(6,2)" } }
  s.rates:
    key: [id]
    history: { from: since, to: until }
    columns: { id: integer, rate: integer, since: date, until: date }
`;

const projectOf = (steps: readonly string[], more = '') =>
  `${sources}targets:\n  t:\n    from: s.lines\n    steps:\n${steps.map((step) => `      - ${step}\n`).join('')}  ${more}\n`;

const diagnose = (text: string) =>
  inSandbox(duckdb, async ({ project, write }) => {
    write('mapwright.yaml', text);
    return (await check(project)).diagnostics;
  });

test.each([
  ["filter: not (qty between -1 and 5 or price in (1, 2.5)) and orders.shop not like 'a-%' and qty is not null"],
  ['filter: Large and (qty > price)'],
  ["filter: qty > params.least + 1 and orders.due > date_add('day', -30, date(now(), 'UTC'))"],
  ['filter: orders.id > 0', 'derive: { twice: qty * 2 }'],
  ['join: s.orders', 'derive: { a: qty + orders.id, b: a * 2 }'],
  ['join: s.orders', 'derive: { lost: orders.id is null, place: "coalesce(orders.shop, \'none\')" }'],
  ['{ join: s.orders, type: full }', 'derive: { some: "coalesce(qty, 0)" }'],
  ['union: s.returns', 'derive: { total: sum(qty) over (partition by order_id), share: qty / total }'],
  ['join: s.orders', 'aggregate: { by: [orders.shop], measures: { n: count(*) } }', 'derive: { twice: n * 2 }'],
  ['aggregate: { by: [order_id, Large], measures: { a: count(distinct qty), b: "sum([price])", c: max(Large) } }'],
  ['{ join: s.rates, on: rates.id = qty + 1, at: orders.due, missing: keep }'],
])('what follows the playbook passes: %s', async (...steps) => {
  expect(await diagnose(projectOf(steps))).toEqual([]);
});

interface Breach {
  readonly steps: readonly string[];
  readonly code: string;
  /** The steps once the hint is followed. Each that is new must be in the hint. */
  readonly mended: readonly string[];
  readonly added?: string;
}

const breaches: readonly Breach[] = [
  {
    steps: ['filter: qty * price > 10 or qty * price < 0'],
    code: 'derivation-in-filter',
    mended: ['derive: { qty_times_price: qty * price }', 'filter: qty_times_price > 10 or qty_times_price < 0'],
  },
  {
    steps: ['derive: { abs_qty: 1 }', 'join: s.orders', 'filter: abs(qty) > 1 and coalesce(orders.id, qty) > 0'],
    code: 'derivation-in-filter',
    mended: [
      'derive: { abs_qty: 1 }',
      'derive: { abs_qty_2: abs(qty) }',
      'join: s.orders',
      'derive: { coalesce_id_qty: "coalesce(orders.id, qty)" }',
      'filter: abs_qty_2 > 1 and coalesce_id_qty > 0',
    ],
  },
  {
    steps: ['filter: case when qty > 1 then true end'],
    code: 'derivation-in-filter',
    mended: ['derive: { qty_1: case when qty > 1 then true end }', 'filter: qty_1'],
  },
  {
    steps: ['join: s.orders', 'derive: { amount: qty * price }'],
    code: 'derive-before-join',
    mended: ['derive: { amount: qty * price }', 'join: s.orders'],
  },
  {
    steps: ['{ join: s.orders, as: o, type: inner }', 'derive: { loud: upper(o.shop) }'],
    code: 'derive-before-join',
    mended: ['{ join: orders_prepared, as: o, on: order_id = o.id, type: inner }'],
    added: 'orders_prepared: { load: inline, from: s.orders, steps: [{ derive: { loud: upper(shop) } }] }',
  },
  {
    steps: ['union: s.returns', 'derive: { amount: lines.qty * price }'],
    code: 'derive-before-join',
    mended: ['derive: { amount: qty * price }', 'union: returns_prepared'],
    added: 'returns_prepared: { load: inline, from: s.returns, steps: [{ derive: { amount: qty * price } }] }',
  },
  {
    steps: ['aggregate: { by: [year(orders.due)] }'],
    code: 'derivation-in-aggregate',
    mended: ['derive: { year_due: year(orders.due) }', 'aggregate: { by: [year_due] }'],
  },
  {
    steps: ['aggregate: { by: [order_id], measures: { mean: sum(qty * price) / sum(qty) } }'],
    code: 'derivation-in-aggregate',
    mended: [
      'derive: { qty_times_price: qty * price }',
      'aggregate: { by: [order_id], measures: { sum_qty_times_price: sum(qty_times_price), sum_qty: sum(qty) } }',
      'derive: { mean: sum_qty_times_price / sum_qty }',
    ],
  },
];

test.each(breaches)('the hint for $steps spells out steps that pass', async ({ steps, code, mended, added }) => {
  const found = await diagnose(projectOf(steps));
  expect(found).toMatchObject([{ code, severity: 'warning' }]);
  const written = mended
    .filter((step) => !steps.includes(step))
    .map((step) => step.replace(/^aggregate: \{ by: \[(?:(\w+)\]|.*measures: (.*)) \}$/, '$1$2'));
  for (const step of [...written, added ?? '']) expect(found[0]?.hint).toContain(step);
  expect(await diagnose(projectOf(mended, added))).toEqual([]);
});

test('a rule with a mistake is not judged on its style too', async () => {
  const steps = ['join: s.orders', 'derive: { a: upper(nope) }', 'filter: length(a) > 1', 'filter: abs(qty) >'];
  expect((await diagnose(projectOf(steps))).map(({ code }) => code)).toEqual(['unknown-name', 'syntax']);
});

test('`strict` stops a run, and `off` says nothing', async () => {
  const text = projectOf([
    'join: s.orders',
    'derive: { a: qty * 2 }',
    'filter: a + orders.id > 1',
    'aggregate: { by: [a + 1] }',
  ]);
  expect(await diagnose(`playbook: off\n${text}`)).toEqual([]);
  await inSandbox(duckdb, async ({ project, write }) => {
    write('mapwright.yaml', `playbook: strict\n${text}`);
    expect(await run(project)).toMatchObject({ run_id: null, diagnostics: Array(3).fill({ severity: 'error' }) });
  });
});
