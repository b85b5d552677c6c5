import { lstatSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { MapwrightError } from '../../model/errors.ts';
import { byKey } from '../../model/order.ts';

/** The files that build wrote in a folder, each with the SHA-256 digests that it may have. */
export type Manifest = ReadonlyMap<string, readonly string[]>;

export const manifestName = '.mapwright-manifest';

const firstLine = '# The files that `mapwright build` wrote, and may replace or remove. Format 1.';

/** No part of the path starts with a dot or holds a drive or a backslash, so it cannot lead out of the folder. */
const entry = /^([0-9a-f]{64}) {2}((?:[^./\\:\0][^/\\:\0]*\/)*[^./\\:\0][^/\\:\0]*)$/;

/** In the format of `sha256sum`, which can therefore verify a folder. */
export function manifestText(digests: Iterable<readonly [path: string, digest: string]>): string {
  return `${firstLine}\n${[...digests]
    .sort(byKey)
    .map(([path, digest]) => `${digest}  ${path}\n`)
    .join('')}`;
}

export function readManifest(dir: string): Manifest {
  const path = join(dir, manifestName);
  const manifest = new Map<string, string[]>();
  const found = lstatSync(path, { throwIfNoEntry: false });
  if (!found) return manifest;
  const refusal = (why: string) =>
    new MapwrightError(
      `${path} is not a manifest that build wrote: ${why}.`,
      'Move that folder away, or name another with --out.',
    );
  if (!found.isFile()) throw refusal('it is not a plain file');
  const [first, ...lines] = readFileSync(path, 'utf8').trimEnd().split(/\r?\n/);
  if (first !== firstLine) throw refusal('its first line differs');
  for (const [index, line] of lines.entries()) {
    const [, digest, file] = entry.exec(line) ?? [];
    if (!digest || !file) throw refusal(`line ${index + 2} is not a digest and a path inside the folder`);
    manifest.set(file, [...(manifest.get(file) ?? []), digest]);
  }
  return manifest;
}
