import type { CheckedDataset, CheckedTarget, ParentCheck } from '../check/checked.ts';
import { present } from '../model/errors.ts';
import type { Field } from '../rule/expr.ts';
import { and, compare, isNull, notNull, TRUE, unless } from '../sql/build.ts';
import type { Sql } from '../sql/tree.ts';
import type { Fault } from './faults.ts';
import { currentLayer } from './loads/conflicts.ts';
import { keptBy } from './loads/kept.ts';
import { shown } from './lower.ts';
import { memberValue } from './member.ts';
import type { Layer } from './query/layer.ts';
import { fieldValue, type Planner, type Rows } from './rows.ts';
import { soundRows } from './sound-rows.ts';
import { comparable, keysFor } from './work.ts';

interface Parents {
  readonly layer: Layer;
  readonly value: (field: Field) => Sql;
}

/** A target that is its own parent keeps the rows that a feed of changes does not repeat. */
function storedParents(planner: Planner, target: CheckedTarget, { parent, parentFields }: ParentCheck): Parents[] {
  if (parent || target.keeping?.feed !== 'changes' || planner.mode === 'query') return [];
  const kept = keptBy(target, planner.setting);
  const isMasked = ({ name }: Field) => target.outputs.some(({ field, masked }) => masked && field.name === name);
  return kept.found && !parentFields.some(isMasked) ? [currentLayer(planner, kept)] : [];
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
  const read = parent ? planner.read(planner, parent, 'parent_') : rows;
  const theirs = parent?.kind === 'source' ? read : soundRows(planner, read, parent?.columns ?? target.mapped);
  const blind = (index: number) => ({
    type: present(fields[index]).type,
    traits: { ignoreCase: fields[index]?.traits.ignoreCase || parentFields[index]?.traits.ignoreCase },
  });
  // A parent that hashes its key is found by the hash.
  const stored = (field: Field, index: number) =>
    parent?.kind === 'target' &&
    parent.outputs.some(({ masked }) => masked?.mask === 'hash' && masked.field === parentFields[index])
      ? (target.outputs.find((output) => output.field === field)?.masked?.field ?? field)
      : field;
  const own = fields.map((field, index) => fieldValue(rows, stored(field, index)).sql);
  const compared = (values: readonly Sql[]) => values.map((sql, index) => comparable(sql, blind(index)));
  const equals = (values: readonly Sql[]) =>
    and(...compared(own).map((sql, index) => compare('=', blind(index).type, sql, present(values[index]))));

  let { layer } = rows;
  function isMissingFrom({ layer: input, value }: Parents): Sql {
    const by = compared(parentFields.map(value));
    const [marker, keys] = [
      graph.column('parent_found'),
      parentFields.map((field) => graph.column(`parent_${field.name}_key`)),
    ];
    const other = graph.layer(`keys_of_${parentName}`, {
      kind: 'group',
      input,
      by: by
        .flatMap((sql, index) => keysFor(planner.setting, sql, fields[index]?.type))
        .filter(({ kind }) => kind !== 'literal'),
      defs: [{ name: marker.name, sql: TRUE }, ...keys.map(({ name }, index) => ({ name, sql: present(by[index]) }))],
    });
    layer = graph.layer(`find_${parentName}`, { kind: 'join', input: layer, other, type: 'left', on: equals(keys) });
    return isNull(marker);
  }
  const missing = [
    { layer: theirs.layer, value: (field: Field) => fieldValue(theirs, field).sql },
    ...storedParents(planner, target, check),
  ].map(isMissingFrom);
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
  const when = and(...missing, ...own.map(notNull), member ? unless(equals(compared(member))) : TRUE, stays);
  const fault: Fault = { site, when, policy };
  return { ...rows, layer, pending: [...rows.pending, fault] };
}
