import type { CheckedSource, CheckedTarget } from '../../check/checked.ts';
import { filesRead, inputsOf } from '../../check/inputs.ts';
import { lineageOf } from '../../lineage/graph.ts';
import type { Lineage } from '../../lineage/node.ts';
import { MapwrightError, present } from '../../model/errors.ts';
import { type BuiltFile, modelPath, modelWriter, type ScriptedFile } from '../../plan/scripts/build.ts';
import type { Runs } from '../../site/data.ts';
import { dataFile, findingOf, modelFiles, type SiteFile, shellFiles } from '../../site/site.ts';
import type { TargetSql } from '../../site/target-page.ts';
import type { Compiled } from '../check/check.ts';
import { storedProfiles } from '../profile/stored.ts';
import { loadInputs } from '../project/load-inputs.ts';
import type { DocsOptions } from './docs.ts';

type SqlOf = (target: CheckedTarget) => TargetSql;

class Unset extends Error {}

/** A failure's own message may quote a file, and so personal data. */
function withheld(error: unknown, what: string): string {
  if (!(error instanceof MapwrightError)) throw error;
  return `${what} \`mapwright build\` says why.`;
}

/** Unlike a build, it goes on where one target's SQL cannot be written, and says why in its place. */
export async function sqlWherePossible({ root, project, destination }: Compiled, options: DocsOptions): Promise<SqlOf> {
  const { dialect, place } = destination;
  const inputs = loadInputs(project, { params: options.params });
  function param(name: string): string {
    try {
      return inputs.param(name);
    } catch {
      throw new Unset(`There is none while the parameter \`${name}\` has no value.`);
    }
  }
  const sources = filesRead(project);
  const unreadable = new Map<object, string>();
  const scripted = async (some: typeof sources): Promise<Map<CheckedSource, ScriptedFile>> =>
    some.size === 0 ? new Map() : (await import('../script-files.ts')).scriptFiles(root, some, dialect);
  const files = await scripted(sources).catch(async () => {
    for (const source of sources)
      await scripted(new Set([source])).catch((error) => {
        unreadable.set(source, withheld(error, `The file of \`${source.name}\` cannot be read.`));
        sources.delete(source);
      });
    return scripted(sources);
  });
  const modelOf = modelWriter(project, { dialect, place, param, allowDeletes: false, files });
  return (target) => {
    for (const each of [target, ...inputsOf(target)]) {
      const isPart = each.kind === 'target' && (each === target || each.load === 'inline');
      if (isPart && each.todo.length > 0)
        return { missing: `There is none while \`${each.name}\` has a todo: ${each.todo.join(', ')}.` };
      const missing = unreadable.get(each);
      if (missing) return { missing };
    }
    try {
      return { sql: modelOf(target) };
    } catch (error) {
      return { missing: error instanceof Unset ? error.message : withheld(error, 'It cannot be written.') };
    }
  };
}

export function projectFiles(compiled: Compiled, sqlOf: SqlOf, known?: Lineage): SiteFile[] {
  const { root, env, project, destination } = compiled;
  const [lineage, profiles] = [known ?? lineageOf(project), storedProfiles(root, project)];
  return modelFiles({ project, lineage, env, dialect: destination.dialect.name, sqlOf, profiles });
}

export function* wholeSite(
  files: SiteFile[],
  { diagnostics }: Compiled,
  runs: Runs,
  folder = '',
): Generator<BuiltFile> {
  const status = dataFile('status', () => ({ findings: diagnostics.map(findingOf) }));
  for (const [path, text] of [...shellFiles, ...files, status, dataFile('runs', () => runs)])
    yield { path: folder + path, content: text() };
}

/** The models that a build has written already, by their paths. */
export const sqlAmong =
  (models: ReadonlyMap<string, string>): SqlOf =>
  (target) => ({ sql: present(models.get(modelPath(target))) });

export const builtSite = (variant: Compiled, lineage: Lineage, sqlOf: SqlOf): Iterable<BuiltFile> =>
  wholeSite(projectFiles(variant, sqlOf, lineage), variant, { targets: [] }, 'docs/');
