import { nameKey } from '../model/names.ts';
import type { Column, Source } from '../model/project.ts';
import { type Expr, type Field, operandsOf } from '../rule/expr.ts';
import type { CheckedDataset } from './checked.ts';

type Levels = Field['pii'];

export const anyLevels = (all: readonly Levels[]): Levels => {
  const levels = new Set(all.flatMap((each) => each ?? []));
  return levels.size > 0 ? [...levels] : undefined;
};

/** The levels of the personal values that a rule's value is made from. A count, or a place in an order, holds none. */
export function levelsOf(rule: Expr): Levels {
  if (rule.kind === 'field') return rule.field.pii;
  if (rule.kind === 'gather') return rule.builtin.name === 'count' ? undefined : anyLevels(rule.args.map(levelsOf));
  let levels: Levels;
  for (const operand of operandsOf(rule)) {
    const more = levelsOf(operand);
    if (more) levels = anyLevels([levels, more]);
  }
  return levels;
}

export function declaredLevels({ pii }: Column, inherited: Levels): Levels {
  if (!pii) return inherited;
  return /^(?:none|no|false)$/i.test(pii.value) ? undefined : [pii.value];
}

/**
 * What a column of a `sql` source inherits. Its SQL is not read, so a column takes the level of an input of its name,
 * and the levels of all personal inputs that the SQL names in any other way.
 */
export function levelsThroughSql(
  { sql, columns }: Source,
  reads: readonly CheckedDataset[],
): (column: Column) => Levels {
  const personal = reads.flatMap((dataset) => dataset.columns.filter(({ pii }) => pii));
  const written = Object.values(sql ?? {})
    .map(({ value }) => value.toLowerCase())
    .join('\n');
  const mentions = ({ name }: Field) => written.split(name.toLowerCase()).length - 1;
  const passed = (field: Field) => columns.some(({ name }) => nameKey(name.value) === nameKey(field.name));
  // Beside a star, even the first mention is more than passing the column on.
  const hasStar = /(?:select|distinct|all|[,.])\s*\*/.test(written);
  const mixed = personal.filter((field) => mentions(field) > (passed(field) && !hasStar ? 1 : 0));
  return ({ name }) =>
    anyLevels(
      [...personal.filter((field) => nameKey(field.name) === nameKey(name.value)), ...mixed].map(({ pii }) => pii),
    );
}
