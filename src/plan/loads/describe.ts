import { hash } from 'node:crypto';
import type { StoredTable, TableName } from '../../model/stored.ts';
import { typeName } from '../../model/type.ts';
import type { ColumnDefinition, ObjectKind, Statement } from '../../sql/tree.ts';
import { layoutOf } from '../layout.ts';
import { mark } from '../ownership.ts';
import type { Destination } from './strategy.ts';

const digest = (text: string) => hash('sha256', text).slice(0, 8);

const spelt = (columns: readonly ColumnDefinition[]) =>
  columns.map(({ name, type }) => `${name} ${typeName(type)}`).join('\n');

export const hasColumns = (found: StoredTable, columns: readonly ColumnDefinition[]): boolean =>
  spelt(found.columns) === spelt(columns);

/** A table's role with a digest of its columns, by which a script knows that it was made for the same mapping. */
export const shapedRole = (role: string, columns: readonly ColumnDefinition[]): string =>
  `${role}; shape ${digest(spelt(columns))}`;

/** Marks a target as ours, and gives it and its columns their descriptions. */
export function describe(
  object: ObjectKind,
  { target, table }: Pick<Destination, 'target' | 'table'>,
  role: string,
): Statement[] {
  const columns = target.columns.flatMap(({ name, description }): Statement[] =>
    description ? [{ kind: 'comment', object, table, column: name, text: description }] : [],
  );
  return [mark(object, table, role, target.definition.description), ...columns];
}

const indexPrefix = ({ name }: TableName) => name.replace(/\W/g, '').slice(0, 40);

/** Creates a target's table. Where rows are spread, its indexes are part of that. */
export function createTable(
  { target, table, setting }: Pick<Destination, 'target' | 'table' | 'setting'>,
  columns: readonly ColumnDefinition[],
): Statement {
  return { kind: 'create table', table, columns, ...(setting.dialect.can.spreadsRows && { layout: layoutOf(target) }) };
}

export function createIndexes({
  target,
  table,
  setting,
}: Pick<Destination, 'target' | 'table' | 'setting'>): Statement[] {
  if (!setting.dialect.can.transactions)
    return target.files ? [{ kind: 'file layout', table, files: target.files }] : [];
  return (setting.dialect.can.spreadsRows ? [] : target.indexes).map((fields) => {
    const columns = fields.map(({ name }) => name);
    // The digest keeps names apart that the engine would cut to the same length.
    const name = `${indexPrefix(table)}_${digest([table.name, ...columns].join('\n'))}_index`;
    return { kind: 'create index', table, name, columns };
  });
}

/** Drops the indexes that an earlier mapping asked for. Those of others are known by their names, and stay. */
export function dropStaleIndexes(destination: Destination): Statement[] {
  const { table, found } = destination;
  const wanted = createIndexes(destination).map((index) => index.kind === 'create index' && index.name);
  const ours = new RegExp(`^${indexPrefix(table)}_[0-9a-f]{8}_index$`);
  return (found?.indexes ?? [])
    .filter((name) => ours.test(name) && !wanted.includes(name))
    .map((name) => ({ kind: 'drop index', table, name }));
}

/** Statements that change what a table or view is, with the views on it and the grants kept. */
export function sparingDependents(
  { table, setting }: { readonly table: TableName; readonly setting: Pick<Destination['setting'], 'dialect'> },
  statements: readonly Statement[],
): Statement[] {
  if (!setting.dialect.dependents) return [...statements];
  return [
    { kind: 'dependents', action: 'detach', table },
    ...statements,
    { kind: 'dependents', action: 'reattach', table },
  ];
}
