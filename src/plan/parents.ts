import type { CheckedDataset, CheckedTarget, ParentCheck } from '../check/checked.ts';
import { present } from '../model/errors.ts';
import type { Field } from '../rule/expr.ts';
import { and, anyIn, compare, derived, isNull, noneIn, notNull, TRUE, unless } from '../sql/build.ts';
import type { Query, Sql } from '../sql/tree.ts';
import type { Fault } from './faults.ts';
import type { Judged } from './judge.ts';
import { currentLayer, type Listed, storedBeside } from './loads/conflicts.ts';
import { keptBy, of, storedRows } from './loads/kept.ts';
import type { Gate } from './loads/strategy.ts';
import { shown } from './lower.ts';
import { masked } from './masks.ts';
import { memberValue } from './member.ts';
import { chargeRepeats } from './repeats.ts';
import { fieldValue, type Planner, type Rows } from './rows.ts';
import { soundRows } from './sound-rows.ts';
import { comparable, keysFor, Work } from './work.ts';

/** A value of a reference, in the form in which it meets its parent. */
type Sought = Pick<Field, 'type' | 'traits'> & { readonly sql: Sql };

const blindAsEither = (own: Field, other: Field): Omit<Sought, 'sql'> => ({
  type: own.type,
  traits: { ignoreCase: own.traits.ignoreCase || other.traits.ignoreCase },
});

const maskOf = ({ outputs }: CheckedTarget, field: Field) => outputs.find((output) => output.field === field)?.masked;

/** Only a hash still tells masked values apart. */
const canBeFound = (target: CheckedTarget, field: Field) => (maskOf(target, field)?.mask ?? 'hash') === 'hash';

/** The rows that a target which is its own parent brings, as far as their fate is known. */
function ownParents(planner: Planner, rows: Rows, target: CheckedTarget, stays: Sql): Rows {
  const counted = planner.mode === 'trusting' ? rows : chargeRepeats(planner, rows);
  return new Work(planner, soundRows(planner, counted, target.mapped)).done('parents', stays);
}

/** It also keeps the rows that a feed of changes does not repeat, but for those that the feed deletes. */
function storedParents(
  planner: Planner,
  rows: Rows,
  target: CheckedTarget,
  check: ParentCheck,
  stays: Sql,
): Listed | undefined {
  if (check.parent || target.keeping?.feed !== 'changes' || planner.mode === 'query') return undefined;
  const kept = keptBy(target, planner.setting);
  if (!kept.found || !check.parentFields.every((field) => canBeFound(target, field))) return undefined;
  if (stays === TRUE || target.load === 'dual_history') return currentLayer(planner, kept);
  const { layer } = new Work(planner, rows).done('deleted', unless(stays));
  return storedBeside(planner, kept, { layer, value: (field) => fieldValue(rows, field).sql });
}

/** What the unknown member has in these columns. It is stored, but not among the rows that are read. */
function memberValues(parent: CheckedDataset, fields: readonly Field[]): Sql[] | undefined {
  return parent.kind === 'target' && fields.every((field) => parent.unknownMember?.has(field))
    ? fields.map((field) => memberValue(parent, field))
    : undefined;
}

/** Looks up each row that `stays`. Only its being there matters, so a parent that repeats does no harm. */
export function checkParent(planner: Planner, rows: Rows, target: CheckedTarget, check: ParentCheck, stays: Sql): Rows {
  const { relationship, parent, parentFields } = check;
  const { graph } = planner;
  const { fields, onError: policy } = relationship;
  const parentName = relationship.parent.name.value;
  const read = parent
    ? planner.read({ ...planner, joined: false }, parent, 'parent_')
    : ownParents(planner, rows, target, stays);
  const theirs = parent?.kind === 'target' ? soundRows(planner, read, parent.columns) : read;
  const blind = (index: number) => blindAsEither(present(fields[index]), present(parentFields[index]));
  // A parent that hashes its key is found by the hash.
  const stored = (field: Field, index: number) =>
    parent?.kind === 'target' &&
    parent.outputs.some(({ masked }) => masked?.mask === 'hash' && masked.field === parentFields[index])
      ? (maskOf(target, field)?.field ?? field)
      : field;
  const own = fields.map((field, index) => fieldValue(rows, stored(field, index)).sql);
  const clear = own.map((sql, index): Sought => ({ sql, ...blind(index) }));
  const compared = (values: readonly Sql[], sought: readonly Sought[]) =>
    values.map((sql, index) => comparable(sql, present(sought[index])));
  const equals = (values: readonly Sql[], sought: readonly Sought[]) =>
    and(...sought.map((each, index) => compare('=', each.type, comparable(each.sql, each), present(values[index]))));

  let { layer } = rows;
  function isMissingFrom({ layer: input, value }: Listed, sought: readonly Sought[]): Sql {
    const by = compared(parentFields.map(value), sought);
    const [marker, keys] = [
      graph.column('parent_found'),
      parentFields.map((field) => graph.column(`parent_${field.name}_key`)),
    ];
    const other = graph.layer(`keys_of_${parentName}`, {
      kind: 'group',
      input,
      by: by
        .flatMap((sql, index) => keysFor(planner.setting, sql, sought[index]?.type))
        .filter(({ kind }) => kind !== 'literal'),
      defs: [{ name: marker.name, sql: TRUE }, ...keys.map(({ name }, index) => ({ name, sql: present(by[index]) }))],
    });
    layer = graph.layer(`find_${parentName}`, {
      kind: 'join',
      input: layer,
      other,
      type: 'left',
      on: equals(keys, sought),
    });
    return isNull(marker);
  }
  const asStored = (value: Sought, index: number): Sought => {
    const field = present(parentFields[index]);
    const hash = maskOf(target, field)?.field;
    return hash ? { ...hash, sql: masked('hash', value.sql, { ...field, type: value.type }, planner.mode) } : value;
  };
  const earlier = storedParents(planner, rows, target, check, stays);
  const missing = [
    isMissingFrom({ layer: theirs.layer, value: (field) => fieldValue(theirs, field).sql }, clear),
    earlier ? isMissingFrom(earlier, clear.map(asStored)) : TRUE,
  ];
  const member = memberValues(parent ?? target, parentFields);

  const site = {
    code: 'no_match',
    column: fields.map(({ name }) => name).join(', '),
    message: `No row of ${parentName} matches.`,
    value: shown(
      fields.map((field) => fieldValue(rows, field).sql),
      fields.map(({ type }) => type),
    ),
  } as const;
  const when = and(
    ...missing,
    ...own.map(notNull),
    member ? unless(equals(compared(member, clear), clear)) : TRUE,
    stays,
  );
  const fault: Fault = { site, when, policy };
  return { ...rows, layer, pending: [...rows.pending, fault] };
}

/**
 * A row is quarantined if its parent is faulty, which leaves the rows below it with none. A hierarchy may have any
 * depth, so those are found only once every row is judged, and block.
 */
export function orphanGates(target: CheckedTarget, planner: Planner, { segment }: Judged, rows: Query): Gate[] {
  if (!segment.verdict) return [];
  const kept = target.keeping && keptBy(target, planner.setting);
  return target.parents.flatMap(({ parent, parentFields, relationship: { fields, onError } }) => {
    const pairs = fields.map((field, index) => [field, present(parentFields[index])] as const);
    const storedAlike = pairs.every(
      ([own, other]) => canBeFound(target, own) && maskOf(target, own)?.mask === maskOf(target, other)?.mask,
    );
    if (parent || !storedAlike || (onError ?? planner.policy) === 'warn') return [];
    const refersTo = (value: (field: Field) => Sql) =>
      and(
        ...pairs.map(([own, other]) => {
          const blind = maskOf(target, own)?.field ?? blindAsEither(own, other);
          return compare('=', blind.type, comparable(of('child')(own), blind), comparable(value(other), blind));
        }),
      );
    const member = memberValues(target, parentFields);
    const parents = [rows, ...(kept?.found ? [storedRows(kept, kept.columns, TRUE)] : [])];
    const isOrphan = and(
      ...fields.map((field) => notNull(of('child')(field))),
      member ? unless(refersTo((field) => memberValue(target, field))) : TRUE,
      ...parents.map((each) => noneIn(derived(each, 'parent'), refersTo(of('parent')))),
    );
    return {
      when: anyIn(derived(rows, 'child'), isOrphan),
      message: `The ${fields.map(({ name }) => name).join(', ')} of a row refers to a row that is quarantined.`,
      hint: 'Mend the quarantined rows, and run again. To load rows with no parent, set `on_error: warn` on the column.',
    };
  });
}
