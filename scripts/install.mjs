// Installs the dependencies unless they are there, so that `npm test` and `npm run demo` work on a fresh clone.
import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { manifest, readManifest, root } from './manifest.mjs';

function isInstalled([name, version]) {
  const folder = join(root, 'node_modules', name);
  return existsSync(join(folder, 'package.json')) && readManifest(folder).version === version;
}

if (!Object.entries({ ...manifest.dependencies, ...manifest.devDependencies }).every(isInstalled)) {
  // Through a shell, because npm is a batch file on Windows. No dependency needs an install script.
  const command = 'npm install --include=dev --no-save --ignore-scripts --no-audit --no-fund';
  process.exitCode = spawnSync(command, { cwd: root, shell: true, stdio: 'inherit' }).status ?? 1;
}
