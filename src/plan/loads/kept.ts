import type { CheckedTarget, Keeping } from '../../check/checked.ts';
import { present } from '../../model/errors.ts';
import { beside } from '../../model/placement.ts';
import type { StoredColumn, StoredTable, TableName } from '../../model/stored.ts';
import { typeName, types } from '../../model/type.ts';
import type { Field } from '../../rule/expr.ts';
import {
  and,
  anyIn,
  cast,
  column,
  compare,
  form,
  inBoth,
  literal,
  or,
  select,
  TRUE,
  table as tableFrom,
} from '../../sql/build.ts';
import { differ as differInTeradata } from '../../sql/teradata/expression-forms.ts';
import type { ColumnDefinition, Form, From, Output, Select, Sql, Statement } from '../../sql/tree.ts';
import { ours } from '../ownership.ts';
import type { Setting } from '../setting.ts';
import { comparable, keysFor } from '../work.ts';

/** The table in which a target keeps its rows, as the model wants it and as it is found. */
export interface Kept {
  readonly target: CheckedTarget;
  readonly keeping: Keeping;
  readonly setting: Setting;
  readonly table: TableName;
  readonly columns: readonly ColumnDefinition[];
  readonly found: StoredTable | undefined;
  /** A column of the model as it is found, or undefined if it is new. */
  readonly foundAs: (name: string) => StoredColumn | undefined;
}

export const [recordedSuffix, deletedSuffix] = ['__recorded', '__deleted'];

export const recordedColumns: readonly ColumnDefinition[] = ['recorded_from', 'recorded_to'].map((name) => ({
  name,
  type: types.timestamptz,
}));

/** The table that holds a target's rows. */
export function tableOf({ name, load }: CheckedTarget, { place }: Pick<Setting, 'place'>): TableName {
  return load === 'dual_history' ? beside(place(name), recordedSuffix) : place(name);
}

export function keptBy(target: CheckedTarget, setting: Setting): Kept {
  const dual = target.load === 'dual_history';
  const table = tableOf(target, setting);
  const found = ours(setting.found(table));
  const byName = new Map(found?.columns.map((stored) => [stored.name.toLowerCase(), stored]));
  return {
    target,
    keeping: present(target.keeping),
    setting,
    table,
    columns: dual ? [...target.columns, ...recordedColumns] : target.columns,
    found,
    foundAs: (name) => byName.get(name.toLowerCase()),
  };
}

/** The columns that a mapping no longer has. They stay, unfilled. */
export function leftovers({ found, columns }: Kept): StoredColumn[] {
  const wanted = new Set(columns.map(({ name }) => name.toLowerCase()));
  return found?.columns.filter(({ name }) => !wanted.has(name.toLowerCase())) ?? [];
}

/** A stored value as the model sees it, before the table has been changed to match. */
export function storedValue({ foundAs }: Kept, { name, type }: ColumnDefinition): Sql {
  const stored = foundAs(name);
  if (!stored) return literal(null, type);
  return type.kind === 'text' || typeName(stored.type) === typeName(type)
    ? column(stored.name)
    : cast(column(stored.name), type);
}

/** The names of the columns that loads pass between their own statements. */
export const own = {
  found: '_mapwright_found',
  held: '_mapwright_held',
  deleted: '_mapwright_deleted',
  effective: '_mapwright_effective',
  since: '_mapwright_since',
  action: '_mapwright_action',
  absent: '_mapwright_absent',
} as const;

/** Some stored rows as the model sees them. There are none before the first load. */
export function storedRows(kept: Kept, columns: readonly ColumnDefinition[], where: Sql): Select {
  const outputs = [
    ...columns.map((each) => ({ sql: storedValue(kept, each), as: each.name })),
    { sql: TRUE, as: own.found },
  ];
  return kept.found ? select(outputs, { from: tableFrom(kept.table), where }) : select(outputs, { limit: 0 });
}

export const passed = (names: readonly { readonly name: string }[], from?: string): Required<Output>[] =>
  names.map(({ name }) => ({ sql: column(name, from), as: name }));

export type KeyColumn = Pick<Field, 'name' | 'type' | 'traits'>;

export const keyValues = (key: readonly KeyColumn[], from?: string): Sql[] =>
  key.map((field) => comparable(column(field.name, from), field));

/** The keys by which the rows of one key are grouped. */
export const keyGrouping = ({ target: { key }, setting }: Kept, values: readonly Sql[]): Sql[] =>
  values.flatMap((sql, index) => keysFor(setting, sql, key[index]?.type));

export function sameKey(key: readonly KeyColumn[], a: string, b: string): Sql {
  const others = keyValues(key, b);
  return and(
    ...keyValues(key, a).map((value, index) => compare('=', present(key[index]).type, value, present(others[index]))),
  );
}

const distinct = '$1 is distinct from $2';
const distinctText: Form = { ...inBoth(distinct), teradata: (a, b) => differInTeradata(a, b, types.text) };

/** Values are compared exactly, NULL included. */
export function differ(fields: readonly Field[], a: (field: Field) => Sql, b: (field: Field) => Sql): Sql {
  return or(
    ...fields.map((field) =>
      form(
        field.type.kind === 'text' ? distinctText : distinct,
        comparable(a(field), field),
        comparable(b(field), field),
      ),
    ),
  );
}

export const of =
  (from: string) =>
  ({ name }: { readonly name: string }): Sql =>
    column(name, from);

/** Without transactions, says that the changes which follow touch only the keys that `from` has. */
export function changing({ target, table, setting, columns }: Kept, from: From): Statement[] {
  if (setting.dialect.can.transactions) return [];
  const times = columns.filter(({ name }) => ['valid_from', 'deleted_at', 'recorded_from'].includes(name));
  const identity = [...target.key, ...(target.timeline ? times : [])].map(({ name }) => name);
  const among = anyIn(from, sameKey(target.key, present(from.as), 'stored'));
  return [{ kind: 'changing', table, columns, identity, among }];
}
