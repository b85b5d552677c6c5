import type { CheckedCheck, CheckedDataset, CheckedTarget, Inference } from '../check/checked.ts';
import { present } from '../model/errors.ts';
import type { Policy } from '../model/project.ts';
import type { Type } from '../model/type.ts';
import type { Expr, Field } from '../rule/expr.ts';
import { and, FALSE, integer, op, TRUE, unless } from '../sql/build.ts';
import type { Query, Sql, Statement } from '../sql/tree.ts';
import type { Charge, Fault, Site, Value } from './faults.ts';
import type { LongTests } from './long-tests.ts';
import type { Graph, Layer } from './query/layer.ts';
import type { Setting } from './setting.ts';
import type { Increment } from './since.ts';

/** Columns that must not repeat among the rows that are not filtered. */
export interface Unique {
  readonly names: string;
  /** In the form in which they are compared. */
  readonly keys: readonly Sql[];
  readonly types: readonly Type[];
  readonly shown: Sql;
  /** The rows that it is about. */
  readonly among: Sql;
  /** It is about driving rows, so several rows made from one are no repeat. */
  readonly ofDrivingRows: boolean;
  readonly policy: Policy | undefined;
}

/** Where rows come from, for counting: a dataset, the groups of an aggregate, or an input of a source's `sql`. */
export type Feed =
  | { readonly layer: Layer; readonly where?: Sql }
  | { readonly segment: Segment; readonly group: Sql }
  | { readonly input: Segment };

/** The rows of a target at one point among its steps. A rejected row stays in them, marked, until they are judged. */
export interface Rows {
  readonly layer: Layer;
  readonly values: ReadonlyMap<Field, Value>;
  readonly charges: readonly Charge[];
  /** Faults of a whole source row. They count if the row is not filtered. */
  readonly pending: readonly Fault[];
  readonly uniques: readonly Unique[];
  /** True for a row that a step has dropped, and that is still here only so that its fault is recorded. */
  readonly aside: Sql;
  /** JSON of the driving row as it was read. */
  readonly sourceRow: Sql;
  readonly feeds: readonly Feed[];
  /** Whether a step may have dropped rows. */
  readonly thinned: boolean;
  /** Numbers the driving rows, once one may have become several. */
  readonly id?: Sql | undefined;
  /** For a row that an aggregate made, its group. NULL for a driving row. */
  readonly origin?: Sql | undefined;
  /** Values that are proved not to repeat. */
  readonly distinct?: readonly Sql[] | undefined;
  /** Values that repeat only in rows that have been charged for it. */
  readonly unrepeated?: readonly Sql[] | undefined;
  readonly longTests?: LongTests | undefined;
}

/** Rows whose fate is decided: before an aggregate, before SQL that a user wrote, or at the output. */
export interface Segment extends Pick<Rows, 'layer' | 'feeds' | 'thinned' | 'id' | 'origin'> {
  /** True for each row, or it raises an error. The rows are tested by it as they are counted, and not again. */
  readonly faultless?: Sql | undefined;
  /** Absent where no fault can arise. */
  readonly verdict?: {
    /** NULL, or the worst `Fate` of the row's faults. */
    readonly fate: Sql;
    /**
     * For a faulty row, an item for each of `sites`: NULL, or the fault's `Fate` followed by `=` and its value. Where
     * the engine has arrays, this is one array of them all.
     */
    readonly faults: readonly Sql[];
    readonly sourceRow: Sql;
    readonly sites: readonly Site[];
    /** The sites whose values are personal. */
    readonly personal: readonly Site[];
  };
}

export const Fate = { warn: 1, quarantine: 2, block: 3 } as const satisfies Record<Policy, number>;

/**
 * - `guarded` stages rows, and finds every fault row by row.
 * - `trusting` stages rows too, but takes keys to be unique and proves it by other queries, which is much quicker.
 * - `query` is one SELECT that leaves out quarantined rows and raises an error on blocking ones.
 */
export type Mode = 'guarded' | 'trusting' | 'query';

/** What planning one target gathers beside its rows. */
export interface Planner {
  readonly setting: Setting;
  readonly mode: Mode;
  readonly graph: Graph;
  /** The stored target that is being planned. */
  readonly target: string;
  /** For the faults that nothing closer gives a policy. */
  readonly policy: Policy;
  readonly personal: CheckedTarget['personal'];
  /** The rows are those of a joined dataset. They are not counted, so a total that lacks one of them is faulty. */
  readonly joined: boolean;
  /** Some rows may turn out to be deletions. */
  readonly deletes: boolean;
  readonly stages: Statement[];
  readonly segments: Segment[];
  readonly increments: Increment[];
  /** What the joins with `missing: infer` ask for, and what must be staged before that can be queried. */
  readonly asked: { readonly inference: Inference; readonly stages: readonly Statement[]; readonly query: Query }[];
  /** Queries that return no row if a `trusting` plan was right to trust. */
  readonly proofs: Query[];
  /** Values that are a stored column as it is, except where `failed`. */
  readonly copies: Map<Sql, { readonly stored: Sql; readonly failed: Sql }>;
  /** Each query gives one row and column: whether the check failed. */
  readonly loadChecks: Map<CheckedCheck, Query>;
  /** Reads a dataset. Inline targets call for the steps, and steps for datasets, so this breaks the circle of imports. */
  readonly read: (planner: Planner, dataset: CheckedDataset, alias: string, knownAt?: Expr) => Rows;
}

export function fieldValue({ values }: Pick<Rows, 'values'>, field: Field): Value {
  return present(values.get(field));
}

/** True for an output row that does not delete its key. */
export function noDeletion(rows: Pick<Rows, 'values'>, { keeping }: CheckedTarget): Sql {
  return keeping?.deleted ? unless(fieldValue(rows, keeping.deleted.field).sql) : TRUE;
}

/** The unique lists of rows that become a part of others, in which `test` tells them apart. */
export function uniquesAmong({ uniques }: Rows, test: Sql): Unique[] {
  return uniques.map((unique) => ({ ...unique, among: and(test, unique.among) }));
}

/** The test of the fault behind each charge that no later step has narrowed. */
const causes = new WeakMap<Charge, Sql>();

/** The charges for using values with these faults. A fault that was charged `before` counts in all these rows already. */
export function chargesFor(
  { policy: usual }: Planner,
  faults: readonly Fault[],
  aside: Sql = FALSE,
  before: readonly Charge[] = [],
): Charge[] {
  return faults.flatMap(({ site, when, policy: own = usual, decisive }) => {
    const policy = decisive && own === 'warn' ? 'quarantine' : own;
    if (before.some((each) => each.site === site && each.policy === policy && causes.get(each) === when)) return [];
    const charge = { site, when: and(when, unless(aside)), policy };
    causes.set(charge, when);
    return charge;
  });
}

export function charged(planner: Planner, rows: Rows, faults: readonly Fault[]): Rows {
  return faults.length === 0
    ? rows
    : { ...rows, charges: [...rows.charges, ...chargesFor(planner, faults, rows.aside, rows.charges)] };
}

/** The charges for a step that only gives rows values. Those must carry the faults too, for the steps that use them. */
export function incidentalCharges(
  planner: Planner,
  faults: readonly Fault[],
  aside: Sql,
  before: readonly Charge[],
): Charge[] {
  const charges = chargesFor(planner, faults, aside, before);
  return planner.deletes ? charges.map((charge) => ({ ...charge, incidental: true })) : charges;
}

export const rejectedIn = ({ verdict }: Segment): Sql =>
  verdict ? op('>=', verdict.fate, integer(Fate.quarantine)) : FALSE;

/** Rows to which no step has done anything yet. */
export const unjudged = { charges: [], pending: [], uniques: [], aside: FALSE, thinned: false } as const;
