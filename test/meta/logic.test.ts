import { expect, test } from 'vitest';
import { resolveLogic } from '../../src/formats/meta/logic.ts';

const one = (kind: string, payload: string) => resolveLogic([{ kind, payload, precedence: 1 }]);

test.each([
  ['copy', '{"source": "a.b", "col": "from"}', 'rule', 'a.b.[from]'],
  ['copy', ' source_ds: a.b , col: first name ', 'rule', 'a.b.[first name]'],
  ['Copy', '{“source”: “a.b”, “col”: “c”}', 'rule', 'a.b.c'],
  ['const', 'value:Oslo, Norway', 'value', 'Oslo, Norway'],
  ['const', "{value: 'it''s'}", 'value', "it's"],
  ['const', '{"value": ""}', 'value', ''],
  ['const', '{"value": "null"}', 'value', 'null'],
  ['const', '{"value": null}', 'rule', 'null'],
  ['const', '{"value": 12345678901234567890.10}', 'rule', '12345678901234567890.10'],
  ['concat', `[{col: a}, {const: "'},"}, {const: 1.50}]`, 'rule', "a || '''},' || '1.50'"],
  ['coalesce', '[{col: a}, {"const": 0}]', 'rule', 'coalesce(a, 0)'],
  ['lookup', "{name: 'c', source: 'a', from: 'b'}", 'rule', "lookup('c', a.b)"],
  ['sql', 'case a.x when 1 then 2 when 3 then 4 end', 'rule', 'case a.x when 1 then 2 when 3 then 4 end'],
  ['sql', "pg_catalog.md5(a.x || 'a.y') -- a.z", 'sql', "pg_catalog.md5({{ a.x }} || 'a.y') -- a.z"],
  ['sql', '(select max(t.x) from t where t.y = {{ a.y }})', 'sql', '(select max(t.x) from t where t.y = {{ a.y }})'],
  ['sql', '{"sql": "upper(a.x)"}', 'rule', 'upper(a.x)'],
  ['sql', '{{ a.x }} ~ a."y z"', 'sql', '{{ a.x }} ~ {{ a.[y z] }}'],
])('%s %s', (kind, payload, key, text) => {
  expect(one(kind, payload)).toMatchObject({ kind: key, text });
});

test.each([
  ['cpy', '{}', 'Did you mean `copy`?'],
  ['copy', '', 'The payload is empty'],
  ['copy', '{"source": "a"}', 'no `col`'],
  ['copy', '{"col": "a", "col": "b"}', '`col` twice'],
  ['copy', '{"col": "a", "trim": true}', '`trim` has no meaning'],
  ['copy', '{"col": "a"} more', 'character 14'],
  ['const', 'EUROPE', 'cannot be read'],
  ['const', String.raw`{value: 'a\nb'}`, 'backslash'],
  ['sql', '(select max(a.x) from a)', 'Write each input as `{{ a.x }}`'],
  ['sql', "{formula: 'a.x'}", '`formula` has no meaning'],
  ['concat', '[]', 'cannot be read'],
  ['concat', '[{col: a, const: b}]', 'not both'],
])('%s %s is refused', (kind, payload, problem) => {
  expect(one(kind, payload)).toEqual({ problem: expect.stringContaining(problem), row: 0 });
});

test('lookups stack on the rows below, and a tie counts where it is reached', () => {
  const row = (kind: string, payload: string, precedence: number) => ({ kind, payload, precedence });
  const rows = [row('copy', 'source:s, col:c', 1), row('lookup', 'name:b', 10), row('lookup', 'name:a', 9)];
  expect(resolveLogic(rows, () => 'x.s')).toEqual({
    kind: 'rule',
    text: "lookup('b', lookup('a', x.s.c))",
    sources: ['s'],
    winner: 1,
  });
  const tied = [...rows, row('const', 'value:v', 1)];
  expect(resolveLogic(tied)).toMatchObject({ row: 3, problem: expect.stringContaining('precedence 1 too') });
  expect(resolveLogic([...tied, row('const', 'value:w', 11)])).toMatchObject({ text: 'w', winner: 4 });
});
