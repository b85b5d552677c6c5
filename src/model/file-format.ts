export type FileFormat = 'csv' | 'jsonLines' | 'parquet' | 'workbook';

/** What a data file holds, by the ending of its name. */
export function formatOf(name: string): FileFormat {
  if (/\.(?:parquet|pq)$/i.test(name)) return 'parquet';
  if (/\.(?:jsonl|ndjson|json)(?:\.gz)?$/i.test(name)) return 'jsonLines';
  return /\.xls[xm]$/i.test(name) ? 'workbook' : 'csv';
}
