import { present } from '../../model/errors.ts';
import type { StoredTable, TableName } from '../../model/stored.ts';
import { and, column, isNull, notNull, op, or, select, TRUE, table as tableFrom } from '../../sql/build.ts';
import type { ObjectKind, Sql, Statement } from '../../sql/tree.ts';
import { hasColumns, sparingDependents } from '../loads/describe.ts';
import { own, passed, sameKey } from '../loads/kept.ts';
import { rearrange } from '../loads/table.ts';
import type { Setting } from '../setting.ts';
import { counterPrefix, forgetState, isMark, ownerName, replaceState } from '../state.ts';
import { createAs, dropTable } from '../statements.ts';
import { allRows } from './keep.ts';
import type { Before, Reach, UndoRecord } from './record.ts';

type Scene = Pick<Setting, 'dialect' | 'found'>;

const same = (name: string) => op('=', column(name, 'stored'), column(name, 'before'));

/** The rows of a touched key that the load wrote or changed. */
const written: Readonly<Record<Reach, Sql>> = {
  all: TRUE,
  current: or(column('is_current', 'stored'), same('valid_from')),
  believed: and(
    notNull(column('valid_from', 'stored')),
    or(isNull(column('recorded_to', 'stored')), and(same('valid_from'), same('recorded_from'))),
  ),
};

const described = (object: ObjectKind, table: TableName, comment: string | null): Statement[] =>
  comment === null ? [] : [{ kind: 'comment', object, table, text: comment }];

function putBack(table: TableName, copy: StoredTable, where?: Sql): Statement {
  const columns = copy.columns.filter(({ name }) => name !== own.found);
  const rows = select(passed(columns), { from: tableFrom(copy.table), where });
  return { kind: 'insert', table, columns: columns.map(({ name }) => name), rows };
}

function wholeTable(table: TableName, copy: StoredTable, setting: Scene): Statement[] {
  const found = setting.found(table);
  const emptied: Statement = { kind: 'truncate', table };
  if (found?.kind === 'table' && hasColumns(found, copy.columns)) return [emptied, putBack(table, copy)];
  const reshaped: Statement[] =
    found?.kind === 'table' && !setting.dialect.can.swapsTables
      ? [emptied, ...rearrange(table, found, copy.columns), putBack(table, copy)]
      : [
          ...(found ? [{ kind: 'drop', object: found.kind, table } as const] : []),
          createAs(table, allRows(copy.table)),
        ];
  return found ? sparingDependents({ table, setting }, reshaped) : reshaped;
}

function rowsBack(before: Before, setting: Scene): Statement[] {
  const { table } = before;
  if (before.was === 'version') return [{ kind: 'restore', table, version: present(before.version) }];
  if (before.was === 'absent' || before.was === 'view') return [];
  const copy = present(setting.found(before.copy));
  if (before.was === 'placeholders')
    return [{ kind: 'delete', table, where: column('is_inferred') }, putBack(table, copy)];
  const comment = described('table', table, before.comment);
  if (before.was !== 'keys') return [...wholeTable(table, copy, setting), ...comment];
  const where = and(sameKey(before.key, 'stored', 'before'), written[before.reach]);
  return [
    { kind: 'delete', table, as: 'stored', using: tableFrom(copy.table, 'before'), where },
    putBack(table, copy, column(own.found)),
    ...comment,
  ];
}

function viewBack(
  { table, comment }: Extract<Before, { comment: unknown }>,
  definition: string,
  setting: Scene,
): Statement[] {
  const found = setting.found(table);
  const query = select([], { star: true, from: { kind: 'raw', texts: [definition], names: [], as: 'restored' } });
  const made: Statement[] = [{ kind: 'create view', table, query }, ...described('view', table, comment)];
  return found ? sparingDependents({ table, setting }, [{ kind: 'drop', object: found.kind, table }, ...made]) : made;
}

/** Counters stay where they are, so that no surrogate is given twice, unless their table goes. */
function stateBack({ owners, state, before }: UndoRecord): Statement[] {
  if (owners.length === 0) return [];
  const isFirst = before.every(({ was, table }) => was === 'absent' || !owners.includes(ownerName(table)));
  return [
    forgetState(owners, isFirst ? TRUE : isMark),
    ...replaceState(state.filter(([, name]) => !name?.startsWith(counterPrefix))),
  ];
}

/**
 * Undoes loads, given in the order in which they ran. Rows come back last first. Views follow once their tables have the
 * old columns again, and what the loads created goes once no view reads it.
 */
export function undoing(
  records: readonly UndoRecord[],
  definitionIn: (copy: TableName) => string,
  setting: Scene,
): Statement[] {
  const all = records.flatMap(({ before }) => before);
  const created = all.toReversed().flatMap(({ table, was }) => (was === 'absent' && setting.found(table)) || []);
  const dropped = (object: ObjectKind): Statement[] =>
    created.filter(({ kind }) => kind === object).map(({ table }) => ({ kind: 'drop', object, table }));
  return [
    ...all.toReversed().flatMap((before) => rowsBack(before, setting)),
    ...all.flatMap((before) => (before.was === 'view' ? viewBack(before, definitionIn(before.copy), setting) : [])),
    ...dropped('view'),
    ...dropped('table'),
    ...records.flatMap(stateBack),
  ];
}

export const dropCopies = (records: readonly UndoRecord[]): Statement[] =>
  records.flatMap(({ before }) => before.flatMap((each) => ('copy' in each ? dropTable(each.copy) : [])));
