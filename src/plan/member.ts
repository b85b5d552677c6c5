import type { CheckedTarget } from '../check/checked.ts';
import type { TableName } from '../model/stored.ts';
import { constantOf, type Field } from '../rule/expr.ts';
import { and, column, FALSE, isNull, literal, noneIn, op, select, table } from '../sql/build.ts';
import type { Output, Sql, Statement } from '../sql/tree.ts';

export function memberValue({ unknownMember, inferredInto }: CheckedTarget, field: Field): Sql {
  if (inferredInto && field.name === 'is_inferred') return FALSE;
  return literal(constantOf(unknownMember?.get(field)) ?? null, field.type);
}

/** True for a row whose key is the unknown member's. */
export function hasMemberKey(target: CheckedTarget, value: (field: Field) => Sql): Sql {
  return and(
    ...target.key.map((field) =>
      target.unknownMember?.has(field) ? op('=', value(field), memberValue(target, field)) : isNull(value(field)),
    ),
  );
}

/** True for the stored row that stands for all that is unknown. In a history it is the version with no start. */
export function isMember(target: CheckedTarget, value: (field: Field) => Sql): Sql {
  if (!target.unknownMember) return FALSE;
  return target.timeline ? isNull(value(target.timeline.valid.from)) : hasMemberKey(target, value);
}

/** Adds the unknown member to a table that lacks it. `more` fills columns that are not the target's own. */
export function addMember(target: CheckedTarget, into: TableName, more: readonly Required<Output>[] = []): Statement[] {
  if (!target.unknownMember) return [];
  const outputs = [...target.columns.map((field) => ({ sql: memberValue(target, field), as: field.name })), ...more];
  const lacking = noneIn(
    table(into),
    isMember(target, ({ name }) => column(name)),
  );
  return [
    {
      kind: 'insert',
      table: into,
      columns: outputs.map(({ as }) => as),
      rows: select(outputs, { where: lacking }),
    },
  ];
}
