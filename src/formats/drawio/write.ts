import type { CheckedProject } from '../../check/checked.ts';
import { fileName } from '../../model/file-names.ts';
import type { BuiltFile } from '../../plan/scripts/build.ts';
import { pipelinePage } from './pipeline/write.ts';
import { architecturePages } from './write-architecture.ts';
import { drawioFile } from './write-canvas.ts';
import { entitiesOf, entityPages } from './write-entities.ts';
import { functionPages } from './write-functions.ts';
import { libraryFile } from './write-library.ts';

/** draw.io reads a whole file before it shows any of it. */
const [mostEntityPages, mostInLibrary] = [10, 200];

/** The items in runs, of which there is at least one. The first has the plain name, and the next ends in `-2`. */
function* inFiles<T>(name: string, items: readonly T[], most: number): Generator<[string, T[]]> {
  for (let start = 0; start === 0 || start < items.length; start += most)
    yield [`diagrams/${name}${start === 0 ? '' : `-${start / most + 1}`}`, items.slice(start, start + most)];
}

/** The diagrams of a project that has no mistakes, and its shape library. */
export function* diagramFiles(project: CheckedProject): Generator<BuiltFile> {
  yield { path: 'diagrams/architecture.drawio', content: drawioFile(architecturePages(project)) };
  yield { path: 'diagrams/functions.drawio', content: drawioFile(functionPages(project)) };
  const entities = entitiesOf(project);
  for (const [path, pages] of inFiles('entities', entityPages(entities), mostEntityPages))
    yield { path: `${path}.drawio`, content: drawioFile(pages.map((draw) => draw())) };
  for (const [path, some] of inFiles('library', entities, mostInLibrary))
    yield { path: `${path}.xml`, content: libraryFile(some, some[0] === entities[0]) };
  for (const target of project.targets)
    yield { path: `diagrams/pipelines/${fileName(target.name)}.drawio`, content: drawioFile([pipelinePage(target)]) };
}
