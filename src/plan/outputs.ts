import type { CheckedTarget, Definition } from '../check/checked.ts';
import type { Expr, Field } from '../rule/expr.ts';
import { or, TRUE, unless } from '../sql/build.ts';
import type { Dialect } from '../sql/dialect.ts';
import type { Sql } from '../sql/tree.ts';
import { addColumnChecks, checkFaults, finalValue, uniqueOver } from './constraints.ts';
import { deciding, type Fault, only, rejectedBy, withPolicy } from './faults.ts';
import { addMasks } from './masks.ts';
import { checkParent } from './parents.ts';
import { fieldValue, noDeletion, type Planner, type Rows } from './rows.ts';
import { Work } from './work.ts';

/** Computes a value that says what a row does to its target, and gives its faults. */
function decidingFaults(work: Work, { field, rule }: Definition, required: boolean): readonly Fault[] {
  const value = finalValue(work, field.name, field, work.lower(rule, field.name), {
    required,
    default: undefined,
    checks: [],
    onError: undefined,
  });
  work.values.set(field, value);
  return deciding(value.faults);
}

/** Where `text` without a length has one all the same, a longer value is a fault, since the engine would cut it. */
function withinRoom(
  { longest }: Dialect,
  { load }: CheckedTarget,
  { field, rule, masked }: CheckedTarget['outputs'][number],
): Expr {
  const isOpen = field.type.kind === 'text' && field.type.length === undefined;
  if (!longest?.plainText || !isOpen || masked || load === 'inline' || load === 'view') return rule;
  return {
    kind: 'convert',
    traits: rule.traits,
    type: { kind: 'text', length: longest.plainText },
    args: [rule],
    spelling: {},
  };
}

/** Frees deletions of their incidental charges. A dropped row that was here only for those goes. */
function sparingDeletions(planner: Planner, rows: Rows, stays: Sql): Rows {
  if (stays === TRUE || !rows.charges.some(({ incidental }) => incidental)) return rows;
  const charges = rows.charges.flatMap((charge) => (charge.incidental ? only(stays, [charge]) : charge));
  return new Work(planner, { ...rows, charges }).done('deletions', or(unless(rows.aside), rejectedBy(charges)));
}

/** Computes a target's columns. Their faults still travel with them; those of whole rows are pending. */
export function withOutputs(planner: Planner, rows: Rows, target: CheckedTarget): Rows {
  const { outputs, onError } = target;
  const keyNames = target.key.map(({ name }) => name);
  const inKey = ({ name }: Field) => keyNames.includes(name);
  const work = new Work(planner, rows);
  for (const output of outputs) {
    const [{ field }, rule] = [output, withinRoom(planner.setting.dialect, target, output)];
    const value = finalValue(work, field.name, field, work.lower(rule, field.name), output);
    work.values.set(field, inKey(field) && output.required ? { ...value, faults: deciding(value.faults) } : value);
  }
  addColumnChecks(work, outputs);
  const { effective, deleted } = target.keeping ?? {};
  const placing = [effective, deleted].flatMap((definition) =>
    definition ? decidingFaults(work, definition, definition === effective) : [],
  );
  // A deletion says which key and when. Its other columns are not stored, and so not judged.
  const stays = noDeletion(work, target);
  for (const { field } of deleted ? outputs.filter((output) => !inKey(output.field)) : []) {
    work.values.set(field, { ...fieldValue(work, field), faults: only(stays, fieldValue(work, field).faults) });
  }
  const pending = [
    ...placing,
    ...only(stays, [...rows.pending, ...target.rowChecks.flatMap((check) => checkFaults(work, check))]),
  ];
  const policyOf = (fields: readonly Field[]) =>
    outputs.find((output) => output.onError && fields.includes(output.field))?.onError;
  const ownUniques = target.unique.map((fields) => ({
    ...uniqueOver(work, fields, false, policyOf(fields)),
    among: fields.filter(inKey).length === keyNames.length ? TRUE : stays,
  }));
  // In a `dual_history` a key has a row for each moment.
  const uniques = [...rows.uniques, ...ownUniques].map((unique) =>
    effective ? { ...unique, keys: [...unique.keys, fieldValue(work, effective.field).sql] } : unique,
  );
  if (target.load === 'inline') {
    for (const { field } of outputs)
      work.values.set(field, {
        ...fieldValue(work, field),
        faults: withPolicy(fieldValue(work, field).faults, onError),
      });
  }
  addMasks(work, target, planner.mode);
  // A row that lacks another parent is none itself, so references to the target's own rows come last.
  const parents = target.parents.toSorted((a, b) => Number(!a.parent) - Number(!b.parent));
  const made = parents.reduce((so, parent) => checkParent(planner, so, target, parent, stays), {
    ...sparingDeletions(planner, work.done('output'), stays),
    pending,
    uniques,
  } as Rows);
  return {
    ...made,
    pending: withPolicy(made.pending, onError),
    uniques: made.uniques.map((unique) => ({ ...unique, policy: unique.policy ?? onError })),
  };
}
