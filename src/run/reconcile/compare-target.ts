import type { CheckedTarget } from '../../check/checked.ts';
import type { Cell } from '../../engine/warehouse.ts';
import { present } from '../../model/errors.ts';
import { isNumber } from '../../model/type.ts';
import { redaction } from '../../plan/masks.ts';
import { isMeasure } from '../../plan/reconcile/numbers.ts';
import { bothSides, type Side, shapeChanges, sides, type Twins, twinsIn } from '../../plan/reconcile/pairing.ts';
import { differenceOf, totalOf } from '../../plan/reconcile/totals.ts';
import type { Field } from '../../rule/expr.ts';
import { COUNT, select, table } from '../../sql/build.ts';
import { compareRows } from './compare-rows.ts';
import { type Comparer, columnBatches } from './comparer.ts';
import type { ReconciledLoad, ReconciledTarget, ReconciledTotal } from './results.ts';

const noRows = { count: 0, examples: [] };
const uncompared = { matched_by: null, only_certified: noRows, only_current: noRows, differing: 0, columns: [] };

/** Two values side by side, with their difference. */
export function sideBySide(
  { discretion }: Comparer,
  column: Twins<Field>,
  value: (field: Field) => Cell | undefined,
): ReconciledTotal {
  const { name } = column;
  if (discretion.hides(column))
    return { name, ...bothSides((side) => (column[side] ? redaction : null)), difference: null };
  const { certified, current } = bothSides((side) => (column[side] && value(column[side])) ?? null);
  const kinds = sides.flatMap((side) => column[side]?.type ?? []);
  const inexact = kinds.some(({ kind }) => kind === 'double');
  const difference = certified && current && kinds.every(isNumber) ? differenceOf(current, certified, inexact) : null;
  return { name, certified, current, difference };
}

/** The columns that are a measure on either side, with each side where they are numbers. */
function measuresOf(targets: Twins<CheckedTarget>): Twins<Field>[] {
  return twinsIn(bothSides((side) => targets[side]?.columns.filter(({ type }) => isNumber(type)) ?? [])).filter(
    (column) => sides.some((side) => column[side] && isMeasure(present(targets[side]), column[side])),
  );
}

/** How a side's load ended. It adds the totals of some of its columns to `sums`. */
async function measure(
  { ask, loaded }: Comparer,
  side: Side,
  target: CheckedTarget | undefined,
  columns: readonly Twins<Field>[],
  sums: Map<Field, Cell>,
): Promise<ReconciledLoad | null> {
  if (!target) return null;
  const { status, read, filtered, quarantined, message } = present(loaded[side].results.get(target));
  if (status !== 'loaded') return { status, read, filtered, quarantined, rows: null, message };
  const from = table(loaded[side].place(target.name));
  for (const batch of columnBatches(columns.flatMap((column) => column[side] ?? []))) {
    const totals = batch.map((field) => ({ field, ...totalOf(field) }));
    const cells = [
      ...present(
        (
          await ask(
            select(
              totals.flatMap(({ parts }) => parts),
              { from },
            ),
          )
        )[0],
      ),
    ];
    for (const total of totals) sums.set(total.field, total.read(cells.splice(0, total.parts.length)));
  }
  const rows = Number((await ask(select([COUNT], { from })))[0]?.[0]);
  return { status, read, filtered, quarantined, rows, message: null };
}

export async function compareTarget(comparer: Comparer, twins: Twins<CheckedTarget>): Promise<ReconciledTarget> {
  const measures = measuresOf(twins);
  const [open, sums] = [measures.filter((column) => !comparer.discretion.hides(column)), new Map<Field, Cell>()];
  const certified = await measure(comparer, 'certified', twins.certified, open, sums);
  const current = await measure(comparer, 'current', twins.current, open, sums);
  const totals = measures.map((column) => sideBySide(comparer, column, (field) => sums.get(field)));
  const { name } = twins;
  if (!certified || !current)
    return { name, status: current ? 'added' : 'removed', certified, current, changes: [], ...uncompared, totals };

  const targets = bothSides((side) => present(twins[side]));
  const known = { certified, current, changes: shapeChanges(targets) };
  if (certified.rows === null || current.rows === null)
    return { name, status: 'not compared', ...known, ...uncompared, totals };
  const rows = await compareRows(comparer, targets, { certified: certified.rows, current: current.rows });
  const found = known.changes.length + rows.only_certified.count + rows.only_current.count + rows.differing;
  const status = found > 0 || certified.quarantined !== current.quarantined ? 'different' : 'same';
  return { name, status, ...known, ...rows, totals };
}
