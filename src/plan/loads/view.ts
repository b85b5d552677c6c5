import type { CheckedDataset, CheckedTarget } from '../../check/checked.ts';
import type { TableName } from '../../model/stored.ts';
import { CLOCK } from '../../sql/build.ts';
import type { Query, Statement } from '../../sql/tree.ts';
import { modelQuery } from '../model-query.ts';
import type { Setting } from '../setting.ts';
import { analyze, createAs, nestedLoops, pinAbove, transaction } from '../statements.ts';
import { describe, hasColumns, sparingDependents } from './describe.ts';
import { createCopy, dropCopies, type FileCopy, fileCopies, fillCopy } from './file-copies.ts';
import type { Destination, Strategy } from './strategy.ts';

function viewQuery(target: CheckedTarget, setting: Setting, copies: readonly FileCopy[]): Query {
  const relationOf = (dataset: CheckedDataset) => {
    const copy = copies.find(({ source }) => source === dataset);
    return copy?.relation ?? setting.relationOf(dataset);
  };
  // A view is read long after it is made, so its `now()` is the moment of reading.
  return modelQuery(target, { ...setting, now: CLOCK, relationOf });
}

function createView(destination: Destination, copies: readonly FileCopy[]): Statement[] {
  const { target, table, setting } = destination;
  const query = viewQuery(target, { ...setting, viewCopies: undefined }, copies);
  return [{ kind: 'create view', table, query }, ...describe('view', destination, 'view')];
}

/** A transaction that computes the rows of a view, which has been made, into a temporary table. */
export function copyView(target: CheckedTarget, setting: Setting, table: TableName): Statement[] {
  const { dialect, place } = setting;
  const query = viewQuery(target, setting, fileCopies({ target, setting, table: place(target.name) }));
  return [
    transaction('begin'),
    ...pinAbove(target, setting),
    ...nestedLoops(dialect, 'off'),
    createAs(table, query),
    ...analyze(setting, table),
    transaction('commit'),
  ];
}

function replaceView(destination: Destination, copies: readonly FileCopy[]): Statement[] {
  const { target, table, found } = destination;
  const oldCopies = dropCopies(destination);
  const made = [...copies.flatMap((copy) => [...createCopy(copy), fillCopy(copy)]), ...createView(destination, copies)];
  if (!found) return [...oldCopies, ...made];
  if (oldCopies.length === 0 && found.kind === 'view' && hasColumns(found, target.columns)) return made;
  return sparingDependents(destination, [{ kind: 'drop', object: found.kind, table }, ...oldCopies, ...made]);
}

export const viewLoad: Strategy = {
  create(destination) {
    const copies = fileCopies(destination);
    return [...copies.flatMap(createCopy), ...createView(destination, copies)];
  },
  staging: () => ({ discards: true }),
  plan(staged) {
    const copies = fileCopies(staged);
    const apply = staged.setting.scripted
      ? copies.flatMap((copy): Statement[] => [{ kind: 'delete', table: copy.table }, fillCopy(copy)])
      : replaceView(staged, copies);
    return { gates: [], changes: [], apply };
  },
};
