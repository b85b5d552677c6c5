import { present } from '../../model/errors.ts';
import { types } from '../../model/type.ts';
import { and, form, isIn, isNull, notNull, op, or, orderedAll, unordered } from '../../sql/build.ts';
import type { Sql } from '../../sql/tree.ts';
import { constant, constantOf, type Expr, invalid, noTraits } from '../expr.ts';
import type { Builtin, CallCheck, CallSql } from './builtin.ts';

function comparing(call: CallCheck): Expr {
  const unified = call.unify(call.args);
  if (!unified) return invalid;
  const folds = unified.traits.ignoreCase && unified.type.kind === 'text';
  return call.returns(types.boolean, folds ? unified.args.map((arg) => call.call('lower', arg)) : unified.args);
}

function comparison(operator: '=' | '<>' | '<' | '<=' | '>' | '>='): Builtin {
  const equality = operator === '=' || operator === '<>';
  return {
    name: operator,
    parameters: ['any', 'any'],
    check(call) {
      const nothing = call.args.find((arg) => arg.type.kind === 'null');
      if (!nothing) return comparing(call);
      return call.refuse(
        'type-mismatch',
        'A comparison with NULL is never true.',
        'Write `is null` or `is not null`.',
        nothing,
      );
    },
    sql: (call) => op(operator, ...(equality ? call.values : orderedAll(call.values, call.typeAt(0)))),
  };
}

/** `args` alternate between a test and its result; an odd last one is the `else`. */
export function checkCase(call: Pick<CallCheck, 'unify'>, args: readonly Expr[]): Expr {
  const isResult = (index: number) => index % 2 === 1 || index === args.length - 1;
  const results = call.unify(args.filter((_, index) => isResult(index)));
  if (!results) return invalid;
  const unified = args.map((arg, index) => (isResult(index) ? present(results.args[index >> 1]) : arg));
  return { kind: 'case', args: unified, type: results.type, traits: results.traits };
}

function extreme(name: 'greatest' | 'least', example: string): Builtin {
  return {
    name,
    doc: {
      usage: `${name}(a, …)`,
      meaning: `The ${name === 'least' ? 'lowest' : 'highest'} value. Skips NULLs.`,
      example: [`${name}(3, null, 7)`, example],
    },
    parameters: ['any', 'any...'],
    check(call) {
      const unified = call.unify(call.args);
      return unified ? call.returns(unified.type, unified.args, unified.traits) : invalid;
    },
    sql: (call: CallSql): Sql => unordered(form(`${name}($*)`, ...orderedAll(call.values, call.type)), call.type),
  };
}

export const logic: readonly Builtin[] = [
  { name: 'and', parameters: ['boolean...'], check: types.boolean, sql: ({ values }) => and(...values) },
  { name: 'or', parameters: ['boolean...'], check: types.boolean, sql: ({ values }) => or(...values) },
  { name: 'not', parameters: ['boolean'], check: types.boolean, sql: 'not $1' },
  ...(['=', '<>', '<', '<=', '>', '>='] as const).map(comparison),
  { name: 'is null', parameters: ['any'], check: types.boolean, sql: (call) => isNull(call.value(0)) },
  { name: 'is not null', parameters: ['any'], check: types.boolean, sql: (call) => notNull(call.value(0)) },
  { name: 'is distinct from', parameters: ['any', 'any'], check: comparing, sql: '$1 is distinct from $2' },
  {
    name: 'in',
    parameters: ['any', 'any...'],
    check: comparing,
    sql: (call) => isIn(call.value(0), call.values.slice(1)),
  },
  {
    name: 'between',
    parameters: ['any', 'any', 'any'],
    check: comparing,
    sql: (call) => form('$1 between $2 and $3', ...orderedAll(call.values, call.typeAt(0))),
  },
  {
    name: 'like',
    parameters: ['text', 'text', 'constant?'],
    check(call) {
      const mark = constantOf(call.args[2]);
      const pattern = constantOf(call.args[1]);
      if (
        mark !== undefined &&
        (!/^[!-@[-`{-~]$/.test(mark) || pattern?.replaceAll(mark + mark, '').endsWith(mark) !== false)
      ) {
        return call.refuse(
          'wrong-arguments',
          '`escape` takes one symbol, and a constant pattern that does not end with it.',
        );
      }
      return comparing(call);
    },
    sql: ({ values }) =>
      form(
        values[2] ? '$1 like $2 escape $3' : { duckdb: '$1 like $2', postgres: "$1 like $2 escape ''", spark: null },
        ...values,
      ),
  },
  {
    name: 'coalesce',
    aliases: ['nvl', 'ifnull', 'isnull'],
    doc: {
      usage: 'coalesce(a, b, …)',
      meaning: 'The first value that is not NULL. It does not hide a fault.',
      example: ['coalesce(null, 2, 3)', '2'],
    },
    parameters: ['any', 'any...'],
    check(call) {
      const unified = call.unify(call.args);
      return unified ? { kind: 'coalesce', ...unified } : invalid;
    },
  },
  {
    name: 'nullif',
    doc: {
      usage: 'nullif(a, b)',
      meaning: 'NULL if the two are equal, else `a`.',
      example: ["nullif('n/a', 'n/a')", null],
    },
    parameters: ['any', 'any'],
    check(call) {
      const [a, b] = [present(call.args[0]), present(call.args[1])];
      if (a.type.kind === 'null' || b.type.kind === 'null') return a;
      const equal = call.call('=', a, b);
      return equal === invalid ? invalid : checkCase(call, [equal, constant(null, types.null), a]);
    },
  },
  {
    name: 'if',
    aliases: ['iif'],
    doc: {
      usage: 'if(test, a, b)',
      meaning: '`a` where the test is true, else `b`. Only the branch taken is used.',
      example: ["if(1 < 2, 'yes', 'no')", 'yes'],
    },
    parameters: ['boolean', 'any', 'any'],
    check: (call) => checkCase(call, call.args),
  },
  {
    name: 'decode',
    doc: {
      usage: 'decode(x, a, result, … [, otherwise])',
      meaning: 'The result for the first value that equals `x`. NULL matches NULL.',
      example: ["decode(2, 1, 'one', 2, 'two', 'many')", 'two'],
    },
    parameters: ['any', 'any', 'any...'],
    check(call) {
      const [subject, ...rest] = call.args;
      const args = rest.map((arg, index) =>
        index % 2 === 0 && index < rest.length - 1
          ? call.call('not', call.call('is distinct from', present(subject), arg))
          : arg,
      );
      return args.includes(invalid) ? invalid : checkCase(call, args);
    },
  },
  {
    name: 'try',
    doc: {
      usage: 'try(x)',
      meaning: 'NULL where `x` is faulty. `try_cast(x as type)` is `try(cast(x as type))`.',
      example: ["try(cast('two' as integer))", null],
    },
    parameters: ['any'],
    check: ({ args }) => ({ kind: 'try', args, type: present(args[0]).type, traits: args[0]?.traits ?? noTraits }),
  },
  extreme('greatest', '7'),
  extreme('least', '3'),
];
