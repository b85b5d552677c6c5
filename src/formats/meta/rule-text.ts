import { builtinNamed } from '../../rule/builtins/index.ts';
import type { NameNode, Node } from '../../rule/syntax.ts';
import { parsed, ruleName } from '../../rule/written.ts';
import { LogicProblem } from './payload.ts';

/** What the names in a payload mean. */
export interface Names {
  /** The full name of a dataset, if there is one. It may throw a `LogicProblem`. */
  readonly dataset: (written: string) => string | undefined;
  /** Whether a bare name in raw SQL is an input column. */
  readonly isColumn?: (name: string) => boolean;
  /** The dataset of a bare name, where it could be taken for something else. */
  readonly ownerOf?: (name: string) => string | undefined;
  /** Whether the project defines this function. */
  readonly isFunction?: (name: string) => boolean;
}

export interface Rewritten {
  readonly text: string;
  /** The datasets that it names, as written. */
  readonly sources: readonly string[];
}

export const columnOf = (dataset: string, column: string): string => ruleName(...dataset.split('.'), column);

export function nodesOf(node: Node): Node[] {
  const window =
    node.kind === 'call' && node.over ? [...node.over.partition, ...node.over.order.map(({ by }) => by)] : [];
  const inner = node.kind === 'cast' ? [node.operand] : 'args' in node ? [...node.args, ...window] : [];
  return [node, ...inner.flatMap(nodesOf)];
}

/** A rule with some of its names replaced. */
export function withNames(text: string, root: Node, replace: (name: NameNode) => string | undefined): string {
  // The subject of a `case` is in the tree once for each of its tests.
  const names = [...new Set(nodesOf(root))].filter((node) => node.kind === 'name').sort((a, b) => a.start - b.start);
  let [result, done] = ['', 0];
  for (const name of names) {
    result += text.slice(done, name.start) + (replace(name) ?? text.slice(name.start, name.end));
    done = name.end;
  }
  return result + text.slice(done);
}

/** A qualified column under its dataset's full name. The dataset is added to `sources`. */
function qualified(parts: readonly string[], names: Names, sources: string[]): string | undefined {
  const [qualifier, name] = [parts.slice(0, -1).join('.'), parts.at(-1) ?? ''];
  const owner = qualifier === '' ? names.ownerOf?.(name) : undefined;
  if (owner !== undefined) return columnOf(owner, name);
  const dataset = /^(?:|params|target)$/i.test(qualifier) ? undefined : names.dataset(qualifier);
  if (dataset === undefined) return undefined;
  sources.push(qualifier);
  return columnOf(dataset, name);
}

/** The text as a rule, unless it has syntax or a function that only an engine knows. */
export function asRule(text: string, names: Names): Rewritten | undefined {
  const root = parsed(text);
  const isForeign = (node: Node) =>
    node.kind === 'call' &&
    text.slice(node.nameSpan.end).trimStart().startsWith('(') &&
    text.slice(node.nameSpan.start, node.nameSpan.end).toLowerCase() === node.name &&
    !builtinNamed(node.name) &&
    !names.isFunction?.(node.name);
  if (!root || nodesOf(root).some(isForeign)) return undefined;
  const sources: string[] = [];
  return { text: withNames(text, root, ({ parts }) => qualified(parts, names, sources)), sources };
}

const identifier = String.raw`"(?:[^"]|"")+"|[\p{L}_][\p{L}\p{M}\p{N}_$]*`;
/** Texts, comments, numbers and the types of casts are matched so that they stay as they are. */
const sqlPiece = new RegExp(
  String.raw`'(?:[^']|'')*'|--[^\n]*|/\*.*?\*/|\d\w*|(?:::|\bas\s|\bextract\s*\(|\binterval\s+(?:'[^']*'|\d+))\s*\w+|\{\{(.*?)\}\}|((?:${identifier})(?:\.(?:${identifier}))*)(\s*[('])?`,
  'gisu',
);

/** An engine's own SQL, with its input columns in the braces by which Mapwright finds them. */
export function asRawSql(text: string, names: Names): Rewritten {
  const sources: string[] = [];
  const pieces = [...text.matchAll(sqlPiece)];
  // A name in a subquery may belong to the subquery's own tables, so only its author can mark the inputs.
  const hasSubquery = pieces.some(([, , name]) => /^(?:select|with)$/i.test(name ?? ''));
  const isMarked = pieces.some(([, braced]) => braced !== undefined);
  const marked = text.replace(sqlPiece, (whole, braced?: string, name?: string, opening?: string) => {
    if (braced !== undefined) {
      const rule = asRule(braced.trim(), names);
      sources.push(...(rule?.sources ?? []));
      return rule ? `{{ ${rule.text} }}` : whole;
    }
    const node = name === undefined || opening || (hasSubquery && isMarked) ? undefined : parsed(name);
    if (node?.kind !== 'name') return whole;
    const isBare = node.parts.length === 1 && names.isColumn?.(node.parts.join(''));
    const column = qualified(node.parts, names, sources) ?? (isBare ? name : undefined);
    if (column === undefined) return whole;
    if (!hasSubquery) return `{{ ${column} }}`;
    throw new LogicProblem(
      `With a subquery, \`${name}\` may or may not be an input. Write each input as \`{{ ${column} }}\`.`,
    );
  });
  return { text: marked, sources };
}
