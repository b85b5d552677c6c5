import { createHash } from 'node:crypto';
import { existsSync, lstatSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { unzipSync } from 'fflate';
import { MapwrightError } from '../../model/errors.ts';
import { byKey } from '../../model/order.ts';
import { writeWhole } from '../output/write-whole.ts';

const ledgerPath = 'model/.sync.json';

interface Written {
  /** Of the content that `sync` wrote. There are two while a file is being replaced. */
  readonly digests: readonly string[];
  readonly rows: number;
}

function readLedger(root: string): Map<string, Written> {
  if (!existsSync(join(root, ledgerPath))) return new Map();
  const text = readFileSync(join(root, ledgerPath), 'utf8');
  try {
    const entries = Object.entries<Written>(JSON.parse(text));
    return new Map(entries.map(([path, { digests, rows }]) => [path, { digests: [...digests], rows }]));
  } catch {
    throw new MapwrightError(`${ledgerPath} is damaged.`, 'Restore it, or delete it together with the synced files.');
  }
}

function record(root: string, path: string, written: Written): void {
  const entries = [...readLedger(root).set(path, written)].sort(byKey);
  writeWhole(join(root, ledgerPath), `${JSON.stringify(Object.fromEntries(entries), null, 2)}\n`);
}

/** Leaves out what changes by itself: the line ends that Git converts, and the times in each export of a workbook. */
function digestOf(path: string, bytes: Uint8Array): string {
  const hash = createHash('sha256');
  if (path.endsWith('.csv')) return hash.update(Buffer.from(bytes).toString().replaceAll('\r\n', '\n')).digest('hex');
  try {
    const parts = unzipSync(bytes, { filter: ({ name }) => /^xl\/.*\.xml$/.test(name) });
    for (const name of Object.keys(parts).sort()) hash.update(name).update(parts[name] ?? '');
  } catch {
    hash.update(bytes);
  }
  return hash.digest('hex');
}

/** Puts what was fetched at `path`, unless that would lose something. Gives whether the file changed. */
export function keepSynced(root: string, path: string, bytes: Uint8Array, rows: number): boolean {
  const location = join(root, path);
  const before = readLedger(root).get(path);
  const fresh = digestOf(path, bytes);
  const stats = lstatSync(location, { throwIfNoEntry: false });
  const held = stats && (stats.isFile() ? digestOf(path, readFileSync(location)) : 'not a file');
  if (held && held !== fresh) {
    if (!before?.digests.includes(held)) {
      throw new MapwrightError(
        before ? `${path} has been edited since it was synced.` : `${path} is there, and \`sync\` did not write it.`,
        before ? 'Make the edits at the source, then delete the file.' : 'Move it, or rename the entry of `sync`.',
      );
    }
    if (rows === 0 && before.rows > 0)
      throw new MapwrightError(`No rows came, but ${path} has some.`, 'If that is meant, delete the file.');
    // A kill between the two writes must not make either content look like someone's edit.
    record(root, path, { digests: [fresh, held], rows: Math.max(rows, before.rows) });
  }
  if (held !== fresh) writeWhole(location, bytes);
  if (held !== fresh || before?.digests.join() !== fresh) record(root, path, { digests: [fresh], rows });
  return held !== fresh;
}

/** The files that `sync` wrote and that are still there. */
export function syncedFiles(root: string): string[] {
  return [...readLedger(root).keys()].filter((path) => existsSync(join(root, path)));
}
