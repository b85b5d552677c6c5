import { present } from '../../model/errors.ts';
import { types } from '../../model/type.ts';
import { amongTexts, and, cast, compare, form, integer, or, ordered, own } from '../../sql/build.ts';
import { furthestRow } from '../../sql/teradata/expression.ts';
import { differ, doubleText, extreme, refuse } from '../../sql/teradata/expression-forms.ts';
import type { Operator, Sql } from '../../sql/tree.ts';
import type { CallSql } from '../builtins/builtin.ts';
import type { Converters } from '../convert/convert.ts';
import { toText } from '../convert/to-text.ts';
import type { DialectRules } from '../dialect-rules.ts';
import { constantOf } from '../expr.ts';
import { formatted, momentCalls } from './moments.ts';
import { narrowed, numberCalls, readDecimal, readInteger } from './numbers.ts';
import { patternCalls } from './patterns.ts';
import * as momentReaders from './read-moment.ts';
import { assumed, isAsAssumed } from './stored.ts';
import { textCalls } from './texts.ts';

/** Teradata's SQL for built-ins. One that gives nothing leaves the call to the built-in's own forms. */
export type Calls = Readonly<Record<string, (call: CallSql) => Sql | undefined>>;

/** The built-ins whose own forms were checked for Teradata. */
const unchanged = `and,or,not,is null,is not null,||,+ …,lower,lookup,or forever,to_instant,to_local,min,max,row_number,rank,dense_rank,first_value,last_value`;

const comparison = (operator: Operator) => (call: CallSql) => compare(operator, call.typeAt(0), ...call.values);
const allShared = (call: CallSql) => call.values.map((_, at) => call.shared(at));

/** Teradata casts `otherwise` to the type of the first argument, and so would cut a longer text. */
const neighbour = (name: 'lag' | 'lead') => (call: CallSql) => {
  if (Number(constantOf(call.args[1])) > furthestRow) refuse(`\`${name}\` reaches at most ${furthestRow} rows.`);
  const [value, count = integer(1), otherwise] = call.values;
  if (!otherwise || call.type.kind !== 'text') return undefined;
  const wide = own('case when 1 = 1 then $1 else $2 end', present(value), otherwise);
  return call.gather(name, wide, count, otherwise);
};

const calls: Calls = {
  ...Object.fromEntries(unchanged.split(',').map((name) => [name, () => undefined])),
  ...Object.fromEntries((['=', '<>', '<', '<=', '>', '>='] as const).map((name) => [name, comparison(name)])),
  'is distinct from': (call) => differ(call.shared(0), call.shared(1), call.typeAt(0)),
  in(call) {
    const [type, value, items] = [call.typeAt(0), call.shared(0), call.values.slice(1)];
    // IN takes a list of constants only.
    if (!call.args.slice(1).every((arg) => constantOf(arg) !== undefined && arg.type.kind !== 'bigint'))
      return or(...items.map((item) => compare('=', type, value, item)));
    return type.kind === 'text' ? amongTexts(value, items) : undefined;
  },
  between: (call) =>
    call.typeAt(0).kind === 'text'
      ? and(
          compare('>=', types.text, call.shared(0), call.value(1)),
          compare('<=', types.text, call.shared(0), call.value(2)),
        )
      : undefined,
  greatest: (call) => extreme('>=', call.type)(...allShared(call)),
  least: (call) => extreme('<=', call.type)(...allShared(call)),
  count: (call) =>
    cast(call.gather('count', ...call.values.map((value, at) => ordered(value, call.typeAt(at)))), types.bigint),
  lag: neighbour('lag'),
  lead: neighbour('lead'),
  ...textCalls,
  ...patternCalls,
  ...numberCalls,
  ...momentCalls,
};

const converters: Converters = {
  ...momentReaders,
  narrowed,
  readInteger,
  readDecimal,
  readDouble: () => refuse('It cannot tell whether a double keeps every digit of a number.', 'Use a decimal.'),
  formatted,
  toText: (value, type) => (type.kind === 'double' ? refuse(doubleText, 'Use a decimal.') : toText(value, type)),
  onlyOrdinary: true,
  assumed,
  isAsAssumed,
};

export const teradataRules: DialectRules = {
  call: (builtin) => (call) => {
    const core = present(builtin.sql);
    const written = (calls[builtin.name] ?? (() => refuse(`It has nothing like \`${builtin.name}\`.`)))(call);
    return written ?? (typeof core === 'function' ? core(call) : form(core, ...call.values));
  },
  converters,
};
