import type { CheckedDataset, CheckedTarget, ParentCheck } from '../check/checked.ts';
import { present } from '../model/errors.ts';
import type { Field } from '../rule/expr.ts';
import { and, anyIn, compare, derived, integer, isNull, noneIn, notNull, TRUE, unless } from '../sql/build.ts';
import type { Query, Sql } from '../sql/tree.ts';
import type { Fault } from './faults.ts';
import type { Judged } from './judge.ts';
import { currentLayer, type Listed, storedWhere } from './loads/conflicts.ts';
import { keptBy, of, storedRows } from './loads/kept.ts';
import type { Gate } from './loads/strategy.ts';
import { shown } from './lower.ts';
import { masked } from './masks.ts';
import { memberValue } from './member.ts';
import { emit } from './query/emit.ts';
import { chargeRepeats } from './repeats.ts';
import { fieldValue, type Planner, type Rows, rejectedIn } from './rows.ts';
import { soundRows } from './sound-rows.ts';
import { comparable, keysFor, Work } from './work.ts';

/** How far below a faulty row of a hierarchy the rows are quarantined with it. Each level costs a join. */
const quarantinedLevels = 8;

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

/** Its stored rows are parents too, even if their new values are quarantined, unless the feed deletes them. */
function storedParents(
  planner: Planner,
  rows: Rows,
  target: CheckedTarget,
  check: ParentCheck,
  stays: Sql,
): Listed | undefined {
  if (check.parent || !target.keeping || planner.mode === 'query') return undefined;
  const kept = keptBy(target, planner.setting);
  if (!kept.found || !check.parentFields.every((field) => canBeFound(target, field))) return undefined;
  const sent = (name: string, where: Sql): Listed => ({
    layer: new Work(planner, rows).done(name, where).layer,
    value: (field) => fieldValue(rows, field).sql,
  });
  if (target.keeping.feed === 'full') {
    // Only its key is sure to stay as it is stored.
    if (!check.parentFields.every((field) => target.key.some(({ name }) => name === field.name))) return undefined;
    return storedWhere(planner, kept, sent('staying', and(stays, unless(rows.aside))), notNull);
  }
  if (stays === TRUE || target.load === 'dual_history') return currentLayer(planner, kept);
  return storedWhere(planner, kept, sent('deleted', unless(stays)), isNull);
}

/** What the unknown member has in these columns. It is stored, but not among the rows that are read. */
function memberValues(parent: CheckedDataset, fields: readonly Field[]): Sql[] | undefined {
  return parent.kind === 'target' && fields.every((field) => parent.unknownMember?.has(field))
    ? fields.map((field) => memberValue(parent, field))
    : undefined;
}

/** Looks for each row's parent among `theirs` and the `earlier` ones. Only its being there matters, so it may repeat. */
function lookUp(
  planner: Planner,
  rows: Rows,
  target: CheckedTarget,
  check: ParentCheck,
  theirs: Rows,
  earlier?: Listed,
) {
  const { relationship, parent, parentFields } = check;
  const { graph } = planner;
  const { fields } = relationship;
  const parentName = relationship.parent.name.value;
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
  const missing = [
    isMissingFrom({ layer: theirs.layer, value: (field) => fieldValue(theirs, field).sql }, clear),
    earlier ? isMissingFrom(earlier, clear.map(asStored)) : TRUE,
  ];
  const member = memberValues(parent ?? target, parentFields);
  const isMissing = and(
    ...missing,
    ...own.map(notNull),
    member ? unless(equals(compared(member, clear), clear)) : TRUE,
  );
  return { layer, isMissing };
}

/** The rows that can be referred to. */
function parentsFor(
  planner: Planner,
  rows: Rows,
  target: CheckedTarget,
  check: ParentCheck,
  stays: Sql,
  earlier?: Listed,
): Rows {
  const { parent, relationship } = check;
  if (parent) {
    const read = planner.read({ ...planner, joined: false }, parent, 'parent_');
    return parent.kind === 'target' ? soundRows(planner, read, parent.columns) : read;
  }
  const own = ownParents(planner, rows, target, stays);
  if (planner.mode === 'trusting' || (relationship.onError ?? planner.policy) !== 'quarantine') return own;
  // The rounds of a second reference would each repeat those of the first, where an engine spells out named queries.
  if (check !== target.parents.find((each) => !each.parent)) return own;
  // Each round leaves out the rows whose parent the last one left out.
  let parents = own;
  for (let level = 1; level < quarantinedLevels; level++) {
    const { layer, isMissing } = lookUp(planner, own, target, check, parents, earlier);
    parents = new Work(planner, { ...own, layer }).done('with_parent', unless(isMissing));
  }
  return parents;
}

/** Faults the rows, among those where `stays` holds, whose reference finds no parent. */
export function checkParent(planner: Planner, rows: Rows, target: CheckedTarget, check: ParentCheck, stays: Sql): Rows {
  const { fields, onError: policy, parent } = check.relationship;
  const earlier = storedParents(planner, rows, target, check, stays);
  const theirs = parentsFor(planner, rows, target, check, stays, earlier);
  const { layer, isMissing } = lookUp(planner, rows, target, check, theirs, earlier);
  const site = {
    code: 'no_match',
    column: fields.map(({ name }) => name).join(', '),
    message: `No row of ${parent.name.value} matches.`,
    value: shown(
      fields.map((field) => fieldValue(rows, field).sql),
      fields.map(({ type }) => type),
    ),
  } as const;
  const fault: Fault = { site, when: and(isMissing, stays), policy };
  return { ...rows, layer, pending: [...rows.pending, fault] };
}

/** A hierarchy may be deeper than `quarantinedLevels`. The rows below are found once every row is judged, and block. */
export function orphanGates(target: CheckedTarget, planner: Planner, { segment }: Judged, rows: Query): Gate[] {
  if (!segment.verdict) return [];
  const kept = target.keeping && keptBy(target, planner.setting);
  return target.parents.flatMap(({ parent, parentFields, relationship: { fields, onError } }) => {
    const pairs = fields.map((field, index) => [field, present(parentFields[index])] as const);
    const storedAlike = pairs.every(
      ([own, other]) => canBeFound(target, own) && maskOf(target, own)?.mask === maskOf(target, other)?.mask,
    );
    if (parent || !storedAlike || (onError ?? planner.policy) === 'warn') return [];
    if (planner.mode === 'trusting') {
      // Only a guarded plan goes down the levels.
      planner.proofs.push(emit(segment.layer, [{ sql: integer(1) }], { where: rejectedIn(segment) }));
      return [];
    }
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
