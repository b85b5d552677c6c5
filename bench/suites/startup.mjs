import { join } from 'node:path';
import { within } from '../lib/goals.mjs';
import { root } from '../lib/paths.mjs';
import { expectNoDiagnostics, mapwright } from '../tools/mapwright.mjs';

// Runs this short are noisy, and cheap to repeat.
export const runs = 21;

export function setup() {
  const ours = mapwright(join(root, 'examples', 'atlasmart'), ['check'], { verify: expectNoDiagnostics });
  const node = { name: 'node -e 0', command: [process.execPath, '-e', '0'] };
  return { title: 'check of examples/atlasmart', contenders: [ours, node], goals: [within(ours, node, 4)] };
}
