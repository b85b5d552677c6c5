import { expect, test } from 'vitest';
import { useProjectFolder } from './project-folder.ts';

const { write, open, read } = useProjectFolder();

test('keeps every digit, and leaves strings alone', async () => {
  const numbers = ['12345678901234567890.123456789', '1.10', '-0', '1E400', '123456789012345678901234567890', '7'];
  write('p.jsonl', numbers.map((id) => `{"id": ${id}, "name": "a: 1.50 \\"2\\" -3", "x": true}`).join('\n'));
  expect(await read('p.jsonl')).toEqual(numbers.map((id) => [id, 'a: 1.50 "2" -3']));
});

test("gives nested values as JSON, and numbers with the source's decimal point", async () => {
  write('p.jsonl', '{"id":1.50,"name":{"a":[1.10,"2.0"]}}\n{"id":"1.5","name":null}\n');
  expect(await read('p.jsonl', { decimal: ',' })).toEqual([
    ['1,50', '{"a":[1.10,"2.0"]}'],
    ['1.5', null],
  ]);
});

test('matches keys that only later lines have, in any spelling', async () => {
  write('p.ndjson', '\uFEFF{"id":1}\r\n\n{"ID":2,"a/b~":"B"}\r');
  expect(await read('p.ndjson', { columns: ['id', 'name:a/b~'] })).toEqual([
    ['1', null],
    ['2', 'B'],
  ]);
});

test('a line that is not one object is malformed', async () => {
  write('p.jsonl', '{"id":1,"name":"A"}\n\n{"id":2,\n[3]\n{"id":4,"id":5}\n');
  expect(await read('p.jsonl', { numbered: true }, 'id, _row, _malformed, _line')).toEqual([
    ['1', '1', null, null],
    [null, '2', '{"id":2,', '3'],
    [null, '3', '[3]', '4'],
    [null, '4', '{"id":4,"id":5}', '5'],
  ]);
});

test('a key that no line of a file has is missing', async () => {
  write('a.jsonl', '{"id":1,"name":"A"}');
  write('b.jsonl', '{"ID":2}');
  expect((await open('*.jsonl')).whereMissing('name')).toContain('b.jsonl has no column `name`');
  expect(await read('*.jsonl', { numbered: true }, '*')).toEqual([
    ['1', 'a.jsonl', '1'],
    ['2', 'b.jsonl', '1'],
  ]);
});

test.each<[string | Buffer, string]>([
  ['\n', 'is empty'],
  ['[{"id":1}]', 'is not JSON Lines'],
  ['id,name\n', 'is not JSON Lines'],
  [Buffer.from(`${'{"id":1}\n'.repeat(70_000)}{"name":"é"}`, 'latin1'), 'line 70001, has bytes that are not UTF-8'],
])('stops at a file that cannot be read (%#)', async (content, message) => {
  write('p.jsonl', content);
  await expect(open('p.jsonl')).rejects.toThrow(message);
});
