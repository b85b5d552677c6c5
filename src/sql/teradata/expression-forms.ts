import { present } from '../../model/errors.ts';
import { memoized } from '../../model/memoized.ts';
import { type Type, types } from '../../model/type.ts';
import { and, compare, integer, isNull, not, notNull, op, or, ordered, own, text, when } from '../build.ts';
import { Inexpressible } from '../inexpressible.ts';
import type { Form, Respelling, Sql } from '../tree.ts';

export { own };

export function refuse(reason?: string, hint?: string): never {
  throw new Inexpressible('teradata', reason, hint);
}

export const doubleText = 'It writes a double with 15 digits, and a double has up to 17.';

/** Texts as the sides of a comparison. One side that is CASESPECIFIC is enough. */
export const marked = (sides: readonly Sql[]): Sql[] =>
  sides.map((side, at) => (at > 0 && side.kind === 'literal' ? own('$1 || chr(1)', side) : ordered(side, types.text)));

export const differ = (a: Sql, b: Sql, type: Type = types.unknown): Sql =>
  op('=', flag(or(compare('=', type, a, b), and(isNull(a), isNull(b)))), integer(0));

/** The functions that came from Oracle may take empty text for NULL. */
export const neverNull = (result: Sql, ...inputs: readonly Sql[]): Sql =>
  when(and(...inputs.map(notNull)), own("coalesce($1, '')", result));

export const replaced = (value: Sql, from: Sql, to: Sql): Sql =>
  neverNull(own('oreplace($*)', value, from, to), value, from, to);

export const joinedSkippingNulls = (separator: Sql, ...values: Sql[]): Sql =>
  own(
    'substr($1, character_length($2) + 1)',
    op('||', ...values.map((value) => own("coalesce($1 || $2, '')", separator, value))),
    separator,
  );

/** The words that mean in Teradata what they mean in the core dialects. */
const standardWords = new Set(
  `abs and as between case coalesce count dense_rank distinct else end first_value ignore in is lag last_value lead max
  min not null nulls or rank row_number sum then when`.split(/\s+/),
);

const flag = (test: Sql) => when(test, integer(1), integer(0));

/** Teradata's own GREATEST and LEAST give NULL if any value is NULL. */
export const extreme =
  (operator: '>=' | '<=', type: Type = types.unknown) =>
  (...values: Sql[]): Sql => {
    const wins = (value: Sql, at: number) =>
      and(
        notNull(value),
        ...values.slice(at + 1).map((other) => or(isNull(other), compare(operator, type, value, other))),
      );
    const branches = values.slice(0, -1).flatMap((value, at) => [wins(value, at), value]);
    const last = present(values.at(-1));
    return branches.length > 0 ? { kind: 'case', args: [...branches, last] } : last;
  };

/** Plain forms that Teradata spells in another way. */
const respellings: Readonly<Record<string, Respelling>> = {
  'cast($1 as $2)': 'cast($1 as $2)',
  'exists $1': 'exists $1',
  current_timestamp: 'current_timestamp(6)',
  'count(*) filter (where $1) > count(*) filter (where not $1)':
    'count(case when $1 then 1 end) > count(case when not $1 then 1 end)',
  '$1 is true': (test) => op('=', flag(test), integer(1)),
  '$1 is not true': (test) => op('=', flag(test), integer(0)),
  '($1) is false': (test) => op('=', flag(not(test)), integer(1)),
  '$1 is distinct from $2': (a, b) => differ(a, b),
  'bool_or($1)': 'max($1)',
  'bool_or($*)': 'max($*)',
  'bool_and($1)': 'min($1)',
  'bool_and($*)': 'min($*)',
  'coalesce($*)': (...values) => (values.length === 1 ? present(values[0]) : own('coalesce($*)', ...values)),
  'greatest($*)': extreme('>='),
  'least($*)': extreme('<='),
  'length($1)': 'character_length($1)',
  "nullif($1, '')": 'case when character_length($1) > 0 then $1 end',
  "replace($1, $2, '')": (value, from) => replaced(value, from, text('')),
  "replace($1, $2, '.')": (value, from) => replaced(value, from, text('.')),
  'concat_ws($*)': joinedSkippingNulls,
  'avg($*)': 'avg($*)',
  'lag($* ignore nulls)': 'lag($*) ignore nulls',
  'lead($* ignore nulls)': 'lead($*) ignore nulls',
};

const respelt = memoized((spelling: string): Respelling => {
  const known = respellings[spelling];
  if (known) return known;
  const words = spelling.replace(/\$(\d+|\*)|\b\d+e\d+\b/g, '').match(/[a-z_]\w*|[^\s\d(),*+<=>-]/gi) ?? [];
  return words.every((word) => standardWords.has(word)) ? spelling : refuse();
});

export const spellingOf = (spelling: Form): Respelling =>
  typeof spelling === 'string' ? respelt(spelling) : (spelling.teradata ?? refuse());
