import type { CheckedSource } from '../check/checked.ts';
import { inBatches } from '../model/batches.ts';
import { anyOf, type Fault } from '../plan/faults.ts';
import { plannerFor } from '../plan/flow.ts';
import { emit } from '../plan/query/emit.ts';
import { fieldValue } from '../plan/rows.ts';
import type { Setting } from '../plan/setting.ts';
import { and, COUNT, column, countIf, derived, FALSE, form, integer, notNull, op, select } from '../sql/build.ts';
import type { Query } from '../sql/tree.ts';
import type { Breach } from './profile.ts';

export interface ContractPlan {
  /** Their first rows, joined end to end, count the failing rows of each column and then the rows of each of `parts`. */
  readonly queries: readonly Query[];
  readonly parts: readonly Omit<Breach, 'rows'>[];
}

/** The time to plan a query grows faster than its width. */
const countsPerQuery = 100;

/** Counts the faults that a load would find in a source, with the SQL of that load. */
export function contractPlan(source: CheckedSource, setting: Setting): ContractPlan {
  const policy = { name: source.name, onError: 'quarantine', projectOnError: 'quarantine' } as const;
  const planner = plannerFor(policy, setting, 'query');
  const rows = planner.read(planner, source, '');
  const { layer } = rows;
  const isMalformed = ({ site }: Fault) => site.code === 'malformed_row';
  const carried = source.contract.map(({ field }) => fieldValue(rows, field).faults);
  const regular = form('$1 is not true', anyOf(carried[0]?.filter(isMalformed) ?? []));
  // A check carries the faults of the other columns that it reads, which are theirs to count.
  const names = new Set(source.contract.map(({ field }) => field.name));
  const ownedBy = (name: string | undefined) => (fault: Fault) =>
    !isMalformed(fault) &&
    (fault.site.column === name || fault.site.code === 'check_failed' || !names.has(fault.site.column ?? ''));
  const own = source.contract.map(({ field }, index) => carried[index]?.filter(ownedBy(field.name)) ?? []);
  const faults = [
    ...new Map([...own.flat(), ...rows.pending.filter(ownedBy(undefined))].map((each) => [each.site, each])).values(),
  ];

  const tests = [...own.map(anyOf), ...faults.map(({ when }) => when)];
  const counts = tests.map((test) => ({ sql: test === FALSE ? form('0 * count(*)') : countIf(and(test, regular)) }));
  const queries: Query[] = inBatches(counts, countsPerQuery).map((some) => emit(layer, some));
  for (const { keys } of rows.uniques) {
    const { with: named = [], ...repeats } = emit(layer, [{ sql: COUNT, as: 'times' }], {
      where: and(regular, ...keys.map(notNull)),
      groupBy: keys,
      having: op('>', COUNT, integer(1)),
    });
    queries.push(
      select([form('sum($1)', column('times'))], {
        with: named,
        from: derived(repeats, 'repeats'),
      }),
    );
  }
  const parts = [
    ...faults.map(({ site }) => ({ fault: site.code, subject: site.column ?? '', message: site.message })),
    ...rows.uniques.map(({ names }) => ({
      fault: 'duplicate_key',
      subject: names,
      message: 'Other rows have the same value.',
    })),
  ];
  return { queries, parts };
}
