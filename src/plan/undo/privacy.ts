import type { CheckedTarget } from '../../check/checked.ts';
import { scansOf } from '../../check/inputs.ts';
import { definitionsIn } from '../../check/origins.ts';
import { reachable } from '../../model/reachable.ts';
import type { StoredTable } from '../../model/stored.ts';
import { type Field, fieldsOf } from '../../rule/expr.ts';
import type { Privacy } from './record.ts';

type Masks = ReadonlyMap<Field, readonly string[]>;

const known = new WeakMap<CheckedTarget, Masks>();

/** The masks that each column has been through, here or in a target above. */
function masksIn(target: CheckedTarget): Masks {
  const masks = new Map(known.get(target));
  if (known.has(target)) return masks;
  const inherited = new Map<Field, readonly string[]>();
  for (const { dataset, fields } of scansOf(target))
    for (const [column, names] of dataset.kind === 'target' ? masksIn(dataset) : [])
      inherited.set(fields[dataset.columns.indexOf(column)] ?? column, names);
  const definitions = definitionsIn(target);
  for (const column of inherited.size > 0 ? target.columns : []) {
    const behind = reachable([column], (each) => definitions.get(each)?.flatMap(fieldsOf) ?? []);
    const names = new Set([...behind].flatMap((field) => inherited.get(field) ?? []));
    if (names.size > 0) masks.set(column, [...names]);
  }
  for (const { masked } of target.outputs) if (masked && masked.mask !== 'keep') masks.set(masked.field, [masked.mask]);
  known.set(target, masks);
  return masks;
}

const folded = ({ name }: { readonly name: string }) => name.toLowerCase();

const maskedColumns = (target: CheckedTarget) =>
  [...masksIn(target)].flatMap(([field, masks]) =>
    masks.map((mask) => ({ field, entry: `${folded(field)}: ${mask}` })),
  );

export const privacyOf = (target: CheckedTarget): Privacy => ({
  masks: maskedColumns(target).map(({ entry }) => entry),
  personal: target.columns.filter(({ pii }) => pii).map(folded),
});

/**
 * Why a copy of a table would keep personal values that this load is meant to take out of it. `lastLoad` is asked only
 * if the answer depends on it.
 */
export async function wouldLinger(
  target: CheckedTarget,
  found: StoredTable | undefined,
  lastLoad: () => Promise<Privacy | undefined>,
): Promise<string | undefined> {
  const [had, has] = [new Set(found?.columns.map(folded)), new Set(target.columns.map(folded))];
  const masked = maskedColumns(target).filter(({ field }) => had.has(folded(field)));
  // A target that keeps rows also keeps the columns that its mapping no longer has.
  const removed = target.keeping ? [] : [...had].filter((name) => !has.has(name));
  if (masked.length + removed.length === 0) return undefined;
  const last = await lastLoad();
  const fresh = masked.find(({ entry }) => !last?.masks.includes(entry));
  const news = last ? 'got a new mask in this load' : 'is masked, and a script may have loaded it in the clear';
  if (fresh) return `\`${fresh.field.name}\` ${news}, so its earlier values were not kept.`;
  const inputs = target.reads.flatMap(({ columns }) => columns.filter(({ pii }) => pii).map(folded));
  const gone = removed.find((name) => last?.personal.includes(name) || inputs.includes(name));
  return gone && `\`${gone}\` is personal and this load removed it, so its earlier values were not kept.`;
}
