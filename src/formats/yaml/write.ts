import {
  COLLECTION_STYLE_BLOCK,
  COLLECTION_STYLE_FLOW,
  FAILSAFE_SCHEMA,
  mergeTag,
  type Node,
  nullCoreTag,
  present,
  SCALAR_STYLE_PLAIN,
} from 'js-yaml';
import { blank, type Written } from '../definitions.ts';
import { intendedEnd } from './quoting.ts';

// With no tags for numbers or booleans, a rule such as `007` or `true` is written without the quotes that would spoil it.
const schema = FAILSAFE_SCHEMA.withTags(nullCoreTag, mergeTag);
const widestFlow = 90;
export const tagged = (name: string) => ({ tag: `tag:yaml.org,2002:${name}`, tagged: false });

const scalar = (value: string, tag = 'str'): Node => ({
  kind: 'scalar',
  style: SCALAR_STYLE_PLAIN,
  value,
  ...tagged(tag),
});

/** How much of a line a value would take. One that is not worth putting on a line takes all of it. */
function width(node: Node): number {
  if (node.kind === 'sequence') return node.items.reduce((sum, item) => sum + width(item) + 2, 0);
  if (node.kind !== 'scalar' || node.value === '' || node.value.includes('\n')) return Infinity;
  // The reader would look for the end of an open quote or bracket in the values that follow.
  return intendedEnd(node.value, 0, node.value.length, false) === undefined ? Infinity : node.value.length;
}

const isList = (value: Written): value is readonly Written[] => Array.isArray(value);

function nodeOf(value: Written): Node {
  if (value === null || value === blank) return scalar(value === null ? 'null' : '', 'null');
  if (typeof value !== 'object') return scalar(String(value));
  const styleFor = (size: number) => (size <= widestFlow ? COLLECTION_STYLE_FLOW : COLLECTION_STYLE_BLOCK);
  if (isList(value)) {
    const items = value.map(nodeOf);
    return {
      kind: 'sequence',
      style: styleFor(items.reduce((sum, item) => sum + width(item), 0)),
      items,
      ...tagged('seq'),
    };
  }
  const entries: [string, Written | undefined][] = value instanceof Map ? [...value] : Object.entries(value);
  const items = entries.flatMap(([key, each]) =>
    each === undefined ? [] : [{ key: scalar(key), value: nodeOf(each) }],
  );
  const size = items.reduce((sum, item) => sum + width(item.key) + width(item.value) + 4, 0);
  return { kind: 'mapping', style: styleFor(value instanceof Map ? Infinity : size), items, ...tagged('map') };
}

/** YAML that Mapwright reads back as these values. Each line of `comment` goes above it. */
export function yamlText(value: Written, comment: readonly string[] = []): string {
  const text = present([{ contents: nodeOf(value), directives: [] }], {
    schema,
    lineWidth: -1,
    flowBracketPadding: true,
    quoteStyle: 'double',
  });
  return comment.map((line) => `# ${line.replace(/[\p{Cc}\s]+/gu, ' ')}\n`).join('') + text;
}
