import { beside } from '../../model/placement.ts';
import type { TableName } from '../../model/stored.ts';
import { types } from '../../model/type.ts';
import type { Field } from '../../rule/expr.ts';
import {
  and,
  column,
  FALSE,
  form,
  isNull,
  literal,
  notNull,
  op,
  or,
  select,
  subquery,
  TRUE,
  table as tableFrom,
  unless,
  when,
} from '../../sql/build.ts';
import type { ColumnDefinition, Query, Select, Sql, Statement } from '../../sql/tree.ts';
import { heldAbove } from '../held.ts';
import { addMember } from '../member.ts';
import { mark, ours } from '../ownership.ts';
import { describe, shapedRole, sparingDependents } from './describe.ts';
import { afterTable, beforeTable, carried, keptAsItWas, newsTable, versionsAfter } from './dual-timeline.ts';
import { evolve } from './evolve.ts';
import { absenceInDoubt, doubtWarning, incomingRows, keepingGates, remember } from './keeping.ts';
import {
  anyIn,
  countOf,
  differ,
  type Kept,
  keptBy,
  keyValues,
  leftovers,
  named,
  noneIn,
  of,
  own,
  passed,
  recordedColumns,
  sameKey,
  scratch,
  storedRows,
  storedValue,
} from './kept.ts';
import type { Destination, Staged, Strategy } from './strategy.ts';
import { insertNumbered, numberExisting } from './surrogates.ts';

const outcomesTable: TableName = { name: 'mapwright_outcomes' };
const [news, before, after] = [
  tableFrom(newsTable, 'news'),
  tableFrom(beforeTable, 'before'),
  tableFrom(afterTable, 'fresh'),
];
const believed = isNull(column('recorded_to'));

/** Deletions are events too. They are kept apart, so that every row of the recorded table is a version. */
function deletionsOf({ target, setting, found }: Kept): Kept {
  const table = beside(setting.place(target.name), '__deleted');
  const there = ours(setting.found(table));
  const columns = [...target.key, { name: 'deleted_at', type: types.timestamptz }, ...recordedColumns];
  const foundAs = (name: string) => there?.columns.find((stored) => stored.name.toLowerCase() === name.toLowerCase());
  // Deletions that outlived their history do not belong to a new one.
  return {
    ...keptBy(target, setting),
    table,
    columns,
    found: found && there,
    foundAs: found ? foundAs : () => undefined,
  };
}

function shapeDeletions(deletions: Kept): Statement[] {
  const { table, columns, found, setting, target } = deletions;
  const marked = mark('table', table, shapedRole('deletions', columns));
  if (!found)
    return [
      ...(setting.found(table) ? [{ kind: 'drop', object: 'table', table } as const] : []),
      { kind: 'create table', table, columns },
      marked,
    ];
  if (setting.scripted) return [];
  const altered = target.key.flatMap((column): Statement[] => {
    const stored = deletions.foundAs(column.name);
    const renamed: Statement[] =
      stored && stored.name !== column.name
        ? [{ kind: 'rename column', table, column: stored.name, to: column.name }]
        : [];
    return stored && setting.dialect.type(stored.type) !== setting.dialect.type(column.type)
      ? [...renamed, { kind: 'retype column', table, column }]
      : renamed;
  });
  return [...altered, marked];
}

function shape(kept: Kept, destination: Destination): Statement[] {
  const { target, setting, found } = kept;
  const tables = [...evolve(kept), ...shapeDeletions(deletionsOf(kept))];
  if (found && setting.scripted) return tables;
  // The view's columns stay in the table's order, so that a new one is added at its end.
  const inModel = new Map([...leftovers(kept), ...target.columns].map((each) => [each.name.toLowerCase(), each]));
  const ordered = new Set([
    ...(found?.columns ?? []).flatMap(({ name }) => inModel.get(name.toLowerCase()) ?? []),
    ...target.columns,
  ]);
  const query = select(passed([...ordered]), { from: tableFrom(kept.table), where: believed });
  const create: Statement = { kind: 'create view', table: destination.table, query };
  // Postgres replaces a view only by one that starts with the same columns.
  const names = [...ordered].map(({ name }) => name);
  const stale = destination.found && (!found || destination.found.columns.some(({ name }, at) => name !== names[at]));
  return [
    ...tables,
    ...(stale
      ? sparingDependents(destination, [{ kind: 'drop', object: 'view', table: destination.table }, create])
      : [create]),
    ...describe('view', destination, 'dual_history'),
  ];
}

const versions = (kept: Kept, columns: readonly ColumnDefinition[], where: Sql = TRUE): Select =>
  storedRows(kept, columns, and(believed, notNull(column('valid_from')), where));

/** The keys that have a real version at the load time. */
function presentKeys(kept: Kept): Select {
  const { target, setting } = kept;
  const inferred = target.inferredInto ? storedValue(kept, { name: 'is_inferred', type: types.boolean }) : FALSE;
  return versions(
    kept,
    target.key,
    and(
      op('<=', column('valid_from'), setting.now),
      unless(op('<=', column('valid_to'), setting.now)),
      unless(inferred),
    ),
  );
}

function absentKeys(kept: Kept, staged: Staged): Select {
  const { key } = kept.target;
  return select(passed(key, 'stored'), {
    from: named(presentKeys(kept), 'stored'),
    where: noneIn(named(incomingRows(staged), 'incoming'), sameKey(key, 'incoming', 'stored')),
  });
}

function findNews(kept: Kept, staged: Staged, deletions: Select, doubt: Sql): Query {
  const { target, keeping, setting } = kept;
  const [incoming, stored] = [of('incoming'), of('stored')];
  const [effective, deleted] = [column(own.effective, 'incoming'), column(own.deleted, 'incoming')];
  const differs = or(
    isNull(column(own.found, 'stored')),
    target.inferredInto ? column('is_inferred', 'stored') : FALSE,
    differ(keeping.tracked, incoming, stored),
  );
  const about = (at: Sql, isDeleted: Sql, absent: Sql) => [
    { sql: at, as: own.effective },
    { sql: isDeleted, as: own.deleted },
    { sql: absent, as: own.absent },
  ];
  const sent = select([...passed(target.mapped, 'incoming'), ...about(effective, deleted, FALSE)], {
    from: named(incomingRows(staged), 'incoming'),
    joins: [
      {
        type: 'left',
        from: named(versions(kept, target.columns), 'stored'),
        on: and(sameKey(target.key, 'incoming', 'stored'), op('=', effective, column('valid_from', 'stored'))),
      },
      ...(keeping.deleted
        ? [
            {
              type: 'left',
              from: named(deletions, 'deletions'),
              on: and(
                sameKey(target.key, 'incoming', 'deletions'),
                op('=', effective, column('deleted_at', 'deletions')),
              ),
            } as const,
          ]
        : []),
    ],
    where: and(
      unless(column(own.held, 'incoming')),
      keeping.deleted ? when(deleted, isNull(column(own.found, 'deletions')), differs) : differs,
    ),
  });
  if (keeping.feed !== 'full') return sent;
  const values = target.mapped.map((field) => ({
    sql: target.key.includes(field) ? column(field.name, 'absent') : literal(null, field.type),
    as: field.name,
  }));
  const where = and(unless(doubt), unless(heldAbove(target, setting).includes(of('absent'))));
  return {
    kind: 'union',
    parts: [
      sent,
      select([...values, ...about(setting.now, TRUE, TRUE)], {
        from: named(absentKeys(kept, staged), 'absent'),
        where,
      }),
    ],
  };
}

/** For each key with news: whether it had versions, whether one was open before and is after, and whether any changed or went. */
function outcomes({ target: { key } }: Kept): Query {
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
    { from: named({ kind: 'union', parts }, 'sides'), groupBy: key.map((_, index) => column(`key_${index}`)) },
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
    sameKey(key, 'before', 'fresh'),
    op('<=', column('valid_from', 'fresh'), asked),
    unless(op('<=', end, asked)),
  );
  const inherited = ({ name }: Field) =>
    subquery(select([form('max($1)', column(name, 'before'))], { from: before, where: covered }));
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
      from: named(superseded, 'superseded'),
      where: and(stillBelieved, sameStart('stored', 'superseded')),
    },
    insertNumbered(kept, {
      from: after,
      where: unless(column(keptAsItWas, 'fresh')),
      values,
      ...(target.inferredInto && { inherited }),
    }),
    {
      kind: 'update',
      table: deletions.table,
      as: 'stored',
      set: [{ as: 'recorded_to', sql: now }],
      from: news,
      where: and(stillBelieved, atNews),
    },
    {
      kind: 'insert',
      table: deletions.table,
      columns: [...key.map(({ name }) => name), 'deleted_at', 'recorded_from'],
      rows: select([...passed(key), column(own.effective), now], { from: news, where: column(own.deleted) }),
    },
    forget(table),
    forget(deletions.table),
  ];
}

export const dualLoad: Strategy = {
  create: (destination) => shape(keptBy(destination.target, destination.setting), destination),
  staging: () => ({}),
  plan(staged) {
    const { target, setting } = staged;
    const kept = keptBy(target, setting);
    const deletions = deletionsOf(kept);
    const believedDeletions = storedRows(deletions, deletions.columns, believed);
    const full = kept.keeping.feed === 'full';
    const doubt = full ? absenceInDoubt(staged) : FALSE;
    const touched = select([], {
      star: true,
      from: named(versions(kept, [...target.columns, ...leftovers(kept)]), 'stored'),
      where: anyIn(news, sameKey(target.key, 'news', 'stored')),
    });
    const [had, wasOpen, isOpen] = [column('had'), column('was_open'), column('is_open')];
    const isNew = or(unless(had), and(isOpen, unless(wasOpen)));
    const isGone = and(wasOpen, unless(isOpen));
    const counted = (where: Sql) => countOf(tableFrom(outcomesTable), where);
    return {
      stage: [
        scratch(newsTable, findNews(kept, staged, believedDeletions, doubt)),
        scratch(beforeTable, touched),
        scratch(afterTable, versionsAfter(kept, believedDeletions)),
        scratch(outcomesTable, outcomes(kept)),
      ],
      gates: keepingGates(kept, {
        absent: countOf(news, column(own.absent)),
        all: counted(isGone),
        current: countOf(named(presentKeys(kept), 'stored')),
      }),
      warning: doubtWarning(doubt, full ? anyIn(named(absentKeys(kept, staged), 'absent')) : FALSE),
      changes: [
        { sql: counted(isNew), as: 'inserted' },
        {
          sql: counted(and(unless(isNew), unless(isGone), or(column('changed'), column('fewer')))),
          as: 'updated',
        },
        { sql: counted(isGone), as: 'deleted' },
      ],
      apply: [
        ...shape(kept, staged),
        ...numberExisting(kept),
        ...addMember(target, kept.table, [{ sql: setting.now, as: 'recorded_from' }]),
        ...record(kept, deletions),
        ...remember(kept, staged),
      ],
    };
  },
};
