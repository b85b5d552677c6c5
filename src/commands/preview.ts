import { inputsOf, isStored } from '../check/inputs.ts';
import { present } from '../model/errors.ts';
import { reachable } from '../model/reachable.ts';
import { typeName } from '../model/type.ts';
import { metaTables } from '../plan/run-log.ts';
import { previewTarget, standIn, type Trial } from '../run/preview-target.ts';
import { refuseNewerFormat } from '../run/run-log.ts';
import { runTargets } from '../run/run-targets.ts';
import { above, findTarget } from '../run/selection.ts';
import { integer } from '../sql/build.ts';
import { compile } from './check/check.ts';
import { loaderFor, loadInputs, pastMoments, tablesFor } from './project/load-inputs.ts';
import type { PreviewOptions, PreviewResult } from './results.ts';

export async function preview(options: PreviewOptions): Promise<PreviewResult> {
  const compiled = await compile(options);
  const { project, destination, diagnostics } = compiled;
  if (!compiled.ok) return { ok: false, diagnostics, target: null, columns: [], rows: [] };
  const target = findTarget(project, options.target);
  const inputs = { ...loadInputs(project, options), ...pastMoments(options), allowDeletes: false };

  const warehouse = await destination.open('peek');
  try {
    const wanted = tablesFor([target, ...[...above(target)].filter(isStored)], destination.place);
    const [session, catalog] = [await warehouse.connect(), await warehouse.catalog(undefined, wanted)];
    const loader = loaderFor(
      compiled,
      warehouse,
      catalog,
      { ...inputs, forgetful: !catalog.find(metaTables.state) },
      integer(0),
    );
    await refuseNewerFormat(session, catalog, loader.printer);
    const needed = reachable([target], (reader) =>
      [...inputsOf(reader)].filter(isStored).filter(({ name }) => !catalog.find(destination.place(name))),
    );
    const targets = project.targets.filter((each) => needed.has(each));
    let rows: Trial['rows'] = [];
    const results = await runTargets(loader, [session], targets, options, async (_, each) => {
      if (each !== target) return standIn(loader, session, each, targets.indexOf(each));
      const trial = await previewTarget(loader, session, each, options.limit ?? 20);
      rows = trial.rows;
      return trial.result;
    });
    const own = present(results.at(-1));
    const cause = results.find(({ status }) => status === 'blocked' || status === 'failed');
    const result =
      own.status === 'skipped' && cause
        ? { ...own, message: `${cause.name} would not load. ${cause.message}`, hint: `See \`preview ${cause.name}\`.` }
        : own;
    return {
      ok: own.status === 'loaded',
      diagnostics,
      target: result,
      columns: target.mapped.map(({ name, type }) => ({ name, type: typeName(type) })),
      rows,
    };
  } finally {
    await warehouse.close();
  }
}
