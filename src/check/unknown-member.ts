import type { Text } from '../model/position.ts';
import type { Target } from '../model/project.ts';
import { isInteger, types } from '../model/type.ts';
import type { Expr, Field } from '../rule/expr.ts';
import { declaredConstant, listedFields } from './declarations.ts';
import { keepsRows } from './keeping.ts';
import type { DefinedOutputs } from './outputs.ts';
import type { Row } from './row.ts';

/** The constants of the unknown member, by column. Its other columns are NULL. */
export function checkUnknownMember(
  row: Row,
  target: Target,
  { outputs }: DefinedOutputs,
  key: readonly Field[],
): ReadonlyMap<Field, Expr> | undefined {
  const { report } = row.context;
  if (!target.unknownMember) return undefined;
  if (key.length === 0 && !target.key && !row.incomplete && !keepsRows(target.load))
    report('missing-key', target.name, '`unknown_member` needs a `key`, by which it is told from other rows.');
  const [surrogates, plain] = [true, false].map((wanted) =>
    outputs.filter(({ column }) => Boolean(column?.surrogate) === wanted).map(({ field }) => field),
  );
  const minusOne = (field: Field, at: Text) =>
    declaredConstant({ ...at, value: '-1' }, isInteger(field.type) ? field.type : types.bigint, report);
  const given = target.unknownMember.flatMap(({ name, value }) => {
    const [field] = listedFields([name], [...(plain ?? []), ...(surrogates ?? [])], row.incomplete, report);
    if (field && surrogates?.includes(field) && value.value !== '-1')
      report('invalid-value', value, "The unknown member's surrogates are -1.");
    return field ? [[field, declaredConstant(value, field.type, report)] as const] : [];
  });
  return new Map([...given, ...(surrogates ?? []).map((field) => [field, minusOne(field, target.name)] as const)]);
}
