/** Setting V8's flags costs a few milliseconds, which a project of this many characters gets back. */
const largeProject = 50_000;

/** Node 20 has no quick optimizing compiler, and its thorough one spends more on these than a short run saves. */
const lessCompiling = ['--no-turbo-inlining', '--no-turbo-inline-array-builtins', '--no-allocation-site-pretenuring'];
const lessCollecting = ['--semi-space-growth-factor=16'];

let allowed = false;

/** The flags hold for the whole process, so only the command line sets them. */
export function allowJitTuning(): void {
  allowed = true;
}

/** V8 may be compiling just now. It aborts if a flag that it reads twice, such as a size to inline, changes in between. */
export function tuneJitFor(characters: number): void {
  if (!allowed || characters < largeProject || !process.versions.node.startsWith('20.')) return;
  allowed = false;
  process.getBuiltinModule('node:v8').setFlagsFromString([...lessCompiling, ...lessCollecting].join(' '));
}
