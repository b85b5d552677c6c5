import type { CsvFile } from './csv-layout.ts';
import { holdsNothing, readRecords, unclosedQuote } from './csv-records.ts';

export interface MalformedRow {
  readonly text: string;
  readonly line: number;
  /** How many of the file's rows the engine delivered before this one. */
  readonly after: number;
}

/**
 * Finds the rows that the engine rejected, from their ascending byte positions. The engine's own line numbers leave
 * out line ends inside quotes, and it may not notice a quote that swallowed the rows after it.
 */
export async function* findMalformed(file: CsvFile, positions: readonly number[]): AsyncGenerator<MalformedRow[]> {
  const { separator, skip } = file.layout;
  let offset: number | undefined;
  let next = 0;
  let delivered = 0;
  for await (const { records, markLength } of readRecords(file, separator)) {
    offset ??= Buffer.byteLength('\uFEFF') * markLength;
    const found: MalformedRow[] = [];
    for (const { text, lineEnd, line, runaway } of records) {
      const start = offset;
      offset += Buffer.byteLength(text) + lineEnd.length;
      if (line <= skip || text === '') continue;
      if (runaway) throw unclosedQuote(file.name, line);
      // A position counts from 1, and may point at the empty lines above its row.
      const rejected = (positions[next] ?? Infinity) <= start + 1;
      if (rejected) next++;
      else delivered++;
      if (rejected && !holdsNothing(text, separator)) found.push({ text, line, after: delivered });
    }
    yield found;
  }
  if (next < positions.length) throw new Error(`Internal error: a rejected row was not found in ${file.name}.`);
}
