import type { CheckedDataset, CheckedTarget } from '../../check/checked.ts';
import { form } from '../../sql/build.ts';
import type { Query, Statement } from '../../sql/tree.ts';
import { modelQuery } from '../model-query.ts';
import type { Setting } from '../setting.ts';
import { describe, hasColumns, sparingDependents } from './describe.ts';
import { createCopy, dropCopies, type FileCopy, fileCopies, fillCopy } from './file-copies.ts';
import type { Destination, Strategy } from './strategy.ts';

/** A view is read long after it is made, so its `now()` is the moment of reading. */
export const viewQuery = (target: CheckedTarget, setting: Setting): Query =>
  modelQuery(target, { ...setting, now: form('current_timestamp') });

function createView(destination: Destination, copies: readonly FileCopy[]): Statement[] {
  const { target, table, setting } = destination;
  const relationOf = (dataset: CheckedDataset) => {
    const copy = copies.find(({ source }) => source === dataset);
    return copy?.relation ?? setting.relationOf(dataset);
  };
  const query = viewQuery(target, { ...setting, relationOf, copies: undefined });
  return [{ kind: 'create view', table, query }, ...describe('view', destination, 'view')];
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
