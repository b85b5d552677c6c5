import { types } from '../../model/type.ts';
import { and, cast, choose, integer, isNull, NULL, notNull, op, or, own, text, when } from '../../sql/build.ts';
import { joinedSkippingNulls, neverNull, refuse, replaced } from '../../sql/teradata/expression-forms.ts';
import { defaultTextLength } from '../../sql/teradata/types.ts';
import type { Sql } from '../../sql/tree.ts';
import type { CallSql } from '../builtins/builtin.ts';
import { constantOf } from '../expr.ts';
import type { Calls } from './rules.ts';

export const length = (value: Sql): Sql => own('character_length($1)', value);
export const isEmpty = (value: Sql): Sql => op('=', length(value), integer(0));
export const substr = (...args: readonly Sql[]): Sql => own('substr($*)', ...args);
const position = (part: Sql, whole: Sql): Sql => own('position($1 in ($2 (casespecific)))', part, whole);

const wide = (count: Sql) => cast(count, types.bigint);
const clamped = (count: Sql, most: Sql) =>
  own('cast(case when $1 < 0 then 0 when $1 > $2 then $2 else $1 end as integer)', count, most);

/** Oracle's functions take empty text for NULL, so an empty argument that changes nothing is dealt with first. */
const unlessEmpty = (call: CallSql, result: Sql) =>
  constantOf(call.args[1])
    ? result
    : when(and(isEmpty(call.shared(1)), ...call.values.slice(2).map(notNull)), call.shared(0), result);

const trimming = (side: string, spelling: string) => (call: CallSql) => {
  if (!call.args[1]) return own(`trim(${side} ' ' from $1)`, call.value(0));
  const [value, characters] = [call.shared(0), call.shared(1)];
  return unlessEmpty(call, neverNull(own(spelling, value, characters), value, characters));
};

/** How many characters `left` or `right` keeps. */
function kept(call: CallSql): Sql {
  const [size, count] = [length(call.shared(0)), call.shared(1)];
  return call.share(clamped(when(op('<', count, integer(0)), op('+', size, wide(count)), count), size));
}

const padding = (side: 'left' | 'right') => (call: CallSql) => {
  const [size, fill] = [Number(constantOf(call.args[1])), call.args[2] ? constantOf(call.args[2]) : ' '];
  if (!(size <= defaultTextLength) || fill === undefined)
    return refuse(`Padding needs a constant fill, and a constant length of at most ${defaultTextLength}.`);
  const value = call.shared(0);
  if (size < 1 || fill === '') return value;
  const missing = own('case when $1 < $2 then $2 - $1 else 0 end', length(value), integer(size));
  const filling = substr(text(''.padEnd(size, fill)), integer(1), missing);
  return side === 'left' ? op('||', filling, value) : op('||', value, filling);
};

/** STRTOK would skip empty parts, so the part is found between two separators. */
function splitPart(call: CallSql): Sql {
  const [separator = '', place] = [constantOf(call.args[1]), Number(constantOf(call.args[2]))];
  const overlaps = [...separator].some((_, at) => at > 0 && separator.startsWith(separator.slice(at)));
  if (!separator || overlaps || !place || Math.abs(place) > defaultTextLength)
    return refuse('`split_part` needs a constant place, and a constant separator that does not end as it starts.');
  const whole = call.share(op('||', text(separator), call.value(0), text(separator)));
  const found = (nth: number) =>
    own(`instr($1, $2, ${Math.sign(place)}, ${Math.abs(place) + nth})`, whole, text(separator));
  const [near, far] = [call.share(found(0)), call.share(found(1))];
  const [start, end] = place > 0 ? [near, far] : [far, near];
  const first = op('+', start, integer(separator.length));
  return choose([
    [op('>', far, integer(0)), substr(whole, first, op('-', end, first))],
    [notNull(whole), text('')],
  ]);
}

export const textCalls: Calls = {
  concat: ({ values }) => op('||', ...values.map((value) => own("coalesce($1, '')", value))),
  concat_ws: (call) => joinedSkippingNulls(call.shared(0), ...call.values.slice(1)),
  like: ({ values }) => own(`($1 (casespecific)) like $2${values[2] ? ' escape $3' : ''}`, ...values),
  upper(call) {
    const [value, sharp] = [call.shared(0), text('ß')];
    const capital = own('oreplace($*)', value, sharp, text('ẞ'));
    const sized = call.type.kind === 'text' && call.type.length ? cast(capital, call.type) : capital;
    return own('upper($1)', when(op('>', position(sharp, value), integer(0)), sized, value));
  },
  initcap: () => refuse('Its own INITCAP may start words in other places.'),
  sha256: () => refuse('It has no SHA-256.'),
  trim: trimming('both', 'ltrim(rtrim($1, $2), $2)'),
  ltrim: trimming('leading', 'ltrim($1, $2)'),
  rtrim: trimming('trailing', 'rtrim($1, $2)'),
  length: (call) => length(call.value(0)),
  left(call) {
    const count = Number(constantOf(call.args[1]));
    if (count >= 0 && count <= defaultTextLength) return substr(call.value(0), integer(1), call.value(1));
    return substr(call.shared(0), integer(1), kept(call));
  },
  right: (call) => own('substr($1, character_length($1) - $2 + 1)', call.shared(0), kept(call)),
  substring(call) {
    const numbers = call.args.slice(1).map((arg) => Number(constantOf(arg)));
    if (numbers.every((each) => each >= 1 && each <= defaultTextLength)) return substr(...call.values);
    const [value, from] = [call.shared(0), wide(call.shared(1))];
    const before = call.share(clamped(op('-', from, integer(1)), length(value)));
    const start = op('+', before, integer(1));
    if (!call.args[2]) return substr(value, start);
    const taken = call.share(op('-', op('+', from, call.value(2)), start));
    return substr(value, start, clamped(taken, length(value)));
  },
  position(call) {
    if (constantOf(call.args[0])) return position(call.value(0), call.value(1));
    const [part, whole] = [call.shared(0), call.shared(1)];
    return choose(
      [
        [or(isNull(part), isNull(whole)), NULL],
        [isEmpty(part), integer(1)],
      ],
      position(part, whole),
    );
  },
  replace: (call) => unlessEmpty(call, replaced(call.shared(0), call.shared(1), call.shared(2))),
  split_part: splitPart,
  lpad: padding('left'),
  rpad: padding('right'),
};
