import { readFileSync, statSync } from 'node:fs';
import { checkWorkbookSize } from '../../engine/files/xlsx-limits.ts';
import type { Imported, ImportNote } from '../../formats/definitions.ts';
import { readColumnReport } from '../../formats/erwin/report.ts';
import { reportHeaders, roleOf } from '../../formats/erwin/report-headers.ts';
import type { Report } from '../../model/diagnostic.ts';
import { MapwrightError } from '../../model/errors.ts';
import { placeInFile, placeOf } from '../../model/position.ts';
import { gridsOf } from '../project/sheet-grids.ts';
import { declaredSources } from './declared-sources.ts';
import type { ImportRequest } from './importers.ts';

/** Undefined if the file is no column report, or cannot be opened, which the reader of mapping sheets explains. */
export async function importColumnReport(request: ImportRequest): Promise<Imported | undefined> {
  const { from, label } = request;
  checkWorkbookSize(label, statSync(from).size);
  const notes: ImportNote[] = [];
  let refusal: MapwrightError | undefined;
  const report: Report = (code, at, message, hint) => {
    if (code === 'left-out') notes.push({ kind: 'skipped', where: placeInFile(at), message });
    else refusal ??= new MapwrightError(`${placeOf(at)}: ${message}`, hint);
  };
  // The separator of a CSV file is the one that gives the most headers, so a report's must count as headers.
  const rename = (cell: string) => (roleOf(cell) ? 'Target Column' : cell);
  const grids = (await gridsOf({ path: label, bytes: readFileSync(from) }, { report, rename })) ?? [];
  const headers = reportHeaders(grids);
  if (headers.length === 0) return undefined;
  if (refusal) throw refusal;
  for (const grid of grids) {
    if (headers.some((header) => header.grid === grid) || grid.rows.every((cells) => cells.join('') === '')) continue;
    notes.push({ kind: 'skipped', where: grid.name ?? label, message: 'This tab has no headers of a column report.' });
  }
  return readColumnReport(headers, notes, await declaredSources(request));
}
