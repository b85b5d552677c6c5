import { contractSuffix } from '../../formats/odcs/terms.ts';
import { contractsOf } from '../../formats/odcs/write.ts';
import { MapwrightError, UsageError } from '../../model/errors.ts';
import type { Compiled } from '../check/check.ts';
import { chosenEnvironment } from '../project/environment.ts';
import type { Exported, ExportOptions } from './export.ts';
import { exportFolder } from './folder.ts';
import { isInModel, outPath } from './out.ts';

function folderFor(options: ExportOptions, root: string): string {
  const dir = outPath(options, root);
  if (/\.(?:ya?ml|json)$/i.test(dir))
    throw new UsageError(
      `--out must name a folder, since each dataset has a contract of its own, but is \`${options.out}\`.`,
    );
  if (isInModel(dir, root))
    throw new UsageError('Under model/, the contracts would be read as a part of the project.', 'Name another folder.');
  return dir;
}

export async function exportOdcs(compiled: Compiled, options: ExportOptions): Promise<Exported> {
  const { root, project, destination } = compiled;
  const dir = folderFor(options, root);
  const environment = chosenEnvironment(project.environments, options.env);
  const isDuckDb = options.url === undefined && (environment?.engine ?? 'duckdb') === 'duckdb';
  const { files, notes } = contractsOf(project, {
    environment: environment?.name.value ?? 'dev',
    place: destination.place,
    database: isDuckDb ? (environment ? environment.path?.value : 'mapwright.duckdb') : undefined,
  });
  if (files.size === 0) throw new MapwrightError('The project has no source or stored target to write a contract for.');

  const { written, removed } = await exportFolder(dir, files, contractSuffix, options.force);
  return { written, notes: [...notes, ...removed] };
}
