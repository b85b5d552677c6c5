import type { CheckedTarget } from '../check/checked.ts';
import type { Field } from '../rule/expr.ts';
import { anyIn, column, derived, isIn, text } from '../sql/build.ts';
import type { Dialect } from '../sql/dialect.ts';
import type { Query, Statement, TableLayout } from '../sql/tree.ts';
import type { Gate } from './loads/strategy.ts';

/** The name of the folder for NULL. */
const nullFolder = '__HIVE_DEFAULT_PARTITION__';

const namesOf = (fields: readonly Field[]) => fields.map(({ name }) => name);

/** The primary index is the one that was asked for, or else the key. */
export function layoutOf({ indexes, primaryIndex, key }: CheckedTarget): TableLayout {
  const lists = indexes.map(namesOf);
  const [primary = [], ...others] = primaryIndex ? lists : [namesOf(key), ...lists];
  const spelt = (list: readonly string[]) => JSON.stringify(list.toSorted());
  const secondary = new Map(others.map((list) => [spelt(list), list]));
  secondary.delete(spelt(primary));
  return { primary, unique: primaryIndex === 'unique', secondary: [...secondary.values()] };
}

function hasColumn(query: Query, name: string): boolean {
  if (query.kind === 'union') return query.parts.some((part) => hasColumn(part, name));
  if (query.columns.some(({ as }) => as === name)) return true;
  return query.star === true && query.from?.kind === 'query' && hasColumn(query.from.query, name);
}

/** Spreads a temporary table of a target's rows by their key, by which it is joined. */
export function spreadByKey({ key, columns }: CheckedTarget, { can }: Dialect, statement: Statement): Statement {
  if (!can.spreadsRows || statement.kind !== 'create table as') return statement;
  const primary = key.every(({ name }) => hasColumn(statement.query, name)) ? namesOf(key) : [];
  const texts = statement.texts ?? namesOf(columns.filter(({ type }) => type.kind === 'text'));
  return { ...statement, texts, layout: { primary, unique: false, secondary: [] } };
}

/** Statistics for a table that has just been filled. Where rows are spread, they are taken on the indexes. */
export function statisticsOf({ can }: Dialect, made: Statement): Statement[] {
  if (made.kind !== 'create table as' && made.kind !== 'create table') return [];
  if (!can.spreadsRows) return [{ kind: 'analyze', table: made.table }];
  const columns = [made.layout?.primary ?? [], ...(made.layout?.secondary ?? [])].filter(({ length }) => length > 0);
  return columns.length > 0 ? [{ kind: 'analyze', table: made.table, columns }] : [];
}

/** Delta reads an empty text in a partition column back as NULL. */
export function partitionGates({ files, mapped, load }: CheckedTarget, { can }: Dialect, rows: Query): Gate[] {
  if (can.transactions || load === 'view') return [];
  return mapped
    .filter(({ name, type }) => type.kind === 'text' && files?.partitionBy.includes(name))
    .map(({ name }) => ({
      when: anyIn(derived(rows, 'loaded'), isIn(column(name), [text(''), text(nullFolder)])),
      message: `\`${name}\` is in \`partition_by\` and has an empty text, which Delta would turn into NULL.`,
      hint: `Use \`cluster_by\`, or write the rule as nullif(…, '').`,
    }));
}
