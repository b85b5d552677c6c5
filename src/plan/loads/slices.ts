import type { CheckedTarget } from '../../check/checked.ts';
import { isFile } from '../../check/inputs.ts';
import { present } from '../../model/errors.ts';
import type { StoredTable } from '../../model/stored.ts';
import { typeName } from '../../model/type.ts';
import { partsOf } from '../../rule/expr.ts';
import { and, column, derived, form, isNull, literal, op, or, select, TRUE } from '../../sql/build.ts';
import type { Query, Sql } from '../../sql/tree.ts';
import type { Destination } from './strategy.ts';

/** The key columns along which a full input may be compared with the stored rows, a slice at a time. */
export function sliceableKey({ load, keeping, key }: CheckedTarget, found: StoredTable): string[] {
  if (load === 'dual_history' || keeping?.feed !== 'full') return [];
  return key
    .filter(({ traits }) => !traits.ignoreCase)
    .filter(({ name, type }) =>
      found.columns.some((each) => each.name === name && typeName(each.type) === typeName(type)),
    )
    .map(({ name }) => name);
}

/** Whether computing the rows anew for each slice is cheap, and gives the same rows. */
export function isRepeatable({ from, steps, outputs }: CheckedTarget): boolean {
  const rules = [...outputs, ...steps.flatMap((step) => (step.kind === 'derive' ? step.columns : []))];
  return (
    !isFile(from.dataset) &&
    rules.every(({ rule }) => partsOf(rule).every(({ kind }) => kind !== 'gather' && kind !== 'sql'))
  );
}

/** Filters, of which each row passes exactly one, and rows with equal keys the same one. */
export function slices({
  target,
  setting: { cuts },
}: Pick<Destination, 'target' | 'setting'>): ((rows: Query) => Query)[] {
  if (!cuts) return [(rows) => rows];
  const { name, type } = present(target.key.find((field) => field.name === cuts.column));
  const key = type.kind === 'text' ? form('$1 collate "C"', column(name)) : column(name);
  const bounds: (Sql | undefined)[] = [undefined, ...cuts.at.map((cut) => literal(cut, type))];
  return bounds.map((from, index) => {
    const to = bounds[index + 1];
    const below = to ? op('<', key, to) : TRUE;
    const where = from ? and(op('>=', key, from), below) : or(below, isNull(column(name)));
    return (rows) => select([], { star: true, from: derived(rows, 'whole'), where });
  });
}
