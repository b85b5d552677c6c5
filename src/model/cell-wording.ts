const headers: Readonly<Record<string, string>> = {
  on_error: 'On Error',
  timezone: 'Time Zone',
  case_sensitive: 'Case Sensitive',
  format: 'Format',
  unit: 'Unit',
  mask: 'Mask',
  references: 'References',
  type: 'Type',
  load: 'Load',
  missing: 'Missing',
  unknown_member: 'Unknown Member',
};

/** A name in backticks may be the user's own, so the words around it must show that it is a key. */
const keyInText = /(?<=\b(?:[Ss]et|[Dd]eclare|a|A|its) )`(\w+)`|^`(\w+)`(?= (?:cannot be|is for|names a) )/g;

/** In a mapping row, the header `Unit` alone is the target's. */
const rewordings = new Map([
  [
    'Declare its `unit` in the source. A ratio has `unit: 1`.',
    'Declare its `Unit`: in a mapping row, that of a source column is under `Source Unit`. A ratio has the unit 1.',
  ],
]);

const headerFor = (key: string) => (Object.hasOwn(headers, key) ? headers[key] : undefined);

/** A finding's text for a cell, where the keys of a column are known by their headers. */
export function withHeaders(text: string): string {
  const named = text.replace(keyInText, (whole, inside, first) => {
    const header = headerFor(inside ?? first);
    return header ? `\`${header}\`` : whole;
  });
  const spelt = named.replace(/`(\w+): ([^`]+)`/g, (whole, key, value) => {
    const header = headerFor(key);
    if (!header) return whole;
    return named.includes(`\`${header}\``) ? `\`${value}\`` : `\`${value}\` under ${header}`;
  });
  return rewordings.get(text) ?? spelt;
}
