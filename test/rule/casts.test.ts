import { describe, expect, test } from 'vitest';
import { engines } from '../support/engines.ts';
import { evaluate } from './evaluate.ts';

/** Within a family, every type holds the value that is spelt here. */
const families: readonly Readonly<Record<string, string>>[] = [
  {
    smallint: '1',
    integer: '1',
    bigint: '1',
    'decimal(5,2)': '1.00',
    'decimal(38,0)': '1',
    double: '1',
    boolean: 'true',
  },
  { date: '2026-09-18', timestamp: '2026-09-18T00:00:00' },
  { time: '11:30:00.25' },
  { timestamptz: '2026-09-18T11:30:00Z' },
];
const all = families.flatMap((family) => Object.entries(family).map(([type, value]) => ({ type, value, family })));

describe.each(engines)('on $name', (engine) => {
  test.each(all)('$type converts within its family, and to text and back', async ({ type, value, family }) => {
    const rules = [...Object.keys(family), 'text'].map((to) => `cast(x as ${to})`);
    const cells = await evaluate(engine, [...rules, `x::text::${type}`], { x: type }, [[value], [null]]);
    const wanted = [...Object.values(family), value, value];
    expect(cells).toEqual([wanted, wanted.map(() => null)]);
  });

  test.each(all)('$type is refused by every other family', async ({ type, family }) => {
    for (const other of all.filter((each) => each.family !== family)) {
      const needsZone = [type, other.type].every((name) => /^(date|timestamp)/.test(name));
      await expect(evaluate(engine, [`cast(x as ${other.type})`], { x: type })).rejects.toThrow(
        needsZone ? /^needs-timezone/ : /^type-mismatch/,
      );
    }
  });
});
