import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { columnsWith, read, targetWith } from './reading.ts';

const column = (line: string) => [line, columnsWith(line, 'z: y')] as const;
const target = (...lines: string[]) => [lines.join('\n'), targetWith(...lines)] as const;
const source = (line: string) => [line, `sources:\n  s.a:\n    ${line}\n    columns: { id: text }\n`] as const;
const whole = (text: string) => [text, text] as const;

const mistakes = [
  ...['nulls: #N/A', 'nulls: NA, n/a', 'path: a.csv', 'skip_rows: 2'].map(source),
  ...['unique_key: id', 'load: scd2', 'where: id > 1'].map((line) => target(line)),
  column('a: { rule: x, nullable: false }'),
  whole('targets:\n  t:\n    from:s\n'),
  whole('sources:\n  s.a:\n    columns:\n      id:\n        type: text\n        label: Claim #\n'),
  ...["'paid'", '"In stock"', "'007'", "'2026-01-01'", "'true'", "''"].map((rule) => column(`a: ${rule}`)),
  ...[
    'a: { type: decimal(8,2), required: true }',
    'a: { rule: coalesce(a, b, b), type: text }',
    "a: { rule: concat(a, '!') }",
    "a: { rule: a || ', ' || b }",
    'a: { rule: x, check: [a in (1, 2), a > 0] }',
    'a: { description: Net, before tax, type, rule: x }',
    'a: { value: 1,000 }',
    'a: { rule: x || [Group] }',
    "a: { rule: 'x' || b }",
    'a: { type: text rule: x }',
    'a: { type:text }',
    'a: { type: text',
    'a: { label: Item #1 }',
    "a: 'Order #' || id",
    "a: id || ' #' || n  # why",
    'a: Item #1',
    'Item #1: x',
    "a: 'x' || b",
    'a: "Unit Price" * 2',
    "a: 'x",
    'a: "x \\d"',
    `a: "matches(x, '\\bid')"`,
    'a: [Group] || x',
    'a: [Group]',
    "a: x || ': ' || y",
    'a: { sql: {{ x }} }',
    'a: { sql: {{ x }} + 1 }',
    'a: !important x',
    'a: != 0',
    'a: &x + 1',
    'a: *x',
    'a: * 2',
    'a: > 0',
    'a: null',
    'a: { value: }',
    'a: { value: ~ }',
    'a: { default: null }',
    'a: { rule: }',
    'a: { rule: x, value: y }',
    'a: { required: maybe }',
    'a: { caseSensitive: no }',
    'z: x',
  ].map(column),
  target('columns:', '  a:', '    sql: {{ x }} + 1'),
  target('columns:', '  a:', '    value: Item #A'),
  target('columns:', '  a:', '    rule:', "      x || ': ' || y"),
  target('columns:', '  a: x', '  b', '  c: x'),
  target('columns:', '  a: x', '  b:x', '  c: x'),
  target('columns:', '  a: x', '   b: x'),
  target('columns:', '  a: x', ' b: x'),
  target('columns:', '  a: {', '    rule: x', '  }'),
  target('columns:', '  a:', "    'x' || y"),
  target('columns:', '  Net (USD): x', "  Ann's: 'x' || y"),
  target('columns:', '  b', '  c: x'),
  target('columns: {', '  a: x,', "  b: f(x, '!'),", '  }'),
  target('columns:', '  - a'),
  target('columns:'),
  target('description: Order #1 of the day'),
  target('description: Note: net of tax'),
  target('load: veiw'),
  target('unique: [a, b]'),
  target('max_quarantined: 0.05'),
  target('<<: x'),
  target('steps:', '  - filter: a', '    join: s.b'),
  target('steps:', '  - aggregate: { by: [date(a, b)] }'),
  target('steps:', '  - latest: { per: [a] }'),
  target('steps:', '  - sort: a'),
  source('sheet: One'),
  source('file: a.csv\n    sql: select 1'),
  source('file: a.csv\n    separator: |'),
  source('file: a.csv\n    separator: ,'),
  source('file: *.csv'),
  source('file: "C:\\data\\a.csv"'),
  whole('sources:\n  s.a:\n    columns:\n      id:\n'),
  whole('targets:\n  t.a:\n    form: s.a\n'),
  whole('targets:\n\tt.a:\n\t\tfrom: s.a\n\tt.b:\n\t\tfrom: s.a\n'),
  whole('targets:\n  t.a:\n    from: s.a\n\tkey: id\n'),
  whole('name: a\n---\nname: b\n'),
  whole('- a\n'),
  whole('name:\u00a0a\nformat:\u00a01\non_error: warn\n'),
  whole('```yaml\nname: a\n```\n'),
];

test.each(mistakes)('%j is one diagnostic', (_, text) => {
  expect(read(text).diagnostics).toHaveLength(1);
});

test('each says what is wrong and what to write', async () => {
  const shown = mistakes.map(([title, text]) => {
    const lines = read(text).diagnostics.map(({ severity, code, message, hint, source_line, column, length }) => {
      return `=> ${severity} ${code} at «${source_line.slice(column - 1, column - 1 + length)}»: ${message}\n   ${hint}`;
    });
    return [title.trimEnd(), ...lines].join('\n');
  });
  await expect(`${shown.join('\n\n')}\n`).toMatchFileSnapshot('mistakes.txt');
});

test('a comment after a label or an empty key is no error', () => {
  const text =
    'sources:\n  a:\n    nulls: #none yet\n    columns:\n      id:\n        type: text\n        label: Id #ours\n';
  const { project, diagnostics } = read(text);
  expect(diagnostics).toMatchObject([{ severity: 'warning', code: 'cut-by-comment' }]);
  expect(project.sources[0]?.columns[0]?.label).toBe('Id');
});

test('settings belong in mapwright.yaml', () => {
  expect(read('', 'on_error: warn\n').diagnostics).toMatchObject([{ code: 'unknown-key', file: 'model/0.yaml' }]);
});

test('no slip of the hand throws, or breaks something without a diagnostic', () => {
  const sound = readFileSync(new URL('everything.yaml', import.meta.url), 'utf8');
  const typed = fc.constantFrom('', ...'\'"[]{}(),:#&*!|>-?%\\\t\n ', ': ', ' #', '{{', '---\n', '<<: ');
  const slips = fc.array(fc.tuple(fc.integer({ min: 0, max: sound.length }), fc.nat(3), typed), { maxLength: 4 });
  const property = fc.property(slips, (edits) => {
    const text = edits.reduce((all, [at, removed, added]) => all.slice(0, at) + added + all.slice(at + removed), sound);
    const { project, diagnostics } = read(text);
    const lostSomething = project.unparsed.length > 0 || JSON.stringify(project, hideFiles).includes('"broken"');
    if (lostSomething) expect(diagnostics).not.toEqual([]);
  });
  fc.assert(property, { seed: 1, numRuns: 1000 });
});

function hideFiles(key: string, value: unknown): unknown {
  return key === 'file' ? undefined : value;
}
