export type Measure = (text: string) => number;

// Outside ASCII, Latin letters and the ellipsis, a character may take no column or two.
const needsMeasuring = /[^ -\u00ac\u00ae-\u024f…]/;

/** How many terminal columns these texts take. `string-width` is slow to load, so plain text does without it. */
export async function measureFor(texts: readonly string[]): Promise<Measure> {
  if (!texts.some((text) => needsMeasuring.test(text))) return (text) => text.length;
  return (await import('string-width')).default;
}
