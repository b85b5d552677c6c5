import { readFileSync, statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { isSealed, sealed } from '../../formats/sheet/book/seal.ts';
import { unreported } from '../../model/diagnostic.ts';
import { UsageError } from '../../model/errors.ts';
import { profileCells } from '../../profile/cells.ts';
import type { Compiled } from '../check/check.ts';
import { writeWhole } from '../output/write-whole.ts';
import { storedProfiles } from '../profile/stored.ts';
import { readProjectFiles } from '../project/project-files.ts';
import { factsOf, workbookOf } from '../project/workbook.ts';
import type { Exported, ExportOptions } from './export.ts';
import { alreadyThere, isInModel } from './out.ts';

function pathFor({ out }: ExportOptions, root: string, project: string): string {
  const stem = project.replace(/[^\p{L}\p{M}\p{N}_-]+/gu, '_').replace(/^_|_$/g, '');
  const name = `${stem.slice(0, 60) || 'project'}.xlsx`;
  if (out === undefined) return join(root, 'export', name);
  if (/[\\/]$/.test(out) || statSync(out, { throwIfNoEntry: false })?.isDirectory()) return resolve(out, name);
  if (/\.xlsx$/i.test(out)) return resolve(out);
  throw new UsageError(`--out must name a folder or a file that ends in .xlsx, but is \`${out}\`.`);
}

/** An earlier export that nobody has saved since holds no one's work, unless it has become a part of the project. */
function refuseToReplace(path: string, root: string): void {
  const found = statSync(path, { throwIfNoEntry: false });
  if (found && isInModel(path, root)) throw alreadyThere(path, 'is a part of the project');
  if (found && !(found.isFile() && isSealed(readFileSync(path)))) throw alreadyThere(path);
}

export async function exportSheet(compiled: Compiled, options: ExportOptions): Promise<Exported> {
  const { root, project } = compiled;
  const path = pathFor(options, root, project.name);

  if (!options.force) refuseToReplace(path, root);
  const files = readProjectFiles(root, unreported);
  const profiles = storedProfiles(root, project);
  const sourceColumn = (source: string, column: string) => profileCells(profiles.get(source), column);
  writeWhole(path, sealed(await workbookOf(files, { ...factsOf(project), sourceColumn })));
  const notes = [
    ...(project.environments.length > 0
      ? ['The environments are not in the workbook. They stay in mapwright.yaml.']
      : []),
    ...(isInModel(path, root) ? ['It is now a part of the project. Remove the definitions that it repeats.'] : []),
  ];
  return { written: [path], notes };
}
