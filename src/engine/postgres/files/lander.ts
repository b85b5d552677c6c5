import { fileColumns, type Relation } from '../../../model/stored.ts';
import { openDuckDb } from '../../duckdb/warehouse.ts';
import { findFiles } from '../../files/find-files.ts';
import { Scratch } from '../../files/scratch.ts';
import { type FileRequest, NeedsLanding, type Session, type Warehouse } from '../../warehouse.ts';
import type { PostgresSession } from '../session.ts';
import { chooseLayout } from './layout.ts';
import { transferRows, WrongGuess } from './transfer.ts';

const sampleRows = 2_000;

interface Job {
  readonly request: FileRequest;
  readonly parser: Session;
  readonly reader: PostgresSession;
}

/** Brings files into temporary tables. An embedded DuckDB parses them, because COPY aborts at an irregular row. */
export class FileLander {
  readonly #embedded: Warehouse;
  readonly #scratch = new Scratch();
  #count = 0;

  constructor(embedded: Warehouse) {
    this.#embedded = embedded;
  }

  async land(request: FileRequest, reader: PostgresSession): Promise<Relation> {
    const parser = await this.#embedded.connect();
    const job = { request, parser, reader };
    reader.helpers.add(parser);
    try {
      return await this.#read(job, 'stream').catch((error) =>
        error instanceof NeedsLanding ? this.#read(job, 'land') : Promise.reject(error),
      );
    } finally {
      reader.helpers.delete(parser);
      await parser.close();
    }
  }

  /** The first rows nearly always tell what the rest are like, and then the file is parsed only once. */
  async #read(job: Job, mode: 'stream' | 'land'): Promise<Relation> {
    const parsed = await this.#embedded.openFile(job.request, mode, job.parser);
    return this.#store(job, parsed, sampleRows).catch((error) =>
      error instanceof WrongGuess ? this.#store(job, parsed) : Promise.reject(error),
    );
  }

  async #store({ request, parser, reader }: Job, parsed: Relation, surveyed?: number): Promise<Relation> {
    const { declared, provenance, malformed } = await chooseLayout(parser, request, parsed, surveyed);
    const [file, another] = await findFiles(request);
    // With one column, a NULL would be an empty line, and the value `\.` the end of the data.
    const constants = new Map<string, string>(
      file && !another && declared.size > 1 ? [[fileColumns.file, file.name]] : [],
    );
    const columns = [...declared.values(), ...provenance.filter(({ name }) => !constants.has(name))];
    const to = `mapwright_file_${++this.#count}`;
    await transferRows({ parser, from: parsed.table, reader, to, columns, constants, spool: this.#scratch.newFile() });
    return {
      ...parsed,
      table: { name: to },
      columns: new Map(
        [...declared].map(([key, { name, type, spaced }]) => [key, { name, type, ...(spaced && { spaced }) }]),
      ),
      malformed,
    };
  }

  async close(): Promise<void> {
    await this.#embedded.close().finally(this.#scratch.removeFiles);
  }
}

export async function openLander(): Promise<FileLander> {
  const embedded = await openDuckDb(':memory:', 'write');
  // With threads for writing in the background, DuckDB 2.0 can hang for good when a COPY TO is interrupted.
  await (await embedded.connect()).execute('set global async_threads = 0');
  return new FileLander(embedded);
}
