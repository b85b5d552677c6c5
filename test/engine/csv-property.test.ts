import fc from 'fast-check';
import { expect, test } from 'vitest';
import { NeedsLanding } from '../../src/engine/warehouse.ts';
import { useProjectFolder } from './project-folder.ts';

const { write, read } = useProjectFolder();

const lineEnd = fc.constantFrom('\n', '\r\n', '\r');
const cell = fc.string({ unit: fc.constantFrom('a', 'é', '😀', ' ', ',', '"', '\n', '\r\n'), maxLength: 3 });
const file = fc.record({
  width: fc.integer({ min: 1, max: 3 }),
  mark: fc.constantFrom('', '\uFEFF'),
  titles: fc.array(fc.constantFrom('', ' ', 'Report', '"a, b",c', '5" wide'), { maxLength: 2 }),
  quotedHeader: fc.boolean(),
  lineEnd,
  rows: fc.array(fc.record({ cells: fc.array(cell, { minLength: 1, maxLength: 4 }), lineEnd }), { maxLength: 8 }),
  mixed: fc.boolean(),
  finalLineEnd: fc.boolean(),
});

const spell = (text: string) => (/[",\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text);

test('each row is read whole, or is malformed with its line, in its place', { timeout: 120_000 }, async () => {
  const property = fc.asyncProperty(file, async ({ width, rows, ...form }) => {
    const columns = ['x', 'y', 'z'].slice(0, width);
    const header = columns.map((name) => (form.quotedHeader ? `"${name}"` : name)).join(',');
    const first = columns.map(() => '1');
    let text = form.mark + [...form.titles, header, first.join(',')].join(form.lineEnd);
    const expected: (string | null)[][] = [[...first, '1']];
    const malformed: string[][] = [];
    for (const { cells, lineEnd } of rows) {
      text += form.mixed ? lineEnd : form.lineEnd;
      const line = String(text.split(/\r\n?|\n/).length);
      const row = cells.map(spell).join(',');
      text += row;
      if (cells.join('').trim() === '') continue;
      expected.push([...(cells.length === width ? cells : columns.map(() => null)), String(expected.length + 1)]);
      if (cells.length !== width) malformed.push([row, line]);
    }
    write('f.csv', text + (form.finalLineEnd ? form.lineEnd : ''));

    const options = { columns, numbered: true };
    const landed = await read('f.csv', { ...options, mode: 'land' });
    expect(landed.map((row) => row.slice(0, width + 1))).toEqual(expected);
    expect(landed.map((row) => row.slice(width + 1)).filter(([row]) => row)).toEqual(malformed);
    const streamed = await read('f.csv', options).catch((error) => error);
    if (!(streamed instanceof NeedsLanding)) expect(streamed).toEqual(expected);
  });
  await fc.assert(property, { seed: 1, numRuns: Number(process.env.RUNS ?? 120) });
});
