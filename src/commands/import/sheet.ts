import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { checkProject } from '../../check/project.ts';
import { checkWorkbookSize } from '../../engine/files/xlsx-limits.ts';
import type { ImportNote } from '../../formats/definitions.ts';
import { writtenOf } from '../../formats/meta/settings.ts';
import { entriesOf, mapOf, under } from '../../formats/sheet/nodes.ts';
import { targetColumns, withoutErrors } from '../../formats/sheet/postpone.ts';
import { withMappings } from '../../formats/sheet/read.ts';
import type { Reading } from '../../formats/sheet/reading.ts';
import { renamer } from '../../formats/sheet/roles.ts';
import { definitionsOf } from '../../formats/sheet/written.ts';
import type { Mapping } from '../../formats/yaml/node.ts';
import { projectFrom, type Settings } from '../../formats/yaml/read.ts';
import { yamlText } from '../../formats/yaml/write.ts';
import { diagnosticCatalogue, type Report, unreported } from '../../model/diagnostic.ts';
import { MapwrightError, present } from '../../model/errors.ts';
import { caseless } from '../../model/names.ts';
import { type Position, placeInFile, placeOf } from '../../model/position.ts';
import { readProjectFiles } from '../project/project-files.ts';
import { readDocuments } from '../project/read-project.ts';
import { type SheetContents, sheetContents, withSettings } from '../project/read-sheets.ts';
import type { Importer, ImportRequest } from './importers.ts';

/** Mending one error can show another, such as a rule that fails on the type that took the place of an unknown one. */
const mostRounds = 5;

/** Notes by their cell. Rows that follow each other with the same note make one. */
class Notes {
  readonly list: ImportNote[] = [];
  private run: { readonly from: string; row: number; readonly sheet: string | null } | undefined;

  readonly add = (kind: ImportNote['kind'], at: Position, message: string): void => {
    const { cell, path } = at.file;
    const where = cell ? placeInFile(at) : path;
    const last = this.list.at(-1);
    if (cell && this.run?.sheet === cell.sheet && this.run.row + 1 === cell.row && last?.message === message) {
      this.list[this.list.length - 1] = { kind, where: `${this.run.from} to row ${cell.row + 1}`, message };
      this.run.row = cell.row;
    } else if (last?.where !== where || last.message !== message) {
      this.list.push({ kind, where, message });
      this.run = cell && { from: where, row: cell.row, sheet: cell.sheet };
    }
  };
}

/** The project as it will be around the new file. */
async function surroundings({ root, file, from }: ImportRequest, notes: Notes) {
  const { yaml, sheets } = readProjectFiles(root, unreported);
  const itself = sheets.find(({ path }) => join(root, path) === from);
  if (itself)
    notes.list.push({
      kind: 'todo',
      where: itself.path,
      message: 'Move this out of `model/`, or all of it is defined twice.',
    });
  const files = { yaml: yaml.filter(({ path }) => path !== file), sheets: sheets.filter((each) => each !== itself) };
  const { settings, documents } = await readDocuments(files, { report: unreported, unparsed: [] });
  return { settings, documents: [...documents] };
}

/** What cannot be opened, or has a header in doubt, is refused as a whole. */
async function contentsOf({ from, label }: ImportRequest, reading: Reading): Promise<SheetContents> {
  checkWorkbookSize(label, statSync(from).size);
  const report: Report = (code, at, message, hint) => {
    if (code !== 'left-out' && code !== 'duplicate-definition')
      throw new MapwrightError(at.file.cell ? `${placeOf(at)}: ${message}` : message, hint);
    reading.report(code, at, message, hint);
  };
  return sheetContents({ path: label, bytes: readFileSync(from) }, { ...reading, report }, { report, unparsed: [] });
}

/** Two YAML files cannot share a target, so the sheet's rows are not merged into one that the project has. */
function withoutMapped(documents: readonly Mapping[], { rows }: SheetContents, notes: Notes): Mapping[] {
  const mapped = new Map(rows.map(({ table }) => [caseless(table.value), table]));
  return documents.map((document) => {
    const entries = document.entries.map(({ key, value }) => {
      if (key.value !== 'targets') return { key, value };
      const others = entriesOf(value).filter(({ key: name }) => {
        const table = mapped.get(caseless(name.value));
        if (table) notes.add('todo', table, `\`${name.value}\` is also defined at ${placeOf(name)}. Join the two.`);
        return !table;
      });
      return { key, value: mapOf(value, others) };
    });
    return { ...document, entries };
  });
}

function errorsOf(settings: Settings, documents: readonly Mapping[], path: string): Map<string, string> {
  const errors = new Map<string, string>();
  const report: Report = (code, at, message, hint, severity = diagnosticCatalogue[code][0]) => {
    if (severity !== 'error' || at.file.path !== path || errors.has(placeOf(at))) return;
    errors.set(placeOf(at), hint && /^(?:Did you mean|Write `)/.test(hint) ? `${message} ${hint}` : message);
  };
  checkProject(projectFrom(settings, documents, { report, unparsed: [] }), report);
  return errors;
}

export const importSheet: Importer = async (request) => {
  const notes = new Notes();
  const project = await surroundings(request, notes);
  const assumed = { copies: [] as Position[], types: [] as Position[] };
  const reading: Reading = {
    report: (code, at, message, hint) =>
      code === 'left-out'
        ? notes.add('skipped', at, message)
        : notes.add('todo', at, hint ? `${message} ${hint}` : message),
    rename: renamer(project.settings.values?.headers),
    note: notes.add,
    assumed,
  };
  const contents = await contentsOf(request, reading);
  const around = withoutMapped(project.documents, contents, notes);
  const merged = withMappings([...around, ...contents.documents], contents.rows, reading);
  const own = merged.slice(around.length);
  for (const [index, { entries }] of around.entries()) {
    const now = entriesOf(under(merged[index]?.entries ?? [], 'sources'));
    for (const [place, { key, value }] of entriesOf(under(entries, 'sources')).entries()) {
      if (now[place]?.value === value) continue;
      const message = `The source \`${key.value}\` stays as it is declared. What the sheet says of its columns is not added.`;
      notes.list.push({ kind: 'note', where: placeOf(key), message });
    }
  }
  const settings = withSettings(project.settings, contents.settings, { report: reading.report, unparsed: [] });
  for (const { key, value } of settings.entries.slice(project.settings.entries.length)) {
    if (key.value === 'name') continue;
    const yaml = yamlText(new Map([[key.value, writtenOf(value)]])).trimEnd();
    notes.add('todo', key, `A model file cannot hold this setting. Add to mapwright.yaml:\n${yaml}`);
  }
  for (let round = 0; round < mostRounds && contents.rows.length > 0; round++) {
    const errors = errorsOf(settings, [...around, ...own], request.label);
    if (errors.size === 0) break;
    own.push(withoutErrors(present(own.pop()), errors, (at, message) => notes.add('todo', at, message)));
  }

  const columns = targetColumns(own);
  const pending = columns.flatMap(({ name, todo }) => (todo ? [{ name, todo }] : []));
  for (const { name, todo } of pending) notes.add('todo', todo, `${name}: ${todo.value.replace(/\s+/g, ' ')}`);
  if (assumed.types.length > 0) {
    const message = `Source columns with no type, most of them taken for text: ${assumed.types.length}. Look them over.`;
    notes.list.push({ kind: 'note', where: request.label, message });
  }
  if (assumed.copies.length > 0) {
    const message = `Blank rules between columns of different names, each taken for a copy and marked \`todo\`: ${assumed.copies.length}. The sheet may list sources and targets side by side without pairing them. If each row is a pair, write Direct as its rule and import again, or put the sheet itself under \`model/\`.`;
    notes.list.push({ kind: 'note', where: request.label, message });
  }
  const definitions = definitionsOf(own);
  const counts = {
    sources: definitions.sources?.size ?? 0,
    targets: definitions.targets?.size ?? 0,
    columns: columns.length,
    mapped: columns.length - pending.length,
    todo: pending.length,
  };
  return { definitions, notes: notes.list, counts };
};
