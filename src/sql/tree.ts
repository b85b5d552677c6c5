import type { TableName } from '../model/stored.ts';
import type { Type } from '../model/type.ts';
import type { DeltaStatement, FileLayout } from './spark/tree.ts';

/** The dialects that every form is spelt in. */
export type CoreDialect = 'duckdb' | 'postgres' | 'spark';

/** The dialects that have only the forms that were checked for them, and refuse the others. */
export type FurtherDialect = 'teradata';

/** Databricks has Spark's forms. */
export type DialectName = CoreDialect | FurtherDialect | 'databricks';

/** A form in Spark or a further dialect: its text, or another expression of the same arguments. */
export type Respelling = string | ((...args: Sql[]) => Sql);

/**
 * How an operation is spelt, in every dialect or in each. `$1` stands for an argument and `$*` for all of them.
 * A form is always Mapwright's own text: whatever a user wrote goes in as an argument.
 * Spark's is null where its SQL is written elsewhere, or never needed.
 * A further dialect takes a plain text only if it knows every word in it.
 */
export type Form =
  | string
  | Readonly<
      { duckdb: Respelling; postgres: string; spark: Respelling | null } & Partial<Record<FurtherDialect, Respelling>>
    >
  | Readonly<Partial<Record<CoreDialect, never>> & Record<FurtherDialect, Respelling>>;

export type Operator = 'or' | 'and' | '=' | '<>' | '<' | '<=' | '>' | '>=' | '||' | '+' | '-' | '*';

export interface Ordering {
  readonly by: Sql;
  readonly descending?: boolean;
  /** NULL sorts lowest unless this says otherwise. */
  readonly nulls?: 'first' | 'last' | undefined;
}

export type FrameBound = 'unbounded' | number;

export interface Window {
  readonly partition: readonly Sql[];
  readonly order?: readonly Ordering[];
  /** Rows relative to the current one; negative ones precede it. */
  readonly frame?: readonly [FrameBound, FrameBound] | undefined;
}

export interface ColumnRef {
  readonly kind: 'column';
  readonly name: string;
  readonly table?: string;
}

export type Sql =
  | ColumnRef
  | { readonly kind: 'literal'; readonly value: string | null; readonly type: Type }
  /** `ofText` marks a comparison of texts in which blanks at the end count. */
  | { readonly kind: 'operator'; readonly operator: Operator; readonly args: readonly Sql[]; readonly ofText?: true }
  | { readonly kind: 'form'; readonly form: Form; readonly args: readonly Sql[] }
  /** `args` alternate between a test and its result; an odd last one is the `else`. */
  | { readonly kind: 'case'; readonly args: readonly Sql[] }
  | { readonly kind: 'window'; readonly call: Sql; readonly window: Window }
  | { readonly kind: 'subquery'; readonly query: Query }
  | { readonly kind: 'type'; readonly type: Type }
  /** SQL that a user wrote: `texts` with `args` between them. */
  | { readonly kind: 'raw'; readonly texts: readonly string[]; readonly args: readonly Sql[] };

export interface Output {
  readonly sql: Sql;
  readonly as?: string;
}

export type From = { readonly as?: string } & (
  | { readonly kind: 'table'; readonly table: TableName; readonly version?: string }
  | { readonly kind: 'named'; readonly name: string }
  | { readonly kind: 'query'; readonly query: Query; readonly columns?: readonly string[] }
  | { readonly kind: 'values'; readonly columns: readonly string[]; readonly rows: readonly (readonly Sql[])[] }
  /** The items of an array, each with its place from 1. */
  | { readonly kind: 'items'; readonly array: Sql; readonly columns: readonly [item: string, place: string] }
  /** A query that a user wrote: `texts` with the named queries between them. */
  | { readonly kind: 'raw'; readonly texts: readonly string[]; readonly names: readonly string[] }
);

export interface Join {
  readonly type: 'inner' | 'left' | 'full' | 'cross';
  readonly from: From;
  readonly on?: Sql | undefined;
}

export interface Select {
  readonly kind: 'select';
  readonly with?: readonly NamedQuery[];
  /** Whether `columns` follow all columns of the input. */
  readonly star?: boolean;
  readonly columns: readonly Output[];
  readonly from?: From;
  readonly joins?: readonly Join[];
  readonly where?: Sql | undefined;
  readonly groupBy?: readonly Sql[] | undefined;
  readonly having?: Sql | undefined;
  readonly orderBy?: readonly Ordering[];
  readonly limit?: number;
  /** Its columns are read several times, so an engine that would compute them anew each time must be told not to. */
  readonly computeOnce?: boolean;
}

export interface UnionAll {
  readonly kind: 'union';
  readonly with?: readonly NamedQuery[];
  readonly parts: readonly Select[];
}

export type Query = Select | UnionAll;

/** A select of the last of some named queries. */
export type Chain = Select & { readonly with: readonly NamedQuery[] };

export interface NamedQuery {
  readonly name: string;
  readonly query: Query;
  /** It cuts a long chain of named queries, for an engine that plans such a chain slowly. */
  readonly planApart?: boolean;
  /** The named queries that it reads, where it is a link of a chain whose last link alone is read from outside. */
  readonly reads?: readonly string[];
}

export interface ColumnDefinition {
  readonly name: string;
  readonly type: Type;
}

/** How a table's rows are spread and found, on an engine that spreads them by a primary index. */
export interface TableLayout {
  readonly primary: readonly string[];
  readonly unique: boolean;
  readonly secondary: readonly (readonly string[])[];
}

export type ObjectKind = 'table' | 'view';

export type Statement =
  | Query
  | DeltaStatement
  /** Only without transactions: the updates and deletions that follow touch no row, called `stored`, but `among` these. */
  | {
      readonly kind: 'changing';
      readonly table: TableName;
      readonly columns: readonly ColumnDefinition[];
      readonly identity: readonly string[];
      readonly among: Sql;
    }
  | { readonly kind: 'file layout'; readonly table: TableName; readonly files: FileLayout }
  | { readonly kind: 'transaction'; readonly action: 'begin' | 'commit' | 'rollback' }
  | { readonly kind: 'create schema'; readonly schema: string }
  | {
      readonly kind: 'create table';
      readonly table: TableName;
      readonly columns: readonly ColumnDefinition[];
      readonly ifMissing?: boolean;
      readonly layout?: TableLayout;
    }
  | {
      readonly kind: 'create index';
      readonly table: TableName;
      readonly name: string;
      readonly columns: readonly string[];
    }
  | {
      readonly kind: 'create table as';
      readonly table: TableName;
      readonly query: Query;
      readonly layout?: TableLayout;
      /** The columns that are compared as texts. */
      readonly texts?: readonly string[];
    }
  | { readonly kind: 'create view'; readonly table: TableName; readonly query: Query }
  | { readonly kind: 'drop'; readonly object: ObjectKind; readonly table: TableName; readonly ifThere?: boolean }
  | { readonly kind: 'rename table'; readonly table: TableName; readonly to: string }
  | { readonly kind: 'truncate'; readonly table: TableName }
  | { readonly kind: 'analyze'; readonly table: TableName; readonly columns?: readonly (readonly string[])[] }
  /** Has the client end the script. `holding` is locked first, until the transaction ends. */
  | { readonly kind: 'stop if'; readonly test: Sql; readonly message: Sql; readonly holding?: TableName }
  /** Waits for loads that are emptying these tables, and keeps new ones off until the transaction ends. */
  | { readonly kind: 'pin'; readonly tables: readonly TableName[] }
  | { readonly kind: 'dependents'; readonly action: 'detach' | 'reattach'; readonly table: TableName }
  /** Leaves a table to the owner of another, and to no one else. */
  | { readonly kind: 'seclude'; readonly table: TableName; readonly ownedLike: TableName }
  | { readonly kind: 'add column'; readonly table: TableName; readonly column: ColumnDefinition }
  | {
      readonly kind: 'retype column';
      readonly table: TableName;
      readonly column: ColumnDefinition;
      readonly emptied?: boolean;
    }
  | { readonly kind: 'drop index'; readonly table: TableName; readonly name: string }
  | { readonly kind: 'rename column'; readonly table: TableName; readonly column: string; readonly to: string }
  | { readonly kind: 'drop column'; readonly table: TableName; readonly column: string }
  | {
      readonly kind: 'comment';
      readonly object: ObjectKind;
      readonly table: TableName;
      readonly column?: string;
      readonly text: string;
    }
  | {
      readonly kind: 'insert';
      readonly table: TableName;
      readonly columns: readonly string[];
      readonly rows: Query | readonly (readonly Sql[])[];
    }
  | {
      readonly kind: 'update';
      readonly table: TableName;
      readonly as?: string;
      readonly set: readonly Required<Output>[];
      /** At most one of its rows matches each row of the table. */
      readonly from?: From;
      readonly where: Sql;
    }
  | {
      readonly kind: 'delete';
      readonly table: TableName;
      readonly as?: string;
      readonly using?: From;
      readonly where?: Sql;
    };
