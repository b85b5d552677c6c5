import { locate } from '../../model/position.ts';
import { type Entry, type Findings, type Node, written } from './node.ts';

function isMerge({ key }: Entry): boolean {
  return key.value === '<<' && key.style === 'plain';
}

/** Keeps the first entry of each key, and reports the others. */
export function withoutDuplicates(entries: readonly Entry[], { report, unparsed }: Findings): readonly Entry[] {
  if (entries.length < 2) return entries;
  const firsts = new Map<string, Entry>();
  return entries.filter((entry) => {
    const { key, value } = entry;
    const first = firsts.get(key.value);
    if (!first) firsts.set(key.value, entry);
    if (!first || isMerge(entry)) return true;
    const hint = `The first is on line ${locate(first.key).line}. Join the two, or rename one.`;
    report('duplicate-definition', key, `\`${key.value}\` is written twice here.`, hint);
    if (value.kind === 'map' || value.kind === 'list') unparsed.push(written(value));
    return false;
  });
}

function mergedEntries(node: Node, at: Node, findings: Findings): readonly Entry[] | undefined {
  if (node.kind === 'map') return node.entries;
  if (node.kind === 'list' && node.items.every((item) => item.kind === 'map')) {
    return node.items.flatMap((item) => item.entries);
  }
  const reported = (node.kind === 'list' ? node.items : [node]).some(({ kind }) => kind === 'broken');
  if (!reported) findings.report('invalid-value', at, '`<<` takes a map or a list of maps.', 'Write `<<: *anchor`.');
  return undefined;
}

/** Replaces `<<` by the entries that it names, which the map's own keys override. Undefined after a mistake. */
export function withMerges(entries: readonly Entry[], findings: Findings): readonly Entry[] | undefined {
  if (!entries.some(isMerge)) return entries;
  const byKey = new Map<string, Entry>();
  for (const entry of entries) {
    if (!isMerge(entry)) {
      byKey.set(entry.key.value, entry);
      continue;
    }
    const merged = mergedEntries(entry.value, entry.key, findings);
    if (!merged) return undefined;
    for (const other of merged) if (!byKey.has(other.key.value)) byKey.set(other.key.value, other);
  }
  return [...byKey.values()];
}
