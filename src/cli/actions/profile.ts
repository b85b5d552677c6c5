import { type ProfileOptions, profile } from '../../index.ts';
import { type LoadFlags, loadOptions } from '../flags.ts';
import { exitWith, interruptible } from '../interrupt.ts';
import { printJson, stdout } from '../output.ts';
import { renderProfile } from '../render/profile.ts';
import { printDiagnosticsAside } from './check.ts';

export async function profileAction(of: string, flags: LoadFlags & Omit<ProfileOptions, 'of'>): Promise<void> {
  const { json: _json, param: _param, ...options } = flags;
  const result = await interruptible((signal) => profile({ ...options, ...loadOptions(flags), of, signal }));
  exitWith(result);
  if (flags.json) return void (await printJson(result));
  await printDiagnosticsAside(result, flags);
  if (result.ok) await stdout.write(await renderProfile(result, stdout.colors));
}
