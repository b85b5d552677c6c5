import { beside } from '../../model/placement.ts';
import { types } from '../../model/type.ts';
import { column, isNull, select, table as tableFrom } from '../../sql/build.ts';
import type { Statement } from '../../sql/tree.ts';
import { mark, ours } from '../ownership.ts';
import { dropTable } from '../statements.ts';
import { describe, shapedRole, sparingDependents } from './describe.ts';
import { evolve } from './evolve.ts';
import { deletedSuffix, type Kept, keptBy, leftovers, passed, recordedColumns } from './kept.ts';
import type { Destination } from './strategy.ts';

export const believed = isNull(column('recorded_to'));

/** Deletions are events too. They are kept apart, so that every row of the recorded table is a version. */
export function deletionsOf({ target, setting, found }: Kept): Kept {
  const table = beside(setting.place(target.name), deletedSuffix);
  const there = ours(setting.found(table));
  const columns = [
    ...target.key,
    { name: 'deleted_at', type: types.timestamptz },
    { name: 'by_absence', type: types.boolean },
    ...recordedColumns,
  ];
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
    return [...(setting.found(table) ? [dropTable(table)] : []), { kind: 'create table', table, columns }, marked];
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

export function shape(kept: Kept, destination: Destination): Statement[] {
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
