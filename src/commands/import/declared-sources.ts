import { checkProject } from '../../check/project.ts';
import type { FoundTable } from '../../formats/catalog/found.ts';
import { unreported } from '../../model/diagnostic.ts';
import type { Project } from '../../model/project.ts';
import { typeName } from '../../model/type.ts';
import { readProjectFiles } from '../project/project-files.ts';
import { readProject } from '../project/read-project.ts';
import type { ImportRequest } from './importers.ts';

/** The project without the file that is about to be written. Its mistakes are reported after the import. */
export function projectBeside({ root, file }: ImportRequest): Promise<Project> {
  const { yaml, sheets } = readProjectFiles(root, unreported);
  return readProject({ yaml: yaml.filter(({ path }) => path !== file), sheets }, unreported);
}

/** The sources that the project keeps beside the new file. */
export async function declaredSources(request: ImportRequest): Promise<FoundTable[]> {
  return checkProject(await projectBeside(request), unreported).sources.map(({ name, definition, contract, key }) => ({
    name,
    where: definition.name.file.path,
    columns: contract.map(({ field }) => ({
      name: field.name,
      type: typeName(field.type),
      keys: { pii: field.pii?.[0] },
    })),
    key: key.map((field) => field.name),
  }));
}
