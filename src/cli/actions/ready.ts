import { ready } from '../../index.ts';
import { type CommonFlags, projectOptions } from '../flags.ts';
import { exitWith } from '../interrupt.ts';
import { printJson, stdout } from '../output.ts';
import { renderDiagnostics } from '../render/diagnostics.ts';

export async function readyAction(flags: CommonFlags & { readonly approved?: boolean }): Promise<void> {
  const result = await ready({ ...projectOptions(flags), approved: flags.approved });
  exitWith(result);
  if (flags.json) return void (await printJson(result));
  const { ok, decision, diagnostics } = result;
  const { colors } = stdout;
  const reasons = diagnostics.length > 0 ? await renderDiagnostics(diagnostics, colors, flags.dir) : '';
  await stdout.write(`${reasons}${colors.bold((ok ? colors.green : colors.red)(decision))}\n`);
}
