import { present } from '../../model/errors.ts';
import { type Type, types } from '../../model/type.ts';
import { form, integer, matches, text } from '../../sql/build.ts';
import type { Sql } from '../../sql/tree.ts';
import { constantOf, type Expr } from '../expr.ts';
import { atWholeCharacters, extracted, javaPattern, javaReplacement } from '../spark/patterns.ts';
import type { Builtin, CallCheck, CallSql } from './builtin.ts';

export const piece = /\\.?|\[\^?(?:\\.|[^\]\\])*\]|\(\?.?|\{\d*,?\d*\}\+?|[*+?]\+|[\s\S]/gy;

function pieceProblem(part: string): string | undefined {
  if (/^\(\?[^:]/.test(part)) return 'Look-arounds, flags and named groups are not shared by all engines.';
  if (/^[*+?{].*\+$/.test(part)) return 'Possessive repeats are not shared by all engines.';
  if (part === '{' || /^\{[,}]/.test(part)) return 'A brace that is not a repeat is written `\\{`.';
  if (part.startsWith('{') && part.match(/\d+/g)?.some((count) => Number(count) > 255)) return 'A repeat stops at 255.';
  if (
    part.startsWith('[') &&
    /^\[\^?\]$|\[|&&|\\[dws]-[^\]]/.test(part.replace(/\\[^dws]/g, '_').replace(/^\[(?!\^?\]$)/, ''))
  ) {
    return 'Inside brackets, write `\\[`, `\\]` and `\\-` for those characters.';
  }
  const odd = part.match(/\\./g)?.find((pair) => !/^\\[dwsDWStnrf!-/:-@[-`{-~ ]$/.test(pair));
  return odd && `\`${odd}\` does not mean the same on all engines.`;
}

/** How often the innermost part of nested counted repeats is repeated, at most. */
function mostRepeats(parts: readonly string[]): number {
  const outer: number[] = [];
  let [most, last] = [1, 1];
  for (const part of parts) {
    if (part.startsWith('(')) {
      outer.push(most);
      [most, last] = [1, 1];
    } else if (part === ')') [most, last] = [outer.pop() ?? 1, most];
    else last = part.startsWith('{') ? last * (Number(part.match(/\d+/g)?.at(-1)) || 1) : 1;
    most = Math.max(most, last);
  }
  return most;
}

/** The number of groups in a pattern, or why it is not in the syntax that RE2, Java and Postgres share. */
function inspect(pattern: string): number | string {
  const parts = pattern.match(piece) ?? [];
  const problem = parts.map(pieceProblem).find(Boolean);
  if (problem) return problem;
  if (mostRepeats(parts) > 1000)
    return 'Repeats inside repeats multiply, and stop at 1,000. Write `+` for one of them.';
  try {
    new RegExp(pattern);
  } catch (error) {
    return `${(error as Error).message.split(': ').at(-1)}.`;
  }
  return parts.filter((part) => part === '(').length;
}

function withPattern(type: Type, groupsUsed: (call: CallCheck) => number): (call: CallCheck) => Expr {
  return (call) => {
    const groups = inspect(present(constantOf(call.args[1])));
    if (typeof groups === 'string')
      return call.refuse('wrong-arguments', `This pattern cannot be used. ${groups}`, undefined, call.args[1]);
    const used = groupsUsed(call);
    if (used >= 0 && used <= groups) return call.returns(type);
    return call.refuse(
      'wrong-arguments',
      `The pattern has ${groups} ${groups === 1 ? 'group' : 'groups'}, named by a constant number.`,
      undefined,
      call.args[2],
    );
  };
}

const patternOf = (call: CallSql) => present(constantOf(call.args[1]));

const inJava = (call: CallSql) => javaPattern(patternOf(call).match(piece) ?? []);

/** In Postgres a dot matches a line break; DuckDB has to be told. */
const dotAll = (pattern: string) => text(`(?s)${pattern}`);

export const patterns: readonly Builtin[] = [
  {
    name: 'matches',
    doc: {
      usage: 'matches(x, pattern)',
      meaning: 'Whether the whole text matches.',
      example: ["matches('AB-12', '[A-Z]+-\\d+')", 'true'],
    },
    parameters: ['text', 'constant'],
    check: withPattern(types.boolean, () => 0),
    sql: (call) =>
      form(
        { duckdb: 'regexp_full_match($1, $2)', postgres: '$3', spark: (value) => matches(value, inJava(call)) },
        call.value(0),
        dotAll(patternOf(call)),
        matches(call.value(0), patternOf(call)),
      ),
  },
  {
    name: 'regexp_replace',
    doc: {
      usage: 'regexp_replace(x, pattern, b)',
      meaning: 'Replaces every match. In a constant `b`, `\\1` to `\\9` are the groups.',
      example: ["regexp_replace('a1b22', '(\\d+)', '<\\1>')", 'a<1>b<22>'],
    },
    parameters: ['text', 'constant', 'text'],
    check: withPattern(types.text, ({ args }) =>
      Math.max(0, ...(constantOf(args[2])?.match(/\\[1-9\\]/g) ?? []).map((pair) => Number(pair[1]) || 0)),
    ),
    sql(call) {
      const fixed = constantOf(call.args[2])?.replace(/\\[1-9\\]?/g, (pair) => (pair === '\\' ? '\\\\' : pair));
      const replacement =
        fixed === undefined ? form('replace($1, $2, $3)', call.value(2), text('\\'), text('\\\\')) : text(fixed);
      const spark = (value: Sql) => {
        const written = constantOf(call.args[2]);
        const escaped =
          written === undefined
            ? form('replace($*)', replacement, text('$'), text('\\$'))
            : text(javaReplacement(written));
        return form('regexp_replace($*)', value, text(atWholeCharacters(inJava(call))), escaped);
      };
      return form(
        {
          duckdb: "regexp_replace($1, $2, $4, 'g')",
          postgres: `regexp_replace($1 collate "C", $3, $4 collate "C", 'g') collate "default"`,
          spark,
        },
        call.value(0),
        dotAll(patternOf(call)),
        text(patternOf(call)),
        replacement,
      );
    },
  },
  {
    name: 'regexp_extract',
    doc: {
      usage: 'regexp_extract(x, pattern [, group])',
      meaning: 'The first match, or a group of it. NULL if there is none.',
      example: ["regexp_extract('order 66', '(\\d+)', 1)", '66'],
    },
    parameters: ['text', 'constant', 'count?'],
    check: withPattern(types.text, ({ args }) => (args[2] ? Number(constantOf(args[2])) : 0)),
    sql(call) {
      const group = Number(constantOf(call.args[2]) ?? 0);
      return form(
        {
          duckdb: 'regexp_extract_all($1, $2, $4)[1]',
          postgres: '(regexp_match($1 collate "C", $3))[$5] collate "default"',
          spark: (value) => extracted(value, inJava(call), group),
        },
        call.value(0),
        dotAll(patternOf(call)),
        text(`(${patternOf(call)})`),
        integer(group),
        integer(group + 1),
      );
    },
  },
];
