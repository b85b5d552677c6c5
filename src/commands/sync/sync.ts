import { resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { renamer } from '../../formats/sheet/roles.ts';
import { readSettings } from '../../formats/yaml/read.ts';
import type { Remote } from '../../formats/yaml/shapes/sync.ts';
import { collectDiagnostics, hasErrors, unreported } from '../../model/diagnostic.ts';
import { MapwrightError, UsageError } from '../../model/errors.ts';
import { nameKey, suggest } from '../../model/names.ts';
import { check } from '../check/check.ts';
import { readProjectFiles, readSettingsFile } from '../project/project-files.ts';
import { readProject } from '../project/read-project.ts';
import { keepSynced, syncedFiles } from './files.ts';
import type { SyncEveryOptions, Synced, SyncOptions, SyncResult } from './results.ts';
import { fetchSheet, fileOf } from './sheets.ts';

function selected(remotes: readonly Remote[], names: readonly string[]): readonly Remote[] {
  if (remotes.length === 0) {
    const hint = 'Add `sync: { rules: { notion: LINK } }` or `sync: { rules: { google: LINK } }`.';
    throw new MapwrightError('`mapwright.yaml` names nothing to sync.', hint);
  }
  const known = remotes.map(({ name }) => name.value);
  const unknown = names.find((name) => !known.map(nameKey).includes(nameKey(name)));
  if (unknown !== undefined) throw new UsageError(`\`sync\` has no entry \`${unknown}\`.`, suggest(unknown, known));
  return remotes.filter(({ name }) => names.length === 0 || names.map(nameKey).includes(nameKey(name.value)));
}

export async function sync({ names = [], signal, ...project }: SyncOptions): Promise<SyncResult> {
  const root = resolve(project.dir ?? '.');
  const { report, sorted } = collectDiagnostics();
  const settings = readSettings(readSettingsFile(root, report), { report, unparsed: [] });
  if (hasErrors(sorted())) return { ok: false, diagnostics: sorted(), synced: [], orphans: [] };
  const remotes = settings.values?.sync ?? [];
  const chosen = selected(remotes, names);
  const orphans = syncedFiles(root).filter((file) => !remotes.map(fileOf).includes(file));

  // The project's mistakes are left to the check that follows.
  const { sources, targets } = await readProject({ ...readProjectFiles(root, unreported), sheets: [] }, unreported);
  const declared = [...sources, ...targets].map(({ name }) => name.value);
  const around = { rename: renamer(settings.values?.headers), declared, report };
  const synced: Synced[] = [];
  for (const remote of chosen) {
    const file = fileOf(remote);
    const entry = { name: remote.name.value, service: remote.service, file, rows: null, notes: [], error: null };
    try {
      const { bytes, rows, notes } = await fetchSheet(remote, { variables: process.env, signal }, around);
      synced.push({ ...entry, status: keepSynced(root, file, bytes, rows) ? 'written' : 'unchanged', rows, notes });
    } catch (error) {
      if (signal?.aborted) synced.push({ ...entry, status: 'cancelled' });
      else if (error instanceof MapwrightError)
        synced.push({ ...entry, status: 'failed', error: { message: error.message, hint: error.hint ?? null } });
      else throw error;
    }
  }
  if (signal?.aborted) return { ok: false, diagnostics: [], synced, orphans };
  // A row's mistake stands in its file as a `todo`, which need not be said as well.
  const mistakes = sorted().filter(({ url }) => url !== undefined);
  const faulty = new Set(mistakes.map(({ url }) => url));
  const checked = (await check(project)).diagnostics.filter(({ code, url }) => code !== 'todo' || !faulty.has(url));
  const diagnostics = [...mistakes, ...checked];
  return { ok: !hasErrors(diagnostics) && synced.every(({ error }) => !error), diagnostics, synced, orphans };
}

const secondsIn: Readonly<Record<string, number>> = { s: 1, m: 60, h: 3600 };

function milliseconds(every: string): number {
  const [, count, unit = ''] = /^(\d+)([smh])$/.exec(every) ?? [];
  const seconds = Number(count) * (secondsIn[unit] ?? 0);
  if (seconds >= 1 && seconds <= 24 * 3600) return seconds * 1000;
  throw new UsageError(`\`${every}\` is not a pause from 1s to 24h.`, 'Write it like `30s`, `10m` or `2h`.');
}

export async function syncEvery({ every, onResult, onError, ...options }: SyncEveryOptions): Promise<void> {
  const pause = milliseconds(every);
  await onResult(await sync(options));
  while (await sleep(pause, true, { signal: options.signal }).catch(() => false))
    await sync(options).then(onResult, (error) => onError?.(error));
}
