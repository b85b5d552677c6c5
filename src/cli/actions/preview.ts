import type { PastOptions } from '../../commands/results.ts';
import { preview } from '../../index.ts';
import { chosenFormat, type FormatFlags, type LoadFlags, loadOptions } from '../flags.ts';
import { exitWith, interruptible } from '../interrupt.ts';
import { printJson, printPieces, stderr, stdout } from '../output.ts';
import { renderPreviewed } from '../render/report.ts';
import { jsonTable, renderRows } from '../render/rows.ts';
import { printDiagnosticsAside } from './check.ts';

export async function previewAction(
  target: string,
  flags: LoadFlags & FormatFlags & PastOptions & { readonly limit?: number },
) {
  const format = chosenFormat(flags);
  const result = await interruptible((signal) =>
    preview({ ...loadOptions(flags), target, limit: flags.limit, asOf: flags.asOf, knownAt: flags.knownAt, signal }),
  );
  exitWith(result);
  if (flags.json) return void (await printJson({ ...result, ...jsonTable(result) }));

  await printDiagnosticsAside(result, flags);
  if (result.target === null) return;
  if (result.columns.length > 0) await printPieces(renderRows([result], format, stdout.colors));
  if (format === 'table') await stdout.write(`\n${renderPreviewed(result.target, stdout.colors)}`);
  else await stderr.write(renderPreviewed(result.target, stderr.colors));
}
