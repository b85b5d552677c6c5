import { join, resolve, sep } from 'node:path';
import { MapwrightError } from '../../model/errors.ts';
import type { ExportOptions } from './export.ts';

/** What `--out` names, or else the format's own folder in the project. */
export const outPath = ({ out, format }: ExportOptions, root: string): string =>
  out === undefined ? join(root, 'export', format) : resolve(out);

export const isInModel = (path: string, root: string): boolean => (path + sep).startsWith(join(root, 'model') + sep);

export const alreadyThere = (path: string, why = 'may hold edits', other = 'another file') =>
  new MapwrightError(
    `${path} is there already, and ${why}.`,
    `Add --force to replace it, or name ${other} with --out.`,
  );
