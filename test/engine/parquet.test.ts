import { expect, test } from 'vitest';
import { typeName } from '../../src/model/type.ts';
import { useProjectFolder } from './project-folder.ts';

const { path, write, open, read, session } = useProjectFolder();

const save = (name: string, select: string) => session().execute(`copy (select ${select}) to '${path(name)}'`);
const typesOf = async (name: string) => [...(await open(name)).columns.values()].map(({ type }) => typeName(type));

test.each(['stream', 'land'] as const)('keeps stored types (%s)', async (mode) => {
  await save('p.parquet', `date '2026-09-18' as "Name", 1.50 as ID, 9 as file_row_number`);
  expect(await typesOf('p.parquet')).toEqual(['decimal(3,2)', 'date']);
  expect(await read('p.parquet', { mode, numbered: true })).toEqual([['1.50', '2026-09-18', '1']]);
});

test('files of differing types share a type that loses nothing', async () => {
  await save('a.parquet', '1 as id, 9007199254740993 as name');
  await save('b.parquet', '0.5::double as name, 5000000000 as id');
  await save('c.parquet', '2 as id, 3::bigint as name');
  expect(await typesOf('*.parquet')).toEqual(['bigint', 'text']);
  expect(await read('*.parquet', { numbered: true }, '*')).toEqual([
    ['1', '9007199254740993', 'a.parquet', '1'],
    ['5000000000', '0.5', 'b.parquet', '1'],
    ['2', '3', 'c.parquet', '1'],
  ]);
});

test('names the file that lacks a column, or is not Parquet', async () => {
  await save('a.parquet', "1 as id, 'A' as name");
  await save('b.parquet', '2 as id');
  expect((await open('*.parquet')).whereMissing('name')).toContain('b.parquet has no column `name`');
  write('c.parquet', 'id,name\n1,A and more\n');
  await expect(open('*.parquet')).rejects.toThrow('c.parquet cannot be read as Parquet');
});
