import type { TableName } from '../../model/stored.ts';
import { types } from '../../model/type.ts';
import {
  and,
  anyIn,
  column,
  derived,
  FALSE,
  form,
  integer,
  isNull,
  literal,
  noneIn,
  op,
  or,
  over,
  select,
  TRUE,
  table as tableFrom,
  unless,
} from '../../sql/build.ts';
import type { ColumnDefinition, From, Query, Select, Sql } from '../../sql/tree.ts';
import { type Kept, keyGrouping, keyValues, leftovers, own, passed, sameKey } from './kept.ts';

/** The events that the load brings and that are not believed yet. */
export const newsTable: TableName = { name: 'mapwright_news' };
/** The believed versions of their keys, before the load and after it. */
export const beforeTable: TableName = { name: 'mapwright_before' };
export const afterTable: TableName = { name: 'mapwright_after' };

export const keptAsItWas = '_mapwright_unchanged';
const [precedence, place, formerEnd] = ['_mapwright_precedence', '_mapwright_place', '_mapwright_former_end'];

const inferredFlag: ColumnDefinition = { name: 'is_inferred', type: types.boolean };

/** The columns that a version carries from its event. */
export const carried = (kept: Kept): ColumnDefinition[] => [
  ...kept.target.mapped,
  ...leftovers(kept),
  ...(kept.target.inferredInto ? [inferredFlag] : []),
];

interface Event {
  readonly from: From;
  readonly where?: Sql;
  readonly value: (column: ColumnDefinition) => Sql;
  readonly at: Sql;
  readonly deleted: Sql;
  /** Of two events of one key and moment, the lower counts. */
  readonly rank: number;
  readonly end?: Sql;
}

function events(
  kept: Kept,
  { from, where, value, at, deleted, rank, end = literal(null, types.timestamptz) }: Event,
): Select {
  const columns = carried(kept).map((each) => ({ sql: value(each), as: each.name }));
  const about = [
    { sql: at, as: 'valid_from' },
    { sql: deleted, as: own.deleted },
    { sql: integer(rank), as: precedence },
    { sql: end, as: formerEnd },
  ];
  return select([...columns, ...about], { from, where });
}

/**
 * The versions of the keys that have news. They follow from the set of all events, each lasting until the next, so the
 * order in which events arrive cannot matter.
 */
export function versionsAfter(kept: Kept, deletions: Query): Query {
  const { key, mapped, inferredInto } = kept.target;
  const [news, before] = [tableFrom(newsTable, 'news'), tableFrom(beforeTable, 'before')];
  const only = (names: readonly { readonly name: string }[], from: string) => (each: ColumnDefinition) => {
    if (names.some(({ name }) => name === each.name)) return column(each.name, from);
    return each === inferredFlag ? FALSE : literal(null, each.type.kind === 'unknown' ? types.null : each.type);
  };
  const [effective, start] = [column(own.effective, 'news'), column('valid_from', 'before')];
  const real = unless(column(own.deleted, 'news'));
  const placeholder = inferredInto ? column('is_inferred', 'before') : FALSE;
  const realNews = (test: Sql) => and(sameKey(key, 'news', 'before'), real, test);
  const stays = inferredInto ? noneIn(news, and(placeholder, realNews(op('<=', effective, start)))) : TRUE;
  const parts = [
    events(kept, {
      from: before,
      where: stays,
      value: only(carried(kept), 'before'),
      at: start,
      deleted: FALSE,
      rank: 3,
      end: column('valid_to', 'before'),
    }),
    events(kept, {
      from: news,
      value: only(mapped, 'news'),
      at: effective,
      deleted: column(own.deleted, 'news'),
      rank: 1,
    }),
    events(kept, {
      from: derived(deletions, 'deletions'),
      where: anyIn(news, sameKey(key, 'news', 'deletions')),
      value: only(key, 'deletions'),
      at: column('deleted_at', 'deletions'),
      deleted: TRUE,
      rank: 3,
    }),
  ];
  if (inferredInto) {
    // A placeholder that starts before its first real row takes that row's values.
    const earlier = and(
      sameKey(key, 'news', 'earlier'),
      unless(column(own.deleted, 'earlier')),
      op('<', column(own.effective, 'earlier'), effective),
    );
    const first = and(realNews(op('>', effective, start)), noneIn(tableFrom(newsTable, 'earlier'), earlier));
    const completed = events(kept, {
      from: before,
      where: placeholder,
      value: only(mapped, 'news'),
      at: start,
      deleted: FALSE,
      rank: 2,
    });
    parts.push({ ...completed, joins: [{ type: 'inner', from: news, on: first }] });
  }
  const ranked = select(
    [
      {
        sql: over(form('row_number()'), {
          partition: [...keyGrouping(kept, keyValues(key)), column('valid_from')],
          order: [{ by: column(precedence) }],
        }),
        as: place,
      },
    ],
    {
      star: true,
      from: derived({ kind: 'union', parts }, 'events'),
    },
  );
  const next = over(form('lead($1)', column('valid_from')), {
    partition: keyGrouping(kept, keyValues(key)),
    order: [{ by: column('valid_from') }],
  });
  const timeline = select([{ sql: next, as: 'valid_to' }], {
    star: true,
    from: derived(ranked, 'ranked'),
    where: op('=', column(place), integer(1)),
  });
  const sameEnd = or(
    op('=', column('valid_to'), column(formerEnd)),
    and(isNull(column('valid_to')), isNull(column(formerEnd))),
  );
  const unchanged = form('$1 is true', and(op('=', column(precedence), integer(3)), sameEnd));
  return select(
    [...passed([...carried(kept), { name: 'valid_from' }, { name: 'valid_to' }]), { sql: unchanged, as: keptAsItWas }],
    {
      from: derived(timeline, 'timeline'),
      where: unless(column(own.deleted)),
    },
  );
}
