import { hash } from 'node:crypto';
import { relative, sep } from 'node:path';

/** A name as part of a file's name on any system. Different names stay different. */
export function fileName(name: string): string {
  const safe = name.replace(/^\.|\.$|[^\p{L}\p{N}_.-]/gu, (odd) =>
    Buffer.from(odd).toString('hex').replace(/../g, '%$&'),
  );
  return Buffer.byteLength(safe) <= 200
    ? safe
    : `${[...safe].slice(0, 45).join('')}-${hash('sha256', name).slice(0, 16)}`;
}

/** The way from a folder to a path, with forward slashes. */
export const pathFrom = (folder: string, path: string): string => relative(folder, path).replaceAll(sep, '/');
