import { present } from '../../model/errors.ts';
import { boundOf, decimal, isInteger, maxPrecision, scaleOf, type Type, types, wholeDigits } from '../../model/type.ts';
import { cast, form, integer, isNull, not, notNull, op, ordered, typeOf, unordered, when } from '../../sql/build.ts';
import type { Sql } from '../../sql/tree.ts';
import { inRange } from '../convert/convert.ts';
import { stepOf } from '../convert/read-number.ts';
import { constantOf, invalid } from '../expr.ts';
import type { Builtin, CallCheck, CallSql } from './builtin.ts';
import { quotient, quotientType, unscaled } from './division.ts';
import { overflow } from './doubles.ts';

/** Sums are sized for ten billion rows. */
const rowDigits = 10;
export const rowCount: Type = { kind: 'bigint', bound: 10 ** rowDigits };

export const wideSum = (type: Type) => decimal(wholeDigits(type) + scaleOf(type) + rowDigits, scaleOf(type));

/** The sum of an exact argument, as a decimal. NULL where it needs more than 38 digits. */
function exactSum(call: CallSql): { sql: Sql; limited: boolean } {
  const from = call.typeAt(0);
  const type = wideSum(from);
  if (wholeDigits(from) + scaleOf(from) + rowDigits <= maxPrecision)
    return { sql: cast(call.gather('sum', call.value(0)), type), limited: false };
  // DuckDB aborts when a sum passes 128 bits, so it adds such numbers without a limit.
  const total = call.gather(
    'sum',
    form(
      { duckdb: 'cast($2 as bignum)', postgres: '$1', spark: null },
      call.value(0),
      unscaled(call.value(0), from, 'varchar'),
    ),
  );
  const sql = form(
    {
      duckdb: 'try_cast(cast($1 as varchar) as decimal(38,0)) * $4',
      postgres: 'case when $3 then cast($1 as $2) end',
      spark: null,
    },
    total,
    typeOf(type),
    inRange(total, type),
    stepOf(scaleOf(from)),
  );
  return { sql, limited: true };
}

/** Postgres aborts when a sum of doubles overflows, so values near that limit are a fault on every engine. */
function doubleTotal(call: CallSql, name: 'sum' | 'avg'): Sql {
  const value = call.shared(0);
  const modest = form('abs($1) < 1e150', value);
  const huge = call.gather('max', when(not(modest), integer(1)));
  return call.orFault(when(isNull(huge), call.gather(name, when(modest, value))), overflow);
}

const sameType = (call: CallCheck) => call.returns(present(call.args[0]).type, call.args, call.args[0]?.traits);

function extreme(name: 'min' | 'max', which: string): Builtin {
  return {
    name,
    doc: { usage: `${name}(x)`, meaning: `The ${which} value.`, example: [`${name}(5) over ()`, '5'] },
    parameters: ['any'],
    gathers: 'aggregate',
    check: sameType,
    sql: (call) =>
      call.type.kind === 'boolean'
        ? call.gather(name === 'min' ? 'bool_and' : 'bool_or', call.value(0))
        : unordered(call.gather(name, ordered(call.value(0), call.type)), call.type),
  };
}

function ranking(name: string, meaning: string): Builtin {
  return {
    name,
    doc: { usage: `${name}()`, meaning, example: [`${name}() over (order by 1)`, '1'] },
    parameters: [],
    gathers: 'window',
    check: rowCount,
    sql: (call) => call.gather(name),
  };
}

function neighbour(name: 'lag' | 'lead', where: string): Builtin {
  return {
    name,
    doc: {
      usage: `${name}(x [, n [, otherwise]])`,
      meaning: `The value \`n\` rows ${where}, 1 by default. Takes \`ignore nulls\`.`,
      example: [`${name}(5, 1, 0) over (order by 1)`, '0'],
    },
    parameters: ['any', 'count?', 'any?'],
    gathers: 'window',
    check(call) {
      const [value, count, otherwise] = call.args;
      if (count && !(Number(constantOf(count)) >= 1))
        return call.refuse('wrong-arguments', 'The number of rows is a constant of at least 1.', undefined, count);
      if (!count || !otherwise) return sameType(call);
      const unified = call.unify([present(value), otherwise]);
      return unified
        ? call.returns(unified.type, [present(unified.args[0]), count, present(unified.args[1])], unified.traits)
        : invalid;
    },
    // DuckDB rounds `otherwise` to the type of the first argument.
    sql: (call) =>
      call.gather(
        name,
        ...call.values.map((value, index) =>
          call.args[2] && index !== 1 && call.type.kind !== 'text' ? cast(value, call.type) : value,
        ),
      ),
  };
}

function edge(name: 'first_value' | 'last_value', which: string): Builtin {
  return {
    name,
    doc: {
      usage: `${name}(x)`,
      meaning: `The value in the ${which} row of the frame. Takes \`ignore nulls\`.`,
      example: [`${name}(5 ignore nulls) over (order by 1)`, '5'],
    },
    parameters: ['any'],
    gathers: 'window',
    check: sameType,
    sql: (call) => call.gather(name, call.value(0)),
  };
}

export const gathering: readonly Builtin[] = [
  {
    name: 'count',
    doc: {
      usage: 'count(*), count(x)',
      meaning: 'The number of rows, or of values that are not NULL.',
      example: ['count(*) over ()', '1'],
    },
    parameters: ['any?'],
    gathers: 'aggregate',
    check: (call) =>
      call.returns(
        rowCount,
        call.args.map((arg) => (arg.traits.ignoreCase && arg.type.kind === 'text' ? call.call('lower', arg) : arg)),
      ),
    sql: (call) => call.gather('count', ...call.values),
  },
  {
    name: 'sum',
    doc: { usage: 'sum(x)', meaning: 'The total. NULL if there is no value.', example: ['sum(2.50) over ()', '2.50'] },
    parameters: ['number'],
    gathers: 'aggregate',
    check(call) {
      const { type, traits } = present(call.args[0]);
      return call.returns(
        type.kind === 'double' ? type : isInteger(type) ? types.bigint : wideSum(type),
        call.args,
        traits,
      );
    },
    sql(call) {
      const from = call.typeAt(0);
      if (from.kind === 'double') return doubleTotal(call, 'sum');
      if (!isInteger(from)) {
        const { sql, limited } = exactSum(call);
        return limited ? call.orFault(sql, overflow) : sql;
      }
      const total = call.gather('sum', call.value(0));
      return boundOf(from) <= 2 ** 31
        ? cast(total, types.bigint)
        : call.orFault(when(inRange(total, types.bigint), cast(total, types.bigint)), overflow);
    },
  },
  {
    name: 'avg',
    doc: {
      usage: 'avg(x)',
      meaning: 'The mean; of exact numbers, to 10 places.',
      example: ['avg(5) over ()', '5.0000000000'],
    },
    parameters: ['number'],
    gathers: 'aggregate',
    check(call) {
      const { type, traits } = present(call.args[0]);
      return call.returns(type.kind === 'double' ? type : quotientType(type, rowCount), call.args, traits);
    },
    sql(call) {
      if (call.type.kind === 'double') return doubleTotal(call, 'avg');
      const count = call.gather('count', call.value(0));
      const total = exactSum(call);
      const sum = call.share(total.sql);
      const mean = quotient(call, sum, wideSum(call.typeAt(0)), when(op('>', count, integer(0)), count), rowCount);
      return total.limited || mean.limited ? call.orFault(when(notNull(sum), mean.sql), overflow) : mean.sql;
    },
  },
  extreme('min', 'lowest'),
  extreme('max', 'highest'),
  ranking('row_number', "The row's place in its partition, from 1."),
  ranking('rank', 'The place, with ties sharing one and leaving a gap after it.'),
  ranking('dense_rank', 'As `rank`, without gaps.'),
  neighbour('lag', 'before'),
  neighbour('lead', 'after'),
  edge('first_value', 'first'),
  edge('last_value', 'last'),
];
