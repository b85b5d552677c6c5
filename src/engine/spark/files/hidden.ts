import { NotFound } from '../engine-error.ts';
import { type ClusterReader, filesAt, pathOf, unreadable } from './cluster-source.ts';

/** The globs for those matches of a name that start with `_` or `.`, but for the `._` files of macOS. */
function hiddenMatches(name: string): string[] {
  const [, choices, one, rest = ''] = /^(?:\{([^{}]*)\}|(\?|\[[^\]]+\])|\*)(.*)$/s.exec(name) ?? [];
  if (choices !== undefined) return choices.split(',').flatMap((choice) => hiddenMatches(choice + rest));
  if (name.startsWith('*')) return [`_${name}`, `.[^_]${name}`, ...hiddenMatches(rest)];
  if (!one) return /^[_.]/.test(name) ? [name] : [];
  const isNegated = /^\[[!^]/.test(one);
  return ['_', '.'].flatMap((first) => (one === '?' || one.includes(first) !== isNegated ? first + rest : []));
}

/** Spark lists no such file, but tells a glob that matches only those from one that matches nothing. */
export async function refuseHidden(reader: ClusterReader, uris: readonly string[]): Promise<void> {
  const path = pathOf(reader);
  const cut = path.lastIndexOf('/') + 1;
  // Markers such as _SUCCESS lack the ending of the data.
  const endings = path.endsWith('*') ? [...new Set(uris.map((uri) => /\.\w+$/.exec(uri)?.[0] ?? ''))] : [''];
  const hidden = endings.flatMap((ending) => hiddenMatches(path.slice(cut) + ending));
  if (hidden.length === 0) return;
  const found = await reader.session
    .query(`select 1 from ${filesAt(`${path.slice(0, cut)}{${hidden}}`, 'binaryFile')} limit 0`)
    .catch((error) => (error instanceof NotFound ? undefined : Promise.reject(error)));
  if (found) {
    throw unreadable(
      reader,
      'it matches a file whose name starts with `_` or `.`, which Spark would pass over',
      'Rename the file if its rows belong to the source, or else narrow the glob.',
    );
  }
}
