import picocolors from 'picocolors';
import { expect, test } from 'vitest';
import type { Format } from '../../src/cli/flags.ts';
import { renderRows } from '../../src/cli/render/rows.ts';
import type { Table } from '../../src/commands/results.ts';

function table(header: string, ...rows: Table['rows']): Table {
  const columns = header.split(' ').map((column) => column.split(':'));
  return { columns: columns.map(([name = '', type = 'text']) => ({ name, type })), rows };
}

async function render(format: Format, batches: Table[], mostRows?: number): Promise<string> {
  let text = '';
  for await (const piece of renderRows(batches, format, picocolors.createColors(false), mostRows)) text += piece;
  return text;
}

test('csv tells NULL from empty text, quotes only what it must, and has one header', async () => {
  const batches = [table('a,1 b', [null, ''], ['x,y', 'say "hi"']), table('a,1 b', ['two\nlines', ' é '])];
  expect(await render('csv', batches)).toBe('"a,1",b\n,""\n"x,y","say ""hi"""\n"two\nlines", é \n');
});

test('json loses no digit', async () => {
  const rows = table(
    'big:bigint money:decimal(20,2) n:integer s:smallint d:double b:boolean t',
    ['9007199254740993', '1.50', '-7', '2', '1e+21', 'false', '007'],
    [null, null, null, null, 'NaN', 'true', ''],
  );
  expect(JSON.parse(await render('json', [rows]))).toEqual([
    { big: '9007199254740993', money: '1.50', n: -7, s: 2, d: 1e21, b: false, t: '007' },
    { big: null, money: null, n: null, s: null, d: 'NaN', b: true, t: '' },
  ]);
});

test('json keeps the order of columns that are named by numbers', async () => {
  expect(await render('json', [table('id 2025 2024', ['a', 'b', 'c'])])).toContain('{"id":"a","2025":"b","2024":"c"}');
});

test('json is one array over any batches, and keeps columns that share a name', async () => {
  const batches = [table('a a a_2'), table('a a a_2', ['1', '2', '3']), table('a a a_2', ['4', '5', '6'])];
  expect(JSON.parse(await render('json', batches))).toEqual([
    { a: '1', a_3: '2', a_2: '3' },
    { a: '4', a_3: '5', a_2: '6' },
  ]);
});

test.each([
  ['csv', 'a\n'],
  ['json', '[]\n'],
  ['table', 'a\n-\n(0 rows)\n'],
] as const)('%s of no rows', async (format, expected) => {
  expect(await render(format, [table('a')])).toBe(expected);
});

test('a table aligns numbers and wide text, and escapes controls', async () => {
  const rows = table('city n:decimal(6,2) note', ['東京', '5.00', null], ['Zoë', '1200.50', 'a\n\x1b[31mb']);
  expect(`\n${await render('table', [rows])}`).toMatchInlineSnapshot(`
    "
    city        n  note
    ----  -------  --------------
    東京     5.00  NULL
    Zoë   1200.50  a\\n\\u001b[31mb
    (2 rows)
    "
  `);
});

test('a table says when it leaves rows out', async () => {
  expect(await render('table', [table('a', ['1'], ['2'])], 2)).toContain('(2 rows)');
  expect(await render('table', [table('a', ['1'], ['2']), table('a', ['3'])], 2)).toBe(
    'a\n-\n1\n2\n(the first 2 rows; --format csv prints them all)\n',
  );
});
