import { RuleTooLarge } from './limits.ts';
import { parseRule } from './parse.ts';
import { type NameNode, type Node, RuleSyntaxError } from './syntax.ts';
import { isKeyword } from './tokens.ts';

function parse(text: string): Node | undefined {
  try {
    return parseRule(text);
  } catch (error) {
    if (error instanceof RuleSyntaxError || error instanceof RuleTooLarge) return undefined;
    throw error;
  }
}

let last: { readonly text: string; readonly tree: Node | undefined } | undefined;

/** Several questions are asked of one text in a row, so its tree is kept until the next. */
export function parsed(text: string): Node | undefined {
  if (last?.text !== text) last = { text, tree: parse(text) };
  return last.tree;
}

export function namesIn(node: Node, names: NameNode[] = []): NameNode[] {
  if (node.kind === 'name') names.push(node);
  else if (node.kind === 'cast') namesIn(node.operand, names);
  else if (node.kind === 'call' || node.kind === 'case') for (const each of node.args) namesIn(each, names);
  return names;
}

export const textConstant = (text: string): string => `'${text.replaceAll("'", "''")}'`;

function partOfName(part: string): string {
  if (/^[\p{L}_][\p{L}\p{M}\p{N}_]*$/u.test(part) && !isKeyword(part)) return part;
  return part.includes(']') ? `"${part.replaceAll('"', '""')}"` : `[${part}]`;
}

/** A name, after any qualifiers, as a rule spells it. */
export const ruleName = (...parts: readonly string[]): string => parts.map(partOfName).join('.');
