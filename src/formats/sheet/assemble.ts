import { caseless } from '../../model/names.ts';
import { type Position, placeOf } from '../../model/position.ts';
import type { Entry, Scalar } from '../yaml/node.ts';
import type { Dataset } from './catalog.ts';
import type { Draft } from './loads.ts';
import { entriesOf, itemsOf, listOf, mapOf } from './nodes.ts';
import { postponed } from './postpone.ts';
import type { Reading } from './reading.ts';

/** The columns of a target, once conditions in prose are `todo`s. The mistakes of its rows are reported, or in `import` are `todo`s too. */
export function finishedColumns(
  target: Dataset,
  drafts: readonly Draft[],
  pending: readonly (readonly [Scalar, string])[],
  { report, note }: Reading,
): Entry[] {
  const columns = drafts.map(({ facts, filling, more }) => {
    const { entries, type } = facts;
    if (filling.entries.length + more.length === 0) return entries;
    return entries.toSpliced(type ? 1 : 0, 0, ...filling.entries).concat(more);
  });
  const postpone = (index: number, at: Position, reason: string) => {
    columns[index] = postponed(columns[index] ?? [], at, reason);
  };
  const holder = (row: number | undefined) =>
    Math.max(
      0,
      drafts.findIndex(({ cells }) => cells.row === row),
    );
  // Only a column can be work to do, and any of them keeps the target from running.
  for (const [at, text] of pending) {
    if (drafts.length > 0) postpone(holder(at.file.cell?.row), at, text);
    else report('syntax', at, 'This condition is still in prose.', 'Write it as a rule.');
  }
  for (const { cells, inputs: own } of target.rows) {
    if (!cells.mistakes && !own.some((each) => each.cells?.mistakes)) continue;
    for (const { code, at, message, hint } of [cells, ...own.map((each) => each.cells)].flatMap(
      (each) => each?.mistakes ?? [],
    )) {
      if (note && drafts.length > 0) postpone(holder(cells.row), at, message);
      else report(code, at, message, hint);
    }
  }

  if (note) {
    const firsts = new Map<string, number>();
    for (const [index, { name, inputs: own, cells }] of drafts.entries()) {
      const first = firsts.get(caseless(name.value));
      const said = cells.get('rule')?.value ?? own[0]?.column?.value ?? 'nothing';
      if (first === undefined) firsts.set(caseless(name.value), index);
      else postpone(first, name, `Row ${cells.row + 1} maps it too, with: ${said}`);
    }
  }

  return drafts.map(({ name }, index) => ({ key: name, value: mapOf(name, columns[index] ?? []) }));
}

/** Lists grow, maps are merged by key, and anything else that is given twice is a mistake. */
export function merged(
  declared: readonly Entry[],
  added: readonly Entry[],
  reading: Reading,
  isColumns = false,
): Entry[] {
  const entries = [...declared];
  const places = new Map(entries.map(({ key }, index) => [caseless(key.value), index]));
  for (const next of added) {
    const { key, value } = next;
    const index = places.get(caseless(key.value)) ?? -1;
    const first = entries[index];
    if (!first) places.set(caseless(key.value), entries.push(next) - 1);
    else if (!isColumns && value.kind === 'map')
      entries[index] = {
        key: first.key,
        value: mapOf(value, merged(entriesOf(first.value), value.entries, reading, key.value === 'columns')),
      };
    else if (!isColumns && value.kind === 'list' && /^(?:steps|unique)$/.test(key.value))
      entries[index] = { key: first.key, value: listOf(value, [...itemsOf(first.value), ...value.items]) };
    else
      reading.report(
        'duplicate-definition',
        key,
        `\`${key.value}\` is defined twice.`,
        `The other is at ${placeOf(first.key)}.`,
      );
  }
  return entries;
}
