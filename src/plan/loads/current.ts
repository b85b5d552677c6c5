import { present } from '../../model/errors.ts';
import type { TableName } from '../../model/stored.ts';
import { types } from '../../model/type.ts';
import type { Field } from '../../rule/expr.ts';
import {
  and,
  anyIn,
  COUNT,
  choose,
  coalesce,
  column,
  countOf,
  derived,
  FALSE,
  form,
  integer,
  isIn,
  isNull,
  literal,
  NULL,
  notNull,
  op,
  or,
  select,
  TRUE,
  table as tableFrom,
  text,
  unless,
  when,
} from '../../sql/build.ts';
import type { Output, Query, Select, Sql, Statement } from '../../sql/tree.ts';
import { heldAbove } from '../held.ts';
import { addMember } from '../member.ts';
import { fieldValue } from '../rows.ts';
import { createAs, nestedLoops } from '../statements.ts';
import { type Touched, touchedRows } from '../undo/touched.ts';
import { comparable } from '../work.ts';
import { isCurrent, withConflicts } from './conflicts.ts';
import { evolve } from './evolve.ts';
import { absenceInDoubt, doubtWarning, incomingRows, keepingGates, remember } from './keeping.ts';
import {
  changing,
  differ,
  type Kept,
  keptBy,
  keyValues,
  leftovers,
  of,
  own,
  passed,
  sameKey,
  storedRows,
  storedValue,
} from './kept.ts';
import { rewrite } from './rewrite.ts';
import { isRepeatable, slices } from './slices.ts';
import type { Staged, Strategy } from './strategy.ts';
import { insertNumbered, numberExisting } from './surrogates.ts';
import { isCheapToCount } from './table.ts';
import { uniqueGates } from './unique.ts';

/**
 * What becomes of a key:
 * - `new`: it gets a row. `changed`: it gets a new version. `rewritten`: its row gets all the new values.
 * - `touched`: its row gets the values that are not tracked.
 * - `deleted` and `absent`: it may be closed. `awaited`: it is an absent placeholder, which stays.
 * - `unstored`: it is not stored and stays so, because its row is rejected or is a deletion.
 */
type Action = 'new' | 'changed' | 'rewritten' | 'touched' | 'deleted' | 'absent' | 'awaited' | 'unstored';

const changesTable: TableName = { name: 'mapwright_changes' };
const closingTable: TableName = { name: 'mapwright_closing' };
const [changes, closing] = [tableFrom(changesTable, 'fresh'), tableFrom(closingTable, 'closing')];
const [incoming, stored] = [of('incoming'), of('stored')];
const action = column(own.action);
const among = (...actions: readonly Action[]) => isIn(action, actions.map(text));

/** An append compares nothing, but fills a column that is new to the mapping. */
function comparedFields({ target, keeping, foundAs }: Kept): {
  tracked: readonly Field[];
  untracked: readonly Field[];
} {
  return target.load === 'append'
    ? { tracked: [], untracked: keeping.tracked.filter(({ name }) => !foundAs(name)) }
    : keeping;
}

const currentRows = (kept: Kept): Select =>
  storedRows(
    kept,
    [...kept.columns, ...(kept.setting.undoable ? leftovers(kept) : [])],
    isCurrent(kept, (each) => storedValue(kept, each)),
  );

/** Twice as many columns as this always fit in a row of Postgres, which has 8 kB. */
const widestDoubled = 150;

const isTooWideToDouble = (kept: Kept) => kept.columns.length + leftovers(kept).length > widestDoubled;

/** The stored values that the changes bring along, so that keeping them for a rollback takes no second pass. */
function formerValues(kept: Kept): Map<string, Required<Output>> {
  const { target, setting, found } = kept;
  if (isTooWideToDouble(kept)) return new Map();
  if (!setting.undoable || !setting.dialect.can.transactions || !found || target.load === 'append') return new Map();
  const known = [...target.key.map(({ name }) => name), ...(target.timeline ? ['valid_to', 'is_current'] : [])];
  const names = [...kept.columns, ...leftovers(kept)].map(({ name }) => name).filter((name) => !known.includes(name));
  return new Map(names.map((name, at) => [name, { sql: column(name, 'stored'), as: `_mapwright_former_${at + 1}` }]));
}

function touchedBy(kept: Kept): Touched[] {
  const { timeline, load, key } = kept.target;
  const former = formerValues(kept);
  const typeOf = new Map(kept.columns.map(({ name, type }) => [name, type]));
  function value(name: string): Sql {
    if (former.has(name)) return column(present(former.get(name)).as);
    if (key.some((field) => field.name === name)) return column(name);
    return timeline && name === 'is_current' ? TRUE : literal(null, typeOf.get(name) ?? types.null);
  }
  const where = load === 'append' ? FALSE : among('changed', 'rewritten', 'touched', 'deleted', 'absent');
  const added = { from: changes, where: among('new') };
  const reach = timeline ? 'current' : 'all';
  if (!isTooWideToDouble(kept)) return touchedRows(kept, reach, added, { from: changes, where }, value);
  const changed = anyIn(changes, and(sameKey(key, 'fresh', 'stored'), where));
  return touchedRows(kept, reach, added, { from: derived(currentRows(kept), 'stored'), where: changed });
}

/** One join of the input with the current rows finds every change. */
function findChanges(kept: Kept, staged: Staged, slice: (rows: Query) => Query): Query {
  const { target, keeping, setting } = kept;
  const { tracked, untracked } = comparedFields(kept);
  const act = (name: Action) => text(name);
  const unknown = isNull(column(own.found, 'stored'));
  const inferred = target.inferredInto ? column('is_inferred', 'stored') : FALSE;
  // A version that was opened at this very moment is replaced, so that none has zero length.
  const opened = target.timeline ? op('>=', column('valid_from', 'stored'), setting.now) : TRUE;
  // Without its row the key would be inferred again, under a new number.
  const erasesPlaceholder = and(inferred, opened);
  const decided = choose([
    [
      keeping.feed === 'full' ? isNull(column(own.found, 'incoming')) : FALSE,
      when(inferred, act('awaited'), act('absent')),
    ],
    [staged.judged.segment.verdict ? column(own.held, 'incoming') : FALSE, when(unknown, act('unstored'))],
    [
      keeping.deleted ? column(own.deleted, 'incoming') : FALSE,
      when(unknown, act('unstored'), when(unless(erasesPlaceholder), act('deleted'))),
    ],
    [unknown, act('new')],
    [inferred, act('rewritten')],
    [differ(tracked, incoming, stored), when(opened, act('rewritten'), act('changed'))],
    [differ(untracked, incoming, stored), act('touched')],
  ]);
  const values = target.mapped.map((field) => ({
    sql: target.key.includes(field) ? coalesce(stored(field), incoming(field)) : incoming(field),
    as: field.name,
  }));
  const joined = select([...values, ...formerValues(kept).values(), { sql: decided, as: own.action }], {
    from: derived(slice(incomingRows(staged)), 'incoming'),
    joins: [
      {
        type: keeping.feed === 'full' ? 'full' : 'left',
        from: derived(slice(currentRows(kept)), 'stored'),
        on: sameKey(target.key, 'incoming', 'stored'),
      },
    ],
  });
  return select([], { star: true, from: derived(joined, 'compared'), where: notNull(action) });
}

/** Returns a row if a key repeats. Each stored key matched once at most if the counts agree, so only new keys are grouped. */
function repeatedKeys(kept: Kept, { tally }: Staged, current: Sql): Sql {
  const { key } = kept.target;
  const matchedRows = op('-', tally.arrived, countOf(changes, among('new', 'unstored')));
  const matchedKeys = op('-', current, countOf(changes, among('absent', 'awaited')));
  const where = and(among('new', 'unstored'), ...key.map(({ name }) => notNull(column(name))));
  const repeats = select([integer(1)], {
    from: changes,
    where,
    groupBy: keyValues(key),
    having: op('>', COUNT, integer(1)),
  });
  return or(op('<>', matchedRows, matchedKeys), anyIn(derived(repeats, 'repeats')));
}

function applyChanges(kept: Kept, closes: boolean): Statement[] {
  const { target, keeping, table, setting } = kept;
  const { tracked, untracked } = comparedFields(kept);
  const versioned = target.timeline !== undefined;
  const matches = (other: string, ...tests: readonly Sql[]) =>
    and(sameKey(target.key, 'stored', other), versioned ? column('is_current', 'stored') : TRUE, ...tests);
  const real = target.inferredInto ? [{ as: 'is_inferred', sql: FALSE }] : [];
  const stamps = keeping.stamps.map(({ field, once }) => ({
    as: field.name,
    sql: once ? coalesce(stored(field), of('fresh')(field)) : of('fresh')(field),
  }));
  const update = (wanted: Action, fields: readonly Field[], more: typeof real): Statement[] =>
    fields.length + more.length === 0
      ? []
      : rewrite(kept, [...passed(fields, 'fresh'), ...stamps, ...more], changes, matches('fresh', among(wanted)));
  const ended = [
    { as: 'valid_to', sql: setting.now },
    { as: 'is_current', sql: FALSE },
  ];
  const justOpened = versioned ? op('>=', column('valid_from', 'stored'), setting.now) : TRUE;
  const opening = versioned
    ? [
        { as: 'valid_from', sql: setting.now },
        { as: 'is_current', sql: TRUE },
      ]
    : [];
  // A placeholder may have been asked for at a moment that is still to come.
  const begun =
    versioned && target.inferredInto
      ? [{ as: 'valid_from', sql: form('least($*)', column('valid_from', 'stored'), setting.now) }]
      : [];
  const existing: Statement[] = [
    ...update('rewritten', [...tracked, ...untracked], [...real, ...begun]),
    ...update('touched', untracked, []),
    ...(closes
      ? [{ kind: 'delete', table, as: 'stored', using: closing, where: matches('closing', justOpened) } as const]
      : []),
  ];
  if (versioned) {
    const keysOf = (from: typeof changes, where?: Sql) => select(passed(target.key), { from, where });
    const parts = [keysOf(changes, among('changed')), ...(closes ? [keysOf(closing)] : [])];
    existing.push({
      kind: 'update',
      table,
      as: 'stored',
      set: ended,
      from: derived({ kind: 'union', parts }, 'ending'),
      where: matches('ending'),
    });
  }
  const fresh = derived(
    select([...passed(target.mapped), ...opening], { from: changes, where: among('new', 'changed') }),
    'fresh',
  );
  const values = [...passed([...target.mapped, ...opening.map(({ as }) => ({ name: as }))], 'fresh'), ...real];
  return [...(kept.found ? existing : []), insertNumbered(kept, { from: fresh, values })];
}

const provesKey = ({ keeping }: Pick<Kept, 'keeping'>) => keeping.feed === 'full';

/** `append`, `merge` and `history`: each compares its input with the one current row of each key. */
export const currentLoad: Strategy = {
  create: ({ target, setting }) => evolve(keptBy(target, setting)),
  staging: ({ target, setting }) => ({
    streams: target.keeping?.feed === 'full' && isCheapToCount(target) && (!setting.cuts || isRepeatable(target)),
  }),
  extend(planner, rows, { target, setting }) {
    const kept = keptBy(target, setting);
    const checked = withConflicts(planner, rows, kept);
    const proved =
      planner.mode === 'trusting' && provesKey(kept) && !target.key.some((field) => comparable(NULL, field) !== NULL);
    return proved ? { ...checked, unrepeated: target.key.map((field) => fieldValue(rows, field).sql) } : checked;
  },
  plan(staged) {
    const { target, setting, planner } = staged;
    const kept = keptBy(target, setting);
    const full = kept.keeping.feed === 'full';
    const closes = full || kept.keeping.deleted !== undefined;
    const doubt = full ? absenceInDoubt(staged) : FALSE;
    const gone = and(among('absent'), unless(doubt), unless(heldAbove(target, setting).includes(of('fresh'))));
    const toClose = select([...passed(target.key), { sql: among('absent'), as: own.absent }], {
      from: changes,
      where: or(among('deleted'), full ? gone : FALSE),
    });
    const current = countOf(derived(currentRows(kept), 'stored'));
    const closed = closes ? countOf(closing) : integer(0);
    const former = [...formerValues(kept).values()].map(({ as }) => as);
    const columns = [...target.mapped.map(({ name }) => name), ...former, own.action];
    const comparisons = slices(staged).map((slice, index): Statement => {
      const rows = findChanges(kept, staged, slice);
      return index === 0 ? createAs(changesTable, rows) : { kind: 'insert', table: changesTable, columns, rows };
    });
    // An index finds the few rows of a feed sooner than reading the whole table does.
    const hasIndex = !full && (target.indexes.length > 0 || Boolean(kept.found?.indexes?.length));
    return {
      stage: [
        ...(hasIndex ? nestedLoops(setting.dialect, 'on') : []),
        ...comparisons,
        ...(closes ? [createAs(closingTable, toClose)] : []),
      ],
      disproved: planner.mode === 'trusting' && provesKey(kept) ? repeatedKeys(kept, staged, current) : FALSE,
      gates: [
        ...keepingGates(kept, { absent: closes ? countOf(closing, column(own.absent)) : closed, all: closed, current }),
        ...uniqueGates(kept, staged, currentRows(kept), closes ? closing : undefined),
      ],
      warning: doubtWarning(doubt, anyIn(changes, among('absent'))),
      changes: [
        { sql: countOf(changes, among('new')), as: 'inserted' },
        { sql: countOf(changes, among('changed', 'rewritten', 'touched')), as: 'updated' },
        { sql: closed, as: 'deleted' },
      ],
      touched: () => touchedBy(kept),
      apply: [
        ...(kept.found ? changing(kept, changes) : []),
        ...evolve(kept),
        ...numberExisting(kept),
        ...addMember(target, kept.table),
        ...applyChanges(kept, closes),
        ...remember(kept, staged),
      ],
    };
  },
};
