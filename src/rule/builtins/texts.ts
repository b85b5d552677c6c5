import { present } from '../../model/errors.ts';
import { type Type, types } from '../../model/type.ts';
import { butInSpark, form, integer, op, text } from '../../sql/build.ts';
import type { Sql } from '../../sql/tree.ts';
import { mergedTraits } from '../coerce.ts';
import { constantOf, type Expr } from '../expr.ts';
import type { Builtin, CallCheck } from './builtin.ts';
import { longestRun } from './doubles.ts';

const longestPadding = 1_000_000;

/** Text that is no longer than the first argument, nor than a constant count. */
function shorter(call: CallCheck, count?: Expr): Expr {
  const { type, traits } = present(call.args[0]);
  const limit = Number(constantOf(count) ?? -1);
  const length = Math.min(type.kind === 'text' ? (type.length ?? Infinity) : Infinity, limit > 0 ? limit : Infinity);
  const result: Type = length === Infinity ? types.text : { kind: 'text', length };
  return call.returns(result, call.args, traits);
}

const someText = (call: CallCheck) => call.returns(types.text, call.args, mergedTraits(call.args));

// Postgres maps case by the column's collation, which may know only ASCII. ICU's would turn ß into SS, which is longer
// than the text's type allows, and Σ into one of two letters by its place in a word.
const icuUpper = (value: string) => `upper(replace(${value}, 'ß', 'ẞ') collate "und-x-icu")`;
const icuLower = (value: string) => `lower(replace(${value}, 'Σ', 'σ') collate "und-x-icu")`;
const sparkUpper = (value: string) => `upper(replace(${value}, 'ß', 'ẞ'))`;
const sparkLower = (value: string) => `lower(replace(${value}, 'Σ', 'σ'))`;

export const lowerCase = {
  duckdb: 'lower($1)',
  postgres: `${icuLower('$1')} collate "default"`,
  spark: sparkLower('$1'),
  teradata: 'lower($1)',
};

function trimming(name: 'trim' | 'ltrim' | 'rtrim', where: string, example: string): Builtin {
  return {
    name,
    doc: {
      usage: `${name}(x [, characters])`,
      meaning: `Removes spaces, or any of the characters, from ${where}.`,
      example: [`${name}('00420', '0')`, example],
    },
    parameters: ['text', 'text?'],
    check: (call) => shorter(call),
    // Without characters, DuckDB removes other kinds of space too.
    sql: (call) => form(`${name}($1, $2)`, call.value(0), call.values[1] ?? text(' ')),
  };
}

function padding(name: 'lpad' | 'rpad', side: string, example: string): Builtin {
  return {
    name,
    doc: {
      usage: `${name}(x, n [, fill])`,
      meaning: `Fills on the ${side} up to \`n\` characters. It never shortens.`,
      example: [`${name}('42', 5, '0')`, example],
    },
    parameters: ['text', 'count', 'text?'],
    check: someText,
    sql(call) {
      const bounded = Number(constantOf(call.args[1])) <= longestPadding;
      // DuckDB computes a constant even in a branch that is not taken.
      const length = bounded ? '$2' : `least($2, ${longestPadding})`;
      const padded = form(
        `case when $2 is null or $3 is null then null when length($1) >= $2 or $3 = '' then $1 when $2 <= ${longestPadding} then ${name}($1, ${length}, $3) end`,
        call.shared(0),
        call.shared(1),
        call.args[2] ? call.shared(2) : text(' '),
      );
      return bounded ? padded : call.orFault(padded, 'Padding stops at a million characters.');
    },
  };
}

function end(name: 'left' | 'right', which: string, example: string): Builtin {
  return {
    name,
    doc: {
      usage: `${name}(x, n)`,
      meaning: `The ${which} \`n\` characters. A negative \`n\` leaves out that many at the other end.`,
      example: [`${name}('Zoë Ek', 3)`, example],
    },
    parameters: ['text', 'count'],
    check: (call) => shorter(call, call.args[1]),
    sql(call) {
      if (name === 'left' || Number(constantOf(call.args[1]) ?? Number.NaN) > -(2 ** 31))
        return form(`${name}($1, $2)`, ...call.values);
      // Postgres overflows in silence when it negates the lowest integer.
      const postgres = 'right($1, case when $2 < -2147483647 then -2147483647 else $2 end)';
      return form({ duckdb: 'right($1, $2)', postgres, spark: null }, call.value(0), call.shared(1));
    },
  };
}

function joinedInHalves(values: readonly Sql[]): Sql {
  if (values.length <= longestRun) return op('||', ...values);
  const middle = values.length >> 1;
  return op('||', joinedInHalves(values.slice(0, middle)), joinedInHalves(values.slice(middle)));
}

export const texts: readonly Builtin[] = [
  { name: '||', parameters: ['shown...'], check: someText, sql: ({ values }) => joinedInHalves(values) },
  {
    name: 'concat',
    doc: {
      usage: 'concat(a, …)',
      meaning: 'Joins values as text. Unlike `||`, it skips NULLs.',
      example: ["concat('No. ', null, 7)", 'No. 7'],
    },
    parameters: ['shown...'],
    check: someText,
    sql: 'concat($*)',
  },
  {
    name: 'concat_ws',
    doc: {
      usage: 'concat_ws(separator, a, …)',
      meaning: 'Joins values with a separator between them. Skips NULLs.',
      example: ["concat_ws('-', 'a', null, 'b')", 'a-b'],
    },
    parameters: ['text', 'shown...'],
    check: someText,
    sql: 'concat_ws($*)',
  },
  {
    name: 'upper',
    doc: { usage: 'upper(x)', meaning: 'In capitals.', example: ["upper('Zoë')", 'ZOË'] },
    parameters: ['text'],
    check: (call) => shorter(call),
    sql: { duckdb: 'upper($1)', postgres: `${icuUpper('$1')} collate "default"`, spark: sparkUpper('$1') },
  },
  {
    name: 'lower',
    doc: { usage: 'lower(x)', meaning: 'In small letters.', example: ["lower('ZOË')", 'zoë'] },
    parameters: ['text'],
    check: (call) => shorter(call),
    sql: lowerCase,
  },
  {
    name: 'initcap',
    doc: {
      usage: 'initcap(x)',
      meaning: 'Each run of letters and digits starts with a capital, and goes on in small letters.',
      example: ["initcap('éCOLE d''été')", "École D'Été"],
    },
    parameters: ['text'],
    check: (call) => shorter(call),
    sql: (call) =>
      form(
        {
          duckdb:
            "array_to_string(list_transform(regexp_extract_all($1, '[\\pL\\p{Nd}]+|[^\\pL\\p{Nd}]+'), lambda _run: upper(left(_run, 1)) || lower(substr(_run, 2))), '')",
          postgres: `case when $1 = '' then '' else (select string_agg(${icuUpper('left(_run[1], 1)')} || ${icuLower('substr(_run[1], 2)')}, '' order by _place) from regexp_matches($1 collate "und-x-icu", '[[:alnum:]]+|[^[:alnum:]]+', 'g') with ordinality as _runs (_run, _place)) collate "default" end`,
          spark: `array_join(transform(regexp_extract_all($1, '[\\\\pL\\\\p{Nd}]+|[^\\\\pL\\\\p{Nd}]+', 0), _run -> ${sparkUpper('left(_run, 1)')} || ${sparkLower('substr(_run, 2)')}), '')`,
        },
        call.shared(0),
      ),
  },
  trimming('trim', 'both ends', '42'),
  trimming('ltrim', 'the start', '420'),
  trimming('rtrim', 'the end', '0042'),
  {
    name: 'length',
    doc: {
      usage: 'length(x)',
      meaning: 'The number of characters, counted in code points.',
      example: ["length('Zoë')", '3'],
    },
    parameters: ['text'],
    check: types.integer,
    sql: { duckdb: 'cast(length($1) as integer)', postgres: 'length($1)', spark: 'length($1)' },
  },
  end('left', 'first', 'Zoë'),
  end('right', 'last', ' Ek'),
  {
    name: 'substring',
    aliases: ['substr'],
    doc: {
      usage: 'substring(x, from [, n])',
      meaning: 'The characters from a position, or `n` of them. Positions before 1 hold nothing.',
      example: ["substring('mapping', 2, 3)", 'app'],
    },
    parameters: ['text', 'count', 'count?'],
    check(call) {
      const negative = call.args.slice(1).find((arg) => Number(constantOf(arg)) < 0);
      return negative
        ? call.refuse(
            'wrong-arguments',
            'Positions count from the start.',
            'For the end of a text, use `right(x, n)`.',
            negative,
          )
        : shorter(call, call.args[2]);
    },
    sql(call) {
      const [, from, count] = call.args;
      if (Number(constantOf(from)) >= 1 && (!count || constantOf(count))) return form('substr($*)', ...call.values);
      const start = form('case when $1 < 1 then 1 else $1 end', call.shared(1));
      if (!count) return form('substr($1, $2)', call.value(0), start);
      const length = call.share(form('cast($1 as bigint) + $2 - $3', call.shared(2), call.shared(1), start));
      return form('substr($1, $2, cast(case when $3 < 0 then 0 else $3 end as integer))', call.value(0), start, length);
    },
  },
  {
    name: 'position',
    doc: {
      usage: 'position(part in x)',
      meaning: 'Where the part first occurs, or 0.',
      example: ["position('p' in 'mapping')", '3'],
    },
    parameters: ['text', 'text'],
    check: types.integer,
    sql: { duckdb: 'cast(strpos($2, $1) as integer)', postgres: 'strpos($2, $1)', spark: 'instr($2, $1)' },
  },
  {
    name: 'replace',
    doc: {
      usage: 'replace(x, a, b)',
      meaning: 'Replaces every `a` with `b`.',
      example: ["replace('a-b-c', '-', '')", 'abc'],
    },
    parameters: ['text', 'text', 'text'],
    check: someText,
    sql: 'replace($*)',
  },
  {
    name: 'split_part',
    doc: {
      usage: 'split_part(x, separator, n)',
      meaning: 'The `n`th part, from the end if `n` is negative. Empty text past the last part.',
      example: ["split_part('a,b,c', ',', 2)", 'b'],
    },
    parameters: ['text', 'text', 'count'],
    check: (call) => shorter(call),
    sql(call) {
      // Spark overflows when it negates the lowest integer.
      const [plain, lowest] = ['split_part($1, $2, $3)', 'split_part($1, $2, greatest($3, -2147483647))'];
      const place = Number(constantOf(call.args[2]));
      if (constantOf(call.args[1]) && place) return form(place > 0 ? plain : butInSpark(plain, lowest), ...call.values);
      // With no separator DuckDB splits into characters, and Postgres refuses part 0.
      const part =
        "case when $1 is null or $2 is null or $3 is null then null when $3 = $4 then '' when $2 <> '' then split_part($1, $2, $3) when $3 in (1, -1) then $1 else '' end";
      return form(
        butInSpark(part, part.replace(plain, lowest)),
        call.shared(0),
        call.shared(1),
        call.shared(2),
        integer(0),
      );
    },
  },
  padding('lpad', 'left', '00042'),
  padding('rpad', 'right', '42000'),
  {
    name: 'sha256',
    doc: {
      usage: 'sha256(x)',
      meaning: 'The SHA-256 of the UTF-8 bytes, in lower-case hex.',
      example: ["left(sha256('abc'), 8)", 'ba7816bf'],
    },
    parameters: ['text'],
    check: { kind: 'text', length: 64 },
    sql: { duckdb: 'sha256($1)', postgres: "encode(sha256(convert_to($1, 'UTF8')), 'hex')", spark: 'sha2($1, 256)' },
  },
];
