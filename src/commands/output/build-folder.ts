import { hash } from 'node:crypto';
import {
  lstatSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmdirSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { hostname } from 'node:os';
import { dirname, join } from 'node:path';
import { MapwrightError } from '../../model/errors.ts';
import { firstOf } from '../../model/wording.ts';
import type { BuiltFolder } from '../results.ts';
import { type Manifest, manifestName, manifestText, readManifest } from './build-manifest.ts';

const digestOf = (content: string | Uint8Array) => hash('sha256', content);
const entryAt = (path: string) => lstatSync(path, { throwIfNoEntry: false });

/** Whether a folder is there. A link is refused, since it could lead anywhere. */
export function isPlainFolder(path: string): boolean {
  const found = entryAt(path);
  if (!found || found.isDirectory()) return found !== undefined;
  throw new MapwrightError(
    `${path} is ${found.isSymbolicLink() ? 'a link' : 'a file'}, where a folder is needed.`,
    'Move it away, or name another folder with --out.',
  );
}

/** A process id means something on one machine only. */
const asidePrefix = `.mapwright-${digestOf(hostname()).slice(0, 8)}-`;

function hasEnded(pid: number): boolean {
  try {
    return !process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'ESRCH';
  }
}

/** What a killed command had gathered would otherwise be published with the folder. */
function removeAbandoned(folder: string): void {
  for (const name of readdirSync(folder)) {
    const pid = name.startsWith(asidePrefix) && Number.parseInt(name.slice(asidePrefix.length), 10);
    if (pid && hasEnded(pid)) rmSync(join(folder, name), { recursive: true, force: true });
  }
}

export interface FolderOptions {
  readonly command?: 'build' | 'export';
  /** Replaces files that it did not write. It still removes none. */
  readonly force?: boolean | undefined;
}

type Changes = Pick<BuiltFolder, 'written' | 'unchanged' | 'removed'>;

export type AddFile = (path: string, content: string | Uint8Array) => void;

/** One environment's output. Files are gathered aside, and the folder changes only when all of them are ready. */
class BuildFolder {
  readonly #dir: string;
  readonly #options: FolderOptions;
  readonly #existed: boolean;
  readonly #earlier: Manifest;
  readonly #aside: string;
  readonly #firstMade: string | undefined;
  readonly #files = new Map<string, string>();
  /** Whether each subfolder was there before. */
  readonly #folders = new Map<string, boolean>();
  readonly #changed: string[] = [];
  /** The digests of our earlier files that are to be replaced or removed. */
  readonly #outdated = new Map<string, string>();
  readonly #conflicts: string[] = [];
  readonly #undo: (() => void)[] = [];

  constructor(dir: string, options: FolderOptions = {}) {
    this.#options = options;
    this.#dir = dir;
    this.#existed = isPlainFolder(dir);
    this.#earlier = readManifest(dir);
    this.#firstMade = mkdirSync(dirname(dir), { recursive: true });
    for (const folder of this.#existed ? [dirname(dir), dir] : [dirname(dir)]) removeAbandoned(folder);
    // On the folder's own file system, so that a rename puts each file in place whole.
    this.#aside = mkdtempSync(join(this.#existed ? dir : dirname(dir), `${asidePrefix}${process.pid}-`));
    for (const part of ['new', 'old']) mkdirSync(join(this.#aside, part));
  }

  #hasFolderOf(path: string): boolean {
    const folder = dirname(path);
    if (folder === '.') return this.#existed;
    let existed = this.#folders.get(folder);
    if (existed === undefined) {
      existed = this.#hasFolderOf(folder) && isPlainFolder(join(this.#dir, folder));
      this.#folders.set(folder, existed);
      mkdirSync(join(this.#aside, 'new', folder));
    }
    return existed;
  }

  /** Whether the path holds the wanted bytes already. Notes anything else that is there as outdated, or in the way. */
  #holds(path: string, wanted?: string): boolean {
    const found = this.#hasFolderOf(path) && entryAt(`${this.#dir}/${path}`);
    if (!found) return false;
    const digest = found.isFile() ? digestOf(readFileSync(`${this.#dir}/${path}`)) : '';
    if (digest === wanted) return true;
    const { force } = this.#options;
    if (found.isFile() && (this.#earlier.get(path)?.includes(digest) || (force && wanted)))
      this.#outdated.set(path, digest);
    else if (wanted || !force) this.#conflicts.push(path);
    return false;
  }

  add(path: string, content: string | Uint8Array): void {
    const digest = digestOf(content);
    this.#files.set(path, digest);
    if (this.#holds(path, digest)) return;
    // Never over another, which a file system that ignores case would allow.
    writeFileSync(`${this.#aside}/new/${path}`, content, { flag: 'wx', encoding: 'utf8' });
    this.#changed.push(path);
  }

  /** Call it after the last file. Throws if the change would cost someone their work. */
  verify(): void {
    for (const path of this.#earlier.keys()) if (!this.#files.has(path)) this.#holds(path);
    if (this.#conflicts.length === 0) return;
    const listed = firstOf(this.#conflicts, 5);
    const isExport = this.#options.command === 'export';
    throw new MapwrightError(
      `${isExport ? 'The export' : 'Build'} would replace or remove what it did not write, or what was edited since, in ${this.#dir}: ${listed}.`,
      `Move or delete that, ${isExport && !this.#options.force ? 'add --force, ' : ''}or name another folder with --out. Nothing was changed.`,
    );
  }

  #move(from: string, to: string): void {
    renameSync(from, to);
    this.#undo.push(() => renameSync(to, from));
  }

  #writeManifest(folder: string, text: string): void {
    const [path, fresh] = [join(folder, manifestName), join(this.#aside, manifestName)];
    const before = entryAt(path) && readFileSync(path, 'utf8');
    if (before === text) return;
    // Put back by a rename, since a full disk may have no room to write it again.
    const kept = join(this.#aside, `manifest-${this.#undo.length}`);
    if (before !== undefined) writeFileSync(kept, before);
    writeFileSync(fresh, text);
    renameSync(fresh, path);
    this.#undo.push(() => (before === undefined ? rmSync(path) : renameSync(kept, path)));
  }

  commit(): Changes {
    const [dir, fresh] = [this.#dir, join(this.#aside, 'new')];
    const removed = [...this.#outdated.keys()].filter((path) => !this.#files.has(path));
    if (this.#existed) {
      // With both generations listed, a build that is killed halfway leaves nothing that the next takes for foreign.
      this.#writeManifest(dir, manifestText([...this.#files, ...this.#outdated]));
      for (const [index, path] of [...this.#outdated.keys()].entries())
        this.#move(join(dir, path), join(this.#aside, 'old', String(index)));
      for (const path of this.#changed) {
        if (!this.#hasFolderOf(path)) mkdirSync(join(dir, dirname(path)), { recursive: true });
        this.#move(join(fresh, path), join(dir, path));
      }
    }
    this.#writeManifest(this.#existed ? dir : fresh, manifestText(this.#files));
    if (!this.#existed) this.#move(fresh, dir);
    return { written: this.#changed.length, unchanged: this.#files.size - this.#changed.length, removed };
  }

  /** Removes what was gathered aside. After a failure, it first takes back whatever was committed. */
  close(succeeded: boolean): void {
    if (!succeeded) for (const step of this.#undo.toReversed()) step();
    rmSync(this.#aside, { recursive: true, force: true });
    if (succeeded || this.#firstMade === undefined) return;
    for (let made = dirname(this.#dir); made.length >= this.#firstMade.length; made = dirname(made)) rmdirSync(made);
  }
}

/** Gives each folder the files that its `fill` adds, in the place of the earlier ones. All folders change, or none. */
export async function writeFolders(
  wanted: readonly { readonly dir: string; readonly fill: (add: AddFile) => void | Promise<void> }[],
  options?: FolderOptions,
): Promise<Changes[]> {
  const opened: BuildFolder[] = [];
  let changes: Changes[] | undefined;
  try {
    for (const { dir, fill } of wanted) {
      const folder = new BuildFolder(dir, options);
      opened.push(folder);
      await fill((path, content) => folder.add(path, content));
      folder.verify();
    }
    changes = opened.map((folder) => folder.commit());
    return changes;
  } finally {
    for (const folder of opened.toReversed()) folder.close(changes !== undefined);
  }
}
