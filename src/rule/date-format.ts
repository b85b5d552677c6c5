import { escapePattern } from '../model/escape-pattern.ts';
import type { Type } from '../model/type.ts';

export const months = 'january february march april may june july august september october november december'.split(
  ' ',
);
export const days = 'monday tuesday wednesday thursday friday saturday sunday'.split(' ');
const short = (names: readonly string[]) => names.map((name) => name.slice(0, 3)).join('|');

interface TokenSpelling {
  /** What it reads, in lower case. `0?` is a leading zero that is optional beside a separator. */
  readonly pattern: string;
  readonly strftime: string;
  readonly postgres: string;
  readonly java: string;
  readonly part: 'year' | 'month' | 'day' | 'weekday' | 'hour' | 'minute' | 'second' | 'fraction' | 'half';
}

/** Longer tokens come first where one starts with another. */
const tokens: Readonly<Record<string, TokenSpelling>> = {
  YYYY: { pattern: '[0-9]{4}', strftime: '%Y', postgres: 'YYYY', java: 'yyyy', part: 'year' },
  Month: { pattern: months.join('|'), strftime: '%B', postgres: 'FMMonth', java: 'MMMM', part: 'month' },
  Mon: { pattern: short(months), strftime: '%b', postgres: 'Mon', java: 'MMM', part: 'month' },
  MM: { pattern: '0?[1-9]|1[0-2]', strftime: '%m', postgres: 'MM', java: 'MM', part: 'month' },
  DD: { pattern: '0?[1-9]|[12][0-9]|3[01]', strftime: '%d', postgres: 'DD', java: 'dd', part: 'day' },
  Day: { pattern: days.join('|'), strftime: '%A', postgres: 'FMDay', java: 'EEEE', part: 'weekday' },
  Dy: { pattern: short(days), strftime: '%a', postgres: 'Dy', java: 'EEE', part: 'weekday' },
  HH24: { pattern: '0?[0-9]|1[0-9]|2[0-3]', strftime: '%H', postgres: 'HH24', java: 'HH', part: 'hour' },
  HH12: { pattern: '0?[1-9]|1[0-2]', strftime: '%I', postgres: 'HH12', java: 'hh', part: 'hour' },
  MI: { pattern: '0?[0-9]|[1-5][0-9]', strftime: '%M', postgres: 'MI', java: 'mm', part: 'minute' },
  SS: { pattern: '0?[0-9]|[1-5][0-9]', strftime: '%S', postgres: 'SS', java: 'ss', part: 'second' },
  FF: { pattern: '[0-9]{1,6}', strftime: '%f', postgres: 'US', java: 'SSSSSS', part: 'fraction' },
  AM: { pattern: 'am|pm', strftime: '%p', postgres: 'AM', java: 'a', part: 'half' },
  PM: { pattern: 'am|pm', strftime: '%p', postgres: 'AM', java: 'a', part: 'half' },
};

export type FormatPiece = string | TokenSpelling;

export interface DateFormat {
  readonly written: string;
  readonly pieces: readonly FormatPiece[];
}

export const formatHint = `The tokens are ${Object.keys(tokens).join(' ')}. MM and DD also read one digit. Other letters go in double quotes.`;

const longestFormat = 200;

/** The format, or what is wrong with it. */
export function parseDateFormat(written: string): DateFormat | string {
  if (written.length > longestFormat) return `A date format has at most ${longestFormat} characters.`;
  const pieces: FormatPiece[] = [];
  for (let rest = written; rest; ) {
    const token = Object.entries(tokens).find(([name]) => rest.toUpperCase().startsWith(name.toUpperCase()));
    const fixed = token ? undefined : /^(?:"([^"]*)"|[^a-z"%]|T)/i.exec(rest);
    if (token) pieces.push(token[1]);
    else if (fixed) pieces.push(fixed[1] ?? fixed[0]);
    else if (/^yy/i.test(rest))
      return '`YY` does not say the century. Put that into the text, and read it with `parse_date`.';
    else return `\`${/^(?:[a-z]+|..?)/i.exec(rest)?.[0]}\` is not part of a date format.`;
    rest = rest.slice(token?.[0].length ?? fixed?.[0].length);
  }
  return { written, pieces };
}

export function hasPart({ pieces }: DateFormat, ...parts: readonly TokenSpelling['part'][]): boolean {
  return pieces.some((piece) => typeof piece !== 'string' && parts.includes(piece.part));
}

/** Why text in this format cannot be read as the type without a guess, if it cannot. */
export function readingProblem(format: DateFormat, type: Type): string | undefined {
  const used = format.pieces.filter((piece) => typeof piece !== 'string');
  if (new Set(used.map(({ part }) => part)).size < used.length)
    return 'The format has one part twice. Minutes are `MI`, months `MM`.';
  if (used.includes(tokens.HH12 as TokenSpelling) !== hasPart(format, 'half')) return '`HH12` and `AM` go together.';
  if (type.kind === 'time') {
    return hasPart(format, 'hour') && !hasPart(format, 'year', 'month', 'day', 'weekday')
      ? undefined
      : 'The format of a time has an hour and no date.';
  }
  if (!hasPart(format, 'year')) return 'The format of a date needs `YYYY`.';
  return hasPart(format, 'day') && !hasPart(format, 'month') ? 'The format has a day but no month.' : undefined;
}

const isNumeric = (piece: FormatPiece | undefined) =>
  typeof piece === 'string' ? /^\d|\d$/.test(piece) : /\[[01]-9\]/.test(piece?.pattern ?? '');

/** Whether a piece touches digits, and so needs its leading zero. */
export const isPacked = (pieces: readonly FormatPiece[], index: number): boolean =>
  isNumeric(pieces[index - 1]) || isNumeric(pieces[index + 1]);

/** A pattern for the lower-case form of the texts that the format reads. Each token is a group. */
export function formatPattern({ pieces }: DateFormat, opening: '(' | '(?:' = '(?:'): string {
  return pieces
    .map((piece, index) => {
      if (typeof piece === 'string') return escapePattern(piece.toLowerCase());
      return `${opening}${isPacked(pieces, index) ? piece.pattern.replace('0?', '0') : piece.pattern})`;
    })
    .join('');
}

export function strftimeFormat({ pieces }: DateFormat): string {
  return pieces.map((piece) => (typeof piece === 'string' ? piece.replaceAll('%', '%%') : piece.strftime)).join('');
}

export function postgresFormat({ pieces }: DateFormat): string {
  const fixed = (text: string) => (/^[-./,:; ]*$/.test(text) ? text : `"${text.replaceAll('\\', '\\\\')}"`);
  const spelt = pieces.map((piece) => (typeof piece === 'string' ? fixed(piece) : piece.postgres));
  // Empty quotes keep `DD` and `DD` from reading as `DDD` and `D`.
  return spelt
    .map((piece, at) => (/^\w/.test(piece) && spelt[at - 1]?.endsWith(piece.charAt(0)) ? `""${piece}` : piece))
    .join('');
}
