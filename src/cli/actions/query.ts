import { query, queryBatches } from '../../index.ts';
import { chosenFormat, type FormatFlags, projectOptions } from '../flags.ts';
import { printJson, printPieces, stdout } from '../output.ts';
import { jsonTable, renderRows } from '../render/rows.ts';

const mostTableRows = 1000;

export async function queryAction(sql: string, flags: FormatFlags): Promise<void> {
  const format = chosenFormat(flags);
  const options = { ...projectOptions(flags), sql };
  // Not streamed, so that a query that fails halfway still prints one whole document.
  if (flags.json) await printJson({ ok: true, ...jsonTable(await query(options)) });
  else await printPieces(renderRows(queryBatches(options), format, stdout.colors, mostTableRows));
}
