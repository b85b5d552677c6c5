import { MapwrightError } from '../model/errors.ts';
import type { FileSettings } from '../model/project.ts';
import type { Catalog, KeyCuts, Relation, StoredColumn, StoredTable, TableName } from '../model/stored.ts';
import type { Type } from '../model/type.ts';

/** A value as `--format csv` spells it, so that no digit is lost in JavaScript. */
export type Cell = string | null;

export interface Rows {
  readonly columns: readonly StoredColumn[];
  readonly rows: readonly (readonly Cell[])[];
}

/** One connection. Whatever the engine refuses is thrown as a `MapwrightError`. */
export interface Session {
  /** Runs one or more statements, separated by semicolons. */
  execute(sql: string): Promise<void>;
  query(sql: string): Promise<Rows>;
  /** Runs SQL from the user, refusing all that is not a query, and yields at least one batch of its rows. */
  browse(sql: string): AsyncIterable<Rows>;
  /** Gives the session the key of the `hash` mask, outside the text of any statement. */
  keepSecret(secret: string): Promise<void>;
  /** Stops the statement that is running. */
  interrupt(): void;
  close(): Promise<void>;
}

export interface RequestedColumn {
  readonly name: string;
  readonly label?: string | undefined;
  /** A type that the column may be delivered in, if that type's own spelling gives back every cell as it was saved. */
  readonly standard?: Type | undefined;
}

export interface FileRequest {
  /** The project folder. */
  readonly root: string;
  readonly source: string;
  readonly settings: FileSettings;
  readonly columns: readonly RequestedColumn[];
  /** How the source spells the decimal point, so that a workbook's numbers can be spelt the same way. */
  readonly decimal: string;
  /** Whether anything reads `_row`. Numbering rows makes the engine read a file on one thread. */
  readonly numbered: boolean;
  /** A cell with nothing in it is NULL, so that it differs from one with a pair of quotes. It costs a pass over the file. */
  readonly tellsEmpty?: boolean;
}

/** What one file says of its own columns. */
export interface OwnHeading {
  readonly file: string;
  readonly headers: readonly string[];
  /** How many rows that are not blank stand above the header. */
  readonly titles?: number;
  /** Of delimited text. */
  readonly separator?: string;
  /** Of a workbook: the sheet that was read, then the others that have rows. */
  readonly sheets?: readonly string[];
}

/** The engine met something in a streamed file that only landing it can sort out. */
export class NeedsLanding extends Error {}

/** Another writer committed to the table first, and this statement changed nothing. */
export class WriteConflict extends MapwrightError {}

/** The table, view or schema that a statement would create is there. */
export class AlreadyExists extends MapwrightError {}

export interface Warehouse {
  /** How many sessions are worth running side by side. */
  readonly concurrency: number;
  connect(): Promise<Session>;
  /** Whether a file that one session opened can be read by the others. */
  readonly sharesFiles: boolean;
  /**
   * With `beside` or `wanted`, it need hold only those tables, and those named as one of them with a `__` suffix.
   * On Spark each table costs a round trip.
   */
  catalog(beside?: TableName, wanted?: readonly TableName[]): Promise<Catalog>;
  /**
   * Makes a file source readable by `reader` until the warehouse is closed. A `stream` may parse the file anew in
   * each statement that reads it, and that statement throws `NeedsLanding` at the first irregular row. `land` reads the
   * file once, into scratch space.
   */
  openFile(request: FileRequest, mode: 'stream' | 'land', reader: Session): Promise<Relation>;
  /** Only for an engine that reads files itself: the header of each file, found with no declared column to go by. */
  ownHeadings?(request: FileRequest): Promise<OwnHeading[]>;
  /** Only for an engine that joins a large table faster in slices than whole. */
  keyCuts?(session: Session, table: StoredTable, key: readonly string[]): Promise<KeyCuts | undefined>;
  /** Only where a table is made anew to change its columns: the SQL that gives those that stay their indexes, comments and `not null` again. */
  attachments?(session: Session, table: StoredTable, staying: readonly StoredColumn[]): Promise<string[]>;
  close(): Promise<void>;
}

export const closedError = () => new MapwrightError('The connection to the warehouse is closed.');

export const notAQuery = (hint: string) =>
  new MapwrightError('Only queries can be run here: the warehouse is read-only.', hint);
