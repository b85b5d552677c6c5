import { type Entry, isNothing, type Node, nullWord, type Scalar, spellsNull } from '../../yaml/node.ts';
import { entriesOf, itemsOf, under } from '../nodes.ts';
import { exactCell, inQuotes, needsQuotes } from './exact.ts';
import type { Field } from './fields.ts';

/** A row, by header. */
export type Cells = Record<string, string>;

export function childOf(node: Node | undefined, key: string): Node | undefined {
  return under(entriesOf(node), key);
}

/** The keys in whose value the line break that ends a YAML block is data. */
const literalKey = /^(?:value|default|format|file|sheet|separator|decimal|thousands|nulls|expect|meaning)$/;

/** The keys under which `null` says nothing, whereas a cell would hold the word. */
const proseKey = /^(?:name|label|description|owner|reviewed_by|approved_by)$/;

function textOf({ value, style }: Scalar, key: string): string {
  return style === 'block' && !literalKey.test(key) ? value.trimEnd() : value;
}

const plainInYaml = /^(?:[\p{L}\p{N}_]|-\d)[\p{L}\p{N}_./@%+-]*(?:[ :][\p{L}\p{N}_./@%+-]+)*$/u;

function flowText(text: string): string {
  return plainInYaml.test(text) && !needsQuotes(text, nullWord) ? text : inQuotes(text);
}

const flowEntry = ({ key, value }: Entry) => `${flowText(key.value)}: ${flow(value)}`;

export function flow(node: Node): string {
  if (node.kind === 'map') return node.entries.length > 0 ? `{ ${node.entries.map(flowEntry).join(', ')} }` : '{}';
  if (node.kind === 'list') return `[${node.items.map(flow).join(', ')}]`;
  return node.kind === 'scalar' && !spellsNull(node) ? flowText(node.value) : 'null';
}

/** A map has a line for each entry, and so has a list. */
function yamlCell(node: Node): string {
  if (node.kind === 'map' && node.entries.length > 0) return node.entries.map(flowEntry).join('\n');
  if (node.kind === 'list' && node.items.length > 0) return node.items.map((item) => `- ${flow(item)}`).join('\n');
  return flow(node);
}

function listCell(node: Node, key: string): string {
  const items = itemsOf(node);
  const texts = items.map((item) => (item.kind === 'scalar' ? textOf(item, key) : ''));
  if (items.length > 0 && texts.every((text) => !needsQuotes(text) && !/[,\n"]|^\[/.test(text)))
    return texts.join(', ');
  return `[${items.map((item, at) => (item.kind === 'scalar' ? flowText(texts[at] ?? '') : flow(item))).join(', ')}]`;
}

export function textCell(node: Node | undefined, key = ''): string {
  return node?.kind === 'scalar' ? exactCell(textOf(node, key)) : '';
}

/** The cells that hold one value. */
export function cellsOf({ header, path, kind }: Field, node: Node): Cells {
  const key = path.at(-1) ?? '';
  switch (kind) {
    case 'text':
      return { [header]: proseKey.test(key) && isNothing(node) ? '' : textCell(node, key) };
    case 'value':
      return { [header]: node.kind === 'scalar' && !isNothing(node) ? exactCell(node.value, nullWord) : 'null' };
    case 'flag':
      return { [header]: /^(?:true|yes)$/i.test(textCell(node)) ? 'yes' : 'no' };
    case 'list':
      return { [header]: listCell(node, key) };
    case 'yaml':
      return { [header]: node.kind === 'empty' ? 'null' : yamlCell(node) };
    case 'rules':
      return Object.fromEntries(itemsOf(node).map((item, at) => [at ? `${header} ${at + 1}` : header, textCell(item)]));
    case 'sql':
      if (node.kind !== 'map') return { [header]: textCell(node) };
      return Object.fromEntries(
        node.entries.map(({ key, value }) => [
          key.value === 'default' ? header : `${header} ${key.value}`,
          textCell(value),
        ]),
      );
  }
}

function valueIn({ path, short }: Field, definition: Node | undefined): Node | undefined {
  const owner = path.slice(0, -1).reduce(childOf, definition);
  return short && owner?.kind === 'scalar' ? owner : childOf(owner, path.at(-1) ?? '');
}

export function rowOf(fields: readonly Field[], definition: Node | undefined): Cells {
  const cells: Cells = {};
  for (const field of fields) {
    const node = valueIn(field, definition);
    if (node) Object.assign(cells, cellsOf(field, node));
  }
  return cells;
}
