import { join } from 'node:path';
import { write } from '../lib/files.mjs';
import { within } from '../lib/goals.mjs';
import { mapwright } from '../tools/mapwright.mjs';

// Runs this short are noisy, and cheap to repeat.
export const runs = 11;

function project(count) {
  const examples = Array.from(
    { length: count },
    (_, n) => `      - { given: { name: " de Vries ", rank: ${n} }, expect: DE VRIES-${n * 2} }\n`,
  );
  return `functions:
  badge:
    params: { name: text, rank: integer }
    returns: text
    rule: upper(trim(name)) || '-' || rank * 2
    examples:
${examples.join('')}`;
}

function contender(dir, count) {
  return mapwright(dir, ['test'], {
    name: `mapwright test of ${count}`,
    setup: () => write(dir, 'mapwright.yaml', project(count)),
    verify({ passed }) {
      if (passed !== count) throw new Error(`${passed} of ${count} examples passed`);
    },
  });
}

export function setup({ dir, scaled }) {
  const [one, many] = [contender(join(dir, 'one'), 1), contender(join(dir, 'many'), scaled(1000))];
  return { title: 'examples of one function', contenders: [one, many], goals: [within(many, one, 3)] };
}
