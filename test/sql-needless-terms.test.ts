import fc from 'fast-check';
import { expect, test } from 'vitest';
import { and, column, form, isNull, op, or, select, unless } from '../src/sql/build.ts';
import { duckdb } from '../src/sql/duckdb/dialect.ts';
import { notTrue, withoutNeedlessTerms } from '../src/sql/needless-terms.ts';
import { printerFor } from '../src/sql/print.ts';
import type { Sql } from '../src/sql/tree.ts';

const printed = (sql: Sql) =>
  printerFor(duckdb)
    .statement(select([sql]))
    .replace('select ', '');
const names = ['a', 'b', 'c', 'd'];

type Truth = boolean | null;

function truthOf(sql: Sql, row: Record<string, Truth>): Truth {
  if (sql.kind === 'column') return row[sql.name];
  const values = sql.args.map((arg) => truthOf(arg, row));
  if (sql.kind === 'form') return sql.form === notTrue ? values[0] !== true : values[0] === null;
  const decisive = sql.operator === 'or';
  return values.includes(decisive) ? decisive : values.includes(null) ? null : !decisive;
}

const rows = names.reduce(
  (some, name) => some.flatMap((row) => [true, false, null].map((value) => ({ ...row, [name]: value }))),
  [{}],
);

const { anyTerm } = fc.letrec((tie) => ({
  anyTerm: fc.array(tie('term'), { minLength: 1, maxLength: 5 }).map((terms) => or(...terms)),
  term: fc.array(tie('part'), { minLength: 1, maxLength: 3 }).map((parts) => and(...parts)),
  part: fc.oneof(
    { maxDepth: 2 },
    { weight: 6, arbitrary: fc.constantFrom(...names).map((name) => column(name)) },
    fc.constantFrom(...names).map((name) => isNull(column(name))),
    { weight: 2, arbitrary: tie('anyTerm').map((inner) => form(notTrue, inner)) },
    tie('anyTerm'),
  ),
}));

test('a shortened test is true for the same rows, whatever is NULL', () => {
  let shortened = 0;
  for (const given of fc.sample(anyTerm, { seed: 1, numRuns: 500 })) {
    const short = withoutNeedlessTerms(given);
    const differing = rows.filter((row) => (truthOf(short, row) === true) !== (truthOf(given, row) === true));
    expect(differing, printed(given)).toEqual([]);
    if (printed(short) !== printed(given)) shortened += 1;
  }
  expect(shortened).toBeGreaterThan(100);
});

test('a fault does not guard against those that are listed before it', () => {
  const [malformed, unread] = [column('malformed'), and(isNull(column('id')), column('written'))];
  const missing = and(isNull(column('id')), unless(or(malformed, unread, column('other'))));
  expect(printed(withoutNeedlessTerms(or(malformed, unread, missing, and(column('found'), column('malformed')))))).toBe(
    'malformed or (id is null and written) or (id is null and other is not true)',
  );
});

test('SQL that a user wrote twice is computed twice', () => {
  const draw = () => and(op('>', { kind: 'raw', texts: ['random()'], args: [] }, column('a')), column('b'));
  expect(printed(withoutNeedlessTerms(or(draw(), draw())))).toBe('((random()) > a and b) or ((random()) > a and b)');
});
