import { NotFound } from '../engine-error.ts';
import {
  type ClusterReader,
  type ClusterSource,
  complaint,
  fileNameSql,
  filesAt,
  isGlob,
  pathOf,
  text,
  unreadable,
} from './cluster-source.ts';
import { hiddenMatches, inAnySpelling, passedOver, splitAtWildcard } from './globs.ts';

// Files that belong to a source by all appearances, and that Spark would leave out without a word.

/** Whether the file in the column `uri` is in a hidden folder, or is what a program left beside the data. */
export const isClutter = (source: ClusterSource): string =>
  isGlob(source) ? `${fileNameSql(source)} rlike ${text(passedOver(pathOf(source)))}` : 'false';

/** A query of the `uri` of each file that a path matches. */
export const listing = (source: ClusterSource, path = pathOf(source)): string =>
  `select uri from (select _metadata.file_path as uri from ${filesAt(path, 'binaryFile')}) where not (${isClutter(source)})`;

/** A query of one row, which fails if the glob misses a file only by its spelling. Undefined if it cannot. */
export function missesNone(source: ClusterSource): string | undefined {
  const [fixed, rest] = splitAtWildcard(pathOf(source));
  const loose = inAnySpelling(rest);
  if (!isGlob(source) || loose === rest) return undefined;
  const problem = ` would be left out by ${pathOf(source)}, only because its letter case or the form of its accents differs. Rename the file if its rows belong to the source, or else move it away.`;
  const missed = `${listing(source, fixed + loose)} except ${listing(source)}`;
  return `select count(${complaint(source, text(problem))}::string) from (${missed})`;
}

/** Spark lists no such file, but tells a glob that matches only those from one that matches nothing. */
export async function refuseHidden(reader: ClusterReader, uris: readonly string[]): Promise<void> {
  const [fixed, rest] = splitAtWildcard(pathOf(reader));
  // Markers such as _SUCCESS lack the ending of the data.
  const endings = rest.endsWith('*') ? [...new Set(uris.map((uri) => /\.\w+$/.exec(uri)?.[0] ?? ''))] : [''];
  const hidden = endings.flatMap((ending) => hiddenMatches(rest + ending)).map(inAnySpelling);
  if (hidden.length === 0) return;
  const found = await reader.session
    .query(`select 1 from ${filesAt(`${fixed}{${hidden}}`, 'binaryFile')} limit 0`)
    .catch((error) => (error instanceof NotFound ? undefined : Promise.reject(error)));
  if (found) {
    throw unreadable(
      reader,
      'it matches a file whose name starts with `_` or `.`, which Spark would pass over',
      'Rename the file if its rows belong to the source, or else narrow the glob.',
    );
  }
}

/** Only an error tells that there is no such file, and a script stops at an error. So its path must rule them out. */
export function refuseMaybeHidden(source: ClusterSource): void {
  const path = pathOf(source);
  if (hiddenMatches(path).length === 0) return;
  const narrowed = path.replace(/\/\*([^/]*)$/, (_, rest) => `/${/^[^.]/.test(rest) ? '{,[!_.]*}' : '[!_.]*'}${rest}`);
  const example = hiddenMatches(narrowed).length === 0 ? `\`file: "${narrowed}"\`` : '`[!_.]` for its first character';
  throw unreadable(
    source,
    'a script would pass over a file whose name starts with `_` or `.`, and could not tell',
    isGlob(source)
      ? `Spell out how the names start, as in \`part-*\`. Or, if no such file holds rows, write ${example}.`
      : 'Rename the file.',
  );
}
