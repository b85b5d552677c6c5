import { rm } from 'node:fs/promises';
import type { TableName } from '../../../model/stored.ts';
import { form, select, table, text, when } from '../../../sql/build.ts';
import { duckdb } from '../../../sql/duckdb/dialect.ts';
import { postgres } from '../../../sql/postgres/dialect.ts';
import { printerFor } from '../../../sql/print.ts';
import type { Session } from '../../warehouse.ts';
import type { PostgresSession } from '../session.ts';
import { followFile } from './growing-file.ts';
import type { LandedColumn } from './layout.ts';

/** A row does not fit the layout that was guessed from the first rows. */
export class WrongGuess extends Error {}

const wrongGuess = 'mapwright: a later row differs';

export interface Transfer {
  readonly parser: Session;
  readonly from: TableName;
  readonly reader: PostgresSession;
  /** The name of the temporary table to create. */
  readonly to: string;
  readonly columns: readonly LandedColumn[];
  /** Texts that are the same in every row, by column. Added afterwards, they are neither sent nor stored. */
  readonly constants: ReadonlyMap<string, string>;
  /** A path that is free for the rows on their way. */
  readonly spool: string;
}

function writingSql({ from, columns, spool }: Transfer): string {
  const values = columns.map(({ name, value, holds }) => ({
    sql: holds ? when(holds, value, form('error($1)', text(wrongGuess))) : value,
    as: name,
  }));
  const query = printerFor(duckdb).statement(select(values, { from: table(from) }));
  return `copy (${query}) to ${duckdb.text(spool)} (format csv, header false, use_tmp_file false)`;
}

function copySql({ to, columns }: Transfer): string {
  const typed = columns.filter(({ holds }) => holds).map(({ name }) => postgres.identifier(name));
  const emptyIsNull = typed.length > 0 ? `, force_null (${typed.join(', ')})` : '';
  return `copy pg_temp.${to} from stdin (format csv, freeze${emptyIsNull})`;
}

/** Postgres reads the rows while DuckDB is still writing them. */
async function copyRows(transfer: Transfer): Promise<void> {
  const { parser, reader, spool } = transfer;
  let cause: unknown;
  let abandoned = false;
  const writing = parser.execute(writingSql(transfer)).catch((error: Error) => {
    if (!abandoned) cause ??= error.message.includes(wrongGuess) ? new WrongGuess() : error;
  });
  async function* chunks(): AsyncGenerator<Buffer> {
    try {
      for await (const chunk of followFile(spool, writing)) {
        if (chunk.includes(0)) cause ??= new WrongGuess();
        if (cause) return;
        yield chunk;
      }
    } catch (error) {
      cause ??= error;
    }
  }
  // Rows that stop short may end in half a row, which Postgres refuses. What stopped them matters more.
  await reader.copy(copySql(transfer), chunks()).catch((error) => {
    cause ??= error;
  });
  abandoned = true;
  const interrupting = setInterval(() => parser.interrupt(), 10);
  await writing;
  clearInterval(interrupting);
  await rm(spool, { force: true });
  if (cause) throw cause;
}

/** Moves rows from DuckDB to a new temporary table, which is there whole or not at all. */
export async function transferRows(transfer: Transfer): Promise<void> {
  const { reader, to, columns, constants } = transfer;
  const definitions = columns.map(({ name, type }) => `${postgres.identifier(name)} ${postgres.type(type)}`);
  const additions = [...constants].map(
    ([name, value]) =>
      `alter table pg_temp.${to} add ${postgres.identifier(name)} text default ${postgres.text(value)};`,
  );
  try {
    await reader.execute(`begin; create temporary table ${to} (${definitions.join(', ')})`);
    await copyRows(transfer);
    // A tenth of the usual sample is enough to choose joins by.
    await reader.execute(
      `${additions.join('')} set local default_statistics_target = 10; analyze pg_temp.${to}; commit`,
    );
  } catch (error) {
    await reader.rollBack();
    throw error;
  }
}
