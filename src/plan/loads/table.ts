import type { CheckedTarget } from '../../check/checked.ts';
import { isStored } from '../../check/inputs.ts';
import { beside } from '../../model/placement.ts';
import type { StoredTable, TableName } from '../../model/stored.ts';
import { typeName } from '../../model/type.ts';
import { and, anyIn, column, countOf, FALSE, integer, op, table as tableFrom, unless } from '../../sql/build.ts';
import type { ColumnDefinition, Sql, Statement } from '../../sql/tree.ts';
import { addMember, isMember } from '../member.ts';
import { Fate } from '../rows.ts';
import { analyze, createAs } from '../statements.ts';
import { acceptsOnlyFaults } from '../tally.ts';
import {
  createIndexes,
  createTable,
  describe,
  dropStaleIndexes,
  hasColumns,
  shapedRole,
  sparingDependents,
} from './describe.ts';
import { dropCopies } from './file-copies.ts';
import type { Application, Destination, Gate, Staged, Strategy } from './strategy.ts';

function finish(destination: Destination): Statement[] {
  const { target } = destination;
  return [...describe('table', destination, shapedRole('table', target.columns)), ...createIndexes(destination)];
}

const swaps = ({ setting }: Destination) => setting.dialect.can.swapsTables && !setting.scripted;

/** What is staged in the warehouse's own file stays in its free blocks, so values that must be hidden go no further than a temporary table. */
const stagesInPlace = (destination: Destination) =>
  swaps(destination) && destination.target.personal.concealed.size === 0;

/** The stage becomes the target, so the rows are written once. */
function swap(staged: Staged): Pick<Application, 'apply' | 'dropRejected' | 'consumesStage'> {
  const { table, found, judged, rows } = staged;
  const stage = beside(table, '__stage');
  const replace: Statement[] = [
    ...(found ? [{ kind: 'drop', object: found.kind, table } as const] : []),
    ...dropCopies(staged),
    { kind: 'rename table', table: stage, to: table.name },
    ...finish(staged),
  ];
  if (!stagesInPlace(staged)) return { apply: [createAs(stage, rows), ...replace] };
  const apply = [
    ...judged.extras.map((name) => ({ kind: 'drop column', table: stage, column: name }) as const),
    ...replace,
  ];
  const rejected = judged.fateColumn && op('>=', column(judged.fateColumn), integer(Fate.quarantine));
  return {
    apply,
    dropRejected: rejected ? [{ kind: 'delete', table: stage, where: rejected }] : [],
    consumesStage: true,
  };
}

/** Gives an empty table these columns, in this order, and keeps as many of its own as it can. */
export function rearrange(table: TableName, found: StoredTable, columns: readonly ColumnDefinition[]): Statement[] {
  const kept = new Map<string, ColumnDefinition>();
  for (const old of found.columns) if (columns[kept.size]?.name === old.name) kept.set(old.name, old);
  return [
    ...found.columns
      .filter(({ name }) => !kept.has(name))
      .map(({ name }) => ({ kind: 'drop column', table, column: name }) as const),
    ...columns.flatMap((wanted): Statement[] => {
      const old = kept.get(wanted.name);
      if (!old) return [{ kind: 'add column', table, column: wanted }];
      return typeName(old.type) === typeName(wanted.type)
        ? []
        : [{ kind: 'retype column', table, column: wanted, emptied: true }];
    }),
  ];
}

/** The table stays, with all that others have hung on it, and gets new rows. */
function refill(staged: Staged): Statement[] {
  const { target, table, found, rows, setting } = staged;
  const insert: Statement = { kind: 'insert', table, columns: target.columns.map(({ name }) => name), rows };
  if (setting.scripted) return [{ kind: 'delete', table }, insert];
  const create = createTable(staged, target.columns);
  const filled = [insert, ...finish(staged), ...analyze(setting, table)];
  if (!found) return [create, ...filled];
  if (found.kind === 'view')
    return sparingDependents(staged, [
      { kind: 'drop', object: 'view', table },
      ...dropCopies(staged),
      create,
      ...filled,
    ]);
  const emptied: Statement[] = [{ kind: 'truncate', table }, ...dropStaleIndexes(staged)];
  return hasColumns(found, target.columns)
    ? [...emptied, ...filled]
    : sparingDependents(staged, [...emptied, ...rearrange(table, found, target.columns), ...filled]);
}

/** Whether counting a target's rows costs no more than counting those of a table. */
export function isCheapToCount({ from: { dataset }, steps, parents, loadChecks }: CheckedTarget): boolean {
  const plain = dataset.kind === 'source' ? !dataset.sql : isStored(dataset);
  return plain && steps.every(({ kind }) => kind === 'derive') && parents.length + loadChecks.length === 0;
}

/** True for the unknown member among the rows that are replaced. A table of an earlier mapping may lack its key. */
function storedMember({ target, found }: Destination): Sql {
  const has = ({ name, type }: ColumnDefinition) =>
    found?.columns.some((old) => old.name === name && old.type.kind === type.kind);
  return target.key.every(has) ? isMember(target, ({ name }) => column(name)) : FALSE;
}

export const tableLoad: Strategy = {
  create: (destination) => [createTable(destination, destination.target.columns), ...finish(destination)],
  staging: (destination) =>
    stagesInPlace(destination)
      ? { stage: beside(destination.table, '__stage') }
      : { streams: isCheapToCount(destination.target), testsAhead: destination.setting.dialect.can.insertsSerially },
  plan(staged) {
    const { target, table, found, setting, tally } = staged;
    const replacing = swaps(staged) ? swap(staged) : { apply: refill(staged) };
    const [from, real] = [tableFrom(table), unless(storedMember(staged))];
    const emptying = (when: Sql, message: string): Gate => ({
      when: and(when, anyIn(from, real)),
      message,
      hint: 'If the table is meant to be emptied, run with --allow-deletes.',
      guardsDeletes: true,
    });
    const gates = [
      emptying(op('=', tally.read, integer(0)), 'The input has no rows, and the table has some.'),
      emptying(
        target.maxQuarantined ? acceptsOnlyFaults(tally) : FALSE,
        'Every row that was not filtered is faulty, and the table has rows.',
      ),
    ];
    const stored = found?.kind === 'table';
    return {
      gates: stored && !setting.allowDeletes ? gates : [],
      changes: [
        { sql: tally.written, as: 'inserted' },
        { sql: stored ? countOf(from, real) : integer(0), as: 'deleted' },
      ],
      ...replacing,
      apply: [...replacing.apply, ...addMember(target, table)],
    };
  },
};
