import type { DescribedColumn } from '../../model/described.ts';
import { textConstant } from '../../rule/written.ts';
import type { Vendor } from './found.ts';

/** The spelling from which the type to declare is chosen. An enum's own name could be taken for a type. */
export function spellingOf({ spelling, values }: Pick<DescribedColumn, 'spelling' | 'values'>): string {
  return values ? `enum(${values.map(textConstant).join(', ')})` : spelling;
}

/** Whose spellings of types an engine's description has. */
export const vendorOf = (engine: string): Vendor => (engine === 'postgres' || engine === 'spark' ? engine : 'duckdb');
