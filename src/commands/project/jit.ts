/** Setting V8's flags costs a few milliseconds, which a project of this many characters gets back. */
const largeProject = 50_000;

let allowed = false;

/** The flags hold for the whole process, so only the command line sets them. */
export function allowJitTuning(): void {
  allowed = true;
}

/**
 * Node 20 has no quick optimizing compiler, and its thorough one spends more on inlining than a short run saves. V8 may
 * be compiling at this moment, and aborts if a flag that it reads twice, such as a size to inline, changes in between.
 */
export function tuneJitFor(characters: number): void {
  if (!allowed || characters < largeProject || !process.versions.node.startsWith('20.')) return;
  allowed = false;
  process
    .getBuiltinModule('node:v8')
    .setFlagsFromString('--no-turbo-inlining --no-turbo-inline-array-builtins --semi-space-growth-factor=16');
}
