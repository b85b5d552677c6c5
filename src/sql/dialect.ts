import type { TableName } from '../model/stored.ts';
import type { Type } from '../model/type.ts';
import type { Client, Grammar, PrintKit } from './grammar.ts';
import type { Chain, DialectName, Form, Respelling, Sql, Window } from './tree.ts';

/** What an engine can do. A plan asks for these, never for the engine's name. */
export interface Capabilities {
  /** A staged table can take a target's place, and the views that read the target go on working. */
  readonly swapsTables: boolean;
  /** Other processes work in the warehouse at the same time. */
  readonly sharesWarehouse: boolean;
  /** It joins a new table well only after it is told to analyse it. */
  readonly needsStatistics: boolean;
  /** Updating a row costs no more than deleting it and inserting it again. A column store rewrites its neighbours too. */
  readonly updatesInPlace: boolean;
  /** An INSERT runs on one thread, where a query of the same rows runs on several. */
  readonly insertsSerially: boolean;
  /** It may join by reading one table again for each row of the other. */
  readonly loopsOverTables: boolean;
  /** A session can hold a lock on a name, across transactions. */
  readonly locksNames: boolean;
  /** Several statements can be committed as one. Without this, each table's changes are folded into one statement. */
  readonly transactions: boolean;
  /** A transaction can create tables as it goes, and sees its inputs as they were when it began. */
  readonly stagesInTransaction: boolean;
  /** A table is spread over servers by a primary index, and gets its indexes when it is created. */
  readonly spreadsRows: boolean;
  /** A script can read a file. */
  readonly readsFiles: boolean;
  /** It has arrays and series, and makes rows of them. */
  readonly arrays: boolean;
  /** A window with an order ends after the row's equals. */
  readonly rangeFrames: boolean;
  /** Texts that differ only in letter case, or in blanks at their ends, may be grouped as one. */
  readonly padsText: boolean;
  /** A cast can give NULL in place of an error, and is quick to do so. */
  readonly tryCast: boolean;
  /** A decimal column can hold NaN. */
  readonly decimalNaN: boolean;
  /** Window functions take `ignore nulls`. */
  readonly ignoresNulls: boolean;
  /** Aggregates over a window take `distinct`. */
  readonly distinctWindows: boolean;
}

/** Rewrites an expression in the forms that a further dialect has. Throws `Inexpressible` where it has none. */
export interface Translation {
  value(sql: Sql): Sql;
  predicate(sql: Sql): Sql;
}

export interface Dialect {
  readonly name: DialectName;
  readonly can: Capabilities;
  readonly defaultSchema: string;
  /** The schema that holds a session's temporary tables. */
  readonly temporarySchema: string;
  /** A name as it is written in SQL: in quotes only where it must be. */
  readonly identifier: (name: string) => string;
  readonly text: (value: string) => string;
  /** SQL that a user wrote, changed where the engine would not take a text in it as written. */
  readonly written?: (sql: string) => string;
  readonly type: (type: Type) => string;
  /** A constant, where the standard spelling would not do. */
  readonly literal?: (value: string, type: Type) => string | undefined;
  /** For a core dialect that also respells plain forms, or spells a form as another expression. */
  readonly spelling?: (form: Form) => Respelling | null | undefined;
  /** A window as the engine takes it for a function. */
  readonly window?: (call: Sql, window: Window) => Window;
  /** A chain of named queries as the engine takes it, and plans it quickly. */
  readonly forPlanner?: (chain: Chain) => Chain;
  /** The rows of an array's items and places, where a select cannot unnest it among its columns. */
  readonly items?: (array: string) => string;
  readonly translation?: Translation;
  /** For queries and statements of other shapes than those of the core dialects. */
  readonly grammar?: (kit: PrintKit) => Grammar;
  /** Where the client, and not SQL, ends a script that must not go on. */
  readonly client?: Client;
  /** In characters, where a comment or a text has a limit. */
  readonly longest?: { readonly comment: number; readonly text: number; readonly plainText?: number };
  /** Without arrays: a table whose column counts from 1 to `last`. */
  readonly counter?: { readonly table: TableName; readonly column: string; readonly last: number };
  /** Its SQL has no temporary tables, so it can have no load scripts. */
  readonly modelsOnly?: boolean;
  readonly begin: string;
  /** Makes a script's results independent of the settings of whoever runs it. */
  readonly sessionSettings: readonly string[];
  /** Where views hold on to what they read: SQL that takes those on a table away, and SQL that puts them back. */
  readonly dependents?: Readonly<Record<'detach' | 'reattach', (table: TableName) => string>>;
  /** Where a new table gets default privileges: SQL that takes them away, and gives it the owner of another. */
  readonly seclude?: (table: TableName, ownedLike: TableName) => string;
  /** A clause that stops the engine from copying a query's expressions into the query that reads it. */
  readonly computeOnce?: string;
  /** A word that makes the engine plan a named query on its own. */
  readonly planApart?: string;
}
