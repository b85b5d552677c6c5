import type { CheckedTarget } from '../../check/checked.ts';
import { present } from '../../model/errors.ts';
import type { Field } from '../../rule/expr.ts';
import { and, compare, form, isNull, notNull, op, TRUE, unless } from '../../sql/build.ts';
import type { ColumnDefinition, Sql } from '../../sql/tree.ts';
import type { Fault } from '../faults.ts';
import { shown } from '../lower.ts';
import { hasMemberKey, isMember } from '../member.ts';
import type { Layer } from '../query/layer.ts';
import { fieldValue, noDeletion, type Planner, type Rows } from '../rows.ts';
import { comparable, keysFor } from '../work.ts';
import { differ, type Kept, storedValue } from './kept.ts';

/** True for the stored row of a key that counts now. */
export function isCurrent({ target }: Kept, value: (column: ColumnDefinition) => Sql): Sql {
  const current = target.columns.find(({ name }) => name === 'is_current');
  return target.timeline && current
    ? value(current)
    : and(...target.key.map((field) => notNull(value(field))), unless(isMember(target, value)));
}

function duplicate(rows: Rows, fields: readonly Field[], message: string, when: Sql): Rows {
  const value = shown(
    fields.map((field) => fieldValue(rows, field).sql),
    fields.map(({ type }) => type),
  );
  const fault: Fault = {
    site: { code: 'duplicate_key', column: fields.map(({ name }) => name).join(', '), message, value },
    when,
    decisive: true,
  };
  return { ...rows, pending: [...rows.pending, fault] };
}

/** Outside a history the unknown member is told by its key, so no other row may have that key. */
export function sparingMember(rows: Rows, target: CheckedTarget): Rows {
  if (target.timeline || !target.key.every((field) => target.unknownMember?.has(field)) || !target.unknownMember)
    return rows;
  return duplicate(
    rows,
    target.key,
    'The unknown member has this key.',
    hasMemberKey(target, (field) => fieldValue(rows, field).sql),
  );
}

export function currentLayer(
  { graph }: Planner,
  kept: Kept,
): { layer: Layer; value: (column: ColumnDefinition) => Sql } {
  const references = new Map(kept.columns.map((each) => [each.name, graph.column(`stored_${each.name}`)]));
  const value = ({ name }: ColumnDefinition) => present(references.get(name));
  const defs = kept.columns.map((each) => ({ name: value(each).name, sql: storedValue(kept, each) }));
  const input = graph.layer('stored', { kind: 'table', table: kept.table, defs });
  return {
    layer: graph.layer('stored_now', { kind: 'extend', input, defs: [], where: isCurrent(kept, value) }),
    value,
  };
}

const equal = (fields: readonly Field[], a: (field: Field) => Sql, b: (field: Field) => Sql) =>
  and(...fields.map((field) => compare('=', field.type, comparable(a(field), field), comparable(b(field), field))));

/** A key that `append` has stored may come again only with the same values. */
function withReplays(planner: Planner, rows: Rows, kept: Kept): Rows {
  const { key } = kept.target;
  const { layer: other, value } = currentLayer(planner, kept);
  const incoming = (field: Field) => fieldValue(rows, field).sql;
  const compared = kept.keeping.tracked.filter(({ name }) => kept.foundAs(name));
  const layer = planner.graph.layer('find_stored', {
    kind: 'join',
    input: rows.layer,
    other,
    type: 'left',
    on: equal(key, incoming, value),
  });
  const message = 'A row with this key has been appended with other values.';
  return duplicate(
    { ...rows, layer },
    key,
    message,
    and(notNull(value(present(key[0]))), differ(compared, incoming, value)),
  );
}

/** Rows, with their value for each column. */
export interface Listed {
  readonly layer: Layer;
  readonly value: (field: Field) => Sql;
}

/** Each set of values that rows have in these columns, once, with the lowest `start` among its rows. */
function distinct({ graph, setting }: Planner, name: string, rows: Listed, listed: readonly Field[], start?: Sql) {
  const [marker, references] = [
    graph.column(`${name}_found`),
    new Map(listed.map((field) => [field, graph.column(`${name}_${field.name}`)])),
  ];
  const defs = [...references].map(([field, reference]) => ({
    name: reference.name,
    sql: comparable(rows.value(field), field),
  }));
  const layer = graph.layer(name, {
    kind: 'group',
    input: rows.layer,
    by: defs
      .flatMap(({ sql }, index) => keysFor(setting, sql, listed[index]?.type))
      .filter(({ kind }) => kind !== 'literal'),
    defs: [...defs, { name: marker.name, sql: start ? form('min($1)', start) : TRUE }],
  });
  return { layer, marker, value: (field: Field): Sql => present(references.get(field)) };
}

/** The current rows whose match by key among these rows is `isNull` or `notNull`. */
export function storedWhere(planner: Planner, kept: Kept, rows: Listed, match: (marker: Sql) => Sql): Listed {
  const { graph } = planner;
  const { key } = kept.target;
  const stored = currentLayer(planner, kept);
  const sent = distinct(planner, 'sent', rows, key);
  const paired = graph.layer('stored_and_sent', {
    kind: 'join',
    input: stored.layer,
    other: sent.layer,
    type: 'left',
    on: equal(key, stored.value, sent.value),
  });
  const layer = graph.layer('staying', { kind: 'extend', input: paired, defs: [], where: match(sent.marker) });
  return { layer, value: stored.value };
}

/** A `unique` list must hold against the stored rows that this load leaves as they are, too. */
function withStoredRepeats(planner: Planner, rows: Rows, kept: Kept, fields: readonly Field[]): Rows {
  const { target, keeping } = kept;
  const incoming = (field: Field) => fieldValue(rows, field).sql;
  const staying = storedWhere(planner, kept, { layer: rows.layer, value: incoming }, isNull);
  // In a `dual_history` a value is taken from the start of its version on.
  const effective = keeping.effective && incoming(keeping.effective.field);
  const taken = distinct(
    planner,
    'taken',
    staying,
    fields,
    effective && staying.value(present(target.timeline).valid.from),
  );
  const layer = planner.graph.layer('find_taken', {
    kind: 'join',
    input: rows.layer,
    other: taken.layer,
    type: 'left',
    on: equal(fields, incoming, taken.value),
  });
  return duplicate(
    { ...rows, layer },
    fields,
    `A stored row with another key has the same ${fields.map(({ name }) => name).join(', ')}.`,
    and(effective ? op('>=', effective, taken.marker) : notNull(taken.marker), noDeletion(rows, target)),
  );
}

/** The `unique` lists beyond the key, in the columns that are stored. Only a hash still tells masked values apart. */
export function storedUniques({ unique, key, outputs }: CheckedTarget): Field[][] {
  const stored = (field: Field) => {
    const masked = outputs.find((output) => output.field === field)?.masked;
    return masked ? (masked.mask === 'hash' ? [masked.field] : []) : [field];
  };
  return unique
    .filter((fields) => fields.every((field) => stored(field).length > 0))
    .map((fields) => fields.flatMap(stored))
    .filter((fields) => !key.every((field) => fields.includes(field)));
}

/** Adds the faults that a row has against what is stored. */
export function withConflicts(planner: Planner, rows: Rows, kept: Kept): Rows {
  const { target, keeping, found } = kept;
  if (!found) return rows;
  return (keeping.feed === 'full' ? [] : storedUniques(target)).reduce(
    (so, fields) => withStoredRepeats(planner, so, kept, fields),
    target.load === 'append' ? withReplays(planner, rows, kept) : rows,
  );
}
