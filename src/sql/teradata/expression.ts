import { present } from '../../model/errors.ts';
import { memoized } from '../../model/memoized.ts';
import { type Type, types } from '../../model/type.ts';
import { COUNT, cast, countOf, derived, form, integer, literal, not, op, over, subquery, text } from '../build.ts';
import type { Translation } from '../dialect.ts';
import { outlineOf } from '../template.ts';
import type { Operator, Query, Sql, Window } from '../tree.ts';
import { marked, refuse, spellingOf } from './expression-forms.ts';

/** Teradata has no boolean: SQL is either a value or a predicate, and neither can stand for the other. */
interface Translated {
  readonly sql: Sql;
  readonly is: 'value' | 'predicate' | 'predicate that is never unknown';
}

const asValue = (sql: Sql): Translated => ({ sql, is: 'value' });
const [one, zero] = [integer(1), integer(0)];

/** Whether a spelling is a predicate, and which of its arguments are. */
const shapeOf = memoized((spelling: string) => {
  const bare = spelling.replace(/'[^']*'/g, '_').replace(/\bbetween (.*?) and /g, '>= $1 <= ');
  const tests = [...bare.matchAll(/(?<=\b(?:when|not|and|or) |^)\$(\d+)(?= (?:then|and|or)\b|\)|$)/g)];
  const outline = outlineOf(bare);
  const predicate = /[<=>]|\b(?:is|in|like|not|and|or|exists)\b/.test(outline);
  const is: Translated['is'] = /^(?:\$1 is (?:not )?null|exists \$1)$/.test(spelling)
    ? 'predicate that is never unknown'
    : predicate
      ? 'predicate'
      : 'value';
  const used = new Set([...spelling.matchAll(/\$(\d+)/g)].map(([, place]) => Number(place) - 1));
  return {
    is,
    isCount: /^count\([^()]*\)$/.test(spelling),
    hasCase: spelling.includes('case '),
    used: spelling.includes('$*') ? undefined : used,
    tests: new Set(tests.map(([, place]) => Number(place) - 1)),
  };
});

function moment(value: string, type: Type): Sql {
  const [, day = '', clock = '00:00:00', offset = ''] =
    /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d:\d\d(?:\.\d{1,6})?))?(Z|[+-]\d\d(?::\d\d)?)?$/.exec(
      value.replace(/^infinity$/, '9999-12-31 23:59:59.999999').replace(/^-infinity$/, '0001-01-01'),
    ) ?? refuse(`\`${value}\` is not a ${type.kind} that it has.`);
  if (type.kind === 'date') return form('date $1', text(day));
  const zone = type.kind === 'timestamp' ? '' : offset.length < 2 ? '+00:00' : offset.padEnd(6, ':00');
  return form('timestamp $1', text(`${day} ${microseconds(clock)}${zone}`));
}

/** A literal has the precision that it is written with, and the first branch of a UNION sets it for all. */
const microseconds = (clock: string) => (clock.includes('.') ? clock : `${clock}.`).padEnd(15, '0');

function float(written: string): Sql {
  if (written.replace(/e.*|\D/g, '').length > 15 || (Number(written) !== 0 && Math.abs(Number(written)) < 2.3e-308))
    refuse('A constant double has at most 15 digits, and is at least 2.3e-308.');
  return literal(written, types.integer);
}

function constant(value: string | null, type: Type): Sql {
  if (value === null) return literal(null, type);
  switch (type.kind) {
    case 'boolean':
      return value === 'true' ? one : zero;
    case 'double':
      return float(Number(value).toExponential().replace('e+', 'e'));
    case 'decimal':
      return type.scale > 0 && value.includes('.')
        ? literal(value, types.integer)
        : cast(literal(value, types.integer), type);
    case 'time':
      return form('time $1', text(microseconds(value)));
    case 'date':
    case 'timestamp':
    case 'timestamptz':
      return moment(value, type);
    default:
      return literal(value, type);
  }
}

/** A CASE takes no EXISTS, but it takes a count. */
function counted(query: Query): Sql {
  if (query.kind !== 'select' || query.groupBy?.length || query.having || query.limit !== undefined || query.with)
    return countOf(derived(query, 'found'));
  return subquery({ ...query, star: false, columns: [{ sql: COUNT }], orderBy: [] });
}

export const furthestRow = 4096;

function windowed(call: Sql, { partition, order = [], frame }: Window): Sql {
  const inner = translated(call, true, true).sql;
  const spelling = inner.kind === 'form' ? String(inner.form) : '';
  const sorted = order.map((item) => ({ ...item, by: value(item.by) }));
  const keys = partition.map(value);
  // These take no frame, and need an order even where any will do.
  if (/^(?:row_number|rank|dense_rank|lag|lead)\(/.test(spelling))
    return over(inner, { partition: keys, order: sorted.length > 0 ? sorted : [{ by: one }] });
  if (spelling.includes('distinct')) refuse('A window takes no `distinct`.', 'Use an `aggregate` step and a join.');
  if (frame?.some((bound) => bound !== 'unbounded' && Math.abs(bound) > furthestRow))
    refuse(`A frame reaches at most ${furthestRow} rows.`);
  // Without a frame Teradata would take the whole partition, and it has no RANGE.
  if (!frame && sorted.length > 0 && spelling !== 'first_value($*)')
    refuse(
      'A window with `order by` and no frame takes in the rows that tie, and it has no RANGE for that.',
      'Add `rows unbounded preceding`.',
    );
  const result = over(inner, { partition: keys, order: sorted, frame: frame ?? ['unbounded', 'unbounded'] });
  return frame && spelling.startsWith('count(') ? form('coalesce($1, 0)', result) : result;
}

const comparisons = new Set<Operator>(['=', '<>', '<', '<=', '>', '>=']);

const isNeverNull = (sql: Sql): boolean =>
  sql.kind === 'literal'
    ? sql.value !== null
    : sql.kind === 'case' && sql.args.length === 3 && sql.args.slice(1).every(isNeverNull);

function translated(sql: Sql, inCase: boolean, inWindow = false): Translated {
  switch (sql.kind) {
    case 'literal':
      return asValue(constant(sql.value, sql.type));
    case 'operator': {
      const { operator, args } = sql;
      if (operator === 'and' || operator === 'or')
        return { sql: op(operator, ...args.map((arg) => predicate(arg, inCase))), is: 'predicate' };
      // The plain comparison lets a join use the primary index.
      if (sql.ofText && operator === '=' && args.every((arg) => arg.kind === 'column' && arg.table))
        return translated(op('and', op('=', ...args), op('=', ...marked(args))), inCase);
      const result: Sql = { kind: 'operator', operator, args: (sql.ofText ? marked(args) : args).map(value) };
      if (operator === '=' && args.every(isNeverNull)) return { sql: result, is: 'predicate that is never unknown' };
      return { sql: result, is: comparisons.has(operator) ? 'predicate' : 'value' };
    }
    case 'form': {
      const spelling = spellingOf(sql.form);
      if (typeof spelling !== 'string') return translated(spelling(...sql.args), inCase);
      if (spelling === '$1') return translated(present(sql.args[0]), inCase, inWindow);
      const last = sql.args.at(-1);
      if (inCase && last?.kind === 'subquery') {
        if (spelling === 'exists $1')
          return { sql: op('>', counted(last.query), zero), is: 'predicate that is never unknown' };
        if (spelling === '$1 in $2') refuse('A CASE takes no IN with a query.');
      }
      const { is, isCount, hasCase, used, tests } = shapeOf(spelling);
      const args = sql.args.map((arg, at) => {
        if (used?.has(at) === false) return zero;
        return tests.has(at) ? predicate(arg, inCase || hasCase) : value(arg);
      });
      // A count is an INTEGER, and overflows, unless it is cast at once. In a window that does not help.
      const result: Sql = { kind: 'form', form: spelling, args };
      return { sql: isCount && !inWindow ? cast(result, types.bigint) : result, is };
    }
    case 'case': {
      const isTest = (at: number) => at % 2 === 0 && at < sql.args.length - 1;
      return asValue({
        kind: 'case',
        args: sql.args.map((arg, at) => (isTest(at) ? predicate(arg, true) : value(arg))),
      });
    }
    case 'window':
      return asValue(windowed(sql.call, sql.window));
    case 'raw':
      return asValue({ ...sql, args: sql.args.map(value) });
    default:
      return asValue(sql);
  }
}

function value(given: Sql): Sql {
  // Most nodes are these, and stay as they are.
  if (given.kind === 'column' || (given.kind === 'literal' && given.type.kind === 'text')) return given;
  const { sql, is } = translated(given, true);
  if (is === 'value') return sql;
  return { kind: 'case', args: is === 'predicate' ? [sql, one, not(sql), zero] : [sql, one, zero] };
}

function predicate(given: Sql, inCase: boolean): Sql {
  const { sql, is } = translated(given, inCase);
  return is === 'value' ? op('=', sql, one) : sql;
}

export const translation: Translation = { value, predicate: (sql) => predicate(sql, false) };
