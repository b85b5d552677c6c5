// The words that the reader and the writer of contracts must agree on.

export const contractSuffix = '.odcs.yaml';

/** The files of a folder that are taken for contracts. */
export const contractName = /\.odcs\.(?:ya?ml|json)$/i;

/** The `engine` of a quality rule that is written as a Mapwright rule. */
export const engineName = 'mapwright';

/** Custom properties, for what the standard has no key. */
export const custom = {
  dataset: 'mapwrightDataset',
  pii: 'piiLevel',
  unit: 'unit',
  caseSensitive: 'caseSensitive',
} as const;

/** The options of a logical type that bound its values, each with its operator. */
export const bounds = { minimum: '>=', exclusiveMinimum: '>', maximum: '<=', exclusiveMaximum: '<' } as const;

/** Mapwright's tokens of a date format, each with that of Java's DateTimeFormatter, which the standard uses. */
const tokens = Object.entries({
  YYYY: 'yyyy',
  Month: 'MMMM',
  Mon: 'MMM',
  MM: 'MM',
  DD: 'dd',
  Day: 'EEEE',
  Dy: 'EEE',
  HH24: 'HH',
  HH12: 'hh',
  MI: 'mm',
  SS: 'ss',
  AM: 'a',
});

/** Undefined if a part has no equal. */
function translated(format: string, part: RegExp, to: ReadonlyMap<string, string>, quote: string): string | undefined {
  const parts = (format.match(part) ?? []).map((each) => {
    if (/^(["'])[^"']+\1$/.test(each)) return quote + each.slice(1, -1) + quote;
    return /^[-/.:, ]$/.test(each) ? each : to.get(each);
  });
  return parts.includes(undefined) ? undefined : parts.join('');
}

const toJava = new Map(tokens);
const fromJava = new Map(tokens.map(([own, java]) => [java, own]));

export const javaFormat = (format: string): string | undefined =>
  translated(format, new RegExp(`"[^"]*"|${[...toJava.keys()].join('|')}|[^]`, 'g'), toJava, "'");

export const ownFormat = (format: string): string | undefined =>
  translated(format, /'[^']*'|([a-z])\1*|[\s\S]/gi, fromJava, '"');
