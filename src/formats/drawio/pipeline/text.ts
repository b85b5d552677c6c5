import { blank, type Written } from '../../definitions.ts';

// How a pipeline's blocks spell names, rules and settings. A label is wrapped and its spaces collapse, so whatever
// depends on a line break or a run of spaces is written in quotes, with escapes that can be seen.

export const blockKinds = ['source', 'derive', 'filter', 'join', 'aggregate', 'latest', 'union', 'output'] as const;
export type BlockKind = (typeof blockKinds)[number];

/** The key in the style of a block that Mapwright drew. It tells a pipeline's page from others, and means no more. */
export const blockMark = 'mapwrightBlock';

/** The label of an arrow that brings the other dataset to a join or a union. */
export const sideLabel = 'with';

/** The settings whose values are rules, in which brackets and quotes are the rule's own. */
export const ruleSettings: ReadonlySet<string> = new Set(['on', 'at', 'known_at', 'effective', 'deleted_when']);

/** A text, a quoted name or a bracketed name of a rule. */
export const quotedPart = /'[^']*'|"[^"]*"|\[(?:[^\]]|\]\])*\]/.source;

/** A line that starts like this goes on with the rule above it. */
export const continuing = /^(?:(?:and|or|when|then|else|end)(?![\p{L}\p{N}_:])|[-+*/%|)<>=,])/iu;
export const keyMarks = /^(?:(?:PK|FK|UK)\d*[,\s]+)+/;

const unseen = /(?! )[\p{C}\p{Z}]|(?<= ) /gu;
const plainName = /^[\p{L}\p{N}_][\p{L}\p{M}\p{N}_.-]*(?: [\p{L}\p{M}\p{N}_.-]+)*$/u;
const plainValue = /^[\p{L}\p{N}_][\p{L}\p{M}\p{N}_./%()<>=*+-]*(?: [\p{L}\p{M}\p{N}_./%()<>=*+-]+)*$/u;
const nullWord = /^(?:null|Null|NULL)$/;

function escaped(odd: string): string {
  const point = odd.codePointAt(0) ?? 0;
  return point > 0xffff ? odd : `\\u${point.toString(16).padStart(4, '0')}`;
}

const inQuotes = (text: string) => JSON.stringify(text).replace(unseen, escaped);

export const shownName = (name: string): string =>
  plainName.test(name) && !continuing.test(name) && !keyMarks.test(name) ? name : inQuotes(name);

const isList = (value: Written): value is readonly Written[] => Array.isArray(value);
const isPlain = (value: Written) => typeof value === 'string' && plainValue.test(value) && !nullWord.test(value);

/** A value as YAML on one line. */
export function flow(value: Written): string {
  if (value === null || value === blank) return 'null';
  if (typeof value !== 'object') return typeof value === 'boolean' || isPlain(value) ? `${value}` : inQuotes(value);
  if (isList(value)) return `[${value.map(flow).join(', ')}]`;
  const entries: [string, Written | undefined][] = value instanceof Map ? [...value] : Object.entries(value);
  const shown = entries.flatMap(([key, each]) => (each === undefined ? [] : `${flow(key)}: ${flow(each)}`));
  return shown.length > 0 ? `{ ${shown.join(', ')} }` : '{}';
}

const gapOrQuoted = new RegExp(`(${quotedPart})|\\s+`, 'g');
export const anyQuoted = new RegExp(quotedPart, 'g');

const hasComment = (rule: string) => /--|\/\*/.test(rule) && /--|\/\*/.test(rule.replace(anyQuoted, '0'));

/** The rule on one line, unless it has a comment, which a line break may end. */
export const flattened = (rule: string): string =>
  hasComment(rule) ? rule : rule.replace(gapOrQuoted, (_, quoted) => quoted ?? ' ').trim();

export function shownRule(rule: string): string {
  const line = flattened(rule);
  return hasComment(line) || line.search(unseen) >= 0 || continuing.test(line) ? flow({ rule: line }) : line;
}

export function shownSetting(key: string, value: Written): string {
  if (typeof value === 'string' && ruleSettings.has(key)) return `${key}: ${shownRule(value)}`;
  const isSentence = typeof value === 'string' && /^[\p{L}\p{N}][^{]*(?<! )$/u.test(value) && value.search(unseen) < 0;
  if (isSentence) return `${key}: ${value}`;
  return `${key}: ${isList(value) && value.length > 0 && value.every(isPlain) ? value.join(', ') : flow(value)}`;
}
