import type { CheckedDataset } from '../../check/checked.ts';
import { beside } from '../../model/placement.ts';
import type { Relation, TableName } from '../../model/stored.ts';
import { select, table as tableFrom } from '../../sql/build.ts';
import type { Statement } from '../../sql/tree.ts';
import { inputsOf, isFile } from '../inputs.ts';
import { mark, ours, roleOf } from '../ownership.ts';
import type { Destination } from './strategy.ts';

const copyAt = (table: TableName, index: number) => beside(table, `__file${index + 1}`);

/** A warehouse cannot read the project's files later, so a view reads copies that are stored beside it. */
export function fileCopies({ target, table, setting }: Destination): {
  statements: Statement[];
  relations: Map<CheckedDataset, Relation>;
} {
  const relations = new Map<CheckedDataset, Relation>();
  const statements = [...inputsOf(target)].filter(isFile).flatMap((source, index): Statement[] => {
    const [copy, relation] = [copyAt(table, index), setting.relationOf(source)];
    relations.set(source, { ...relation, table: copy });
    return [
      ...(ours(setting.found(copy)) ? [{ kind: 'drop', object: 'table', table: copy } as const] : []),
      { kind: 'create table as', table: copy, query: select([], { star: true, from: tableFrom(relation.table) }) },
      mark('table', copy, 'file'),
    ];
  });
  return { statements, relations };
}

/** Drops the copies that an earlier view left, beyond the first `kept`. */
export function dropSpareCopies(destination: Destination, kept: number): Statement[] {
  const table = copyAt(destination.table, kept);
  const found = destination.setting.found(table);
  if (!found || roleOf(found) !== 'file') return [];
  return [{ kind: 'drop', object: 'table', table }, ...dropSpareCopies(destination, kept + 1)];
}
