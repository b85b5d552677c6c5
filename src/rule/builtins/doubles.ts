import { types } from '../../model/type.ts';
import { cast, form, integer, op } from '../../sql/build.ts';
import type { Sql } from '../../sql/tree.ts';
import { toText } from '../convert/to-text.ts';
import type { Builtin, CallSql } from './builtin.ts';

export const overflow = 'The result is too large for its type.';
export const noPower = 'The power is too large, or not a real number.';

// Postgres raises an error where a double overflows or vanishes, so it judges a result by its logarithm first.
const byLogarithm = (logarithm: string, result: string) =>
  `case when ${logarithm} < -745.133219101 then 0 when ${logarithm} < 709.782712893 then ${result} end`;
// Adding 1 is lost on a large term, and keeps a tiny constant from vanishing when it is halved during planning.
const halves = (sign: string) =>
  `case when least(abs($1), abs($2)) < 1e290 then $1 ${sign} $2 when abs(($1 + 1) / 2 ${sign} ($2 + 1) / 2) < 8.988465674311579e307 then $1 ${sign} $2 end`;

const spellings = {
  '+': ['$1 + $2', halves('+')],
  '-': ['$1 - $2', halves('-')],
  '*': [
    '$1 * $2',
    `case when $1 = 0 or $2 = 0 then $1 * $2 else ${byLogarithm('ln(abs($1)) + ln(abs($2))', '$1 * $2')} end`,
  ],
  '/': ['$1 / $2', `case when $1 = 0 then $1 / $2 else ${byLogarithm('ln(abs($1)) - ln(abs($2))', '$1 / $2')} end`],
  power: [
    'power($1, $2)',
    `case when ($1 = 0 and $2 < 0) or ($1 < 0 and $2 <> trunc($2)) then null when $1 = 0 or abs($1) = 1 then power($1, $2) else ${byLogarithm('cast($2 as numeric) * cast(ln(abs($1)) as numeric)', 'power($1, $2)')} end`,
  ],
} as const;

/** Arithmetic on two doubles. NULL where the result is not a finite number. */
export function doubleResult(call: CallSql, operation: keyof typeof spellings, a: Sql, b: Sql): Sql {
  const [plain, postgres] = spellings[operation];
  const spark = `case when abs(${plain}) < double('inf') then ${plain} end`;
  const result = form({ duckdb: `case when isfinite(${plain}) then ${plain} end`, postgres, spark }, a, b);
  // Adding zero drops the sign of a zero, on which engines differ where a result vanishes.
  const unsigned = operation === '+' || operation === '-' ? result : op('+', result, integer(0));
  return call.orFault(unsigned, operation === 'power' ? noPower : overflow);
}

/** An engine nests a run of one operator as deep as it is long, and has a limit to that. */
export const longestRun = 50;

export const doubles: readonly Builtin[] = [
  {
    // Not an exact conversion: it is what an exact number becomes when it meets a double.
    name: 'as double',
    parameters: ['number'],
    check: (call) =>
      call.args[0]?.type.kind === 'double' ? call.args[0] : call.returns(types.double, call.args, call.args[0]?.traits),
    sql(call) {
      const from = call.typeAt(0);
      // DuckDB divides a long decimal's digits by a power of ten, which can miss the nearest double.
      return cast(
        from.kind === 'decimal' && from.precision > 15 ? toText(call.value(0), from) : call.value(0),
        types.double,
      );
    },
  },
  {
    // A long sum, from left to right. Its terms are kept so small that one test serves for all.
    name: '+ …',
    parameters: ['number...'],
    check: (call) =>
      call.returns(
        types.double,
        call.args.map((arg) => call.call('as double', arg)),
      ),
    sql(call) {
      const terms = call.values.map((_, at) => form('case when abs($1) < 1e300 then $1 end', call.shared(at)));
      let total = op('+', ...terms.slice(0, longestRun));
      for (let at = longestRun; at < terms.length; at += longestRun)
        total = op('+', call.share(total), ...terms.slice(at, at + longestRun));
      return call.orFault(total, overflow);
    },
  },
  {
    name: 'power',
    doc: { usage: 'power(a, b)', meaning: '`a` to the power of `b`, as a double.', example: ['power(2, 10)', '1024'] },
    parameters: ['number', 'number'],
    check: (call) =>
      call.returns(
        types.double,
        call.args.map((arg) => call.call('as double', arg)),
      ),
    sql: (call) => doubleResult(call, 'power', call.shared(0), call.shared(1)),
  },
];
