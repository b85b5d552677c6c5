import type { Rows } from '../../engine/warehouse.ts';
import { inBatches } from '../../model/batches.ts';
import type { Discretion } from '../../plan/reconcile/personal.ts';
import type { BothSides } from '../../plan/reconcile/sides.ts';
import type { Statement } from '../../sql/tree.ts';
import type { LoadedSide } from './load-side.ts';

/** What comparing the two sides works with. */
export interface Comparer {
  readonly loaded: BothSides<LoadedSide>;
  readonly discretion: Discretion;
  readonly examples: number;
  /** Runs statements, and gives the rows of the last. */
  ask(...statements: Statement[]): Promise<Rows['rows']>;
}

/** So many columns go in one query, which keeps those of a wide table within what engines take. */
export const columnBatches = <Item>(items: readonly Item[]): Item[][] => inBatches(items, 100);
