import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { query, run } from '../src/index.ts';
import { folder, root } from './cli/harness.ts';

const readme = readFileSync(join(root, 'README.md'), 'utf8');
const block = (language: string) => readme.split(`\`\`\`${language}\n`)[1].split('```')[0];

test("the README's mapping gives the result that it shows", async () => {
  const lines = block('text').trimEnd().split('\n');
  const [input, ...results] = [0, 1, 2].map((place) => lines.flatMap((line) => line.split(/ +/)[place] ?? []));
  const dir = folder({ 'mapwright.yaml': block('yaml'), [input[0]]: input.slice(1).join('\n') });
  expect((await run({ dir })).ok).toBe(true);
  for (const [table, header, ...rows] of results) {
    expect((await query({ dir, sql: `select ${header} from ${table}` })).rows.map(String)).toEqual(rows);
  }
});
