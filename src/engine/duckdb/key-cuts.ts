import type { KeyCuts, StoredColumn, StoredTable } from '../../model/stored.ts';
import { quoteName } from '../../sql/duckdb/quote.ts';
import type { Session } from '../warehouse.ts';
import { fullName } from './catalog.ts';

/** A join whose stored side takes more than about a third of the memory spills, and is then several times slower. */
const shareOfMemory = 1 / 3;
/** Where keys are stored in no order, each slice reads the whole table. */
const mostSlices = 32;
const sampledRows = 100_000;

/** DuckDB cannot read back a limit that it spells in PiB. */
const memoryLimit = "coalesce(try(parse_formatted_bytes(current_setting('memory_limit'))), 1e15)";

const bytesOfRow = (columns: readonly StoredColumn[]) =>
  columns.reduce((sum, { type }) => sum + (type.kind === 'text' ? 32 : 8), 24);

/** Cuts a table that is too large to be joined in memory, along the key column with the most values. */
export async function keyCuts(
  session: Session,
  { table, columns }: StoredTable,
  key: readonly string[],
): Promise<KeyCuts | undefined> {
  const from = fullName(table);
  const size = await session.query(`select count(*), ${memoryLimit} from ${from}`);
  const [rows = 0, memory = 0] = size.rows[0]?.map(Number) ?? [];
  const slices = Math.min(mostSlices, Math.ceil((rows * bytesOfRow(columns)) / (memory * shareOfMemory)));
  if (slices < 2) return undefined;
  const shares = Array.from({ length: slices - 1 }, (_, index) => (index + 1) / slices);
  const sample = `select ${key.map(quoteName).join(', ')} from ${from} where rowid % ${Math.ceil(rows / sampledRows)} = 0`;
  let best: KeyCuts | undefined;
  for (const column of key) {
    const name = quoteName(column);
    const cuts = await session.query(
      `select distinct cut from (select unnest(quantile_disc(${name}, [${shares.join(', ')}])) as cut from (${sample})) where cut is not null order by cut`,
    );
    if (cuts.rows.length > (best?.at.length ?? 0)) best = { column, at: cuts.rows.map(([cut]) => cut ?? '') };
  }
  return best;
}
