import type { Report } from '../../model/diagnostic.ts';
import type { SourceFile } from '../../model/position.ts';
import type { Project } from '../../model/project.ts';
import { withoutDuplicates } from './entries.ts';
import { type Entry, type Findings, isNothing, type Mapping, written } from './node.ts';
import type { Values } from './record.ts';
import { languageFormat, modelFile, sectionFields, settingsFile } from './shapes/project.ts';
import { readDocuments } from './tree.ts';

export const settingsPath = 'mapwright.yaml';

const unnamed = 'project';

function topLevelMaps(file: SourceFile, findings: Findings): Mapping[] {
  return readDocuments(file, findings).filter((node): node is Mapping => {
    if (node.kind === 'map' || isNothing(node)) return node.kind === 'map';
    findings.unparsed.push(written(node));
    const hint = 'Start it with `sources:` or `targets:`, and indent the datasets below.';
    if (node.kind !== 'broken') findings.report('invalid-value', node, 'A project file is a map of sections.', hint);
    return false;
  });
}

function isSection({ key }: Entry): boolean {
  return Object.hasOwn(sectionFields, key.value);
}

/** A later format may mean anything by the other keys, so nothing else is said about it. */
function refusesFormat(entries: readonly Entry[], report: Report): boolean {
  const format = entries.find(({ key }) => key.value === 'format')?.value;
  if (format?.kind !== 'scalar' || !(Number(format.value) > languageFormat)) return false;
  const message = `This project is in format ${format.value}, but this version of Mapwright reads format ${languageFormat}.`;
  report('invalid-value', format, message, 'Install a newer Mapwright.');
  return true;
}

/** Reads `mapwright.yaml` and the files under `model/`. What has the wrong shape is reported and left out. */
export function readYamlProject(files: readonly SourceFile[], report: Report): Project {
  const findings: Findings = { report, unparsed: [] };
  const parts: Values<typeof sectionFields>[] = [];
  const nameOf = (file: SourceFile) => ({ file, start: 0, end: 0, value: file.path });
  const readSections = (document: Mapping) => {
    const sections = modelFile.read(document, nameOf(document.file), findings);
    if (sections) parts.push(sections);
  };

  const root = files.find(({ path }) => path === settingsPath);
  const documents = root ? topLevelMaps(root, findings) : [];
  const settingEntries = documents.flatMap(({ entries }) => entries.filter((entry) => !isSection(entry)));
  if (refusesFormat(settingEntries, report)) {
    return { name: unnamed, params: [], environments: [], sources: [], targets: [], unparsed: [] };
  }
  // The settings of all its documents are one map, whereas each document adds to the sections.
  const merged = documents[0] && { ...documents[0], entries: withoutDuplicates(settingEntries, findings) };
  const settings = merged && settingsFile.read(merged, nameOf(merged.file), findings);
  for (const document of documents) readSections({ ...document, entries: document.entries.filter(isSection) });
  for (const file of files) if (file !== root) topLevelMaps(file, findings).forEach(readSections);

  const { format: _format, broken: _broken, name = unnamed, params = [], environments = [], ...rest } = settings ?? {};
  const { unparsed } = findings;
  const sections = {
    sources: parts.flatMap(({ sources = [] }) => sources),
    targets: parts.flatMap(({ targets = [] }) => targets),
    codes: parts.flatMap(({ codes = [] }) => codes),
    units: parts.flatMap(({ units = [] }) => units),
    concepts: parts.flatMap(({ concepts = [] }) => concepts),
    functions: parts.flatMap(({ functions = [] }) => functions),
    tests: parts.flatMap(({ tests = [] }) => tests),
    metrics: parts.flatMap(({ metrics = [] }) => metrics),
    products: parts.flatMap(({ products = [] }) => products),
  };
  return { name, params, environments, ...rest, ...sections, unparsed };
}
