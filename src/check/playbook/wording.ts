import { firstFree, nameKey } from '../../model/names.ts';
import { unicodePattern } from '../../model/pattern.ts';
import type { Text } from '../../model/position.ts';
import { builtinNamed } from '../../rule/builtins/index.ts';
import type { NameNode, Node, Span } from '../../rule/syntax.ts';
import { inputsNamed } from '../resolve.ts';
import type { Row } from '../row.ts';

export const childrenOf = (node: Node): readonly Node[] =>
  node.kind === 'cast' ? [node.operand] : 'args' in node ? node.args : [];

/** The outermost parts of a rule that pass a test, from left to right. */
export function outermost(node: Node, test: (node: Node) => boolean): Node[] {
  return test(node) ? [node] : childrenOf(node).flatMap((child) => outermost(child, test));
}

function isColumn({ parts: [first = '', ...rest] }: NameNode): boolean {
  const word = first.toLowerCase();
  return rest.length > 0 ? word !== 'params' : !builtinNamed('now')?.aliases?.includes(word);
}

export const columnsIn = (node: Node): NameNode[] =>
  node.kind === 'name' ? [node].filter(isColumn) : childrenOf(node).flatMap(columnsIn);

export const textOf = (rule: Text, { start, end }: Span): string => rule.value.slice(start, end);

/** A part of a rule as it reads once some of its own parts are replaced. */
export function rewritten(rule: Text, whole: Span, changes: readonly (readonly [Span, string])[]): string {
  let [text, place] = ['', whole.start];
  for (const [{ start, end }, replacement] of changes.toSorted(([a], [b]) => a.start - b.start)) {
    if (start < place || end > whole.end) continue;
    text += rule.value.slice(place, start) + replacement;
    place = end;
  }
  return (text + rule.value.slice(place, whole.end)).trim();
}

export const wholeOf = ({ value }: Text): Span => ({ start: 0, end: value.length });

const wordPart = unicodePattern('gu', String.raw`[\p{L}\p{N}]+`);

const needsQuotes = unicodePattern('u', String.raw`^[^\p{L}\p{N}_(]|[,[\]{}#\n\r\t]|:(?:\s|$)`);

/** Text that YAML reads back as it is, inside braces too. */
export const scalar = (text: string): string => (needsQuotes().test(text) ? JSON.stringify(text) : text);

export type Named = readonly [name: string, rule: string];

export const mapOf = (entries: readonly Named[]): string =>
  `{ ${entries.map(([name, rule]) => `${scalar(name)}: ${scalar(rule)}`).join(', ')} }`;

const operatorWords: Readonly<Record<string, string>> = { '+': 'plus', '-': 'minus', '*': 'times', '/': 'per' };

function wordsOf(node: Node): string[] {
  if (node.kind === 'name') return node.parts.slice(-1);
  if (node.kind === 'number') return [node.value];
  const inner = childrenOf(node).map(wordsOf);
  if (node.kind === 'cast') return [...inner.flat(), 'as', node.type.replace(/\(.*/, '')];
  if (node.kind !== 'call') return inner.flat();
  const operator = operatorWords[node.name];
  const before = (place: number) => operatorWords[node.signs?.[place - 1]?.key ?? node.name] ?? [];
  return operator
    ? inner.flatMap((words, place) => (place > 0 ? [before(place), words].flat() : words))
    : [node.name, ...inner.flat()];
}

/** Makes up names for parts of rules that clash with nothing. Parts that are spelt alike get one name. */
export function namer(row: Row, taken: readonly string[] = []): (rule: Text, node: Node) => string {
  const used = new Set(taken.map(nameKey));
  const given = new Map<string, string>();
  const isFree = (name: string) =>
    !used.has(nameKey(name)) && inputsNamed(row, name).length === 0 && !row.context.concepts.named(name);
  return (rule, node) => {
    const known = given.get(textOf(rule, node));
    if (known) return known;
    const words = wordsOf(node).flatMap((word) => word.toLowerCase().match(wordPart()) ?? []);
    const stem = [...(words.length < 2 || /^\d/.test(words[0] ?? '') ? ['derived'] : []), ...words]
      .slice(0, 5)
      .join('_');
    const name = firstFree(stem, (each) => !isFree(each));
    used.add(nameKey(name));
    given.set(textOf(rule, node), name);
    return name;
  };
}
