import { spawnSync } from 'node:child_process';
import { yamlLimits } from '../../formats/yaml/limits.ts';
import { settingsPath } from '../../formats/yaml/read.ts';
import type { Report } from '../../model/diagnostic.ts';
import { MapwrightError, UsageError } from '../../model/errors.ts';
import { compareTexts } from '../../model/order.ts';
import { decode, ignoredName, type ProjectFiles, sheetName, yamlName } from '../project/project-files.ts';

function git(cwd: string, args: readonly string[], input?: string) {
  const result = spawnSync('git', args, { cwd, input, maxBuffer: 2 ** 30 });
  if (result.error) throw new MapwrightError(`git could not be run: ${result.error.message}`, 'A ref needs git.');
  return result;
}

function output(cwd: string, args: readonly string[], input?: string): Buffer {
  const { status, stdout, stderr } = git(cwd, args, input);
  if (status !== 0) throw new MapwrightError(`git failed: ${stderr.toString().trim()}`);
  return stdout;
}

const isModelFile = (path: string) =>
  (yamlName.test(path) || sheetName.test(path)) && !path.split('/').some((part) => ignoredName.test(part));

/** The project's files as a commit holds them. Nothing is checked out. */
export function filesAt(root: string, ref: string, report: Report): ProjectFiles {
  if (ref === '' || /^-|\0/.test(ref))
    throw new UsageError(`\`${ref}\` is not a git ref.`, 'Name a branch, a tag or a commit.');
  const found = git(root, ['rev-parse', '--verify', '--quiet', `${ref}^{commit}`]);
  const commit = found.stdout.toString().trim();
  if (found.status !== 0 || !/^[0-9a-f]+$/.test(commit)) {
    const hint = found.stderr.toString().trim() || 'Name a branch, a tag or a commit that has been fetched.';
    throw new UsageError(`git knows no commit \`${ref}\` here.`, hint);
  }
  // Paths are given and listed from the working folder, so a project may be anywhere in its repository.
  const listing = output(root, ['ls-tree', '-r', '-l', '-z', commit, '--', settingsPath, 'model']).toString();
  const entries = Array.from(
    listing.matchAll(/(\d+) \w+ (\w+) +(\S+)\t([^\0]+)\0/g),
    ([, mode = '', id, size, path = '']) => ({
      size: Number(size),
      mode,
      id,
      path,
    }),
  );
  const foreign = entries.find(
    ({ mode, path }) => !mode.startsWith('100') && (isModelFile(path) || !/\.\w+$/.test(path)),
  );
  if (foreign) {
    const message = `\`${foreign.path}\` is a link or a submodule in \`${ref}\`, so git does not hold what is in it.`;
    throw new MapwrightError(message, 'Compare with a certified model.');
  }
  const wanted = entries.filter(({ path }) => isModelFile(path)).sort((a, b) => compareTexts(a.path, b.path));
  if (!wanted.some(({ path }) => path === settingsPath))
    throw new MapwrightError(`\`${ref}\` has no \`${settingsPath}\` in this folder.`);
  const large = wanted.find(({ size }) => size > yamlLimits.fileBytes);
  if (large)
    throw new MapwrightError(`\`${large.path}\` is larger than ${yamlLimits.fileBytes / 2 ** 20} MiB in \`${ref}\`.`);
  const blobs = output(root, ['cat-file', '--batch=%(objectsize)'], wanted.map(({ id }) => `${id}\n`).join(''));
  let at = 0;
  const files = wanted.map(({ path }) => {
    const start = blobs.indexOf('\n', at) + 1;
    const size = Number(blobs.toString('utf8', at, start));
    if (Number.isNaN(size)) throw new MapwrightError(`git does not have \`${path}\` of \`${ref}\`.`, 'Fetch it.');
    at = start + size + 1;
    return { path, bytes: new Uint8Array(blobs.subarray(start, start + size)) };
  });
  return {
    yaml: files.filter(({ path }) => yamlName.test(path)).map(({ path, bytes }) => decode(path, bytes, report)),
    sheets: files.filter(({ path }) => sheetName.test(path)),
  };
}
