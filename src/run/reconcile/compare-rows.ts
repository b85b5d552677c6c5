import type { CheckedTarget } from '../../check/checked.ts';
import type { Cell } from '../../engine/warehouse.ts';
import { present } from '../../model/errors.ts';
import { wavers } from '../../plan/reconcile/numbers.ts';
import { bothSides, candidateKeys, columnPairs, isSurrogate, type Side, sides } from '../../plan/reconcile/pairing.ts';
import {
  type ComparedColumn,
  differenceCounts,
  differences,
  differencesByKey,
  differencesOfMultisets,
  differingExamples,
  keyTrial,
  loneExamples,
  type Meeting,
} from '../../plan/reconcile/rows.ts';
import type { BothSides } from '../../plan/reconcile/sides.ts';
import { createAs, dropTable } from '../../plan/statements.ts';
import { type Comparer, columnBatches } from './comparer.ts';
import type { DifferingColumn, LoneRows, RowDifferences } from './results.ts';

const exampleRow = (key: readonly ComparedColumn[], cells: readonly Cell[]) =>
  Object.fromEntries(key.map(({ name }, index) => [name, cells[index] ?? null]));

function comparedColumns({ discretion }: Comparer, targets: BothSides<CheckedTarget>): ComparedColumn[] {
  return columnPairs(targets)
    .filter((pair) => !sides.every((side) => isSurrogate(targets[side], pair[side])))
    .map((pair) => ({
      ...pair,
      personal: discretion.hides(pair),
      wavers: pair.type.kind === 'double' && sides.some((side) => wavers(targets[side], pair[side])),
    }));
}

/** Whether a load has made sure that these columns have no NULL and do not repeat. */
function isProved(target: CheckedTarget, key: readonly ComparedColumn[], side: Side): boolean {
  const isChecked = target.definition.key !== undefined && !target.unknownMember && !target.timeline;
  return isChecked && key.length === target.key.length && key.every((pair) => target.key.includes(pair[side]));
}

/** A key may be inherited and never checked, or be the key of one side only, so the rows decide whether it serves. */
async function meetingOn(
  { ask }: Comparer,
  targets: BothSides<CheckedTarget>,
  tables: Meeting['tables'],
  key: readonly ComparedColumn[],
  columns: readonly ComparedColumn[],
): Promise<Meeting | undefined> {
  let keyHasNulls = false;
  for (const side of sides.filter((each) => key.length > 0 && !isProved(targets[each], key, each))) {
    const [repeats, nulls] = present((await ask(keyTrial(tables[side], key, side)))[0]).map(Number);
    if (repeats) return undefined;
    keyHasNulls ||= Boolean(nulls);
  }
  return { tables, key, keyHasNulls, values: columns.filter((pair) => !key.includes(pair)) };
}

async function differingColumns(
  { ask, examples }: Comparer,
  meeting: Meeting,
  counts: readonly number[],
): Promise<DifferingColumn[]> {
  const found: DifferingColumn[] = [];
  for (const batch of columnBatches(meeting.values.filter((_, index) => counts[index]))) {
    const rows = examples > 0 ? await ask(differingExamples(meeting, batch, examples)) : [];
    found.push(
      ...batch.map((pair, place) => ({
        name: pair.name,
        count: present(counts[meeting.values.indexOf(pair)]),
        examples: rows
          .filter((row) => Number(row[0]) === place)
          .map(([, certified = null, current = null, ...key]) => ({
            key: exampleRow(meeting.key, key),
            certified,
            current,
          })),
      })),
    );
  }
  return found;
}

/** Compares two loaded targets in the engine. `sizes` are their numbers of rows. */
export async function compareRows(
  comparer: Comparer,
  targets: BothSides<CheckedTarget>,
  sizes: BothSides<number>,
): Promise<RowDifferences> {
  const { ask, loaded, examples } = comparer;
  const tables = bothSides((side) => loaded[side].place(targets[side].name));
  const columns = comparedColumns(comparer, targets);
  // Two single rows, such as grand totals, need no key to meet.
  const keys = [...candidateKeys(targets, columns), ...(sides.every((side) => sizes[side] === 1) ? [[]] : [])];
  let meeting: Meeting | undefined;
  for (const key of keys) meeting ??= await meetingOn(comparer, targets, tables, key, columns);

  const found = meeting ? differencesByKey(meeting) : differencesOfMultisets(tables, columns);
  const [counts] = await ask(createAs(differences, found), differenceCounts(meeting?.values ?? []));
  const [certified = 0, current = 0, differing = 0, ...byColumn] = present(counts).map(Number);
  const shown = meeting?.key ?? columns;
  async function lone(side: Side, count: number): Promise<LoneRows> {
    const rows = count * examples * shown.length > 0 ? await ask(loneExamples(shown, side, examples)) : [];
    return { count, examples: rows.map((cells) => exampleRow(shown, cells)) };
  }
  const result = {
    matched_by: meeting?.key.map(({ name }) => name) ?? null,
    only_certified: await lone('certified', certified),
    only_current: await lone('current', current),
    differing,
    columns: meeting ? await differingColumns(comparer, meeting, byColumn) : [],
  };
  await ask(dropTable(differences));
  return result;
}
