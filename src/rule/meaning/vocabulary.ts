import type { CodeSet } from './code-set.ts';
import type { Conversions } from './conversions.ts';
import type { Measure } from './unit.ts';

/** The units and code sets of a project. One that has neither has no vocabulary, and spends no time on them. */
export interface Vocabulary {
  readonly conversions: Conversions;
  /** Undefined for a name that is not defined, after `unknown` was called unless the mistake is known. */
  readonly codeSet: (name: string, unknown: (message: string, hint: string) => void) => CodeSet | undefined;
  /** The columns whose lack of a unit has been reported. */
  readonly unresolved: Set<Measure>;
}
