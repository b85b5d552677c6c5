// Builds dist/: the command, the library, its types, and the licences of the packages bundled with them.
import { execFileSync } from 'node:child_process';
import { chmodSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { build, transform } from 'esbuild';
import { withOneCoreChunk } from './core-chunk.mjs';
import { manifest, root } from './manifest.mjs';
import { assetsFile, assetsModule } from './site-assets.mjs';
import { withSteadyShapes } from './steady-shapes.mjs';

const dist = join(root, 'dist');

// Every check or run needs these, and Node loads one file faster than many. Other dependencies are loaded on demand.
const bundled = [
  '@duckdb/node-api',
  '@exodus/bytes',
  'commander',
  'fastest-levenshtein',
  'hucre',
  'js-yaml',
  'picocolors',
  'tinyglobby',
];

// Bundled CommonJS calls `require` for Node's own modules.
const provideRequire =
  "import { createRequire as __createRequire } from 'node:module'; const require = __createRequire(import.meta.url);";

// Importing one of Node's modules runs all its getters, and so loads web crypto and file streams for nothing.
const withPlainBuiltins = {
  name: "Node's modules as they are required",
  setup(plugin) {
    plugin.onResolve({ filter: /^node:(?:crypto|fs|util)$/ }, ({ path }) => ({ path, namespace: 'builtin' }));
    plugin.onLoad({ filter: /./, namespace: 'builtin' }, ({ path }) => ({
      contents: `module.exports = process.getBuiltinModule('${path}');`,
    }));
  },
};

const withSite = {
  name: 'the script and style sheet of the site',
  setup: (plugin) => plugin.onLoad({ filter: assetsFile }, async () => ({ contents: await assetsModule() })),
};

// Node reads it sooner without comments and indents. Names stay, for stack traces.
async function finished(code) {
  return (await transform(await withSteadyShapes(code), { minifyWhitespace: true, lineLimit: 200 })).code;
}

async function bundle() {
  const options = {
    absWorkingDir: root,
    entryPoints: { cli: 'src/cli/main.ts', index: 'src/index.ts' },
    outdir: dist,
    chunkNames: 'chunks/[name]-[hash]',
    bundle: true,
    splitting: true,
    format: 'esm',
    platform: 'node',
    target: 'node20.19',
    external: Object.keys(manifest.dependencies).filter((name) => !bundled.includes(name)),
    banner: { js: provideRequire },
    metafile: true,
    write: false,
    logLevel: 'warning',
  };
  const { inputs } = (await build({ ...options, plugins: [withSite] })).metafile;
  const { metafile, outputFiles } = await build({
    ...options,
    plugins: [withPlainBuiltins, withSite, withOneCoreChunk(inputs)],
  });
  mkdirSync(join(dist, 'chunks'), { recursive: true });
  const codes = await Promise.all(outputFiles.map(({ text }) => finished(text)));
  for (const [index, { path }] of outputFiles.entries()) writeFileSync(path, codes[index]);
  chmodSync(join(dist, 'cli.js'), 0o755);
  return metafile;
}

// Done after the bundle is written, so that there is never a moment without a working command.
function removeStaleChunks({ outputs }) {
  for (const name of readdirSync(join(dist, 'chunks'))) {
    if (!(`dist/chunks/${name}` in outputs)) rmSync(join(dist, 'chunks', name), { force: true });
  }
}

function writeLicences({ inputs }) {
  const folders = Object.keys(inputs).flatMap((path) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(path) ?? []);
  const notices = [...new Set(folders)].sort().map((folder) => {
    const name = folder.split('node_modules/').at(-1);
    const file = readdirSync(join(root, folder)).find((entry) => /^licen[cs]e/i.test(entry));
    if (!file) throw new Error(`${name} is bundled, but has no licence file.`);
    return `${name}\n\n${readFileSync(join(root, folder, file), 'utf8').trim()}\n`;
  });
  writeFileSync(join(dist, 'THIRD-PARTY-LICENSES.txt'), notices.join('\n---\n\n'));
}

function writeTypes() {
  rmSync(join(dist, 'types'), { recursive: true, force: true });
  const tsc = join(root, 'node_modules/typescript/bin/tsc');
  execFileSync(process.execPath, [tsc, '--project', 'scripts/tsconfig.types.json'], { cwd: root, stdio: 'inherit' });
}

// esbuild has printed what is wrong, and its stack trace adds nothing.
const metafile = await bundle().catch((error) => (error.errors ? process.exit(1) : Promise.reject(error)));
removeStaleChunks(metafile);
writeLicences(metafile);
writeTypes();
