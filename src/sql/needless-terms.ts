import type { Sql } from './tree.ts';

/** The form of a guard: a test that the rows of another test fail. */
export const notTrue = '$1 is not true';

/** Terms are compared with each other, which a longer `or` would not repay. */
const mostTerms = 250;

/** Tests that must all be true. */
type Term = readonly Sql[];

const partsOf = (operator: 'and' | 'or', test: Sql): readonly Sql[] =>
  test.kind === 'operator' && test.operator === operator ? test.args : [test];

const whole = (operator: 'and' | 'or', args: readonly Sql[]): Sql =>
  args[0] && args.length === 1 ? args[0] : { kind: 'operator', operator, args };

const allSame = (ours: readonly Sql[], theirs: readonly Sql[]): boolean =>
  ours.length === theirs.length && ours.every((each, at) => theirs[at] && isSame(each, theirs[at]));

/** What a user wrote may give another value each time, so it is only ever the same as itself. */
function isSame(a: Sql, b: Sql): boolean {
  if (a === b) return true;
  switch (a.kind) {
    case 'column':
      return b.kind === a.kind && b.name === a.name && b.table === a.table;
    case 'literal':
      return b.kind === a.kind && b.value === a.value && b.type === a.type;
    case 'form':
      return b.kind === a.kind && b.form === a.form && allSame(a.args, b.args);
    case 'operator':
      return b.kind === a.kind && b.operator === a.operator && b.ofText === a.ofText && allSame(a.args, b.args);
    default:
      return false;
  }
}

/** Whether one of the `earlier` terms is true wherever this one is. */
const isCovered = (term: Term, earlier: readonly Term[]): boolean =>
  earlier.some((each) => each.every((test) => term.some((own) => isSame(own, test))));

/** A term that no longer guards against rows which an `earlier` one takes anyway. */
function unguarded(term: Term, earlier: readonly Term[]): Term {
  let tests = term;
  for (const guard of term) {
    const inner = guard.kind === 'form' && guard.form === notTrue && guard.args[0];
    if (!inner) continue;
    const others = tests.filter((test) => test !== guard);
    const all = partsOf('or', inner);
    const needed = all.filter((each) => !isCovered([...others, ...partsOf('and', each)], earlier));
    if (needed.length === all.length) continue;
    if (needed.length > 0)
      tests = tests.map((test) => (test === guard ? { ...guard, args: [whole('or', needed)] } : test));
    else if (others.length > 0) tests = others;
  }
  return tests;
}

/**
 * A test that is true for the same rows, though it may be NULL where that was false, or the other way round. Each fault
 * of a row guards against those before it, and a list of them would repeat itself many times over.
 */
export function withoutNeedlessTerms(test: Sql): Sql {
  if (test.kind !== 'operator' || test.operator !== 'or' || test.args.length > mostTerms) return test;
  if (!test.args.some((term) => term.kind === 'operator' && term.operator === 'and')) return test;
  const kept: Term[] = [];
  for (const given of test.args) {
    const term = unguarded(partsOf('and', given), kept);
    if (!isCovered(term, kept)) kept.push(term);
  }
  return whole(
    'or',
    kept.flatMap((term) => partsOf('or', whole('and', term))),
  );
}
