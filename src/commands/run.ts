import { present } from '../model/errors.ts';
import { closeRun } from '../plan/run-log.ts';
import { loadTarget } from '../run/load-target.ts';
import { clock, logResults, openRun, refuseNewerFormat } from '../run/run-log.ts';
import { runTargets } from '../run/run-targets.ts';
import { selectTargets } from '../run/selection.ts';
import { integer, text } from '../sql/build.ts';
import { printerFor } from '../sql/print.ts';
import { compile } from './check.ts';
import { loaderFor, loadInputs } from './load-inputs.ts';
import type { RunOptions, RunResult } from './results.ts';

export async function run(options: RunOptions): Promise<RunResult> {
  const compiled = compile(options);
  const { project, destination, diagnostics } = compiled;
  if (!compiled.ok) return { ok: false, diagnostics, run_id: null, targets: [] };
  const targets = selectTargets(project, options.targets ?? []);
  const inputs = { ...loadInputs(project, options), allowDeletes: options.allowDeletes ?? false };
  const printer = printerFor(destination.dialect);

  const warehouse = await destination.open('write');
  try {
    const sessions = await Promise.all(
      Array.from({ length: Math.max(1, Math.min(warehouse.concurrency, targets.length)) }, () => warehouse.connect()),
    );
    const first = present(sessions[0]);
    const catalog = await warehouse.catalog();
    await refuseNewerFormat(first, catalog, printer);
    const schemas = targets.map(({ name }) => destination.place(name).schema);
    const id = await openRun(first, catalog, printer, { project: project.name, loadTime: inputs.now, schemas });
    const loader = loaderFor(compiled, warehouse, catalog, inputs, integer(id));
    const results = await runTargets(loader, sessions, targets, options, (session, target) =>
      loadTarget(loader, session, target, options.signal),
    );

    const ok = results.every(({ status }) => status === 'loaded');
    const unlogged = results.filter(({ status }) => status === 'skipped' || status === 'failed');
    const status = ok ? 'succeeded' : options.signal?.aborted ? 'stopped' : 'failed';
    await first.execute(
      printer.script([...logResults(integer(id), unlogged), closeRun(integer(id), text(status), clock())]),
    );
    return { ok, diagnostics, run_id: id, targets: results };
  } finally {
    await warehouse.close();
  }
}
