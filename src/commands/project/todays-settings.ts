import { resolve } from 'node:path';
import { projectFrom, readSettings, unnamed } from '../../formats/yaml/read.ts';
import { type Report, unreported } from '../../model/diagnostic.ts';
import type { Position } from '../../model/position.ts';
import type { Project } from '../../model/project.ts';
import type { ProjectOptions } from '../results.ts';
import { readProjectFiles, readSettingsFile } from './project-files.ts';
import { readProject } from './read-project.ts';

/** How a text shows that it means to give a setting, even if it does not parse. */
const signs = { environments: /\b(?:environments|engine)["']?\s*:/, name: /^["']?name["']?\s*:/m };

/** The lines of the top-level key that a position is under. */
function blockAround({ file: { text }, start }: Position): string {
  const starts = Array.from(text.matchAll(/^[^\s#]/gm), ({ index }) => index);
  return text.slice(
    starts.findLast((at) => at <= start),
    starts.find((at) => at > start),
  );
}

/** A project with nothing but today's name and environments. Only the mistakes in those that are `needed` count. */
export function todaysSettings(
  options: ProjectOptions,
  needed: readonly (keyof typeof signs)[],
  report: Report,
): Project {
  const findings: Parameters<Report>[] = [];
  const keep: Report = (...finding) => void findings.push(finding);
  const files = readSettingsFile(resolve(options.dir ?? '.'), keep);
  const settings = readSettings(files, { report: keep, unparsed: [] });
  const { name, environments } = settings.values ?? {};
  const values = { name, environments };
  const isLost = needed.some((key) => !values[key]?.length && files.every(({ text }) => signs[key].test(text)));
  for (const finding of findings)
    if (isLost || needed.some((key) => signs[key].test(blockAround(finding[1])))) report(...finding);
  return projectFrom({ ...settings, values }, [], { report, unparsed: [] });
}

/** Enough of today's project to find its runs, whatever is wrong with its mappings. */
export async function todaysIdentity(options: ProjectOptions, report: Report): Promise<Project> {
  const project = todaysSettings(options, ['name', 'environments'], report);
  if (project.name !== unnamed) return project;
  // A workbook may hold the name.
  const { name } = await readProject(readProjectFiles(resolve(options.dir ?? '.'), unreported), unreported);
  return { ...project, name };
}
