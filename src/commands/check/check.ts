import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import type { CheckedProject } from '../../check/checked.ts';
import { checkDialects } from '../../check/dialects.ts';
import type { JoinGap } from '../../check/joins/gap.ts';
import { checkPlaces } from '../../check/places.ts';
import { checkProject } from '../../check/project.ts';
import { collectDiagnostics, hasErrors, type Report } from '../../model/diagnostic.ts';
import type { Project } from '../../model/project.ts';
import { withPlaces } from '../../rule/places.ts';
import { type Destination, destinationFor } from '../project/environment.ts';
import { diagramsFolder, type ProjectFiles, readProjectFiles } from '../project/project-files.ts';
import { readProject } from '../project/read-project.ts';
import type { CheckResult, ProjectOptions } from '../results.ts';

export interface Compiled extends CheckResult {
  readonly root: string;
  /** The name of the chosen environment. */
  readonly env: string;
  /** Fit to be planned only if `ok`. */
  readonly project: CheckedProject;
  readonly destination: Destination;
}

export interface Compiling {
  /** In the place of those on disk. */
  readonly files?: ProjectFiles;
  /** Gives the model, in the place of any files. */
  readonly read?: (report: Report) => Project | Promise<Project>;
  /** Reports more about the checked project. */
  readonly review?: (project: CheckedProject, report: Report) => void;
  /** Also compares the diagrams with the model. */
  readonly diagrams?: boolean;
}

export async function compile(options: ProjectOptions, compiling: Compiling = {}): Promise<Compiled> {
  const { files, read, review, diagrams } = compiling;
  const root = resolve(options.dir ?? '.');
  const { report, sorted } = collectDiagnostics();
  const model = await (read ? read(report) : readProject(files ?? readProjectFiles(root, report), report));
  const gaps: JoinGap[] = [];
  const destination = destinationFor(root, model.environments, options);
  const checking = () => checkProject(model, report, gaps);
  // A dialect that cannot say everything is refused at the part of a rule that it cannot say.
  const project = destination.dialect.translation ? withPlaces(checking) : checking();
  checkPlaces(project, destination, report);
  checkDialects(project, destination.dialect.name, report);
  review?.(project, report);
  // A concept words the mistakes in its own rule anew, and cannot take a step.
  const own = gaps.filter((gap) => gap.report === report);
  if (own.length > 0 || (diagrams && existsSync(join(root, diagramsFolder)))) {
    const { consultDiagrams } = await import('./diagrams.ts');
    consultDiagrams(root, { written: model, project, gaps: own }, diagrams ? report : undefined);
  }
  const diagnostics = sorted();
  const env = options.env ?? model.environments[0]?.name.value ?? 'dev';
  return { ok: !hasErrors(diagnostics), diagnostics, root, env, project, destination };
}

export interface CheckOptions extends ProjectOptions {
  /** Also compares the sources with the warehouse and the files. */
  readonly live?: boolean;
}

export interface LiveCheckResult extends CheckResult {
  /** With `live`: how many sources were compared. It is null if the project's own errors kept them from it. */
  readonly compared?: number | null;
}

export async function check(options: CheckOptions): Promise<LiveCheckResult> {
  const compiled = await compile(options, { diagrams: true });
  const { ok, diagnostics } = compiled;
  if (!options.live) return { ok, diagnostics };
  if (!ok) return { ok, diagnostics, compared: null };
  const { report, sorted } = collectDiagnostics();
  await (await import('./live.ts')).checkLive(compiled, report);
  const all = [...diagnostics, ...sorted()];
  return { ok: !hasErrors(all), diagnostics: all, compared: compiled.project.sources.length };
}
