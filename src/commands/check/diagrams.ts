import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import type { CheckedProject } from '../../check/checked.ts';
import { checkDiagrams } from '../../check/diagrams/diagrams.ts';
import { modelOf } from '../../check/diagrams/names.ts';
import type { JoinGap } from '../../check/joins/gap.ts';
import { suggestJoins } from '../../check/joins/hints.ts';
import { entityPage } from '../../formats/drawio/entities/entities.ts';
import { isPipeline } from '../../formats/drawio/pipeline/read.ts';
import { isDiagram, readPages } from '../../formats/drawio/read.ts';
import { checkDiagramSize, embeddedIn } from '../../formats/drawio/read-pages.ts';
import { localName, readXml } from '../../formats/xml.ts';
import { type Report, unreported } from '../../model/diagnostic.ts';
import type { Diagram, EntityPage } from '../../model/diagram.ts';
import { MapwrightError } from '../../model/errors.ts';
import type { Project } from '../../model/project.ts';
import { diagramsFolder, pathsUnder, reportUnreadable, startOf } from '../project/project-files.ts';

const diagramName = /\.(?:drawio|dio)(?:\.svg|\.xml)?$/i;
/** Other programs save these too. */
const sharedName = /\.(?:svg|xml)$/i;

function pagesOf(location: string, path: string): EntityPage[] {
  if (/\.(?:drawio|dio)\.png$/i.test(path))
    throw new MapwrightError(`${path} is a PNG picture, which is not read.`, 'Save it as .drawio or .drawio.svg.');
  const isNamed = diagramName.test(path);
  const stats = isNamed || sharedName.test(path) ? statSync(location) : undefined;
  // draw.io's editors start a diagram from an empty file.
  if (!stats?.isFile() || stats.size === 0) return [];
  checkDiagramSize(path, stats.size);
  const bytes = readFileSync(location);
  if (!isNamed && !/mx(?:file|GraphModel)/.test(bytes.toString('latin1', 0, 8192).replaceAll('\0', ''))) return [];
  const root = readXml(bytes, path);
  // The shapes of a library are patterns, and say nothing of this project.
  if (localName(root) === 'mxlibrary' || !(isNamed || isDiagram(root) || embeddedIn(root))) return [];
  return readPages(root, path)
    .filter((page) => !isPipeline(page))
    .map(entityPage);
}

/** Whatever is wrong with a file is a warning: no run depends on a diagram. */
function readDiagrams(root: string, report: Report): Diagram[] {
  const warn: Report = (_, at, message, hint) => report('diagram-unreadable', at, message, hint);
  return pathsUnder(root, diagramsFolder, warn).flatMap((path) => {
    try {
      return { path, pages: pagesOf(join(root, path), path) };
    } catch (error) {
      if (error instanceof MapwrightError) report('diagram-unreadable', startOf(path), error.message, error.hint);
      else reportUnreadable(path, error, warn);
      return [];
    }
  });
}

interface Found {
  readonly written: Project;
  readonly project: CheckedProject;
  readonly gaps: readonly JoinGap[];
}

/** Suggests conditions for the gaps. With `report`, it also compares the diagrams with the model. */
export function consultDiagrams(root: string, { written, project, gaps }: Found, report: Report | undefined): void {
  const diagrams = readDiagrams(root, report ?? unreported);
  const model = modelOf(written, project, diagrams);
  if (report) checkDiagrams(diagrams, model, report);
  if (gaps.length > 0) suggestJoins(gaps, model, diagrams);
}
