import { type ReconcileOptions, reconcile } from '../../index.ts';
import { hasErrors } from '../../model/diagnostic.ts';
import { type LoadFlags, loadOptions } from '../flags.ts';
import { exitWith, interruptible } from '../interrupt.ts';
import { printJson, stdout } from '../output.ts';
import { printDiagnosticsAside } from './check.ts';

export async function reconcileAction(
  targets: string[],
  flags: LoadFlags & Pick<ReconcileOptions, 'certified' | 'examples'>,
): Promise<void> {
  const { certified, examples } = flags;
  const result = await interruptible((signal) =>
    reconcile({ ...loadOptions(flags), targets, certified, examples, signal }),
  );
  exitWith(result);
  if (flags.json) return void (await printJson(result));
  await printDiagnosticsAside(result, flags);
  if (hasErrors(result.diagnostics)) return;
  const { renderReconciled } = await import('../render/reconcile.ts');
  await stdout.write(await renderReconciled(result, stdout.colors));
}
