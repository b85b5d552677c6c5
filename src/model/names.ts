import { distance } from 'fastest-levenshtein';

// A project says the same few names over and over.
const keys = new Map<string, string>();
const mostKeys = 50_000;

/** A name without case, and with its accents composed: macOS saves `é` in the name of a file as `e` and an accent. */
export const caseless = (name: string): string => name.normalize().toLowerCase();

/** A name as it is, composed and decomposed, for what compares bytes. */
export const accentForms = (name: string): string[] => [...new Set([name, name.normalize(), name.normalize('NFD')])];

/** The form in which names are compared: without case, spaces and underscores. */
export function nameKey(name: string): string {
  let key = keys.get(name);
  if (key === undefined) {
    if (keys.size >= mostKeys) keys.clear();
    key = caseless(name).replace(/[\s_]/g, '');
    keys.set(name, key);
  }
  return key;
}

/** The candidate that `name` most likely is a misspelling of. */
export function nearest(name: string, candidates: Iterable<string>): string | undefined {
  const wanted = name.toLowerCase();
  let best: string | undefined;
  let bestDistance = Math.max(wanted.length > 3 ? 2 : 1, Math.floor(wanted.length / 3)) + 1;
  for (const candidate of candidates) {
    if (Math.abs(candidate.length - wanted.length) >= bestDistance) continue;
    const apart = distance(wanted, candidate.toLowerCase());
    if (apart < bestDistance) [best, bestDistance] = [candidate, apart];
  }
  return best;
}

/** A hint that offers the nearest candidate, or else lists the first few. */
export function suggest(name: string, candidates: Iterable<string>): string | undefined {
  const all = [...new Set(candidates)];
  const best = nearest(name, all);
  if (best !== undefined) return `Did you mean \`${best}\`?`;
  if (all.length === 0) return undefined;
  return `Known here: ${all.slice(0, 12).join(', ')}${all.length > 12 ? ', …' : '.'}`;
}

/** The stem, or else the first of `stem_2`, `stem_3`, … that is not taken. */
export function firstFree(stem: string, isTaken: (name: string) => boolean): string {
  let name = stem;
  for (let number = 2; isTaken(name); number++) name = `${stem}_${number}`;
  return name;
}

/** DuckDB, and Postgres outside quotes, ignore the case of ASCII letters only. */
export const asciiLower = (name: string): string => name.replace(/[A-Z]+/g, (letters) => letters.toLowerCase());

/** A dataset's name without its schema. */
export const lastPart = (name: string): string => name.slice(name.lastIndexOf('.') + 1);
