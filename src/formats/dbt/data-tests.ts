import type { CheckedTarget, ParentCheck } from '../../check/checked.ts';
import { isStored } from '../../check/inputs.ts';
import { present } from '../../model/errors.ts';
import type { Mask } from '../../model/project.ts';
import { mayHoldUnknownCodes } from '../../plan/codes.ts';
import { isMember } from '../../plan/member.ts';
import { needsSecret } from '../../plan/secret.ts';
import { comparable } from '../../plan/work.ts';
import type { Field } from '../../rule/expr.ts';
import { matchingOf } from '../../rule/meaning/code-set.ts';
import { isCode } from '../../rule/meaning/code-sql.ts';
import { and, column, isNull, not, select, TRUE, unless } from '../../sql/build.ts';
import { isBareName } from '../../sql/keywords.ts';
import type { Printer } from '../../sql/print.ts';
import type { Sql } from '../../sql/tree.ts';
import { asValue } from './jinja.ts';
import type { Names } from './names.ts';

/** A test as schema.yml has it, and the column that it goes under, if any. */
export interface DataTest {
  readonly column?: string;
  readonly test: string | object;
}

/** dbt renders a tested column's name twice, and does not escape its quotes. */
export const isPlainName = (name: string): boolean => /^[\p{L}\p{N}_ .-]+$/u.test(name);

const stored = ({ name }: Field) => column(name);
const compared = (field: Field) => comparable(stored(field), field);
const isExact = ({ type, traits }: Field) => !(traits.ignoreCase && type.kind === 'text');
const maskOf = ({ outputs }: CheckedTarget, { name }: Field): Mask =>
  outputs.find(({ field }) => field.name === name)?.masked?.mask ?? 'keep';

/** Tests that hold after every correct load. What only `warn`, or the rows of an earlier mapping, can break is a warning. */
export function dataTests(target: CheckedTarget, names: Names, printer: Printer): DataTest[] {
  // A test's session has no secret, and would judge rows of an inline target that no load reads.
  if (target.load === 'inline' || (target.load === 'view' && needsSecret(target))) return [];
  const { keeping, timeline } = target;
  const tests = new Map<string, DataTest>();
  const print = (sql: Sql) => printer.statement(select([sql])).slice('select '.length);
  const real = unless(isMember(target, stored));
  const complete = target.inferredInto && keeping ? and(real, unless(column('is_inferred'))) : real;

  /** Adds dbt's own test where that says the same, and else Mapwright's. */
  function add(
    subject: readonly Field[],
    among: Sql,
    warns: boolean,
    [kind, native]: readonly [kind: string, native: object | false],
    [macro, own]: readonly [macro: string, own: object],
  ): void {
    const [first, second] = subject;
    const where = among === TRUE ? undefined : print(among);
    // `where` passes through a Jinja constant with no escapes.
    const isNative = native && first && !second && isPlainName(first.name) && /^[\w ().=-]*$/.test(where ?? '');
    const config = { ...(isNative && where && { where }), ...(warns && { severity: 'warn' }) };
    const given = isNative ? native : { ...own, ...(where && { among: asValue(where) }) };
    const about = subject.map(({ name }) => (isBareName(name) ? name : name.replace(/\W+/g, '_'))).join('_');
    const body = {
      ...(!isNative && { name: `${kind}_${names.of(target)}_${about.slice(0, 60)}_${tests.size + 1}` }),
      ...(Object.keys(given).length > 0 && { arguments: given }),
      ...(Object.keys(config).length > 0 && { config }),
    };
    const key = JSON.stringify([kind, subject.map(({ name }) => name), isNative || where, given]);
    const test = Object.keys(body).length > 0 ? { [isNative ? kind : macro]: body } : kind;
    if (!tests.has(key)) tests.set(key, isNative ? { column: first.name, test } : { test });
  }
  const argument = (sql: Sql) => asValue(print(sql));
  const never = (condition: Sql) => ['mapwright_never', { condition: argument(condition) }] as const;
  const notNull = (field: Field, among: Sql, warns = false) =>
    add([field], among, warns, ['not_null', {}], never(isNull(stored(field))));
  function unique(fields: readonly Field[], among: Sql, warns = false): void {
    if (fields.length === 0 || fields.some((field) => !['keep', 'hash'].includes(maskOf(target, field)))) return;
    const columns = fields.map((field) => argument(compared(field)));
    add(fields, among, warns, ['unique', fields.every(isExact) && {}], ['mapwright_unique', { columns }]);
  }

  const current = timeline && column('is_current');
  if (timeline) unique([...target.key, timeline.valid.from], real);
  unique(target.key, current ?? real);
  const inKey = ({ name }: Field) => target.key.some((field) => field.name === name);
  for (const fields of target.unique)
    if (fields.length !== target.key.length || !fields.every(inKey))
      unique(fields, and(current ?? TRUE, complete), keeping !== undefined);
  for (const { field, of } of keeping?.surrogates ?? []) {
    notNull(field, TRUE);
    unique([field], of === 'entity' && current ? current : TRUE);
  }

  for (const { field, required } of target.outputs) {
    const mask = maskOf(target, field);
    if (required && mask !== 'null')
      notNull(field, inKey(field) ? real : complete, keeping !== undefined && !inKey(field));
    const { codes } = field.traits;
    if (!codes || mask !== 'keep') continue;
    const matching = matchingOf(field);
    const values = codes.spelt(matching);
    // dbt puts each value between quotes as it is.
    const native = matching !== 'folded' && values.every((value) => /^[^'\\{}(\p{Cc}]+$/u.test(value));
    add(
      [field],
      complete,
      keeping !== undefined || mayHoldUnknownCodes(target),
      ['accepted_values', native && { values, ...(matching === 'integer' && { quote: false }) }],
      never(not(isCode(codes, stored(field), matching))),
    );
  }

  function relationship({ relationship: { fields, onError }, parent = target, parentFields }: ParentCheck): void {
    // A source's values have their types only once a load has read them.
    if (!isStored(parent) || (parent.load === 'view' && needsSecret(parent))) return;
    const pairs = fields.map((field, at) => [field, present(parentFields[at])] as const);
    const masks = pairs.map(([own, theirs]) => `${maskOf(target, own)} ${maskOf(parent, theirs)}`);
    if (masks.some((both) => both !== 'keep keep' && both !== 'hash hash')) return;
    const sides = (side: 0 | 1) =>
      pairs.map((pair) => argument(compared({ ...pair[side], traits: { ignoreCase: !pair.every(isExact) } })));
    const to = names.call(parent);
    const native = pairs.flat().every(isExact) && parentFields.every(({ name }) => isBareName(name));
    add(
      fields,
      complete,
      keeping !== undefined || (onError ?? target.onError ?? target.projectOnError) === 'warn' || parent === target,
      ['relationships', native && { to, field: parentFields[0]?.name }],
      ['mapwright_relationships', { columns: sides(0), to, fields: sides(1) }],
    );
  }
  target.parents.forEach(relationship);
  return [...tests.values()];
}
