import { nameKey } from '../../model/names.ts';
import type { Node } from '../../rule/syntax.ts';
import { isKeyword } from '../../rule/tokens.ts';
import { namesIn, ruleName } from '../../rule/written.ts';
import type { Scalar } from '../yaml/node.ts';
import { piece } from './nodes.ts';

const phrases = (list: string) => {
  const pattern = new RegExp(`^(?:${list.replaceAll(' ', '[\\s_-]*')})\\.?$`, 'i');
  return (text: string) => text !== '' && text.length < 60 && pattern.test(text);
};

/** A spreadsheet takes `1:1` for a time of day. */
export const isCopyPhrase = phrases(
  '(?:direct|straight|1 [-–:/>] 1|0?1:01(?::00)?(?: am)?|1 to 1|one to one)(?: (?:move|map|mapping|mapped|copy|load|pull|through))?(?: from source| no transformation)?|copy(?: as is| from source)?|move|as is|(?:load|move|map) as is|pass thr(?:ough|u)|same(?: as source)?|none|no (?:transformations?|transform|change)(?: (?:required|needed))?|unchanged|rename(?:d| only)?',
);

export const isSurrogatePhrase = phrases(
  '(?:(?:auto|system) (?:generated|increment(?:ed|al)?) |generated? )?(?:surrogate(?: primary)?(?: key)?|sk)|auto (?:increment(?:ed)?|number)|identity(?: \\(1, 1\\))?|sequence(?: number| generator)?',
);

export const isLoadTimePhrase = phrases(
  '(?:(?:populated? with|set to|get|use) )?(?:the )?(?:(?:current|system|(?:etl )?load|etl|run) (?:date(?: and)? time|date|time stamp|time)(?:\\(\\))?|sys(?:date|timestamp)|(?:getdate|sysdatetime|now)\\(\\))',
);

export const isPlaceholder = phrases(
  'tbd|tbc|todo|\\?+|derived|calculated|computed|(?:auto |system |etl )?generated|masked|lookup|constant|hard coded?|default|trim|cast|concat(?:enate)?|(?:upper|lower)(?: case)?',
);

/** A rule cell without a lead such as `Transformation:`. */
export function ruleText(cell: Scalar): Scalar {
  const lead =
    cell.value.includes(':') &&
    /^(?:transformation|expression|rule|formula|(?:sql )?logic|sql)\s*:(?!:)\s*/i.exec(cell.value);
  return lead ? piece(cell, cell.value.slice(lead[0].length)) : cell;
}

const wordCount = (text: string) => text.trim().split(/\s+/).length;

/**
 * Names may have spaces, so a sentence can parse. It gives itself away by a run of words that names nothing. Text that
 * does not parse is a sentence if it starts or ends like one, and otherwise a rule with a mistake.
 */
export function isProse(text: string, tree: Node | undefined, isKnown: (key: string) => boolean): boolean {
  const bare = text.replace(/'[^']*'|"[^"]*"|\[[^\]]*\]/g, '0');
  if (tree) {
    const most = /[|*/+<>=(]|^case\s/i.test(bare) ? 2 : 1;
    return namesIn(tree).some(({ parts, start, end }) => {
      const [first = ''] = parts;
      return wordCount(first) > most && !/^["[]/.test(text.slice(start, end)) && !isKnown(nameKey(first));
    });
  }
  const runs = bare.split(/[^\p{L}\p{M}\p{N}_\s]+/u).map((run) => run.trim().split(/\s+/));
  const isWord = (word = '') => /^\p{L}/u.test(word) && !isKeyword(word);
  const [[first, second] = []] = runs;
  if (/[\p{L})0][.!?。]$/u.test(bare) || (isWord(first) && second !== undefined && !bare.includes('||'))) return true;
  return (
    /^\p{L}[\p{L} ]*:\s/u.test(bare) ||
    runs.some((words) => words.some((_, at) => [0, 1, 2].every((next) => isWord(words[at + next]))))
  );
}

/** The rule with text put in at some offsets, which rise. Findings still point into the cell. */
export function withInsertions(rule: Scalar, insertions: readonly (readonly [number, string])[]): Scalar {
  if (insertions.length === 0) return rule;
  const offsets: number[] = [];
  let value = '';
  for (let index = 0; index <= rule.value.length; index++) {
    const added = insertions.find(([at]) => at === index)?.[1] ?? '';
    value += added + rule.value.charAt(index);
    for (let count = 0; count <= added.length; count++) offsets.push(rule.start + index);
  }
  return { ...rule, value, offsets: rule.offsets ?? (() => offsets) };
}

/** A condition may leave out the column of its row, as in `> 0 and < 10` or `not null`. */
export function completed(condition: Scalar, column: Scalar | undefined): Scalar {
  if (!column) return condition;
  const starts = /'[^']*'|(?<=^|\s(?:and|or)\s+)(?:(not\s+null\b)|[<>=!]|(?:is|(?:not\s+)?(?:in|like|between))\b)/gi;
  const partial = [...condition.value.matchAll(starts)].filter(([text]) => text[0] !== "'");
  if (partial[0]?.index !== 0) return condition;
  return withInsertions(
    condition,
    partial.map(({ index, 1: lacksIs }) => [index, `${ruleName(column.value)} ${lacksIs ? 'is ' : ''}`]),
  );
}
