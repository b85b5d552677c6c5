import { relative } from 'node:path';
import { type BuildOptions, type BuiltFolder, build } from '../../index.ts';
import { type LoadFlags, projectOptions } from '../flags.ts';
import { exitWith } from '../interrupt.ts';
import { printJson, stdout } from '../output.ts';
import { counted, grouped, printable } from '../render/text.ts';
import { printDiagnosticsAside } from './check.ts';

type BuildFlags = LoadFlags &
  Pick<BuildOptions, 'dialect' | 'out' | 'only' | 'allEnvs' | 'zip' | 'allowDeletes' | 'asOf' | 'knownAt'>;

function summary({ env, dialect, dir, written, unchanged, removed }: BuiltFolder): string {
  const counts = `${counted(written, 'file')} written, ${grouped(unchanged)} unchanged, ${grouped(removed.length)} removed`;
  return `${printable(`Built ${env} for ${dialect} in ${relative('.', dir) || '.'}`)}: ${counts}.\n`;
}

export async function buildAction(flags: BuildFlags): Promise<void> {
  const { dialect, out, only, allEnvs, zip, allowDeletes, asOf, knownAt, param: params } = flags;
  const result = await build({
    ...projectOptions(flags),
    dialect,
    out,
    only,
    allEnvs,
    zip,
    allowDeletes,
    asOf,
    knownAt,
    params,
  });
  exitWith(result);
  if (flags.json) return void (await printJson(result));
  await printDiagnosticsAside(result, flags);
  await stdout.write(result.builds.map(summary).join(''));
}
