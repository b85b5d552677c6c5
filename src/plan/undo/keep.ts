import type { CheckedTarget } from '../../check/checked.ts';
import type { StoredTable, TableName } from '../../model/stored.ts';
import { types } from '../../model/type.ts';
import { column, form, select, table as tableFrom, text } from '../../sql/build.ts';
import type { Query, Sql, Statement } from '../../sql/tree.ts';
import type { LoadPlan } from '../load.ts';
import { tableOf } from '../loads/kept.ts';
import { inferencesOf } from '../loads/placeholders.ts';
import type { Setting } from '../setting.ts';
import { createAs, dropTable } from '../statements.ts';
import { claimCopy, copiesOf, copyNames } from './copies.ts';
import type { Before } from './record.ts';

export const allRows = (table: TableName, where?: Sql): Query =>
  select([], { star: true, from: tableFrom(table), where });

const remakes = /^(?:create table|create view|drop|truncate|\w+ column)$/;

/** The tables and views that statements make, empty, drop or give other columns, each with the last that does so. */
function remadeBy(statements: readonly Statement[]): [TableName, Statement][] {
  const last = new Map<string, [TableName, Statement]>();
  for (const statement of statements) {
    if (statement.kind === 'rename table')
      last.set(statement.to, [{ ...statement.table, name: statement.to }, statement]);
    else if (remakes.test(statement.kind) && 'table' in statement)
      last.set(statement.table.schema ? statement.table.name : '', [statement.table, statement]);
  }
  return [...last.values()].filter(([{ schema, name }]) => schema && !name.endsWith('__stage'));
}

const viewText = {
  duckdb: String.raw`(select regexp_replace(sql, '^CREATE VIEW (?:"[^"]*"|[^" ])+ AS |;\s*$', '', 'g') from duckdb_views() where database_name = current_database() and schema_name = $1 and view_name = $2)`,
  postgres: "rtrim(pg_get_viewdef(to_regclass(format('%I.%I', $1, $2))), ';')",
  spark: '$3',
};

export const definitionOf = ({ table: { schema = '', name }, definition = '' }: StoredTable): Query =>
  select([form(viewText, text(schema), text(name), text(definition))]);

function keepDefinition(table: TableName, view: StoredTable, known: string | undefined): Statement[] {
  const rows = known === undefined ? definitionOf(view) : select([text(known)]);
  return [
    { kind: 'create table', table, columns: [{ name: 'definition', type: types.text }] },
    { kind: 'insert', table, columns: ['definition'], rows },
  ];
}

/**
 * Adds to a load what keeps the state before it. If it is not to be `undoable`, it only drops what the last load kept.
 * `definition` is the query that the target had as a view when the run began.
 */
export function withUndo(target: CheckedTarget, setting: Setting, plan: LoadPlan, definition?: string): LoadPlan {
  const { can } = setting.dialect;
  const place = setting.place(target.name);
  const keeping = copiesOf(place, setting.found).map(dropTable);
  if (!setting.undoable) return { ...plan, apply: [...keeping, ...plan.apply] };

  const before: Before[] = [];
  const [noted, movedAside] = [[] as Statement[], new Map<Statement, Statement[]>()];
  const names = copyNames(place, setting.found);
  let obstacle: string | undefined;
  function keep(fill: (copy: TableName) => Statement[]): TableName {
    const copy = names.next().value;
    keeping.push(...fill(copy), ...claimCopy(copy, place, setting));
    return copy;
  }
  const copyOf = (query: Query) => keep((copy) => [createAs(copy, query)]);

  /** A table that is about to be dropped is its own copy, unless the names of its indexes are needed again. */
  function keepWhole(table: TableName, { indexes = [] }: StoredTable): TableName {
    const dropping = plan.apply.find((each) => each.kind === 'drop' && each.table.name === table.name);
    if (!can.swapsTables || !dropping || indexes.length > 0) return copyOf(allRows(table));
    const copy = names.next().value;
    movedAside.set(dropping, [{ kind: 'rename table', table, to: copy.name }, ...claimCopy(copy, place, setting)]);
    return copy;
  }

  for (const into of new Set(inferencesOf(target).map((each) => each.into))) {
    const table = tableOf(into, setting);
    if (!can.transactions) before.push({ table, was: 'version' });
    else {
      // Placeholders are added while staging, before it is known that the load will pass.
      const inferred = { name: `mapwright_inferred_${noted.length + 1}` };
      noted.push(createAs(inferred, allRows(table, column('is_inferred'))));
      before.push({ table, was: 'placeholders', copy: copyOf(allRows(inferred)) });
    }
  }
  const remade = remadeBy(plan.apply);
  for (const [table, last] of remade) {
    const found = setting.found(table);
    const comment = found?.comment ?? null;
    if (!found) before.push({ table, was: 'absent' });
    else if (found.kind === 'view')
      before.push({ table, was: 'view', comment, copy: keep((copy) => keepDefinition(copy, found, definition)) });
    else if (can.transactions) before.push({ table, was: 'table', comment, copy: keepWhole(table, found) });
    else if (last.kind === 'drop' || last.kind === 'create view')
      obstacle = `Its load dropped the table ${table.schema}.${table.name}, and Delta keeps no versions of that.`;
    else before.push({ table, was: 'version' });
  }
  for (const { table, key, reach, rows } of plan.touched()) {
    if (remade.some(([{ name }]) => name === table.name)) continue;
    const comment = setting.found(table)?.comment ?? null;
    before.push(
      can.transactions ? { table, was: 'keys', comment, key, reach, copy: copyOf(rows) } : { table, was: 'version' },
    );
  }
  const forget = noted.flatMap((each) => ('table' in each ? dropTable(each.table) : []));
  return {
    ...plan,
    stage: [...noted, ...plan.stage],
    apply: [...keeping, ...plan.apply.flatMap((each) => movedAside.get(each) ?? each), ...forget],
    discard: [...plan.discard, ...forget],
    undo: { before, obstacle },
  };
}
