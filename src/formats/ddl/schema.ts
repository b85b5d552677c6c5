import { memoized } from '../../model/memoized.ts';
import { reachable } from '../../model/reachable.ts';
import { called, type FoundTable, fullName, TableIndex, type TableName } from '../catalog/found.ts';
import type { WrittenName } from './cursor.ts';
import type { Script } from './script.ts';
import { Skipped } from './skipped.ts';

export interface Column {
  name: string;
  type?: string | undefined;
  label?: string | undefined;
  description?: string | undefined;
  required?: boolean | undefined;
  default?: string | undefined;
  remarks: string[];
  ignoresCase?: boolean;
}

export interface Constraint {
  /** A `primary index` is one that is unique. */
  readonly kind: 'key' | 'unique' | 'primary index' | 'reference';
  name: string | undefined;
  columns: readonly string[];
  parent?: TableName;
  parentColumns?: readonly string[] | undefined;
  readonly offset: number;
}

export interface Table {
  schema: string | undefined;
  name: string;
  quoted: boolean | undefined;
  readonly database: string;
  readonly offset: number;
  label?: string | undefined;
  description?: string | undefined;
  readonly remarks: string[];
  columns: Column[];
  constraints: Constraint[];
  readonly partitions: Table[];
  /** Tables that inherit its columns. */
  readonly heirs: Table[];
}

/** A domain, an enum or an alias: what it gives the columns that have it. */
export type NamedType = TableName & { readonly gives: Column };

export const same = (a: string | undefined, b: string): boolean => a?.toLowerCase() === b.toLowerCase();

export const heirsOf = (table: Table): Table[] => [...reachable([table], ({ heirs }) => heirs)].slice(1);

/** What a script has made so far. */
export class Schema {
  readonly script: Script;
  readonly skipped: Skipped;
  readonly tables = new Set<Table>();
  readonly types = new TableIndex<NamedType>();
  /** The schema of names that have none. */
  home: string | undefined;
  database = '';
  private readonly indexOf = memoized((_database: string) => new TableIndex<Table>());
  /** By a name in lower case, the tables that have had a constraint of that name, or a reference to a table of it. */
  private readonly mentions = memoized((_name: string) => new Set<Table>());

  constructor(script: Script) {
    this.script = script;
    this.skipped = new Skipped(script);
  }

  private get index(): TableIndex<Table> {
    return this.indexOf(this.database);
  }

  find(name: TableName): Table | undefined {
    return this.index.find(name, this.home);
  }

  /** A table's name as its system compares it. */
  private folded({ name, quoted }: WrittenName): string {
    const { dialect } = this.script;
    if (dialect === 'mysql' || (quoted && dialect !== 'sqlserver' && dialect !== 'teradata')) return name;
    return dialect === 'oracle' ? name.toUpperCase() : name.toLowerCase();
  }

  tablesIn(name: string): Table[] {
    return [...this.tables].filter(({ schema, database }) => database === this.database && same(schema, name));
  }

  /** Unlike `find`, this never takes a table of another schema for the one that is meant. */
  findExactly({ schema = this.home, name, quoted }: WrittenName): Table | undefined {
    const table = this.find({ schema, name });
    return table && this.folded(table) === this.folded({ name, quoted }) && same(table.schema ?? '', schema ?? '')
      ? table
      : undefined;
  }

  add(table: Table): void {
    this.tables.add(table);
    this.index.add(table);
  }

  drop(table: Table): void {
    this.tables.delete(table);
    this.index.remove(table);
  }

  private noteMentions(table: Table, { name, parent }: Constraint): void {
    for (const each of [name, parent?.name]) if (each !== undefined) this.mentions(each.toLowerCase()).add(table);
  }

  /** Spares a script of many changes a search of all tables for each. */
  tablesMentioning(name: string): Table[] {
    return [...this.mentions(name.toLowerCase())].filter((table) => this.tables.has(table));
  }

  constrain(table: Table, constraint: Constraint): void {
    table.constraints.push(constraint);
    this.noteMentions(table, constraint);
  }

  renameConstraint(table: Table, constraint: Constraint, name: string | undefined): void {
    constraint.name = name;
    this.noteMentions(table, constraint);
  }

  referencesTo(parent: Table): Constraint[] {
    return this.tablesMentioning(parent.name).flatMap(({ constraints, schema }) =>
      constraints.filter((each) => each.parent && this.index.find(each.parent, schema) === parent),
    );
  }

  rename(table: Table, { schema = table.schema, name, quoted = table.quoted }: WrittenName): void {
    for (const reference of this.referencesTo(table)) reference.parent = { schema, name };
    for (const child of this.tablesMentioning(table.name)) this.mentions(name.toLowerCase()).add(child);
    this.index.remove(table);
    Object.assign(table, { schema, name, quoted });
    this.index.add(table);
  }

  renameColumn(table: Table, column: Column, name: string): void {
    const renamed = (names: readonly string[]) => names.map((each) => (same(each, column.name) ? name : each));
    for (const constraint of table.constraints) constraint.columns = renamed(constraint.columns);
    for (const each of this.referencesTo(table)) each.parentColumns &&= renamed(each.parentColumns);
    for (const heir of table.heirs) {
      const inherited = called(heir.columns, column.name);
      if (inherited) this.renameColumn(heir, inherited, name);
    }
    column.name = name;
  }

  /** A partition's rows are read through its parent, which gets the foreign keys that all its partitions have. */
  private foldPartitions(): void {
    const text = ({ columns, parent, parentColumns }: Constraint) => JSON.stringify([columns, parent, parentColumns]);
    for (const table of [...this.tables].reverse()) {
      const [first, ...others] = table.partitions;
      for (const reference of first?.constraints.filter(({ kind }) => kind === 'reference') ?? []) {
        const has = ({ constraints }: Table) => constraints.some((each) => text(each) === text(reference));
        if (others.every(has)) table.constraints.push(reference);
      }
    }
    for (const partition of [...this.tables].flatMap(({ partitions }) => partitions)) {
      const kind = 'Partitions and their own constraints, since the parent table has their rows';
      if (this.tables.delete(partition)) this.skipped.add(kind, partition.offset, fullName(partition));
    }
  }

  finish(): FoundTable[] {
    this.foldPartitions();
    const several = new Set([...this.tables].map(({ database }) => database)).size > 1;
    const where = (offset: number) => `line ${this.script.line(offset)}`;
    return [...this.tables].map((table) => {
      const { columns, constraints, database } = table;
      const placed = ({ schema, name }: TableName): TableName =>
        several && database && schema && !schema.includes('.')
          ? { schema: `${database}.${schema}`, name }
          : { schema, name };
      const key =
        constraints.find(({ kind }) => kind === 'key') ??
        // A key is required, but a unique primary index may hold NULL.
        constraints.find(
          (each) => each.kind === 'primary index' && each.columns.every((name) => called(columns, name)?.required),
        );
      return {
        ...table,
        ...placed(table),
        where: where(table.offset),
        key: key?.columns,
        unique: constraints.filter((each) => each !== key && !each.parent).map((each) => each.columns),
        references: constraints.flatMap(({ columns, parent, parentColumns, offset }) =>
          parent ? { columns, parent: placed(parent), parentColumns, where: where(offset) } : [],
        ),
      };
    });
  }
}
