import type { CheckedDataset } from '../../check/checked.ts';
import { beside } from '../../model/placement.ts';
import type { Relation } from '../../model/stored.ts';
import { form, select, table as tableFrom } from '../../sql/build.ts';
import type { Statement } from '../../sql/tree.ts';
import { inputsOf, isFile } from '../inputs.ts';
import { modelQuery } from '../model-query.ts';
import { mark, ours } from '../ownership.ts';
import { describe } from './describe.ts';
import type { Destination, Strategy } from './strategy.ts';

/** A warehouse cannot read the project's files later, so a view reads copies that are stored beside it. */
function fileCopies({ target, table, setting }: Destination): {
  statements: Statement[];
  relations: Map<CheckedDataset, Relation>;
} {
  const relations = new Map<CheckedDataset, Relation>();
  const statements = [...inputsOf(target)].filter(isFile).flatMap((source, index): Statement[] => {
    const [copy, relation] = [beside(table, `__file${index + 1}`), setting.relationOf(source)];
    relations.set(source, { ...relation, table: copy });
    return [
      ...(ours(setting.found(copy)) ? [{ kind: 'drop', object: 'table', table: copy } as const] : []),
      { kind: 'create table as', table: copy, query: select([], { star: true, from: tableFrom(relation.table) }) },
      mark('table', copy, 'file'),
    ];
  });
  return { statements, relations };
}

export const viewLoad: Strategy = {
  stage: () => undefined,
  plan(staged) {
    const { target, table, found, setting } = staged;
    const { statements, relations } = fileCopies(staged);
    // A view is read long after it is made, so its `now()` is the moment of reading.
    const query = modelQuery(target, {
      ...setting,
      now: form('current_timestamp'),
      relationOf: (dataset) => relations.get(dataset) ?? setting.relationOf(dataset),
    });
    return {
      gates: [],
      changes: [],
      apply: [
        ...statements,
        ...(found?.kind === 'table' ? [{ kind: 'drop', object: 'table', table } as const] : []),
        { kind: 'create view', table, query },
        ...describe('view', staged, 'view'),
      ],
    };
  },
};
