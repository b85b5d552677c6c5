import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { build } from '../../src/index.ts';
import { diagnose, inShop } from './project.ts';

/** Functions `f0` to `f<last>`, each made from the one before. */
function chain(last: number, rule: (before: string) => string): string[] {
  return Array.from(
    { length: last + 1 },
    (_, n) => `  f${n}: { params: { x: text }, returns: text, rule: "${n === 0 ? 'x || x' : rule(`f${n - 1}`)}" }`,
  );
}

const caller = (rule: string) => `targets:\n  out: { from: erp.orders, columns: { x: "${rule}" } }`;

test.each([
  ['doubles at each step', chain(30, (before) => `${before}(${before}(x))`)],
  ['is too deep', chain(40, (before) => `${before}(x)`)],
  ['is too deep, and written from the top', chain(40, (before) => `${before}(x)`).reverse()],
])('a chain that %s is reported once', async (_, lines) => {
  const found = await diagnose(['functions:', ...lines, caller(`f${lines.length - 1}(status)`)].join('\n'));
  expect(found.map(({ code }) => code)).toEqual(['too-large']);
});

test('an argument that is used several times is computed once', async () => {
  const model = ['functions:', ...chain(0, String), caller('f0(f0(f0(trim(status))))')].join('\n');
  const sql = await inShop(model, async ({ dir }) => {
    await build({ dir });
    return readFileSync(join(dir, 'build/dev/models/out.sql'), 'utf8');
  });
  expect(sql.match(/trim\(/g)).toHaveLength(1);
});
