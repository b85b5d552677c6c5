import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { test } from '../../index.ts';
import { UsageError } from '../../model/errors.ts';
import { type LoadFlags, loadOptions } from '../flags.ts';
import { exitWith, interruptible } from '../interrupt.ts';
import { printJson, stdout } from '../output.ts';
import { printDiagnosticsAside } from './check.ts';

export async function testAction(
  filter: string | undefined,
  flags: LoadFlags & { readonly junit?: string },
): Promise<void> {
  if (flags.junit === '') throw new UsageError('--junit needs the name of a file.');
  const result = await interruptible((signal) => test({ ...loadOptions(flags), filter, signal }));
  exitWith(result);
  if (flags.junit) {
    const { renderJunit } = await import('../render/junit.ts');
    mkdirSync(dirname(flags.junit), { recursive: true });
    writeFileSync(flags.junit, renderJunit(result));
  }
  if (flags.json) return void (await printJson(result));
  await printDiagnosticsAside(result, flags);
  const { renderTests } = await import('../render/tests.ts');
  if (result.ok || result.failed > 0) await stdout.write(await renderTests(result, stdout.colors));
}
