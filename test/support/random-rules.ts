import fc from 'fast-check';

const nines = (count: number) => '9'.repeat(count);
const words = (list: string) => list.split(/\s+/);

/** Each column's type, and the values at its edges. No zone moves them before the year 1, where engines differ. */
export const inputs: Readonly<Record<string, readonly [type: string, values: readonly string[]]>> = {
  small: ['smallint', words('0 1 -1 2 3 -3 12 32767 -32768')],
  whole: ['integer', words('0 1 -1 2 5 -7 400 20260918 2147483647 -2147483648')],
  big: ['bigint', words('0 1 -1 10 4294967296 9007199254740993 9223372036854775807 -9223372036854775808')],
  price: ['decimal(9,2)', words('0 0.01 -0.5 1 2.5 -2.55 9999999.99 -9999999.99')],
  share: ['decimal(4,4)', words('0 0.0001 0.5 -0.9999 0.9999')],
  wide: ['decimal(38,0)', ['0', '-1', '7', nines(19), nines(27), nines(38), `-${nines(38)}`]],
  fine: ['decimal(38,18)', ['0', '1', '-0.000000000000000001', '1.005', `${nines(20)}.${nines(18)}`]],
  real: ['double', words('0 1 -1 0.1 1.005 -2.5 1e15 1e16 1e-7 123456789012345.6 1e22 1e300 -1.7e308 1e-300 5e-324')],
  flag: ['boolean', words('true false')],
  born: ['date', words('0001-01-01 0099-12-31 1582-10-10 1969-12-31 2024-02-29 2026-01-31 2027-01-01 9999-12-31')],
  clock: ['time', words('00:00:00 12:00:00 09:05:07.25 23:59:59.999999')],
  seen: [
    'timestamp',
    words(`0002-01-09T00:00:00 1969-12-31T23:59:59.5 2024-02-29T00:00:00 2026-03-08T02:30:00 2026-11-01T01:30:00
      2026-09-18T13:05:09.000001 9999-12-31T23:59:59.999999`),
  ],
  sent: [
    'timestamptz',
    words(`0002-01-09T00:00:00Z 1969-12-31T23:59:59.5Z 2026-03-08T07:00:00Z 2026-11-01T05:30:00Z 2026-11-01T06:30:00Z
      2026-12-31T23:30:00.25Z 9999-12-31T23:59:59.999999Z`),
  ],
  name: ['text', ['', ' ', ...'a|A|B|ab| a b |Zoë|ÉCOLE|ß|ΟΔΟΣ|a,b,,c|a%_|x\\1|😀é|o\'k "1"|a\nb|a1b22|_-'.split('|')]],
  digits: [
    'text',
    [
      ...words(`0 -0 +7 007 1.0 1.000 1.5 .5 5. 1e3 1E-2 1e400 1e-400 0e999 1_000 0x1F 1,000 NaN Infinity ١٢ 32768 yes F
        9223372036854775808 9007199254740993 0.1234567890123456789 - . e`),
      ' 12 ',
      '',
    ],
  ],
  written: [
    'text',
    `2026-09-18|2026-02-30|2024-02-29|2026-13-01|0000-01-01|0001-01-01|2026/9/1|2026/2/31|18 Sep 2026|31-feb-2026
      |1 Foo 2026|infinity|today|2026-09-18T24:00:00|2026-09-18 23:59:60|2026-09-18T1:05|2026-09-18t10:00:00z
      |2026-09-18T10:00:00.1234567|2026-09-18 10:00+0530|9999-12-31T23:59:59-15:00|0002-01-09T00:00:00+01:00|9:05|24:00
      |1/9/2026|31/02/2026|01/01/0000|20260918|20260231|Fri 18 September 2026|Mon 18 September 2026|18 sep 2026 12:05 am
      |2026-09-18T10:00:00.25|2026-W09|2026年9月18日|18.9.2026 7h05`.split(/\s*\|/),
  ],
};

const comparable = words('int exact number text date timestamp instant time bool');
const forEach = (kinds: readonly string[], ...forms: string[]) =>
  kinds.flatMap((kind) => forms.map((form) => form.replaceAll('<T>', `<${kind}>`)));
const quoted = (values: readonly string[]) => values.map((value) => `'${value.replaceAll("'", "''")}'`);
const constants = (column: string, prefix = '') =>
  quoted(inputs[column]?.[1].filter((value) => !value.includes('\n')) ?? []).map((value) => prefix + value);
const numbers = (...columns: string[]) => columns.flatMap((name) => inputs[name]?.[1].map((n) => `(${n})`) ?? []);
const forms = (list: string) => list.split(/\s*;\s*/);

/** For each kind of value, its columns and its constants. A kind with no columns is a setting of some function. */
const leaves: Readonly<Record<string, readonly [columns: readonly string[], constants: readonly string[]]>> = {
  int: [words('small whole big'), [...numbers('small', 'whole', 'big'), 'cast(null as integer)']],
  exact: [words('small whole big price share wide fine'), numbers('small', 'price', 'wide', 'fine')],
  number: [words('real real whole price'), words('0e0 1e0 (-25e-1) 1e300 1.7e308 1e-300 5e-324 2 0.5')],
  text: [words('name name digits written'), [...constants('name'), ...constants('digits'), 'cast(null as text)']],
  numeral: [['digits'], constants('digits')],
  spelt: [['written'], constants('written')],
  bool: [['flag'], ['true', 'false', 'cast(null as boolean)']],
  date: [['born'], constants('born', 'date ')],
  time: [['clock'], constants('clock', 'time ')],
  timestamp: [['seen'], constants('seen', 'timestamp ')],
  instant: [['sent'], constants('sent', 'timestamptz ')],
  count: [['small'], words('0 1 2 -1 5 -2147483648')],
  places: [[], words('0 1 2 -1 -3 10 18')],
  zone: [[], quoted(words('UTC America/New_York Asia/Tokyo'))],
  period: [[], quoted(words('second minute hour day week month quarter year'))],
  pattern: [[], quoted(['(\\d+)', '([a-z])(.)?', '^(\\s*)', '(\\w+)$', '([^,]*),', '(.)', '(a|B)+', '(\\W)'])],
  format: [
    [],
    quoted(
      forms(`DD/MM/YYYY; YYYYMMDD; Dy DD Month YYYY; DD Mon YYYY HH12:MI AM; YYYY-MM-DDTHH24:MI:SS.FF; YYYY-"W"MM;
        YYYY年MM月DD日; DD.MM.YYYY HH24"h"MI`),
    ),
  ],
  over: [[], forms('over (); over (partition by flag); over (order by name, id); over (order by id rows 1 preceding)')],
  sorted: [[], forms('over (order by id); over (partition by flag order by name desc, id)')],
};

const choices = forms(`coalesce(<T>, <T>); nullif(<T>, <T>); if(<bool>, <T>, <T>); try(<T>); greatest(<T>, <T>);
  least(<T>, null, <T>); case when <bool> then <T> when <bool> then null end; decode(<int>, <int>, <T>, <T>)`);
const windows = forms(`min(<T>) <over>; max(<T>) <over>; lag(<T>) <sorted>; lead(<T>, 2, <T>) <sorted>;
  lag(<T> ignore nulls) <sorted>; first_value(<T> ignore nulls) <sorted>; last_value(<T>) <sorted>`);
const arithmetic = forms('(<T> + <T>); (<T> - <T>); (<T> * <T>); (-<T>); abs(<T>)');
const moving = forms('date_trunc(<period>, <T>); date_add(<period>, <int>, <T>)');
const parts = words('date_key year quarter month week day weekday hour minute second');

/** The ways to make each kind of value from others. */
export const calls: Readonly<Record<string, readonly string[]>> = {
  int: [
    ...forEach(['int'], ...arithmetic),
    ...forms(`div(<int>, <int>); mod(<int>, <int>); length(<text>); position(<text> in <text>); cast(<bool> as integer);
      cast(<numeral> as smallint); cast(<text> as bigint); cast(<exact> as integer); cast(<number> as bigint);
      date_diff(<period>, <date>, <timestamp>); date_diff(<period>, <instant>, <instant>, <zone>); hour(<time>);
      second(<time>); <part>; <part>; <part>`),
  ],
  part: parts.flatMap((part) => [`${part}(<timestamp>)`, `${part}(<instant>, <zone>)`, `${part}(<date>)`]),
  exact: [
    ...forEach(['exact'], ...arithmetic),
    ...forms(`<int>; (<exact> / <exact>); div(<exact>, <exact>); mod(<exact>, <exact>); round(<exact>, <places>);
      trunc(<exact>, <places>); round(<number>, <places>); trunc(<number>); floor(<exact>); ceil(<exact>);
      cast(<numeral> as decimal(6,2)); cast(<number> as decimal(38,10)); cast(<exact> as decimal(3,3))`),
  ],
  number: [
    ...forEach(['number'], ...arithmetic),
    ...forms(`(<number> / <number>); power(<number>, <number>); floor(<number>); ceil(<number>); (<exact> * <number>);
      cast(<numeral> as double); cast(<exact> as double)`),
  ],
  text: [
    ...forEach(comparable, 'cast(<T> as text)'),
    ...forms(`(<text> || <exact>); concat(<text>, null, <number>); concat_ws(<text>, <text>, <date>); upper(<text>);
      lower(<text>); initcap(<text>); trim(<text>); ltrim(<text>, <text>); rtrim(<text>, <text>); left(<text>, <int>);
      right(<text>, <int>); right(<text>, <count>); substring(<text>, <int>); substring(<text>, <count>, <int>);
      replace(<text>, <text>, <text>); split_part(<text>, <text>, <count>); lpad(<text>, <count>, <text>);
      rpad(<text>, <count>); sha256(<text>); cast(<text> as text(2)); regexp_replace(<text>, <pattern>, <text>);
      regexp_extract(<text>, <pattern>); regexp_extract(<text>, <pattern>, 1); format_date(<timestamp>, <format>);
      format_date(<instant>, <format>, <zone>); format_date(<time>, 'HH12:MI:SS.FF AM')`),
  ],
  bool: [
    ...forEach(comparable, '(<T> <compare> <T>)'),
    ...forEach(words('text number'), '(<T> between <T> and <T>)', '(<T> in (<T>, <T>))', '(<T> is null)'),
    ...forms(`(<bool> and <bool>); (<bool> or <bool>); (not <bool>); (<text> like <text>); matches(<text>, <pattern>);
      cast(<numeral> as boolean); cast(<exact> as boolean); (<date> < <timestamp>); (today('UTC') = date(now(), 'UTC'))`),
  ],
  compare: ['=', '<>', '<', '>=', 'is distinct from'],
  date: [
    ...forEach(['date'], ...moving),
    ...forms(`date(<instant>, <zone>); date(<timestamp>); cast(<spelt> as date); cast(<timestamp> as date);
      parse_date(<spelt>, <format>)`),
  ],
  time: ['cast(<spelt> as time)'],
  timestamp: [
    ...forEach(['timestamp'], ...moving),
    ...forms(`to_local(<instant>, <zone>); cast(<spelt> as timestamp); cast(<date> as timestamp);
      parse_timestamp(<spelt>, <format>); parse_timestamp(format_date(<timestamp>, <format>), <format>)`),
  ],
  instant:
    forms(`to_instant(<timestamp>, <zone>); cast(<spelt> as timestamptz); date_trunc(<period>, <instant>, <zone>);
    date_add(<period>, <int>, <instant>, <zone>)`),
  // Windows come last in a rule, and totals of doubles are left out: they depend on the order of the terms.
  window: [
    ...forEach(['exact', 'text', 'timestamp', 'bool'], ...windows),
    ...forms(`count(<text>) <over>; count(distinct <number>) over (); sum(<exact>) <over>; avg(<exact>) <over>;
      sum(distinct <int>) over (); row_number() <sorted>; rank() over (order by <text>);
      dense_rank() over (order by <number> desc)`),
  ],
  choice: choices,
};

function leaf(kind: string): fc.Arbitrary<string> {
  const [columns = [], fixed = []] = leaves[kind] ?? [];
  const constant = fc.constantFrom(...fixed);
  return columns.length > 0 ? fc.oneof({ arbitrary: fc.constantFrom(...columns), weight: 2 }, constant) : constant;
}

function filled(options: readonly string[], depth: number): fc.Arbitrary<string> {
  return fc.constantFrom(...options).chain((form) => {
    const pieces = form.split(/<([a-z]+)>/).map((piece, at) => (at % 2 ? value(piece, depth) : fc.constant(piece)));
    return fc.tuple(...pieces).map((texts) => texts.join(''));
  });
}

function value(kind: string, depth: number): fc.Arbitrary<string> {
  const made = calls[kind];
  if (!leaves[kind]) return filled(made ?? [], depth);
  if (!made || depth <= 0) return leaf(kind);
  const call = { arbitrary: filled(made, depth - 1), weight: 3 };
  return fc.oneof({ arbitrary: leaf(kind), weight: 2 }, call, filled(forEach([kind], ...choices), depth - 1));
}

/** Nearly all are well typed. The checker refuses a few, such as a product with too many places. */
export const randomRule: fc.Arbitrary<string> = fc
  .tuple(fc.constantFrom(...comparable, 'text', 'exact', 'int'), fc.nat(2))
  .chain(([kind, depth]) => filled(calls[kind] ?? [], depth));

export const randomWindow: fc.Arbitrary<string> = filled(calls.window ?? [], 0);

export const randomRow: fc.Arbitrary<(string | null)[]> = fc.tuple(
  ...Object.values(inputs).map(([, values]) => fc.constantFrom(null, ...values)),
);
