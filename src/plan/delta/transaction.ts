import { present } from '../../model/errors.ts';
import type { StoredTable, TableName } from '../../model/stored.ts';
import { derived, select, TRUE, table as tableFrom } from '../../sql/build.ts';
import { mapTables, tablesRead } from '../../sql/map-tables.ts';
import { isTemporary } from '../../sql/spark/statements.ts';
import type { ColumnDefinition, Sql, Statement } from '../../sql/tree.ts';
import { metaShapeOf, metaTables } from '../run-log.ts';
import { createAs, dropTable } from '../statements.ts';
import { commitsOf, type Pending, turnOf } from './commits.ts';
import { alter, type Draft, emptied, insert, remove, take, takeAll, update, wholeTable } from './draft.ts';

type Found = (table: TableName) => StoredTable | undefined;

export const tableKey = ({ schema = '', name }: TableName): string => `${schema}.${name}`.toLowerCase();

/**
 * Stands in for transactions where only a single statement is atomic. Changes go to drafts, later statements read
 * those drafts, and `commit` becomes one statement for each table. It turns statements into others, and runs none.
 */
export class DeltaTransactions {
  readonly #pending = new Map<string, Pending>();
  /** Which stored rows the next update or deletion may touch. */
  readonly #among = new Map<string, Sql>();
  readonly #versions = new Map<string, string>();
  /** Temporary tables that drafts may still read. */
  readonly #spent = new Set<TableName>();
  readonly #computed = new WeakSet<object>();
  #isOpen = false;
  #count = 0;
  #found: Found = () => undefined;
  #output: Statement[] = [];

  /** Outside a transaction, each run of changes is committed before the next query, and at the end. */
  translate(statements: readonly Statement[], found: Found): Statement[] {
    [this.#found, this.#output] = [found, []];
    for (const statement of statements) this.#accept(statement);
    if (!this.#isOpen) this.#commit();
    return this.#output;
  }

  /** Until the transaction ends, a table is read as it was at this version. */
  pin(table: TableName, version: string): void {
    this.#versions.set(tableKey(table), version);
  }

  changes(table: TableName): boolean {
    return this.#pending.get(tableKey(table))?.draft !== undefined;
  }

  #accept(statement: Statement): void {
    switch (statement.kind) {
      case 'transaction':
        if (statement.action === 'rollback') this.#forget();
        else if (statement.action === 'commit') this.#commit();
        this.#isOpen = statement.action === 'begin';
        this.#output.push(statement);
        return;
      case 'changing':
        this.#expect(statement);
        return;
      case 'create table': {
        const { table, columns, ifMissing } = statement;
        const draft: Draft = { table, columns, identity: [], rows: undefined, taken: 'all' };
        Object.assign(this.#about(table), { created: ifMissing ? 'keep' : 'fail', draft });
        return;
      }
      case 'file layout':
        this.#about(statement.table).files = statement.files;
        return;
      case 'create view':
        this.#about(statement.table).view = statement.query;
        return;
      case 'create table as':
        this.#output.push(this.#reading(statement));
        return;
      case 'drop':
        if (isTemporary(statement.table)) this.#spent.add(statement.table);
        else Object.assign(this.#about(statement.table), { dropped: statement.object, draft: undefined });
        return;
      case 'comment':
        if (statement.column) this.#about(statement.table).columnComments.set(statement.column, statement.text);
        else this.#about(statement.table).comment = statement.text;
        return;
      case 'truncate':
        this.#change(statement.table, emptied);
        return;
      case 'add column':
      case 'retype column':
      case 'rename column':
      case 'drop column':
        this.#change(statement.table, (draft) => alter(draft, statement));
        return;
      case 'insert': {
        const reading = this.#reading(statement);
        this.#change(statement.table, (draft) => insert(draft, reading));
        return;
      }
      case 'delete':
        if (!statement.where) this.#change(statement.table, emptied);
        // Held keys may go at once: without them, the targets below close nothing.
        else if (tableKey(statement.table) === tableKey(metaTables.held)) this.#output.push(statement);
        else this.#changeStored(this.#reading(statement));
        return;
      case 'update':
        this.#changeStored(this.#reading(statement));
        return;
      case 'create schema':
        this.#output.push(statement);
        return;
      default:
        if (!this.#isOpen) this.#commit();
        this.#output.push(this.#reading(statement));
    }
  }

  #about(table: TableName): Pending {
    const key = tableKey(table);
    const found = isTemporary(table) ? undefined : this.#found(table);
    const pending = this.#pending.get(key) ?? { table, found, columnComments: new Map() };
    this.#pending.set(key, pending);
    return pending;
  }

  #change(table: TableName, change: (draft: Draft) => Draft, declared?: readonly ColumnDefinition[]): void {
    const pending = this.#about(table);
    const shape = metaShapeOf(table);
    pending.draft = change(
      pending.draft ?? {
        table,
        columns: present(pending.found?.columns ?? shape?.columns ?? declared),
        identity: shape?.identity ?? [],
        rows: undefined,
        taken: 'none',
      },
    );
  }

  #expect({ table, columns, identity, among }: Extract<Statement, { kind: 'changing' }>): void {
    this.#among.set(tableKey(table), among);
    const named = (name: string) => (column: ColumnDefinition) => column.name.toLowerCase() === name.toLowerCase();
    this.#change(
      table,
      (draft) =>
        draft.rows ? draft : { ...draft, identity: identity.map((name) => present(draft.columns.find(named(name)))) },
      columns,
    );
  }

  #changeStored(statement: Extract<Statement, { kind: 'update' | 'delete' }>): void {
    const { table } = statement;
    const among = this.#among.get(tableKey(table));
    this.#among.delete(tableKey(table));
    this.#change(table, (before) => {
      let draft = before;
      if (isTemporary(table) || draft.identity.length === 0) draft = takeAll(draft);
      else if (among || draft.taken === 'none') draft = take(draft, among ?? TRUE);
      return statement.kind === 'update' ? update(draft, statement) : remove(draft, statement);
    });
  }

  /** Puts a draft's rows in a temporary table, so that they are computed once, and from what is there now. */
  #compute(pending: Pending): Draft {
    const draft = present(pending.draft);
    if (!draft.rows || this.#computed.has(draft.rows)) return draft;
    const table = { name: `mapwright_draft_${++this.#count}` };
    this.#output.push(createAs(table, draft.rows));
    this.#spent.add(table);
    const rows = select([], { star: true, from: tableFrom(table) });
    this.#computed.add(rows);
    pending.draft = { ...draft, rows };
    return pending.draft;
  }

  #reading<Reader extends Statement>(statement: Reader): Reader {
    return mapTables(statement, (read) => {
      const key = tableKey(read.table);
      const [pending, version] = [this.#pending.get(key), this.#versions.get(key)];
      if (pending?.draft && (pending.draft.rows || pending.draft.taken === 'all'))
        return derived(wholeTable(this.#compute(pending)), read.as ?? read.table.name);
      return version ? { ...read, version } : read;
    });
  }

  #commit(): void {
    const ordered = [...this.#pending.values()].sort((a, b) => turnOf(a) - turnOf(b));
    const earlier = new Set<string>();
    for (const pending of ordered) {
      if (tablesRead(pending.draft?.rows).some((read) => earlier.has(tableKey(read)))) this.#compute(pending);
      earlier.add(tableKey(pending.table));
    }
    const drops = [...this.#spent].map(dropTable);
    this.#output.push(...ordered.flatMap(commitsOf), ...drops);
    this.#forget();
  }

  #forget(): void {
    for (const each of [this.#pending, this.#among, this.#versions, this.#spent]) each.clear();
  }
}
