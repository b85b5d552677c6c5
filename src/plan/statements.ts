import type { CheckedTarget } from '../check/checked.ts';
import { inputsOf, isStored } from '../check/inputs.ts';
import { present } from '../model/errors.ts';
import type { TableName } from '../model/stored.ts';
import { anyIn, column, derived, form, inBoth, op, select, subquery, text } from '../sql/build.ts';
import type { Dialect } from '../sql/dialect.ts';
import type { Form, Query, Select, Sql, Statement } from '../sql/tree.ts';
import type { Setting } from './setting.ts';

export const transaction = (action: 'begin' | 'commit' | 'rollback'): Statement => ({ kind: 'transaction', action });

export const createAs = (table: TableName, query: Query): Statement => ({ kind: 'create table as', table, query });

export const dropTable = (table: TableName): Statement => ({ kind: 'drop', object: 'table', table });

/** Drops the tables that these statements staged. */
export const dropStaged = (statements: readonly Statement[]): Statement[] =>
  statements.flatMap((each) => (each.kind === 'create table as' ? dropTable(each.table) : []));

/** Takes or releases the right to load a table, waiting for whoever has it. Nothing where one process has the warehouse. */
export function lock({ can }: Dialect, action: 'take' | 'release', { schema, name }: TableName): Statement[] {
  if (!can.locksNames) return [];
  const call = action === 'take' ? 'pg_advisory_lock' : 'pg_advisory_unlock';
  return [select([form(`${call}(hashtextextended($1, 0))`, text(`mapwright ${schema}.${name}`))])];
}

/** Comes first in a transaction, whose snapshot would show a table that another load is refilling as empty. */
export function pinAbove(target: CheckedTarget, { dialect, relationOf }: Setting): Statement[] {
  const tables = [...inputsOf(target)].filter(isStored).map((dataset) => relationOf(dataset).table);
  return dialect.can.locksNames && tables.length > 0 ? [{ kind: 'pin', tables }] : [];
}

/** Statistics for the loads that follow at once. A small sample is quick, and the server takes a full one later. */
export function analyze(
  { dialect: { can }, scripted }: Pick<Setting, 'dialect' | 'scripted'>,
  table: TableName,
): Statement[] {
  if (!can.needsStatistics || can.spreadsRows) return [];
  const smallSample = scripted ? [] : [select([form("set_config('default_statistics_target', '10', true)")])];
  return [...smallSample, { kind: 'analyze', table }];
}

/**
 * Postgres takes rows under a few computed conditions for one row, and then reads a joined table again for each. With
 * nested loops off, a join takes time in step with its inputs. It holds to the end of the transaction.
 */
export function nestedLoops({ can }: Dialect, setting: 'on' | 'off'): Statement[] {
  return can.loopsOverTables ? [select([form(`set_config('enable_nestloop', '${setting}', true)`)])] : [];
}

/**
 * Raises an error, in the place of a boolean. Only DuckDB has a function for it, so the others fail a cast; `unknown` is any
 * value that they cannot know in advance, or they would fail the cast while planning.
 */
export function raise(message: Sql, unknown: Sql): Sql {
  const failing = {
    duckdb: 'error($1)',
    postgres: 'cast($1 || left(cast($2 as text), 0) as boolean)',
    spark: 'cast(raise_error($1) as boolean)',
    teradata: 'cast($1 || cast($2 as varchar(20)) as integer)',
  };
  return form(failing, message, unknown);
}

/** A CASE in Teradata takes no IN with a query. */
const among: Form = {
  ...inBoth('$1 in $2'),
  teradata(value, listed) {
    const query = listed.kind === 'subquery' && listed.query.kind === 'select' ? listed.query : undefined;
    const columns = [{ sql: present(query?.columns[0]).sql, as: 'mapwright_listed' }];
    const from = derived({ ...present(query), columns }, 'listed');
    return anyIn(from, op('=', column('mapwright_listed', 'listed'), value));
  },
};

/** Whether a value, whose columns name their table, is one of those that a query gives. */
export const isAmong = (value: Sql, query: Select): Sql => form(among, value, subquery(query));

export function raiseIf({ client }: Dialect, test: Sql, message: Sql): Statement {
  if (client) return { kind: 'stop if', test, message };
  return select([{ sql: raise(message, form('random()')), as: 'stop' }], { where: test });
}
