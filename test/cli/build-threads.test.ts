import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { folder, mapwright } from './harness.ts';

const size = 1100;

function project(last: string): string {
  const targets = Array.from({ length: size }, (_, n) => `  t.t${n}: { from: s.a, columns: { id: id + ${n} } }`);
  return `name: many\nparams: { floor: integer }\nsources:\n  s.a: { columns: { id: integer } }\ntargets:\n${targets.join('\n')}\n${last}`;
}

test('a project that threads share gives every file once, and the same bytes each time', async () => {
  const dir = folder({ 'mapwright.yaml': project('') });
  for (const out of ['one', 'two']) expect((await mapwright(dir, 'build', '--out', out, '--zip')).status).toBe(0);
  expect(readdirSync(join(dir, 'one/dev/models'))).toHaveLength(size);
  expect(readdirSync(join(dir, 'one/dev/load'))).toHaveLength(size + 2);
  expect(readFileSync(join(dir, 'one/dev/load/1100_t.t1099.sql'), 'utf8')).toContain('+ 1099');
  const [one, two] = ['one', 'two'].map((out) => readFileSync(join(dir, out, 'dev/many-dev.zip')));
  expect(one.equals(two)).toBe(true);
});

test('a failure in any thread is reported, and leaves nothing', async () => {
  const dir = folder({ 'mapwright.yaml': project('  t.last: { from: s.a, columns: { id: params.floor } }\n') });
  const { status, stderr } = await mapwright(dir, 'build');
  expect([status, readdirSync(dir)]).toEqual([1, ['mapwright.yaml']]);
  expect(stderr).toContain('`floor` has no value');
});
