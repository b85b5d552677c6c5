import { join } from 'node:path';
import { MapwrightError } from '../../model/errors.ts';
import { type AddFile, writeFolders } from '../output/build-folder.ts';
import { readManifest } from '../output/build-manifest.ts';

/** Writes a file for each dataset, all or none. Their names end in `suffix`. `removed` has a note for each that went. */
export async function exportFolder(
  dir: string,
  files: ReadonlyMap<string, string>,
  suffix: string,
  force: boolean | undefined,
): Promise<{ readonly written: string[]; readonly removed: string[] }> {
  const fill = (add: AddFile) => {
    // Whatever the manifest lists and this export does not write would be removed.
    if ([...readManifest(dir).keys()].some((path) => !path.endsWith(suffix)))
      throw new MapwrightError(`${dir} holds the output of another command.`, 'Name another folder with --out.');
    for (const [path, text] of files) add(path, text);
  };
  const changes = await writeFolders([{ dir, fill }], { command: 'export', force });
  return {
    written: [...files.keys()].map((path) => join(dir, path)),
    removed: changes.flatMap(({ removed }) => removed).map((path) => `Removed ${path}, whose dataset is gone.`),
  };
}
