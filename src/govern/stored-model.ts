import {
  COLLECTION_STYLE_BLOCK,
  COLLECTION_STYLE_FLOW,
  FAILSAFE_SCHEMA,
  mergeTag,
  nullCoreTag,
  present,
  SCALAR_STYLE_PLAIN,
  type Node as YamlNode,
} from 'js-yaml';
import { localSettings } from '../formats/sheet/book/vocabulary-tabs.ts';
import { entriesOf, mapOf } from '../formats/sheet/nodes.ts';
import { type Entry, type Findings, isNothing, type Mapping, type Node } from '../formats/yaml/node.ts';
import { projectFrom } from '../formats/yaml/read.ts';
import { sectionFields, settingsFile } from '../formats/yaml/shapes/project.ts';
import { readDocuments } from '../formats/yaml/tree.ts';
import { tagged } from '../formats/yaml/write.ts';
import type { Report } from '../model/diagnostic.ts';
import type { SourceFile } from '../model/position.ts';
import type { Project } from '../model/project.ts';

function mapping(entries: readonly Entry[]): YamlNode {
  const items = entries.map(({ key, value }) => ({ key: yamlNode(key), value: yamlNode(value) }));
  return { kind: 'mapping', style: COLLECTION_STYLE_BLOCK, items, ...tagged('map') };
}

/** Unlike an import, this keeps how a null was spelt: `NULL` is a text under `nulls`, and no value in a test. */
function yamlNode(node: Node): YamlNode {
  if (node.kind === 'map') return mapping(node.entries);
  if (node.kind === 'list') {
    const areNames = node.items.every((item) => item.kind === 'scalar' && /^[\w.]+$/.test(item.value));
    const style = areNames ? COLLECTION_STYLE_FLOW : COLLECTION_STYLE_BLOCK;
    return { kind: 'sequence', style, items: node.items.map(yamlNode), ...tagged('seq') };
  }
  const value = node.kind === 'scalar' ? node.value : '';
  return { kind: 'scalar', style: SCALAR_STYLE_PLAIN, value, ...tagged(isNothing(node) ? 'null' : 'str') };
}

/** A model from any front end as one YAML text, with a key on each line. It has no environments and no remotes. */
export function storedModelText(settings: readonly Entry[], documents: readonly Mapping[]): string {
  const given = documents.flatMap(({ entries }) => entries);
  const entries = [
    ...settings.filter(({ key }) => !localSettings.includes(key.value)),
    ...Object.keys(sectionFields).flatMap((section) => {
      const parts = given.filter(({ key }) => key.value === section);
      const all = parts.flatMap(({ value }) => entriesOf(value));
      return parts[0] && all.length > 0 ? { key: parts[0].key, value: mapOf(parts[0].key, all) } : [];
    }),
  ];
  const schema = FAILSAFE_SCHEMA.withTags(nullCoreTag, mergeTag);
  return present([{ contents: mapping(entries), directives: [] }], { schema, lineWidth: -1, quoteStyle: 'double' });
}

/** No person typed these quotes, so they are not the mistake that they can be around a rule. */
function unquoted(node: Node): Node {
  if (node.kind === 'list') return { ...node, items: node.items.map(unquoted) };
  if (node.kind === 'map')
    return { ...node, entries: node.entries.map(({ key, value }) => ({ key, value: unquoted(value) })) };
  return node.kind === 'scalar' && (node.style === 'double' || node.style === 'single')
    ? { ...node, style: 'cell' }
    : node;
}

export function readStoredModel(file: SourceFile, report: Report): Project {
  const findings: Findings = { report, unparsed: [] };
  const name = { file, start: 0, end: 0, value: file.path };
  const entries = readDocuments(file, findings).flatMap((document) => entriesOf(unquoted(document)));
  const isSection = ({ key }: Entry) => Object.hasOwn(sectionFields, key.value);
  const settings = entries.filter((entry) => !isSection(entry));
  const values = settingsFile.read(mapOf(name, settings), name, findings);
  return projectFrom({ values, entries: settings, documents: [] }, [mapOf(name, entries.filter(isSection))], findings);
}
