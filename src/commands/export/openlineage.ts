import { hash } from 'node:crypto';
import { readFileSync, statSync } from 'node:fs';
import { isStored } from '../../check/inputs.ts';
import { MapwrightError } from '../../model/errors.ts';
import { fileName } from '../../model/file-names.ts';
import type { Compiled } from '../check/check.ts';
import { writeWhole } from '../output/write-whole.ts';
import { lineageEvents } from '../run/lineage-events.ts';
import type { Exported, ExportOptions } from './export.ts';
import { exportFolder } from './folder.ts';
import { alreadyThere, outPath } from './out.ts';

const suffix = '.openlineage.json';

const indented = (value: object) => `${JSON.stringify(value, null, 2)}\n`;

const digestOf = (text: string) => hash('sha256', text.replaceAll('\r\n', '\n'));
const firstProducer = /("producer": ?"[^"#]*)(?:#([\da-f]{64}))?/;

/** A single file has no manifest, so its first `producer` ends in the digest of the rest, which shows any edit. */
const sealed = (text: string) => text.replace(firstProducer, `$1#${digestOf(text)}`);
const isSealed = (text: string) => firstProducer.exec(text)?.[2] === digestOf(text.replace(firstProducer, '$1'));

function writeFile(path: string, events: readonly object[], force: boolean | undefined): void {
  const text = /\.json$/i.test(path) ? indented(events) : events.map((event) => `${JSON.stringify(event)}\n`).join('');
  if (!force && statSync(path, { throwIfNoEntry: false })?.size && !isSealed(readFileSync(path, 'utf8')))
    throw alreadyThere(path, 'may hold edits', 'another file or a folder');
  writeWhole(path, sealed(text));
}

export async function exportOpenLineage(compiled: Compiled, options: ExportOptions): Promise<Exported> {
  const { root, project } = compiled;
  const targets = project.targets.filter(isStored);
  if (targets.length === 0) throw new MapwrightError('The project has no stored target to write an event for.');
  const { jobEvent } = await lineageEvents(compiled);
  const time = new Date();
  const events = new Map(targets.map((target) => [target.name, jobEvent(target, time)]));
  const notes = [...events]
    .filter(([, { job }]) => !job.facets.sql)
    .map(([name]) => `The event of ${name} has no SQL and may lack inputs, because a rule is still a todo.`);

  const path = outPath(options, root);
  if (/\.(?:json|jsonl|ndjson)$/i.test(path) && !statSync(path, { throwIfNoEntry: false })?.isDirectory()) {
    writeFile(path, [...events.values()], options.force);
    return { written: [path], notes };
  }
  const files = new Map([...events].map(([name, event]) => [fileName(name) + suffix, indented(event)]));
  const { written, removed } = await exportFolder(path, files, suffix, options.force);
  return { written, notes: [...notes, ...removed] };
}
