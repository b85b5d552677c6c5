import type { Field } from '../rule/expr.ts';
import { unless } from '../sql/build.ts';
import { type Fault, faultsOf, rejectedBy } from './faults.ts';
import { charged, fieldValue, type Planner, type Rows } from './rows.ts';
import { Work } from './work.ts';

/** The faults of a target's columns, for when all of them are used. */
export function outputFaults(rows: Rows, columns: readonly Field[]): readonly Fault[] {
  return faultsOf(columns.map((field) => fieldValue(rows, field)));
}

/** A target's rows without those that it would leave out if it were stored, as far as their faults are known. */
export function soundRows(planner: Planner, rows: Rows, columns: readonly Field[]): Rows {
  const used = charged(planner, rows, [...rows.pending, ...outputFaults(rows, columns)]);
  return new Work(planner, used).done('sound', unless(rejectedBy(used.charges)));
}
