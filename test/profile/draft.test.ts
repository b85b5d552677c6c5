import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { writeXlsx } from 'hucre/xlsx';
import { expect, test } from 'vitest';
import { duckdb } from '../support/engines.ts';
import { project } from './support.ts';

const quoted = (cell: string) => (/[",;\n]/.test(cell) ? `"${cell.replaceAll('"', '""')}"` : cell);
const csv = (rows: string[][], separator = ',') => rows.map((row) => `${row.map(quoted).join(separator)}\n`).join('');

const cases: [values: string, type: string, note?: string][] = [
  ['1|-20|0', 'integer'],
  ['2147483647|-2147483648', 'integer'],
  ['2147483648|1', 'bigint'],
  ['9223372036854775807|1', 'bigint'],
  ['9223372036854775808|1', 'decimal(19,0)'],
  ['12345678901234567890|1', 'decimal(20,0)'],
  [`${'9'.repeat(39)}|1`, 'text', '38 digits'],
  ['1.5|20.25|3|3.00', 'decimal(4,2)'],
  ['0.5|-0.125', 'decimal(3,3)'],
  ['1.5|1.50|20.25', 'decimal(4,2)'],
  ['-0.00|.5|-0', 'decimal(2,2)'],
  ['1e-7|2.5|1.25E+3', 'decimal(11,7)'],
  ['1.5e3|2', 'decimal(4,0)'],
  ['1.5e-40|2', 'text', 'double'],
  ['00501|10001', 'text', 'leading zero'],
  ['+1|2', 'text', 'sign'],
  ['1e3|2', 'text', 'spelling'],
  ['1,234|5', 'text', 'between thousands'],
  ['1|2|N/A', 'text', '1 of its 3 values is no number'],
  ['TRUE|false', 'boolean'],
  ['yes|NO', 'text', 'codes'],
  ['2026-09-18|2024-02-29', 'date'],
  ['2026-09-18|2026-09-19|2023-02-29', 'text', 'no date'],
  ['2026-09-18|2026-09-18 11:30:00', 'timestamp'],
  ['2026-09-18T11:30:00Z|2026-09-18T11:30:00+02:00', 'timestamptz'],
  ['2026-09-18T11:30:00Z|2026-09-18T11:30:00', 'text', 'offset'],
  ['2026-09-18 11:30:00.1234567|2026-09-18 11:30:00.1234568', 'text'],
  ['11:30|23:59:59', 'time'],
  ['01/02/2026|03/04/2026', 'text', 'DD/MM/YYYY or as MM/DD/YYYY'],
  ['01/02/2026|13/04/2026', 'date'],
  ['13/02/2026|02/13/2026', 'text'],
  ['9/18/2026 1:05 PM|1/2/2026 11:00 AM', 'timestamp'],
  ['18 May 2026|1 May 2026', 'date'],
  ['|', 'text', 'no values'],
];

test('each column gets the narrowest type that holds it, and a note where it stays text', async () => {
  const columns = cases.map(([values]) => values.split('|'));
  const rows = [0, 1, 2, 3].map((row) => columns.map((values) => values[row] ?? ''));
  const { drafted, loaded } = await project({ 'a.csv': csv([cases.map((_, place) => `c${place}`), ...rows]) }).load(
    'a.csv',
  );
  for (const [place, [values, type, note]] of cases.entries()) {
    const said = drafted.notes.find(({ column }) => column === `c${place}`)?.message;
    expect([values, drafted.columns[place].type]).toEqual([values, type]);
    if (note || type !== 'text') expect(said).toEqual(note && expect.stringContaining(note));
  }
  expect(loaded.quarantined).toBe(0);
});

test.each([
  ['a,b\n"1,234",x\n', ['1,234', 'x']],
  ['a;b\n1.234;x\n', ['1.234', 'x']],
  ['a;b\n1,5;1,5E-03\n1,50;2\n', ['1.50', '0.0015']],
  ['a;b\n1.234;2,5\n', ['1.234', '2.5']],
  ['a;b\n1\u00a0234,5;2 000\n', ['1234.5', '2000']],
  ['a,b,c\n192.168.100.200,123 456,"101,102,103"\n', ['192.168.100.200', '123 456', '101,102,103']],
  ['a;b\n1.234,50;1,234\n', ['1234.50', '1.234']],
  ['a;b;c\n1.5;2,5;1.234\n', ['1.5', '2,5', '1.234']],
  ['a,b\n"1,234.50",13.02.2026\n', ['1234.50', '2026-02-13']],
  ['Report;;\n\nsep;b;c\n1;2;3\n', ['1', '2', '3']],
  ['sep=|\na|b\n1|x,y\n', ['1', 'x,y']],
  ['Sales, by day\na,b,c\n1,2,3\n4,5,6\n', ['1', '2', '3']],
  ['"",a\n"0",x\n', ['0', 'x']],
  ['a,b,\n1,x,\n', ['1', 'x']],
  ['name,city\nSmith, Jo,Oslo\nDoe, Al,Rome\nAnn,Bergen\n', ['Ann', 'Bergen']],
  ['a,b,\n1,x\n', ['1', 'x']],
  ['land,2025,2026\nNO,1,2\n', ['NO', '1', '2']],
])('%j loads as %j', async (text, first) => {
  expect((await project({ 'a.csv': text }).load('a.csv')).rows[0]).toEqual(first);
});

test('the whole file decides, not its first rows', async () => {
  const rows = Array.from({ length: 30_000 }, (_, row) => `${row},${row},01/02/2026\n`).join('');
  const { columns } = await project({ 'a.csv': `a,b,c\n${rows}007,0.5,01/13/2026\n` }).of('a.csv');
  expect(columns.map(({ type, max }) => [type, max])).toEqual([
    ['text', '29999'],
    ['decimal(6,1)', '29999.0'],
    ['date', '2026-01-13'],
  ]);
});

test('a drafted source loads every value of its file', async () => {
  const pools = [
    ...cases.map(([values]) => values.split('|')),
    ['a', 'say "hi"', 'x\ny', 'é,;', 'null', ''],
    ['2,5', '10,75'],
  ];
  const headers = [
    'id',
    'ID',
    'i d',
    'id_1',
    '',
    'Order No.',
    'a.b',
    '_row',
    'xmin',
    'null',
    'a: #b',
    'Größe\n(cm)',
    '<<',
    'x'.repeat(70),
    '__proto__',
    '_',
    '"q"',
    'column_2',
  ];
  const cell = fc
    .constantFrom(...pools)
    .chain((pool) => fc.array(fc.constantFrom(...pool), { minLength: 4, maxLength: 4 }));
  const column = fc.tuple(fc.constantFrom(...headers), cell);
  const plain = (text: string) => text.replace(/(\.\d*?)0+$/, '$1').replace(/\.$/, '');
  /** What a text may load as, worked out without the product. */
  function meanings(text: string, type: string): string[] {
    if (type === 'text') return [text];
    if (type === 'boolean') return [text.toLowerCase()];
    if (type === 'time') return [text.padEnd(8, ':00')];
    if (/^-0|^\.|e/i.test(text) && !/date|time/.test(type))
      return [plain(Number(text).toFixed(7))].map((each) => each.replace(/^-0$/, '0'));
    if (!/date|time/.test(type)) return [text.replace(',', '.'), text.replace(',', '')].map(plain);
    const turned = text.replace(/^(\d+)\/(\d+)/, '$2/$1');
    return [text, turned].map((each) =>
      String(Date.parse(/T|^\d{4}-\d\d-\d\d$/.test(each) ? each.replace(/(T[\d:]+)$/, '$1Z') : `${each} UTC`)),
    );
  }
  const meaning = (value: string, type: string) =>
    /date|stamp/.test(type) ? meanings(value, type)[0] : /dec/.test(type) ? plain(value) : value;
  const property = fc.asyncProperty(
    fc.array(column, { minLength: 3, maxLength: 12 }),
    fc.constantFrom(',', ';', '\t'),
    fc.boolean(),
    async (columns, separator, ragged) => {
      const all = [['key', ['a', 'b', 'c', 'd']], ...columns, ['last', ['1', '2', '3', '4']]] as [string, string[]][];
      const rows = [0, 1, 2, 3].map((row) => all.map(([, values]) => values[row]));
      const text = csv([all.map(([header]) => header), ...rows, ...(ragged ? [['short', 'row']] : [])], separator);
      const { drafted, loaded, rows: stored } = await project({ 'a.csv': text }).load('a.csv');
      expect([drafted.rows, drafted.malformed]).toEqual([loaded.read, Number(ragged)]);
      expect(loaded.quarantined).toBe(Number(ragged));
      const kept = all.filter(([header, values]) => header !== '' || values.some(Boolean));
      expect(drafted.columns).toHaveLength(kept.length);
      for (const [place, [, values]] of kept.entries()) {
        const { type } = drafted.columns[place];
        for (const [row, written] of values.entries()) {
          if (written === '') expect(stored[row][place]).toBeNull();
          else expect(meanings(written, type)).toContain(meaning(stored[row][place], type));
        }
      }
    },
  );
  await fc.assert(property, { seed: 1, numRuns: Number(process.env.RUNS ?? 8), endOnFailure: true });
}, 300_000);

test('JSON Lines keeps its digits and its spaces', async () => {
  const lines = '{"id":12345678901234567890,"zip":"00501","pad":" 1"}\n{"id":1,"pad":"2","late":{"a":1}}\n';
  expect((await project({ 'a.jsonl': lines }).load('a.jsonl')).rows).toEqual([
    ['12345678901234567890', '00501', ' 1', null],
    ['1', null, '2', '{"a":1}'],
  ]);
});

test('Parquet keeps its types, unless a value is in none', async () => {
  const { dir, load } = project();
  const values =
    "(1::utinyint, '9', 9.5::float, 'nan'::double, '2026-09-18 11:30'::timestamp_ns, [1]), (2, '10', 10.25, 1, null, null)";
  await (await duckdb.fresh(dir)).execute(
    `copy (from (values ${values}) t(a, b, c, d, e, f)) to '${join(dir, 'a.parquet')}'`,
  );
  const { drafted, rows } = await load('a.parquet');
  expect(drafted.columns.map(({ type }) => type)).toEqual([
    'smallint',
    'text',
    'decimal(4,2)',
    'text',
    'timestamp',
    'text',
  ]);
  expect(drafted.columns[2]).toMatchObject({ min: '9.50', max: '10.25' });
  expect(rows[0]).toEqual(['1', '9', '9.50', 'NaN', '2026-09-18T11:30:00', '[1]']);
});

test('a workbook is read from its first table, below its title', async () => {
  const { dir, load, read } = project();
  const table = [['Parts'], [], ['id', 'price', 'note'], [1, 2.5, ' '], [2, 10, null]];
  const sheets = [
    { name: 'Cover', rows: [['About']] },
    { name: 'Data', rows: table },
  ];
  writeFileSync(join(dir, 'Parts List.xlsx'), await writeXlsx({ sheets }));
  const { drafted, rows } = await load('Parts List.xlsx');
  expect(rows).toEqual([
    ['1', '2.5', null],
    ['2', '10.0', null],
  ]);
  expect(drafted.columns[2]).toMatchObject({ nulls: 1, empty: 1 });
  expect(read('model/parts_list.yaml')).toContain('sheet: Data');
});

test('a glob keeps the columns that all its files have, and names the others', async () => {
  const { drafted, rows } = await project({ 'in/o-1.csv': 'a,b,c\n1,x,y\n', 'in/o-2.csv': 'B;A;d\nz;2.5;w\n' }).load(
    'in/o-*.csv',
  );
  expect([drafted.source, rows.toSorted()]).toEqual([
    'o',
    [
      ['1.0', 'x'],
      ['2.5', 'z'],
    ],
  ]);
  expect(drafted.notes[0].message).toContain('`c`, `d`');
});

test('a draft replaces nothing unless it is told to', async () => {
  const { of, read } = project({
    'a.csv': 'x\n1\n',
    'model/a.yaml': '# mine\n',
    'model/z.yaml': 'sources:\n  b: { columns: { x: text } }\n',
  });
  await expect(of('a.csv', { write: true })).rejects.toThrow('model/a.yaml is there already');
  await expect(of('a.csv', { write: true, force: true, name: 'b' })).rejects.toThrow('defined already');
  await expect(of('a.csv', { write: true, name: '../b' })).rejects.toThrow('cannot be the name');
  expect(read('model/a.yaml')).toBe('# mine\n');
  expect((await of('a.csv', { write: true, force: true })).written).toEqual(['model/a.yaml', 'profiles/a.json']);
});

test.each([
  ['', 'is empty'],
  ['1,Ann,2.50\n2,Bob,3.00\n', 'no header row'],
  ['Ann,2026-09-18\nBob,2026-09-19\n', 'no header row'],
  ['a,b\n"1,2\n3,4\n', 'never closed'],
])('%j is refused', async (text, message) => {
  await expect(project({ 'a.csv': text }).of('a.csv')).rejects.toThrow(message);
});

test('a file on a cluster is refused, with no advice to change the engine', async () => {
  const { of } = project({ 'model/a.yaml': 'sources:\n  a: { file: "dbfs:/a.csv", columns: { x: text } }\n' });
  for (const what of ['a', 'dbfs:/a.csv']) await expect(of(what)).rejects.toThrow('only the files of this machine');
});
