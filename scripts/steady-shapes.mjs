import { transform } from 'esbuild';

const leadingSpread = /\{(\s+)\.\.\.(?=[\w(])(?![\w.]+\s+\})/g;

/**
 * Node 20 gives each `{ ...old, added }` a shape of its own, which slows all code that meets such objects. One that
 * starts empty shares its shape. That takes a tenth off planning, and more off parsing YAML.
 */
export async function withSteadyShapes(code) {
  const { code: withoutSpreads } = await transform(code, { supported: { 'object-rest-spread': false } });
  if (withoutSpreads.search(leadingSpread) >= 0) throw new Error('A text looks like a spread, and would be changed.');
  return code.replace(leadingSpread, '{$1...null, ...');
}
