import { once } from './memoized.ts';

/**
 * A pattern with Unicode classes, made at its first use. As a literal it would cost every command up to a millisecond,
 * since V8 builds the classes as it reads the file.
 */
export function unicodePattern(flags: string, source: string): () => RegExp {
  return once(() => new RegExp(source, flags));
}
