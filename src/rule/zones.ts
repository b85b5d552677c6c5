import { suggest } from '../model/names.ts';

const known = new Set(['UTC']);

/** A hint if the name is not a time zone. Offsets and abbreviations are refused: engines disagree on what they mean. */
export function zoneProblem(name: string): string | undefined {
  if (known.has(name)) return undefined;
  try {
    if (name.includes('/') && new Intl.DateTimeFormat('en', { timeZone: name })) known.add(name);
  } catch {
    return suggest(name, Intl.supportedValuesOf('timeZone'));
  }
  return known.has(name) ? undefined : 'Write `UTC`, or a region such as `Europe/Amsterdam`.';
}
