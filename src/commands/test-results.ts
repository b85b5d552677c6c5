import type { Cell } from '../engine/warehouse.ts';
import type { CheckResult, LoadOptions } from './results.ts';

export interface TestOptions extends Omit<LoadOptions, 'loadTime'> {
  /** Runs only the functions and tests that have this in their name, their label or their target's name. */
  readonly filter?: string;
}

/** An expected row and the nearest actual one. Either is null where there is none. */
export interface RowDifference {
  /** The line of the expected row. */
  readonly line: number | null;
  readonly expected: Readonly<Record<string, Cell>> | null;
  readonly actual: Readonly<Record<string, Cell>> | null;
  /** The columns in which the two differ. */
  readonly columns: readonly string[];
}

export interface TestCase {
  readonly kind: 'example' | 'test';
  /** The function or the target. */
  readonly subject: string;
  readonly name: string;
  readonly status: 'passed' | 'failed' | 'pending';
  readonly file: string;
  readonly line: number;
  /** Why it is pending, or what is wrong beside its rows. */
  readonly messages: readonly string[];
  readonly differences: readonly RowDifference[];
}

export interface FunctionStatus {
  readonly name: string;
  readonly label: string | null;
  /** The furthest that it has come. */
  readonly stage: 'defined' | 'has examples' | 'implemented' | 'passing';
  readonly examples: number;
  readonly passed: number;
}

export interface TestResult extends CheckResult {
  readonly passed: number;
  readonly failed: number;
  readonly pending: number;
  readonly functions: readonly FunctionStatus[];
  readonly cases: readonly TestCase[];
}
