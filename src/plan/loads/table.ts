import { present } from '../../model/errors.ts';
import { beside } from '../../model/placement.ts';
import { and, COUNT, column, integer, op, select, subquery, table as tableFrom } from '../../sql/build.ts';
import type { Statement } from '../../sql/tree.ts';
import { Fate } from '../rows.ts';
import { describe } from './describe.ts';
import { dropSpareCopies } from './file-copies.ts';
import type { Application, Staged, Strategy } from './strategy.ts';

/** The stage becomes the target, so the rows are written once. */
function swap(staged: Staged): Pick<Application, 'apply' | 'dropRejected' | 'consumesStage'> {
  const { table, found, judged } = staged;
  const stage = present(staged.stage);
  const apply: Statement[] = [
    ...judged.extras.map((name) => ({ kind: 'drop column', table: stage, column: name }) as const),
    ...(found ? [{ kind: 'drop', object: found.kind, table } as const] : []),
    { kind: 'rename table', table: stage, to: table.name },
    ...dropSpareCopies(staged, 0),
    ...describe('table', staged, 'table'),
  ];
  const dropRejected: Statement[] = judged.fateColumn
    ? [{ kind: 'delete', table: stage, where: op('>=', column(judged.fateColumn), integer(Fate.quarantine)) }]
    : [];
  return { apply, dropRejected, consumesStage: true };
}

export const tableLoad: Strategy = {
  stage: ({ table }) => beside(table, '__stage'),
  plan(staged) {
    const { table, found, setting, tally } = staged;
    const before = found?.kind === 'table' ? subquery(select([COUNT], { from: tableFrom(table) })) : undefined;
    const emptied = before && {
      when: and(op('=', tally.read, integer(0)), op('>', before, integer(0))),
      message: 'The input has no rows, and the table has some.',
      hint: 'If the table is meant to be emptied, run with --allow-deletes.',
    };
    return {
      gates: emptied && !setting.allowDeletes ? [emptied] : [],
      changes: [
        { sql: tally.written, as: 'inserted' },
        { sql: before ?? integer(0), as: 'deleted' },
      ],
      ...swap(staged),
    };
  },
};
