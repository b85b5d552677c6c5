import { gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { NeedsLanding } from '../../src/engine/warehouse.ts';
import { MapwrightError } from '../../src/model/errors.ts';
import { type Options, useProjectFolder } from './project-folder.ts';

const { write, open, read, path, session } = useProjectFolder();

const people = [
  ['1', 'Zoë'],
  ['2', 'Bo'],
];
const clean = 'id,name\n1,Zoë\n2,Bo\n';
const padding = '7,filler\n'.repeat(80_000);

function readText(content: string | Uint8Array, options: Options = {}, select?: string) {
  write('people.csv', content);
  return read('people.csv', options, select);
}

describe.each(['stream', 'land'] as const)('%s', (mode) => {
  test.each<[string, string | Uint8Array, Options?]>([
    ['a clean file', clean],
    ['no final line end', clean.trim()],
    ['CRLF', clean.replaceAll('\n', '\r\n')],
    ['CR', clean.replaceAll('\n', '\r')],
    ['semicolons', clean.replaceAll(',', ';')],
    ['tabs', clean.replaceAll(',', '\t')],
    ['a given separator', clean.replaceAll(',', '~|'), { settings: { separator: '~|' } }],
    ['a sep= line', `sep=^\n${clean.replaceAll(',', '^')}`],
    ['a UTF-8 mark before a quote', '\uFEFF"id","name"\n1,Zoë\n2,Bo\n'],
    ['UTF-16LE', Buffer.from(`\uFEFF${clean}`, 'utf16le')],
    ['UTF-16BE', Buffer.from(`\uFEFF${clean}`, 'utf16le').swap16()],
    ['windows-1252', Buffer.from(clean, 'latin1'), { settings: { encoding: 'cp1252' } }],
    ['title rows', `Report, 5" wide\n\n"two\nlines"\nname\n${clean}`],
    ['blank rows', '\r\n\r\nid,name\r\n\r\n1,Zoë\r\n,\r\n , \r\n2,Bo\r\n\r\n'],
    ['other order, case and columns', 'NAME ,x, I_D\nZoë,,1\nBo,,2\n'],
    ['labels', 'No.,"Full\nName"\n1,Zoë\n2,Bo\n', { columns: ['id:No.', 'name:Full Name'] }],
    ['a clash that exact spelling settles', 'ID,id,name\n8,1,Zoë\n9,2,Bo\n'],
    ['a trailing separator on every row', 'id,name\n1,Zoë,\n2,Bo,\n'],
    ['a trailing separator on the header', 'id,name,\n1,Zoë\n2,Bo\n'],
    ['totals above the header', 'Sum,3,4\nMean,1,2\nid,name,n\n1,Zoë,1\n2,Bo,3\n'],
    [
      'titles with dates and numbers',
      'Made,2026-09-18,08:00\nFrom,2026-09-01,2026-09-18\nRows,2,4\nname,id,n\nZoë,1,1\nBo,2,3\n',
    ],
    ['a title over totals', 'Stock\nSum,3,4\nMean,1,2\nMost,2,3\nname,id,n\nZoë,1,1\nBo,2,3\n'],
    ['a repeated header', '"id",name\n1,Zoë\n\uFEFF"id",name\n2,Bo\n'],
  ])('reads %s', async (_, content, options) => {
    expect(await readText(content, { ...options, mode })).toEqual(people);
  });

  test('leaves cells as they were written', async () => {
    expect(await readText('id,name\n 007 ,"a,""b""\r\nc"\n,NA\n', { mode })).toEqual([
      [' 007 ', 'a,"b"\r\nc'],
      ['', 'NA'],
    ]);
  });

  test('makes no value of Ctrl-Z in a file of one column, and keeps dashes that are one', async () => {
    expect(await readText('id\n---\n\u001a', { mode, columns: ['id'] })).toEqual([['---']]);
  });

  test.each(['1,Zoë,x\n', ''])('does not take for titles the rows that a sort put above the header', async (below) => {
    const sorted = `7,Al,x\n-3.5,Bo,x\n5,Cy,x\nid,name,note\n${below}`;
    await expect(readText(sorted, { mode })).rejects.toThrow('3 rows above its header');
  });

  test('reads a header alone as no rows', async () => {
    expect(await readText('id,name', { mode })).toEqual([]);
  });

  test('reads a glob of several layouts, and numbers the rows of each file', async () => {
    write('in/year=1/a.csv', 'id,name\n1,A\n,\n2,B\n');
    write('in/b[1].csv', 'name;id\nC;3\n');
    write("in/c's.csv", 'id,name\n\n4,D\n');
    write('in/d.csv.gz', gzipSync('id,name\n5,E\n'));
    expect(await read('in/**/*.csv*', { mode, numbered: true }, 'id, _file, _row')).toEqual([
      ['3', 'in/b[1].csv', '1'],
      ['4', "in/c's.csv", '1'],
      ['5', 'in/d.csv.gz', '1'],
      ['1', 'in/year=1/a.csv', '1'],
      ['2', 'in/year=1/a.csv', '2'],
    ]);
  });

  test('stops at a repeated header in a file of one column, where it may be a value', async () => {
    await expect(readText('id\n1\nid\n', { mode, columns: ['id'] })).rejects.toThrow('repeats its header');
  });
});

describe('irregular rows', () => {
  test.each([
    ['Ctrl-Z at the end', `${clean}\u001a`],
    ['Ctrl-Z after trailing separators', 'id,name\n1,Zoë,\n2,Bo,\n\u001a'],
  ])('finds no fault in %s', async (_, content) => {
    expect(await readText(content, { mode: 'land' })).toEqual(people);
  });

  test.each([
    ['too few cells', '3'],
    ['only dashes', '-----'],
    ['too many cells', '3,a,b,c'],
    ['one more cell that is empty', '3,Smith,'],
    ['text after a closing quote', '3,"a"b'],
  ])('a row with %s fails a stream, and lands as malformed', async (_, row) => {
    const content = `id,name\n1,"two\nlines"\n\n${row}\n  \n4,D\n`;
    await expect(readText(content)).rejects.toThrow(NeedsLanding);
    expect(await readText(content, { mode: 'land', numbered: true })).toEqual([
      ['1', 'two\nlines', '1', null, null],
      [null, null, '2', row, '5'],
      ['4', 'D', '3', null, null],
    ]);
  });

  test('a value after a trailing separator is malformed', async () => {
    const content = `id,name\n${padding.replaceAll('\n', ',\n')}2,Smith,John\n`;
    await expect(readText(content, {}, 'count(*)')).rejects.toThrow(NeedsLanding);
    expect(await readText(content, { mode: 'land' }, 'max(_malformed)')).toEqual([['2,Smith,John']]);
  });

  test('mixed line ends land, and those in quotes stay', async () => {
    const content = 'id,name\n1,"a\r\nb"\r\n2,B\r3,C\n';
    await expect(readText(content)).rejects.toThrow(NeedsLanding);
    expect(await readText(content, { mode: 'land' }, 'name')).toEqual([['a\r\nb'], ['B'], ['C']]);
  });

  test('lines inside quoted cells do not become rows of a large file', { timeout: 30_000 }, async () => {
    const rows = Array.from({ length: 1.2e6 }, (_, id) => (id % 100_003 === 5 ? id : `${id},"a,b\n7,8\n9,é more"`));
    const counts = await readText(`id,name\n${rows.join('\n')}\n`, { mode: 'land' }, 'count(*), count(distinct name)');
    expect(counts).toEqual([['1200000', '1']]);
  });

  test('a row of several megabytes lands', async () => {
    const content = `id,name\n1,${'x'.repeat(3e6)}\n`;
    expect(await readText(content, { mode: 'land' }, 'length(name)')).toEqual([['3000000']]);
  });

  test.each([
    ['never closed', '2,"Bo\n3,C\n'],
    ['closed lines later', '2,"Bo\n3,"C"\n4,D\n'],
    ['open at the end', '2,"Bo'],
    ['opened again after a space', '2,"Bo" "\n3,C\n'],
    ['followed by megabytes', `2,"Bo\n${padding.repeat(4)}`],
  ])('a quote %s stops the load', async (_, rest) => {
    await expect(readText(`id,name\n1,A\n${rest}`, { mode: 'land' })).rejects.toThrow('line 3, opens a quote');
    await expect(readText(`id,name\n${padding}${rest}`)).rejects.toThrow(NeedsLanding);
    await expect(read('people.csv', { mode: 'land' })).rejects.toThrow('people.csv, line 80002, opens a quote');
  });

  test('an open quote is noticed among many files, each of which the engine reads on one thread', async () => {
    for (let index = 0; index < 300; index++) write(`${index}.csv`, clean);
    write('5.csv', 'id,name\n2,"Bo\n3,C\n');
    await expect(read('*.csv')).rejects.toThrow('5.csv, line 2, opens a quote');
    write('5.csv', `id,name\n${padding}2,"Bo\n3,C\n`);
    await expect(read('*.csv', { numbered: true })).rejects.toThrow(NeedsLanding);
    await expect(read('*.csv', { mode: 'land' })).rejects.toThrow('5.csv, line 80002, opens a quote');
  });

  test('bad bytes far down an undeclared column stop the load', async () => {
    const content = Buffer.from(`id,name\n${padding}1,Zoë\n`, 'latin1');
    await expect(readText(content, { columns: ['id'] }, 'count(*)')).rejects.toThrow(NeedsLanding);
    await expect(open('people.csv', { columns: ['id'], mode: 'land' })).rejects.toMatchObject({
      message: 'people.csv, line 80002, has bytes that are not UTF-8 text.',
      hint: expect.stringContaining('encoding'),
    });
  });

  test("a failure of the user's own read_csv does not ask for landing", async () => {
    await readText(clean);
    write('own.csv', '1,2\n3\n');
    const sql = `from read_csv('${path('own.csv')}', auto_detect = false, columns = {a: 'text', b: 'text'})`;
    await expect(session().query(sql)).rejects.toThrow(MapwrightError);
  });
});

describe('files that cannot be read', () => {
  test.each<[string | Uint8Array, string, Options?]>([
    ['', 'people.csv is empty'],
    ['1,Zoë\n', 'people.csv has no header row'],
    ['id,Name,NAME\n', '`Name` (column 2) and `NAME` (column 3)'],
    [Buffer.from(clean, 'latin1'), 'line 2, has bytes that are not UTF-8'],
    [clean, 'not a known encoding', { settings: { encoding: 'klingon' } }],
  ])('%j', async (content, message, options) => {
    await expect(readText(content, options)).rejects.toThrow(message);
  });

  test('no file, no match, a folder, and a glob of two formats', async () => {
    write('in/a.csv', clean);
    write('in/b.jsonl', '{}');
    await expect(open('none.csv')).rejects.toThrow('The file none.csv does not exist.');
    await expect(open('in/*.tsv')).rejects.toThrow('No file matches in/*.tsv.');
    await expect(open('in')).rejects.toThrow('in is a folder.');
    await expect(open('in/*')).rejects.toThrow('different formats');
  });

  test.each([
    ['near/sales.csv', 'That folder has sales.csv.txt.'],
    ['near/order.csv', 'That folder has orders.csv.'],
    ['near\\orders.csv', 'write / between folders'],
    ['near/list.xls', 'rename it to .txt'],
  ])('the hint for %s', async (name, hint) => {
    for (const each of ['sales.csv.txt', 'orders.csv', 'list.xls']) write(`near/${each}`, clean);
    await expect(open(name)).rejects.toMatchObject({ hint: expect.stringContaining(hint) });
  });
});

test('a file that is not found, or is no text, is explained', async () => {
  write('in/people.csv.txt', clean);
  write('book.csv', Buffer.from('PK\x03\x04\xff', 'latin1'));
  await expect(read('in/people.csv')).rejects.toMatchObject({ hint: expect.stringContaining('has people.csv.txt') });
  await expect(read('in\\other.csv')).rejects.toMatchObject({ hint: expect.stringContaining('write / between') });
  await expect(read('book.csv')).rejects.toThrow('a workbook or a zip archive');
  await expect(readText('i\u200bd\n1\n')).rejects.toThrow('`i\\u200bd`');
});

test('a path that exists is not read as a glob', async () => {
  write('p[1].csv', clean);
  write('p1.csv', 'id,name\n9,Other\n');
  expect(await read('p[1].csv')).toEqual(people);
});

test('a glob passes over clutter and hidden folders, and over no other file that it nearly matches', async () => {
  write('in/_a.csv', clean);
  for (const name of ['._a.csv', '.DS_Store', '.a.csv.crc', '.~lock.a.csv#', '.old/a.csv']) write(`in/${name}`, 'x');
  expect(await read('in/**/*')).toEqual(people);
  write('in/b.CSV', clean);
  await expect(open('in/*.csv')).rejects.toThrow('leave out in/b.CSV, only because its letter case differs');
  write('in/.c.csv', clean);
  await expect(open('in/*')).rejects.toThrow('leave out in/.c.csv, only because its name starts with a dot');
});

test('a path finds a file whose accents are saved in the other way', async () => {
  write(`reçu/${'été-1.csv'.normalize('NFD')}`, clean);
  expect(await read('reçu/été-1.csv')).toEqual(people);
  write('reçu/été-2.csv', clean);
  expect(await read('reçu/été-*.csv')).toHaveLength(people.length * 2);
});

test('a column that one file lacks is missing, and that file is named', async () => {
  write('a.csv', clean);
  write('b.csv', 'id,nmae\n3,C\n');
  const relation = await open('*.csv');
  expect([...relation.columns.keys()]).toEqual(['id']);
  expect(relation.whereMissing('name')).toContain('b.csv has no column `name`. It has `id`, `nmae`.');
});

test('rows under a poorer header are not dropped as titles of a better one', async () => {
  write('a.csv', 'id,name\n1,A\nid,name,age\n2,B,3\n');
  expect((await open('a.csv', { columns: ['id', 'name', 'age'] })).columns.has('age')).toBe(false);
});
