import { present } from '../model/errors.ts';
import { isInteger, isReadAsText, type Type, typeName, types } from '../model/type.ts';
import { emit } from '../plan/query/emit.ts';
import type { Reading } from '../plan/read/column.ts';
import { trimmed } from '../rule/convert/convert.ts';
import { toText } from '../rule/convert/to-text.ts';
import {
  and,
  butInSpark,
  cast,
  coalesce,
  column,
  countIf,
  derived,
  FALSE,
  form,
  inBoth,
  integer,
  isNull,
  notNull,
  op,
  or,
  ordered,
  over,
  select,
  TRUE,
  text,
  unless,
  when,
} from '../sql/build.ts';
import type { Ordering, Query, Sql } from '../sql/tree.ts';
import type { ColumnProfile } from './profile.ts';
import { type Row, Scan, type Subject, storedAs } from './scan.ts';

const mostCommon = 5;

const sum = (value: Sql) => form('sum($1)', value);
const length = (value: Sql) => form('length($1)', value);

/** The length of a value's text. Printing every value would take longer than all the rest. */
function printedLength(value: Sql, type: Type): Sql {
  const printed = length(toText(value, type));
  if (isInteger(type))
    return when(
      form('$1 between 1 and 999999999', value),
      form(
        butInSpark('cast(floor(log($1 + 0.5e0)) as integer) + 1', 'length(string(int($1)))'),
        cast(value, types.double),
      ),
      printed,
    );
  if (type.kind === 'date') return when(notNull(value), integer(10));
  if (type.kind === 'double')
    return when(
      form(butInSpark('$1 <> trunc($1)', 'abs($1) between 1e-3 and 9999999 and $1 <> rint($1)'), value),
      length(cast(value, types.text)),
      printed,
    );
  if (type.kind !== 'timestamp' && type.kind !== 'timestamptz') return printed;
  const isWhole = form({ ...inBoth("$1 = date_trunc('second', $1)"), duckdb: 'epoch_us($1) % 1000000 = 0' }, value);
  return when(isWhole, integer(type.kind === 'timestamp' ? 19 : 20), printed);
}

function extreme(end: 'min' | 'max', value: Sql, type: Type, key: Sql | undefined): Sql {
  // Only the columns of an undeclared file have a key, and DuckDB reads those.
  if (key) return form(`arg_${end}($1, row($2, $1)) filter (where $1 is not null)`, value, key);
  if (type.kind === 'boolean') return toText(form(end === 'min' ? 'bool_and($1)' : 'bool_or($1)', value), type);
  return toText(form(`${end}($1)`, ordered(value, type)), type);
}

/** Gives a row unless each stored value is greater than the one before it. It stops at the first that is not. */
export function descentQuery(reading: Reading, subject: Subject): Query {
  const scan = new Scan(reading, [subject], false);
  const raw = present(scan.raws[0]);
  const before = scan.share(over(form('lag($1)', raw), { partition: [] }));
  return emit(scan.layer, [{ sql: TRUE }], { where: or(isNull(raw), op('<=', raw, before)), limit: 1 });
}

/** How distinct values are counted. An `estimate` needs DuckDB. Stored values that are `rising` need no grouping. */
export type Counting = 'exact' | 'estimate' | 'rising';

/** Gives the figures of a column, once for each of its common values and at least once. */
export function columnQuery(reading: Reading, subject: Subject, counting: Counting): Query {
  const { type } = subject.field;
  const approximate = counting === 'estimate';
  const scan = new Scan(reading, [subject], counting === 'exact');
  const [raw, read, { share, weight }] = [present(scan.raws[0]), present(scan.reads[0]), scan];
  const isText = isReadAsText(storedAs(reading.relation, subject).type);

  const typed = share(read.sql);
  const failed = read.canFail ? (read.failed ?? and(isNull(typed), notNull(read.attempted))) : FALSE;
  const unread = failed === FALSE ? text(null) : share(when(failed, read.asRead));
  const isFilled = share(or(notNull(typed), notNull(unread)));
  const isEmpty = isText
    ? share(
        when(form("$1 >= '!' and $1 < '~'", ordered(raw, types.text)), FALSE, op('=', trimmed(raw, false), text(''))),
      )
    : FALSE;
  const size = share(
    isText ? when(isFilled, length(read.asRead)) : coalesce(printedLength(typed, type), length(unread)),
  );
  const rowsWhere = (test: Sql) => when(test, weight, integer(0));
  const parts = [
    typed,
    unread,
    size,
    size,
    rowsWhere(isFilled),
    rowsWhere(and(unless(isFilled), unless(isEmpty))),
    rowsWhere(isEmpty),
    op('*', cast(size, types.bigint), weight),
  ] as const;
  // Several texts can spell one value.
  const regrouped = isText && typed !== raw && !approximate;
  const [value, bad, shortest, longest, filled, nulls, empty, total] = regrouped
    ? scan.group(
        [typed, unread],
        [
          typed,
          unread,
          form('min($1)', size),
          form('max($1)', size),
          sum(parts[4]),
          sum(parts[5]),
          sum(parts[6]),
          sum(parts[7]),
        ],
      )
    : parts;

  const key = subject.sortKey && share(subject.sortKey(value, share));
  const estimate = (each: Sql) => form('approx_count_distinct($1)', each);
  const figures = [
    approximate ? op('+', estimate(value), estimate(bad)) : countIf(op('>', filled, integer(0))),
    ...[filled, nulls, empty, when(notNull(bad), filled, integer(0)), total].map(sum),
    form('min($1)', shortest),
    form('max($1)', longest),
    extreme('min', value, type, key),
    extreme('max', value, type, key),
  ].map((sql, index) => ({ sql, as: `figure_${index}` }));
  const { with: named = [], ...whole } = emit(scan.layer, figures);
  if (counting !== 'exact' && !regrouped) return { ...whole, with: named };

  const order = (count: Sql, good: Sql, other: Sql): Ordering[] => [
    { by: count, descending: true },
    { by: ordered(good, type), nulls: 'last' },
    { by: ordered(other, types.text) },
  ];
  const top = [column('times'), column('good'), column('other')] as const;
  const common = select(
    [filled, value, bad].map((sql, index) => ({ sql, as: present(top[index]).name })),
    {
      from: present(whole.from),
      where: op('>', filled, integer(1)),
      orderBy: order(filled, value, bad).slice(0, bad.kind === 'literal' ? 2 : 3),
      limit: mostCommon,
    },
  );
  return select([...figures.map(({ as }) => column(as)), coalesce(toText(top[1], type), top[2]), top[0]], {
    with: named,
    from: derived(whole, 'figures'),
    joins: [{ type: 'left', from: derived(common, 'common'), on: TRUE }],
    orderBy: order(...top),
  });
}

export interface Measured {
  readonly profile: ColumnProfile;
  /** The rows that have a value, and those of them whose value is not of the column's type. */
  readonly filled: number;
  readonly unconverted: number;
}

const rounded = (value: number) => Math.round(value * 100) / 100;

/** Never 0 or 100 unless it is so. */
function percent(part: number, whole: number): number {
  if (part === 0 || part === whole) return part === 0 ? 0 : 100;
  return Math.min(99.99, Math.max(0.01, rounded((100 * part) / whole)));
}

/** Reads what `columnQuery` gave. */
export function measured({ field }: Subject, count: number, rows: readonly Row[]): Measured {
  const first = present(rows[0]);
  const [found = 0, filled = 0, nulls = 0, empty = 0, unconverted = 0, total = 0, shortest = 0, longest = 0] =
    first.map(Number);
  const [min = null, max = null] = first.slice(8);
  // An estimate can be more than there is.
  const distinct = Math.min(found, filled);
  const profile: ColumnProfile = {
    name: field.name,
    type: typeName(field.type),
    count,
    distinct,
    distinct_percent: percent(distinct, count),
    nulls,
    null_percent: percent(nulls, count),
    empty,
    empty_percent: percent(empty, count),
    min,
    max,
    min_length: filled > 0 ? shortest : null,
    max_length: filled > 0 ? longest : null,
    avg_length: filled > 0 ? rounded(total / filled) : null,
    common: rows.flatMap((row) => (row[11] ? { value: row[10] ?? '', count: Number(row[11]) } : [])),
    failing: null,
    hidden: false,
  };
  return { profile, filled, unconverted };
}
