import { nameKey, nearest } from '../../model/names.ts';
import { type Entry, type Findings, type Node, type Scalar, written } from './node.ts';
import { ourWordFor } from './other-words.ts';
import { traps } from './quoting.ts';

interface Place {
  readonly id: string;
  readonly noun: string;
  readonly keys: readonly string[];
  readonly elsewhere?: Readonly<Record<string, string>>;
}

const proseKeys = ['description', 'label', 'todo', 'owner'];

/** The key that `spelling` most likely stands for. */
export function likelyKey(spelling: string, keys: readonly string[]): string | undefined {
  const word = spelling.replace(/:.*/s, '');
  const loose = nameKey(word.replaceAll('-', ''));
  const letters = (name: string) => [...name].sort().join('');
  return (
    keys.find((key) => nameKey(key) === loose) ??
    nearest(word, keys) ??
    keys.find((key) => key.length === word.length && letters(key) === letters(word))
  );
}

/** The hint for `key:value`, which YAML reads as one text. */
export const lacksSpace = (text: string): string | undefined =>
  /:\S/.test(text) ? `Put a space after the colon: \`${text.replace(':', ': ')}\`.` : undefined;

/** Reports a key that a record does not have, and gives the one that was probably meant. */
export function reportStrayKey(key: Scalar, value: Node, place: Place, findings: Findings): string | undefined {
  const { report, unparsed } = findings;
  const isSection = place.id === 'project' || place.id === 'modelFile';
  if (isSection && value.kind !== 'scalar') unparsed.push(written(value));
  const message = `\`${key.value}\` is not a key of ${place.noun}.`;
  if (place.elsewhere && Object.hasOwn(place.elsewhere, key.value)) {
    report('unknown-key', key, message, place.elsewhere[key.value]);
    return undefined;
  }
  const meant = ourWordFor(key.value, place.keys) ?? likelyKey(key.value, place.keys);
  let hint = meant ? `Did you mean \`${meant}\`?` : `Its keys are ${place.keys.join(', ')}.`;
  hint = lacksSpace(key.value) ?? hint;
  if (key.value.includes('\u00a0')) hint = 'It holds a no-break space. Replace that with an ordinary space.';
  report('unknown-key', key, message, hint);
  return meant;
}

function hasNoColon({ key, value }: Entry): boolean {
  if (value.kind !== 'empty' || /^\w+:\S/.test(key.value)) return false;
  return !/^['"]?\s*:/.test(key.file.text.slice(key.end, key.end + 40));
}

/**
 * In `{ description: Net, before tax }` YAML reads `before tax` as a key. Reports such a value, and gives the number of
 * entries after `index` that are pieces of it.
 */
export function cutAtComma(
  entries: readonly Entry[],
  index: number,
  keys: readonly string[],
  findings: Findings,
): number {
  const entry = entries[index];
  if (entry?.value.kind !== 'scalar' || entry.value.style !== 'plain') return 0;
  const { file, start } = entry.value;
  let { end } = entry.value;
  let pieces = 0;
  for (let next = entries[index + 1]; next && hasNoColon(next); next = entries[index + 1 + pieces]) {
    if (next.key.start < end) break;
    if (!proseKeys.includes(entry.key.value) && likelyKey(next.key.value, keys)) break;
    end = next.key.end + Number(next.key.style !== 'plain');
    pieces++;
  }
  if (pieces === 0) return 0;
  const { code, message, hint } = traps.comma(file.text.slice(start, end));
  findings.report(code, { file, start, end }, message, hint);
  return pieces;
}
