import { lstatSync, mkdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { MapwrightError } from '../../model/errors.ts';

/** Writes a file so that a kill or a full disk leaves the old one. The draft is hidden, so no check reads it. */
export function writeWhole(path: string, content: string | Uint8Array): void {
  mkdirSync(dirname(path), { recursive: true });
  const draft = join(dirname(path), `.${basename(path)}.${process.pid}`);
  try {
    writeFileSync(draft, content, { flush: true });
    renameSync(draft, path);
  } catch (error) {
    // A failed write names no file, and the draft means nothing to the user.
    throw Object.assign(error as Error, { path });
  } finally {
    rmSync(draft, { force: true });
  }
}

/** For a file under `model/` that a command names. */
export function refuseTaken(root: string, file: string): void {
  if (lstatSync(join(root, file), { throwIfNoEntry: false }))
    throw new MapwrightError(
      `${file} is there already.`,
      'Add --force to replace it, or give another name with --name.',
    );
}
