import { form } from '../../sql/build.ts';
import { modelQuery } from '../model-query.ts';
import { describe } from './describe.ts';
import { dropSpareCopies, fileCopies } from './file-copies.ts';
import type { Strategy } from './strategy.ts';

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
        ...dropSpareCopies(staged, relations.size),
        ...describe('view', staged, 'view'),
      ],
    };
  },
};
