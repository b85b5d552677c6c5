import type { TableName } from '../model/stored.ts';
import { type Type, types } from '../model/type.ts';
import { notTrue, withoutNeedlessTerms } from './needless-terms.ts';
import type { ColumnRef, Form, From, Operator, Output, Query, Respelling, Select, Sql, Window } from './tree.ts';

export const column = (name: string, table?: string): ColumnRef =>
  table === undefined ? { kind: 'column', name } : { kind: 'column', name, table };
export const literal = (value: string | null, type: Type): Sql => ({ kind: 'literal', value, type });
export const text = (value: string | null): Sql => literal(value, types.text);
export const integer = (value: number | bigint): Sql => literal(String(value), types.integer);
export const form = (spelling: Form, ...args: readonly Sql[]): Sql => ({ kind: 'form', form: spelling, args });
export const inBoth = (spelling: string) => ({ duckdb: spelling, postgres: spelling, spark: spelling });
/** A plain form that only Spark spells in another way. */
export const butInSpark = (plain: string, spark: Respelling): Form => ({
  ...inBoth(plain),
  spark,
  teradata: (...args) => form(plain, ...args),
});
/** SQL that was written for Teradata alone. */
export const own = (teradata: Respelling, ...args: readonly Sql[]): Sql => form({ teradata }, ...args);
export const op = (operator: Operator, ...args: readonly Sql[]): Sql => ({ kind: 'operator', operator, args });
/** A comparison of two values of a type. */
export const compare = (operator: Operator, type: Type, ...args: readonly Sql[]): Sql =>
  type.kind === 'text' ? { kind: 'operator', operator, args, ofText: true } : op(operator, ...args);
export const typeOf = (type: Type): Sql => ({ kind: 'type', type });
export const cast = (value: Sql, type: Type): Sql => form('cast($1 as $2)', value, typeOf(type));
export const over = (call: Sql, window: Window): Sql => ({ kind: 'window', call, window });
export const subquery = (query: Query): Sql => ({ kind: 'subquery', query });
export const exists = (query: Query): Sql => form('exists $1', subquery(query));
export const coalesce = (...args: readonly Sql[]): Sql => form('coalesce($*)', ...args);

export const TRUE = literal('true', types.boolean);
export const FALSE = literal('false', types.boolean);
export const NULL = literal(null, types.null);
export const COUNT = form('count(*)');
export const CLOCK = form('current_timestamp');

export function isNull(value: Sql): Sql {
  if (value.kind === 'literal') return value.value === null ? TRUE : FALSE;
  return form('$1 is null', value);
}

export function notNull(value: Sql): Sql {
  if (value.kind === 'literal') return value.value === null ? FALSE : TRUE;
  return form('$1 is not null', value);
}

function connect(operator: 'and' | 'or', neutral: Sql, decisive: Sql, tests: readonly Sql[]): Sql {
  if (tests.length < 2) return tests[0] ?? neutral;
  const args = new Set<Sql>();
  for (const test of tests) {
    if (test === decisive) return decisive;
    if (test.kind === 'operator' && test.operator === operator) for (const inner of test.args) args.add(inner);
    else if (test !== neutral) args.add(test);
  }
  const [first = neutral] = args;
  return args.size <= 1 ? first : { kind: 'operator', operator, args: [...args] };
}

export const and = (...tests: readonly Sql[]): Sql => connect('and', TRUE, FALSE, tests);
export const or = (...tests: readonly Sql[]): Sql => connect('or', FALSE, TRUE, tests);

export const not = (test: Sql): Sql => form('not $1', test);

/** True where the test is false or NULL. */
export function unless(test: Sql): Sql {
  if (test === TRUE || test === FALSE) return test === TRUE ? FALSE : TRUE;
  return form(notTrue, withoutNeedlessTerms(test));
}

/** The result of the first branch whose test is true. Branches that constants decide are left out. */
export function choose(branches: readonly (readonly [test: Sql, result: Sql])[], otherwise?: Sql): Sql {
  const args: Sql[] = [];
  let last = otherwise;
  for (const [test, result] of branches) {
    if (test === TRUE) {
      last = result;
      break;
    }
    if (test !== FALSE) args.push(withoutNeedlessTerms(test), result);
  }
  if (args.length === 0) return last ?? NULL;
  return { kind: 'case', args: last ? [...args, last] : args };
}

export const when = (test: Sql, result: Sql, otherwise?: Sql): Sql => choose([[test, result]], otherwise);

export const countIf = (test: Sql): Sql => (test === TRUE ? COUNT : form('count($1)', when(test, integer(1))));

/**
 * A value as it must be compared or sorted: text goes by code point, whatever the warehouse's collation. Teradata pads
 * the shorter of two texts with blanks, so there each gets a last character that is lower than a blank.
 */
export function ordered(value: Sql, type: Type): Sql {
  return type.kind === 'text'
    ? form(
        { duckdb: '$1', postgres: '$1 collate "C"', spark: '$1', teradata: '(($1 || chr(1)) (casespecific))' },
        value,
      )
    : value;
}

const byDefault = {
  ...inBoth('$1'),
  postgres: '$1 collate "default"',
  teradata: 'substr($1, 1, character_length($1) - 1)',
};

/**
 * The result of a function of `ordered` values. Postgres refuses to combine two explicit collations, so the default is
 * the only one that an expression may hand on.
 */
export function unordered(value: Sql, type: Type): Sql {
  return type.kind === 'text' ? form(byDefault, value) : value;
}

/** A stored text that has a collation of its own, as one that has none. */
export const uncollated = (value: Sql, type: Type): Sql =>
  type.kind === 'text' ? form({ ...byDefault, spark: '$1 collate utf8_binary' }, value) : value;

/** Values that are compared with each other. The first sets the order, and another only if it may name a collation. */
export function orderedAll(values: readonly Sql[], type: Type): Sql[] {
  return values.map((value, index) =>
    index > 0 && (value.kind === 'column' || value.kind === 'literal') ? value : ordered(value, type),
  );
}

export const isIn = (value: Sql, items: readonly Sql[]): Sql => form('$1 in $2', value, form('($*)', ...items));

/** DuckDB makes a join of a longer list, and every join carries all the columns of a table, however wide. */
const longestUnjoined = 4;

function inShortLists(value: Sql, list: Sql): Sql {
  const items = list.kind === 'form' ? list.args : [];
  const starts = items.map((_, at) => at).filter((at) => at % longestUnjoined === 0);
  return or(...starts.map((at) => isIn(value, items.slice(at, at + longestUnjoined))));
}

const fewIn = { ...inBoth('$1 in $2'), duckdb: inShortLists };

/** Whether a value is one of a few constants, where each column of a table may have such a test. */
export const amongFew = (value: Sql, items: readonly Sql[]): Sql =>
  form({ ...fewIn, teradata: (...args) => form('$1 in $2', ...args) }, value, form('($*)', ...items));

/** Whether a text is one of some constants. */
export function amongTexts(value: Sql, items: readonly Sql[]): Sql {
  const isTight = (item: Sql) => item.kind === 'literal' && item.value?.endsWith(' ') === false;
  const teradata = (given: Sql) =>
    items.every(isTight)
      ? own("($1 (casespecific)) in $2 and $1 not like '% '", given, form('($*)', ...items))
      : or(...items.map((item) => compare('=', types.text, given, item)));
  return form({ ...fewIn, teradata }, value, form('($*)', ...items));
}

/** Whether the whole text matches a pattern of Mapwright's own. */
export function matches(value: Sql, pattern: string): Sql {
  return form(
    {
      duckdb: 'regexp_full_match($1, $2)',
      postgres: '$1 collate "C" ~ $3',
      spark: (given) => form('$1 rlike $2', given, text(`^(?:${pattern})\\z`)),
      teradata: (given) => own("regexp_similar($1, $2, 'cn') = 1", given, text(`^(?:${pattern})\\z`)),
    },
    value,
    text(pattern),
    text(`^(?:${pattern})$`),
  );
}

export const table = (name: TableName, as?: string): From =>
  as === undefined ? { kind: 'table', table: name } : { kind: 'table', table: name, as };

/** A query in the place of a table. */
export const derived = (query: Query, as: string): From & { readonly as: string } => ({ kind: 'query', query, as });

export function select(columns: readonly (Output | Sql)[], clauses: Omit<Select, 'kind' | 'columns'> = {}): Select {
  return { kind: 'select', columns: columns.map((item) => ('kind' in item ? { sql: item } : item)), ...clauses };
}

export const countOf = (from: From, where?: Sql): Sql => subquery(select([COUNT], { from, where }));
export const anyIn = (from: From, where?: Sql): Sql => exists(select([integer(1)], { from, where }));
export const noneIn = (from: From, where?: Sql): Sql => not(anyIn(from, where));

/** Calls `visit` with each column that an expression reads, outside its subqueries. */
export function eachColumn(sql: Sql, visit: (name: string) => void): void {
  const { kind } = sql;
  if (kind === 'column') visit(sql.name);
  else if (kind === 'window') {
    eachColumn(sql.call, visit);
    for (const key of sql.window.partition) eachColumn(key, visit);
    for (const { by } of sql.window.order ?? []) eachColumn(by, visit);
  } else if (kind !== 'literal' && kind !== 'type' && kind !== 'subquery')
    for (const arg of sql.args) eachColumn(arg, visit);
}

/** An expression with something else in the place of each column, outside its subqueries. */
export function mapColumns(sql: Sql, replace: (name: string) => Sql): Sql {
  const mapped = (inner: Sql) => mapColumns(inner, replace);
  if (sql.kind === 'column') return replace(sql.name);
  if (sql.kind !== 'window') return 'args' in sql ? { ...sql, args: sql.args.map(mapped) } : sql;
  const { partition, order = [], frame } = sql.window;
  return over(mapped(sql.call), {
    partition: partition.map(mapped),
    order: order.map((item) => ({ ...item, by: mapped(item.by) })),
    frame,
  });
}
