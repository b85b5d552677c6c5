import { present } from '../model/errors.ts';
import type { faultCodes } from '../model/fault-codes.ts';
import { groupBy } from '../model/group-by.ts';
import type { Policy } from '../model/project.ts';
import type { Cause } from '../rule/convert/causes.ts';
import { and, FALSE, NULL, or, TRUE, when } from '../sql/build.ts';
import type { Sql } from '../sql/tree.ts';

export type FaultCode = (typeof faultCodes)[number];

/** A place in a mapping where a fault can arise. A row has at most one fault from each. */
export interface Site {
  readonly code: FaultCode;
  readonly column: string | null;
  readonly message: string;
  /** More exact messages, chosen by the value. */
  readonly causes?: readonly Cause[];
  /** The value as it was read, as text. */
  readonly value: Sql;
  /** No value could be made, so whatever is computed from it is NULL too. */
  readonly voids?: boolean;
}

/** The rows in which a site's fault is present. `when` may be NULL, which means no. */
export interface Fault {
  readonly site: Site;
  readonly when: Sql;
  /** Absent until a column, a join or a target sets it. */
  readonly policy?: Policy | undefined;
  /** The value decides where its row goes, so the row cannot load with a warning. */
  readonly decisive?: boolean;
  /** Whether it takes away the value that carries it, where that differs from what it did at its site. */
  readonly voids?: boolean;
}

/** A fault that has been used, and counts against its row. */
export interface Charge {
  readonly site: Site;
  readonly when: Sql;
  readonly policy: Policy;
  /** It is only about values that the row was given, so it does not count against a deletion. */
  readonly incidental?: boolean;
}

/** A value, with the faults that travel with it. */
export interface Value {
  readonly sql: Sql;
  readonly faults: readonly Fault[];
  /** It is known to be NULL wherever one of its faults voids it. */
  readonly settled?: boolean;
  /** It is a column as it was read, so the engine's type is known to be its own. */
  readonly asStored?: boolean;
}

export const noFaults: readonly Fault[] = [];

export const sound = (sql: Sql): Value => ({ sql, faults: noFaults, settled: true });

export function faultsOf(values: readonly Value[]): readonly Fault[] {
  const carrying = values.filter(({ faults }) => faults.length > 0);
  if (carrying.length < 2) return carrying[0]?.faults ?? noFaults;
  return [...new Set(carrying.flatMap(({ faults }) => faults))];
}

export const anyOf = (faults: readonly (Fault | Charge)[]): Sql => or(...faults.map((fault) => fault.when));

export const isVoiding = ({ site, voids = site.voids }: Fault): boolean => voids === true;

/** A fault that has come by several ways becomes one, or their number would double wherever the ways meet. */
export function merged(faults: readonly Fault[], share: (sql: Sql) => Sql): readonly Fault[] {
  if (faults.length < 2) return faults;
  const bySite = groupBy(faults, ({ site }) => site);
  if (bySite.size === faults.length) return faults;
  const effectOf = (fault: Fault) => `${fault.policy} ${fault.decisive === true} ${isVoiding(fault)}`;
  return [...bySite.values()]
    .flatMap((same) => [...groupBy(same, effectOf).values()])
    .map((alike) => {
      const first = present(alike[0]);
      return alike.every(({ when }) => when === first.when) ? first : { ...first, when: share(anyOf(alike)) };
    });
}

export const voided = (faults: readonly Fault[]): Sql =>
  faults.length === 0 ? FALSE : anyOf(faults.filter(isVoiding));

/** The value, NULL wherever it could not be made. */
export function settle(value: Value, short = (test: Sql) => test): Sql {
  const gone = value.settled ? FALSE : short(voided(value.faults));
  return gone === FALSE ? value.sql : when(gone, NULL, value.sql);
}

export function only<T extends Fault | Charge>(test: Sql, faults: readonly T[]): readonly T[] {
  return test === TRUE ? faults : faults.map((fault) => ({ ...fault, when: and(test, fault.when) }));
}

export function withPolicy(faults: readonly Fault[], policy: Policy | undefined): readonly Fault[] {
  return policy ? faults.map((fault) => (fault.policy ? fault : { ...fault, policy })) : faults;
}

export const deciding = (faults: readonly Fault[]): readonly Fault[] =>
  faults.map((fault) => (fault.decisive ? fault : { ...fault, decisive: true }));

export const rejectedBy = (charges: readonly Charge[]): Sql => anyOf(charges.filter(({ policy }) => policy !== 'warn'));
