import type { CheckedProject } from '../../check/checked.ts';
import { originsOf } from '../../check/origins.ts';
import { firstDifference } from '../../formats/sheet/book/difference.ts';
import { exactCell } from '../../formats/sheet/book/exact.ts';
import { bookTables, type Facts } from '../../formats/sheet/book/write.ts';
import { workbookBytes } from '../../formats/sheet/book/xlsx.ts';
import type { Findings } from '../../formats/yaml/node.ts';
import { projectFrom, settingsPath } from '../../formats/yaml/read.ts';
import { collectDiagnostics, unreported } from '../../model/diagnostic.ts';
import { MapwrightError } from '../../model/errors.ts';
import { nameKey } from '../../model/names.ts';
import { typeName } from '../../model/type.ts';
import type { ProjectFiles } from './project-files.ts';
import { readDocuments, readProject } from './read-project.ts';

export function factsOf({ sources, targets }: Pick<CheckedProject, 'sources' | 'targets'>): Facts {
  const byName = new Map(targets.map((target) => [target.definition.name.value, target]));
  const owners = new Map(
    [...sources, ...targets].flatMap(({ name, columns }) => columns.map((field) => [field, name])),
  );
  return {
    targetColumn(name, column) {
      const target = byName.get(name);
      const output = target?.outputs.find(({ field }) => field.name === column);
      const stored = target?.columns.find((field) => field.name === column);
      if (!target || !stored) return undefined;
      const fields = output ? originsOf(target, output.field, 'any') : [];
      const origins = fields.map((field) => ({ dataset: owners.get(field) ?? '', column: field.name }));
      return { type: typeName(stored.type), origins };
    },
    inherited(name) {
      const target = byName.get(name);
      const listed = new Set(target?.definition.columns?.map((column) => nameKey(column.name.value)));
      return (target?.mapped ?? []).flatMap((field) => (listed.has(nameKey(field.name)) ? [] : field.name));
    },
  };
}

/** The workbook of a project that has no mistakes. It is read back here, so that nothing is changed or lost in silence. */
export async function workbookOf(files: ProjectFiles, facts: Facts): Promise<Uint8Array> {
  const findings: Findings = { report: unreported, unparsed: [] };
  const { settings, documents: once } = await readDocuments(files, findings);
  const documents = [...once];
  const project = projectFrom(settings, documents, findings);
  const bytes = await workbookBytes(
    exactCell(project.name.slice(0, 200)),
    bookTables(settings.entries, documents, facts),
  );

  const { report, sorted } = collectDiagnostics();
  const alone = { yaml: [{ path: settingsPath, text: '' }], sheets: [{ path: 'model/workbook.xlsx', bytes }] };
  const difference = firstDifference(project, await readProject(alone, report));
  const mistake = sorted().find(({ severity }) => severity === 'error');
  if (!difference && !mistake) return bytes;
  throw new MapwrightError(
    `A workbook cannot hold ${difference ? `\`${difference.join(' > ')}\`` : 'this project'} exactly, so none was written.`,
    mistake && `Read back, ${mistake.cell ? `${mistake.sheet}!${mistake.cell}` : 'it'} would give: ${mistake.message}`,
  );
}
