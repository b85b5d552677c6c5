import { nearest } from '../../model/names.ts';
import { typeAsRuleHint } from '../../model/type-spelling.ts';
import { sums } from './arithmetic.ts';
import type { Builtin } from './builtin.ts';
import { calendar } from './calendar.ts';
import { division } from './division.ts';
import { doubles } from './doubles.ts';
import { gathering } from './gathering.ts';
import { logic } from './logic.ts';
import { meaningFunctions } from './meaning.ts';
import { patterns } from './patterns.ts';
import { periodFunctions } from './periods.ts';
import { roundings } from './rounding.ts';
import { texts } from './texts.ts';

/** Every built-in, under the headings of the reference page. */
export const builtinGroups: Readonly<Record<string, readonly Builtin[]>> = {
  Choices: logic,
  Text: texts,
  Patterns: patterns,
  Numbers: [...sums, ...roundings, ...division, ...doubles],
  'Dates and times': [...calendar, ...periodFunctions],
  'Codes and units': meaningFunctions,
  'Aggregates and windows': gathering,
};

const byName = new Map(
  Object.values(builtinGroups)
    .flat()
    .flatMap((builtin) => [builtin.name, ...(builtin.aliases ?? [])].map((name) => [name, builtin] as const)),
);

export function builtinNamed(name: string): Builtin | undefined {
  return byName.get(name);
}

/** Vendors' functions that differ from ours in their arguments or their meaning, under what to write instead. */
const replacements: Readonly<Record<string, string>> = {
  'length(x)': 'len char_length character_length datalength',
  'position(part in x)': 'instr charindex strpos locate',
  "parse_date(x, 'DD/MM/YYYY')": 'to_date str_to_date strptime',
  "parse_timestamp(x, 'DD/MM/YYYY HH24:MI')": 'to_timestamp',
  "format_date(x, 'YYYY-MM-DD')": 'to_char date_format strftime format',
  'cast(x as type)': 'to_number to_decimal safe_cast str',
  "date_add('day', n, x)": 'dateadd add_months adddate date_sub timestampadd',
  "date_diff('day', a, b)": 'datediff months_between timestampdiff age',
  "date_trunc('month', x)": 'datetrunc timestamp_trunc',
  'year(x)`, `month(x)` or `day(x)': 'datepart date_part dayofmonth',
  'weekday(x)': 'dayofweek dow isodow',
  "today('UTC')": 'current_date curdate',
  'matches(x, pattern)': 'regexp_like regexp_matches regexp_contains rlike',
  'regexp_extract(x, pattern)': 'regexp_substr',
  'if(x is not null, a, b)': 'nvl2',
  'if(test, a, b)': 'iff',
  'coalesce(x, 0)': 'zeroifnull nz',
  'upper(x)': 'ucase',
  'lower(x)': 'lcase',
  'power(a, b)': 'pow',
  'power(x, 0.5)': 'sqrt',
  'trunc(x, places)': 'truncate',
  'sha256(x)': 'md5 sha1 sha2 hashbytes',
  'substring(x, from, n)': 'mid',
  'trim(x)': 'btrim',
  'try(a / b)': 'safe_divide div0',
};

export function functionHint(name: string): string {
  const replacement = Object.entries(replacements).find(([, names]) => names.split(' ').includes(name));
  if (replacement) return `Write \`${replacement[0]}\`.`;
  const asType = typeAsRuleHint(name);
  if (asType) return asType;
  const near = nearest(
    name,
    [...byName].filter(([, { doc }]) => doc).map(([known]) => known),
  );
  return near ? `Did you mean \`${near}\`?` : "For an engine's own function, give the column `sql` and a `type`.";
}
