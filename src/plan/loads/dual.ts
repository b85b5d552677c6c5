import type { TableName } from '../../model/stored.ts';
import {
  and,
  anyIn,
  column,
  countOf,
  derived,
  FALSE,
  form,
  isNull,
  noneIn,
  op,
  or,
  select,
  TRUE,
  table as tableFrom,
  unless,
} from '../../sql/build.ts';
import type { Query, Sql, Statement } from '../../sql/tree.ts';
import { addMember } from '../member.ts';
import { analyze, createAs } from '../statements.ts';
import { touchedRows } from '../undo/touched.ts';
import { withConflicts } from './conflicts.ts';
import {
  absentKeys,
  findNews,
  findReturns,
  isTakenBack,
  presentKeys,
  returns,
  returnsTable,
  versions,
  withoutReturns,
} from './dual-news.ts';
import { believed, deletionsOf, shape } from './dual-tables.ts';
import { afterTable, beforeTable, carried, keptAsItWas, newsTable, versionsAfter } from './dual-timeline.ts';
import { absenceInDoubt, doubtWarning, keepingGates, remember } from './keeping.ts';
import {
  changing,
  type Kept,
  keptBy,
  keyGrouping,
  keyValues,
  leftovers,
  own,
  passed,
  sameKey,
  storedRows,
} from './kept.ts';
import type { Strategy } from './strategy.ts';
import { insertNumbered, numberExisting } from './surrogates.ts';
import { overlapGates } from './unique.ts';

const outcomesTable: TableName = { name: 'mapwright_outcomes' };
const [news, before, after] = [
  tableFrom(newsTable, 'news'),
  tableFrom(beforeTable, 'before'),
  tableFrom(afterTable, 'fresh'),
];

/** For each key with news: whether it had versions, whether one was open before and is after, and whether any changed or went. */
function outcomes(kept: Kept): Query {
  const { key } = kept.target;
  const open = isNull(column('valid_to'));
  const flags = ['had', 'was_open', 'is_open', 'changed'];
  const side = (from: typeof before, ...values: readonly Sql[]) =>
    select(
      [
        ...keyValues(key).map((sql, index) => ({ sql, as: `key_${index}` })),
        ...flags.map((as, index) => ({ sql: values[index] ?? FALSE, as })),
      ],
      { from },
    );
  const parts = [side(before, TRUE, open), side(after, FALSE, FALSE, open, unless(column(keptAsItWas)))];
  return select(
    [
      ...flags.map((as) => ({ sql: form('bool_or($1)', column(as)), as })),
      { sql: form('count(*) filter (where $1) > count(*) filter (where not $1)', column('had')), as: 'fewer' },
    ],
    {
      from: derived({ kind: 'union', parts }, 'sides'),
      groupBy: keyGrouping(
        kept,
        key.map((_, index) => column(`key_${index}`)),
      ),
    },
  );
}

function record(kept: Kept, deletions: Kept): Statement[] {
  const { target, table, setting } = kept;
  const { key } = target;
  const { now } = setting;
  const stillBelieved = isNull(column('recorded_to', 'stored'));
  const sameStart = (a: string, b: string) =>
    and(sameKey(key, a, b), op('=', column('valid_from', a), column('valid_from', b)));
  const superseded = select(passed([...key, { name: 'valid_from' }], 'before'), {
    from: before,
    where: noneIn(after, and(sameStart('before', 'fresh'), column(keptAsItWas, 'fresh'))),
  });
  const end = column('valid_to', 'fresh');
  const values = [
    ...passed([...carried(kept), { name: 'valid_from' }, { name: 'valid_to' }], 'fresh'),
    { sql: isNull(end), as: 'is_current' },
    { sql: now, as: 'recorded_from' },
  ];
  const asked = column('valid_from', 'before');
  const covered = and(
    column('is_inferred', 'before'),
    sameKey(key, 'before', 'stored'),
    op('<=', column('valid_from', 'stored'), asked),
    unless(op('<=', column('valid_to', 'stored'), asked)),
  );
  const heirs = {
    from: tableFrom(afterTable, 'stored'),
    joins: [{ type: 'inner', from: before, on: covered }],
  } as const;
  // What was recorded and superseded at one load time was never known, so it leaves no row of zero length.
  const forget = (from: TableName): Statement => ({
    kind: 'delete',
    table: from,
    where: and(op('=', column('recorded_from'), now), op('=', column('recorded_to'), now)),
  });
  const atNews = and(
    sameKey(key, 'stored', 'news'),
    op('=', column('deleted_at', 'stored'), column(own.effective, 'news')),
  );
  return [
    {
      kind: 'update',
      table,
      as: 'stored',
      set: [
        { as: 'recorded_to', sql: now },
        { as: 'is_current', sql: FALSE },
      ],
      from: derived(superseded, 'superseded'),
      where: and(stillBelieved, sameStart('stored', 'superseded')),
    },
    insertNumbered(kept, {
      from: after,
      where: unless(column(keptAsItWas, 'fresh')),
      values,
      ...(target.inferredInto && { heirs }),
    }),
    {
      kind: 'update',
      table: deletions.table,
      as: 'stored',
      set: [{ as: 'recorded_to', sql: now }],
      from: news,
      where: and(stillBelieved, atNews),
    },
    ...(kept.keeping.feed === 'full'
      ? [
          {
            kind: 'update',
            table: deletions.table,
            as: 'stored',
            set: [{ as: 'recorded_to', sql: now }],
            from: returns,
            where: and(stillBelieved, isTakenBack(kept, 'stored')),
          } as const,
        ]
      : []),
    {
      kind: 'insert',
      table: deletions.table,
      columns: [...key.map(({ name }) => name), 'deleted_at', 'by_absence', 'recorded_from'],
      rows: select([...passed(key), column(own.effective), column(own.absent), now], {
        from: news,
        where: column(own.deleted),
      }),
    },
    forget(table),
    forget(deletions.table),
  ];
}

export const dualLoad: Strategy = {
  create: (destination) => shape(keptBy(destination.target, destination.setting), destination),
  staging: () => ({}),
  extend: (planner, rows, { target, setting }) => withConflicts(planner, rows, keptBy(target, setting)),
  plan(staged) {
    const { target, setting } = staged;
    const kept = keptBy(target, setting);
    const deletions = deletionsOf(kept);
    const believedDeletions = storedRows(deletions, deletions.columns, believed);
    const full = kept.keeping.feed === 'full';
    const doubt = full ? absenceInDoubt(staged) : FALSE;
    const hasNews = anyIn(news, sameKey(target.key, 'news', 'stored'));
    const touched = select([], {
      star: true,
      from: derived(versions(kept, [...(setting.undoable ? kept : target).columns, ...leftovers(kept)]), 'stored'),
      where: hasNews,
    });
    const [had, wasOpen, isOpen] = [column('had'), column('was_open'), column('is_open')];
    const isNew = or(unless(had), and(isOpen, unless(wasOpen)));
    const isGone = and(wasOpen, unless(isOpen));
    const counted = (where: Sql) => countOf(tableFrom(outcomesTable), where);
    return {
      stage: [
        ...(full ? [createAs(returnsTable, findReturns(kept, staged, believedDeletions))] : []),
        createAs(newsTable, findNews(kept, staged, believedDeletions, doubt)),
        createAs(beforeTable, touched),
        createAs(afterTable, versionsAfter(kept, full ? withoutReturns(kept, believedDeletions) : believedDeletions)),
        createAs(outcomesTable, outcomes(kept)),
      ],
      gates: [
        ...keepingGates(kept, {
          absent: countOf(news, column(own.absent)),
          all: counted(isGone),
          current: countOf(derived(presentKeys(kept), 'stored')),
        }),
        ...overlapGates(kept, believedDeletions),
      ],
      warning: doubtWarning(doubt, full ? anyIn(derived(absentKeys(kept, staged), 'absent')) : FALSE),
      changes: [
        { sql: counted(isNew), as: 'inserted' },
        {
          sql: counted(and(unless(isNew), unless(isGone), or(column('changed'), column('fewer')))),
          as: 'updated',
        },
        { sql: counted(isGone), as: 'deleted' },
      ],
      touched: () => [
        ...touchedRows(kept, 'believed', { from: news }, { from: before }),
        ...touchedRows(
          deletions,
          'all',
          { from: news },
          { from: tableFrom(deletions.table, 'stored'), where: hasNews },
        ),
      ],
      apply: [
        ...(kept.found ? changing(kept, news) : []),
        ...(deletions.found ? changing(deletions, news) : []),
        ...shape(kept, staged),
        ...numberExisting(kept),
        ...addMember(target, kept.table, [{ sql: setting.now, as: 'recorded_from' }]),
        ...record(kept, deletions),
        ...remember(kept, staged),
        ...analyze(setting, deletions.table),
      ],
    };
  },
};
