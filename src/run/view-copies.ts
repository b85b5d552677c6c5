import type { CheckedDataset, CheckedTarget } from '../check/checked.ts';
import { inputsOf, isStored } from '../check/inputs.ts';
import type { Session } from '../engine/warehouse.ts';
import { MapwrightError, present } from '../model/errors.ts';
import { weaklyMemoized } from '../model/memoized.ts';
import type { TableName } from '../model/stored.ts';
import { copyView } from '../plan/loads/view.ts';
import { dropTable } from '../plan/statements.ts';
import { type Loader, rollBack } from './attempt.ts';
import { send } from './send.ts';

/** A chain of this many views is read as it is. */
const deepestRead = 6;

const depths = new WeakMap<CheckedTarget, number>();

/** The views in the longest chain that ends here. NaN where placeholders may change their rows during the run. */
function depthOf(target: CheckedTarget): number {
  if (target.load !== 'view') return target.inferredInto ? Number.NaN : 0;
  const depth = depths.get(target) ?? 1 + Math.max(0, ...[...inputsOf(target)].filter(isStored).map(depthOf));
  depths.set(target, depth);
  return depth;
}

const copiesIn = weaklyMemoized((_: Session) => ({
  tables: new Map<CheckedDataset, TableName>(),
  failed: new Set<CheckedTarget>(),
  made: 0,
}));

/**
 * Reading a view computes all the views above it, so the time of a chain would grow with the square of its length. The
 * deep ones that this run has made are computed into temporary tables, each from the last. Call it outside a transaction.
 */
export async function copyViewsAbove(
  loader: Loader,
  session: Session,
  target: CheckedTarget,
): Promise<ReadonlyMap<CheckedDataset, TableName> | undefined> {
  const { relations, setting } = loader;
  if (!setting.dialect.can.transactions) return undefined;
  const copies = copiesIn(session);
  const deepAbove = (reader: CheckedTarget) =>
    [...inputsOf(reader)]
      .filter(isStored)
      .filter((input) => depthOf(input) > deepestRead && relations.isWritten(input));
  const spent = new Set<CheckedDataset>();

  async function copy(view: CheckedTarget): Promise<void> {
    if (copies.tables.has(view) || copies.failed.has(view)) return;
    for (const input of deepAbove(view)) {
      await copy(input);
      spent.add(input);
    }
    const table = { name: `mapwright_view_${++copies.made}` };
    try {
      const opened = await relations.open(view, session, setting);
      const relationOf = (input: CheckedDataset) => present(opened.get(input));
      await send(loader, session, copyView(view, { ...setting, relationOf, viewCopies: copies.tables }, table));
      copies.tables.set(view, table);
    } catch (error) {
      if (!(error instanceof MapwrightError) || loader.signal?.aborted) throw error;
      // A copy needs all the columns, and room for them in a row. The view itself gives a reader only those that it asks for.
      await rollBack(session, loader);
      copies.failed.add(view);
    }
  }

  const needed = deepAbove(target);
  for (const view of needed) await copy(view);
  for (const [view, table] of copies.tables) {
    if (!spent.has(view) || needed.some((each) => each === view)) continue;
    copies.tables.delete(view);
    await send(loader, session, [dropTable(table)]);
  }
  return copies.tables;
}
