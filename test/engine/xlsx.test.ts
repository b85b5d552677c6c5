import { unzipSync, zipSync } from 'fflate';
import { type CellValue, type WriteSheet, writeXlsx } from 'hucre/xlsx';
import { expect, test } from 'vitest';
import { useProjectFolder } from './project-folder.ts';

const { write, open, read } = useProjectFolder();

const header = ['ID', 'Name'];
const save = async (sheets: WriteSheet[], dateSystem: '1900' | '1904' = '1900') =>
  write('p.xlsx', await writeXlsx({ sheets, dateSystem }));

function oneCell(value: CellValue, numFmt: string): WriteSheet[] {
  return [{ name: 'S', rows: [header, [1, value]], cells: new Map([['1,1', { value, style: { numFmt } }]]) }];
}

test.each<[CellValue, string, string]>([
  [0.1 + 0.2, 'General', '0.3'],
  [1e21, 'General', '1000000000000000000000'],
  [1234567890123456, '0', '1234567890123456'],
  [2 ** 60, '0', '1.152921504606847e+18'],
  [-1.5e-7, '0.00', '-0.00000015'],
  [501, '00000', '00501'],
  [1234567, '000\\-00\\-0000', '001-23-4567'],
  [true, 'General', 'true'],
  [46283, 'dd/mm/yyyy', '2026-09-18'],
  [46283.5, 'dd/mm/yyyy', '2026-09-18T12:00:00'],
  [0.4375, 'h:mm AM/PM', '10:30:00'],
  [0, 'hh:mm', '00:00:00'],
  [1.5, '[h]:mm', '36:00:00'],
])('%s in the format %s is %s', async (value, format, text) => {
  await save(oneCell(value, format));
  expect(await read('p.xlsx')).toEqual([['1', text]]);
});

test("follows the workbook's date system and the source's decimal point", async () => {
  await save(oneCell(44821, 'yyyy-mm-dd'), '1904');
  expect(await read('p.xlsx', {}, 'name')).toEqual([['2026-09-18']]);
  await save(oneCell(1.5, 'General'));
  expect(await read('p.xlsx', { decimal: ',' }, 'name')).toEqual([['1,5']]);
});

test('reads the visible sheet that has the header, past titles and blank rows', async () => {
  await save([
    { name: 'Notes', rows: [['Name of this report']] },
    { name: 'Old', hidden: true, rows: [header, [9, 'Z']] },
    { name: 'Data', rows: [['People'], [], [null, ...header], [null, 1, 'A'], [' '], [null, 2]] },
  ]);
  expect(await read('p.xlsx', { numbered: true })).toEqual([
    ['1', 'A', '1'],
    ['2', '', '2'],
  ]);
  expect(await read('p.xlsx', { settings: { sheet: 'old' } })).toEqual([['9', 'Z']]);
  await expect(open('p.xlsx', { settings: { sheet: 'Date' } })).rejects.toMatchObject({ hint: 'Did you mean `Data`?' });
});

test('does not choose between two sheets', async () => {
  await save(['May', 'June'].map((name) => ({ name, rows: [header] })));
  await expect(open('p.xlsx')).rejects.toThrow('on several sheets: `May`, `June`');
});

test("reads a formula's saved result, and stops where there is none", async () => {
  const withFormula = (cell: object) => [{ name: 'S', rows: [header, [1]], cells: new Map([['1,1', cell]]) }];
  await save(withFormula({ formula: 'A2*2', formulaResult: 2 }));
  expect(await read('p.xlsx')).toEqual([['1', '2']]);
  await save(withFormula({ formula: 'A2*2' }));
  await expect(open('p.xlsx')).rejects.toThrow('formula in B2');
});

test.each<[string, string | Buffer, string]>([
  ['p.xlsx', 'id,name\n', 'cannot be read as an xlsx workbook'],
  ['p.xlsx', Buffer.from('d0cf11e0a1b11ae1', 'hex'), 'encrypted'],
  ['p.xlsx', Buffer.alloc(26 * 2 ** 20), 'larger than'],
  ['p.xls', '', 'cannot be read'],
])('stops at a workbook that cannot be read (%#)', async (name, content, message) => {
  write(name, content);
  await expect(open(name)).rejects.toThrow(message);
});

test('stops at a small workbook that unpacks to too much', async () => {
  const archive = Buffer.from(zipSync({ 'xl/worksheets/sheet1.xml': new Uint8Array(2 ** 21) }, { level: 0 }));
  const unpackedSizeAt = archive.indexOf('PK\x01\x02') + 24;
  archive.writeUInt32LE(2 ** 31, unpackedSizeAt);
  write('p.xlsx', archive);
  await expect(open('p.xlsx')).rejects.toThrow('unpacks to more than 1024 MB');
});

test.each(['xl/worksheets/sheet1.xml', 'xl/sharedStrings.xml'])(
  'stops at a workbook whose %s is cut short',
  async (name) => {
    const parts = unzipSync(await writeXlsx({ sheets: [{ name: 'S', rows: [header, [1, 'a'], [2, 'b']] }] }));
    const text = Buffer.from(parts[name]).toString();
    const cut = Math.max(text.lastIndexOf('<row'), text.lastIndexOf('<si'));
    write('p.xlsx', zipSync({ ...parts, [name]: Buffer.from(text.slice(0, cut)) }));
    await expect(open('p.xlsx')).rejects.toThrow('cut short');
  },
);
