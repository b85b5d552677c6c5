import { expect, test } from 'vitest';
import { read } from './reading.ts';

const names = 'Source Table;Source Column;Target Table;Target Column';
const sheet = (...lines: string[]) => read(lines.join('\n'));
const on = 'o.cid = c.id';

test.each([
  ['in its own row', ['o;id;t;id', `c;name;t;name;${on}`], {}],
  ['in each row', [`o;id;t;id;${on}`, `c;name;t;name;${on}`], {}],
  ['in the row of the key', ['c;name;t;name', `o;id;t;id;${on};Y`], {}],
  ['as SQL', [`c;name;t;name;LEFT OUTER JOIN c ON ${on}`, 'o;id;t;id'], {}],
  ['as an inner join', [`o;id;t;id;JOIN c ON ${on}`, 'c;name;t;name'], { type: 'inner' }],
])('a join %s', async (_, rows, more) => {
  const { targets, found } = await sheet(`${names};Join;Key`, ...rows);
  expect([targets.t.from, targets.t.steps, found]).toEqual(['o', [{ join: 'c', on, ...more }], []]);
});

test('a join that could go either way is work to do', async () => {
  expect((await sheet(`${names};Join`, `o;id;t;id;${on}`, 'c;name;t;name')).found).toEqual(['todo E2', 'todo B3']);
});

test.each([
  [
    'captions',
    [
      'Target Table;a',
      'Source Table;s',
      'Source Column;Target Column',
      'x;x',
      'Target Table;b',
      'Source Table;s',
      'y;y',
    ],
  ],
  ['titles', ['a', 'Source Table;Source Column;Target Column', 's;x;x', '', 'b', 's;y;y']],
  ['qualified columns', ['Source Column;Target Column', 's.x;a.x', 's.y;b.y']],
  ['From and To', ['From Table;From Column;To Table;To Column', 's;x;a;x', 'ditto;y;b;y']],
  ['rows with a heading between them', [names, 's;x;a;x', 'Other fields', ';y;b;y']],
])('tables named by %s', async (_, lines) => {
  const { targets, found } = await sheet(...lines);
  expect([targets, found]).toEqual([
    { a: { from: 's', columns: { x: 'copy' } }, b: { from: 's', columns: { y: 'copy' } } },
    [],
  ]);
});

test('among ticks, a blank cell is no', async () => {
  const rows = ['s;id;t;id;Y;X', 's;a;t;a;;X;✓', 's;b;t;b;;X', 's;c;t;c'];
  const { targets, found } = await sheet(`${names};Key;Load?;Historize`, ...rows);
  expect([targets.t.columns, found]).toEqual([{ id: 'copy', a: 'copy', b: { track: 'false' } }, ['left-out F5']]);
});

test('a row that lacks only its target column, and a key above the headers, are reported', async () => {
  const { found } = await sheet('Primary Key: a', `${names};Key`, 's;a;t;a', ';b;;;Y', 's;c;t', 's;d');
  expect(found).toEqual(['left-out A1', 'left-out E4', 'left-out C5']);
});

test('a column that is not loaded filters the layer that reads it', async () => {
  const header = 'Source Table;Source Column;Load?;Staging Table;Staging Column;Target Table;Target Column;Filter';
  const { targets, found } = await sheet(header, 's;a;Y;stg;a;t;a', ";b;N;;;;;= 'x'");
  expect([targets.stg.steps, found]).toEqual([[{ filter: "b = 'x'" }], []]);
});

test('Error if Duplicate on a whole UPI counts together', async () => {
  const { targets } = await sheet(`${names};UPI;Error if Duplicate`, 's;a;t;a;Y;Y', 's;b;t;b;Y;Y');
  expect([targets.t.unique, targets.t.physical]).toEqual([undefined, { unique_primary_index: ['a', 'b'] }]);
});

test('a filter that says no is none only if every row has one', async () => {
  expect((await sheet(`${names};Filter`, 's;a;t;a;N', 's;b;t;b;FALSE')).found).toEqual([]);
  expect((await sheet(`${names};Filter`, 's;a;t;a;', 's;b;t;b;FALSE')).found).toEqual(['todo E3']);
});

test('a filter for a table that no row maps is a mistake', async () => {
  expect((await sheet(`${names};Filter`, 's;a;t;a', "s;b;tt;;= 'x'")).found).toEqual(['unknown-name E3']);
});

test('a default with no source and no type is the value', async () => {
  const { targets, found } = await sheet(`${names};Default`, 's;a;t;a', 's;None;t;b;NL');
  expect([targets.t.columns.b, found]).toEqual([{ value: 'NL', default: 'NL' }, []]);
});
