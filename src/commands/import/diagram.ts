import { readFileSync, statSync } from 'node:fs';
import type { Imported } from '../../formats/definitions.ts';
import { entityPage } from '../../formats/drawio/entities/entities.ts';
import { importedEntities } from '../../formats/drawio/entities/import.ts';
import { namesKnownIn } from '../../formats/drawio/pipeline/names.ts';
import { isPipeline, withPipelines } from '../../formats/drawio/pipeline/read.ts';
import { isDiagram, type Page, readPages } from '../../formats/drawio/read.ts';
import { checkDiagramSize } from '../../formats/drawio/read-pages.ts';
import { checkXmlSize, readXml } from '../../formats/xml.ts';
import { declaredSources, projectBeside } from './declared-sources.ts';
import type { Importer, ImportRequest } from './importers.ts';

async function importedPages(pages: readonly Page[], request: ImportRequest): Promise<Imported> {
  const pipelines = pages.filter(isPipeline);
  const others = pages.filter((page) => !pipelines.includes(page)).map(entityPage);
  const entities = importedEntities(others, await declaredSources(request));
  if (pipelines.length === 0) return entities;
  return withPipelines(entities, pipelines, namesKnownIn(await projectBeside(request), others));
}

export const importDiagram: Importer = async (request) => {
  const { from, label } = request;
  checkDiagramSize(label, statSync(from).size);
  return importedPages(readPages(readXml(readFileSync(from), label), label), request);
};

/** Both draw.io and erwin save `.xml`. */
export const importXml: Importer = async (request) => {
  const { from, label } = request;
  checkXmlSize(label, statSync(from).size);
  const root = readXml(readFileSync(from), label);
  if (!isDiagram(root))
    return (await import('../../formats/erwin/model.ts')).readErwinModel(root, label, await declaredSources(request));
  return importedPages(readPages(root, label), request);
};
