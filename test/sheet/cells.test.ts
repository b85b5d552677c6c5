import { describe, expect, test } from 'vitest';
import { read } from './reading.ts';

const source = 'sources:\n  s: { columns: { a: text, b: text, n: integer, unit price: integer } }\n';
const csv = (cells: string[]) => cells.map((cell) => `"${cell.replaceAll('"', '""')}"`).join();

/** Reads one row, whose cells come first. */
async function row(cells: Record<string, string>, yaml = '') {
  const all = { ...cells, 'Source Table': 's', 'Target Table': 't', 'Target Column': 'c', ...cells };
  const result = await read(`${csv(Object.keys(all))}\n${csv(Object.values(all))}`, source + yaml);
  return { ...result, column: result.targets?.t?.columns?.c };
}

test.each([
  ['', 'a'],
  ['Direct move', 'a'],
  ['NO TRANSFORMATION', 'a'],
  ['N/A', 'a'],
  ['1-1', 'a'],
  ['1 -> 1', 'a'],
  ['01:01:00', 'a'],
  ['11', '11'],
  ['1900-01-01', { value: '1900-01-01' }],
  ['Constant 2026-01-01', { value: '2026-01-01' }],
  ['Unit Price * n', 'Unit Price * n'],
  ['Unit Price', 'Unit Price'],
  ["SQL logic: a || '!'", "a || '!'"],
  ['Expression: "1"', { value: '1' }],
  ["Hardcode to 'NL'", { value: 'NL' }],
  ['Populate with Current Date', "today('UTC')"],
  ['GETDATE()', 'now()'],
  ["'-' || a", "'-' || a"],
  ["'-n", '-n'],
  ['007', { value: '007' }],
  ['2026-01', { value: '2026-01' }],
  ['01/02/2020', { value: '01/02/2020' }],
  ['Set to 0', { value: '0' }],
  ['upper(a) AS c', 'upper(a)'],
])('the rule %j', async (rule, column) => {
  expect(await row({ Rule: rule, 'Source Column': 'a' })).toMatchObject({ column, found: [] });
});

test.each([
  'Direct move (abort the load if it is not valid)',
  'Direct unless empty',
  'Lookup from dim_date',
  "If a is 'x' then populate with 'y'",
  'Aggregate using AVG(n) over hour.',
  'Join on b',
  'TBD',
  'Default to 0',
  'Auto-generated',
  'Surrogate key',
])('%j is work to do', async (rule) => {
  expect((await row({ Rule: rule, 'Source Column': 'a' })).found).toEqual(['todo A2']);
});

test.each<[Record<string, string>, string]>([
  [{ Rule: 'upper(a' }, 'syntax A2'],
  [{ Rule: '2026-01-01', 'Source Column': 'a' }, 'invalid-value A2'],
  [{ Rule: 'case when a then' }, 'syntax A2'],
  [{ Rule: "Mr ' || a" }, 'syntax A2'],
  [{ Rule: 'Unit Pricee * n' }, 'unknown-name A2'],
  [{ Rule: '#NAME?', 'Source Column': 'a' }, 'invalid-value A2'],
  [{ 'Source Column': 'aa', Type: 'text' }, 'unknown-name A2'],
  [{ 'Source Column': 'a, b' }, 'todo A2'],
  [{ 'Source Table': 'ss', 'Source Column': 'a' }, 'unknown-name A2'],
  [{ 'Key?': 'maybe', Rule: 'a' }, 'invalid-value A2'],
  [{ 'Load?': 'later', Rule: 'a' }, 'invalid-value A2'],
  [{ 'Nullable?': 'Y', Required: 'Y', Rule: 'a' }, 'invalid-value A2'],
  [{ 'Default Value': 'N/A', Rule: 'a' }, 'invalid-value A2'],
  [{ 'Default Value': "NL'", Rule: 'a' }, 'invalid-value A2'],
  [{ 'Default Value': 'GETDATE()', 'Source Column': 'a' }, 'invalid-value A2'],
  [{ Filter: 'TRUE', 'Source Column': 'a' }, 'todo A2'],
  [{ 'Lookup Logic': 'by name', Rule: 'a' }, 'left-out A1'],
  [{ 'Target Column': 'x, y', Rule: 'a' }, 'invalid-value A2'],
  [{ 'SCD Type': '3', Rule: 'a' }, 'invalid-value A2'],
  [{ 'SCD Type': '2', Rule: 'a' }, 'missing-key A2'],
  [{ Type: 'varchr', Rule: 'a' }, 'unknown-type A2'],
  [{ 'Target Column': 'c', UPI: 'Y', NUPI: 'Y', Rule: 'a' }, 'index-conflict A2'],
  [{ 'Rule Kind': 'rul', Rule: 'a' }, 'invalid-value A2'],
])('%j is reported at its cell', async (cells, found) => {
  expect((await row(cells)).found).toEqual([found]);
});

test.each<[Record<string, string>, object]>([
  [{ Type: 'nVarchar', Length: '40' }, { type: 'nVarchar(40)' }],
  [
    { Type: 'varchar', Length: '40.0', Required: '1.0' },
    { type: 'varchar(40)', required: 'true' },
  ],
  [{ Type: 'Decimal', Size: '9.3' }, { type: 'Decimal(9,3)' }],
  [{ Type: 'NUMBER', Precision: '9', Scale: '2' }, { type: 'NUMBER(9,2)' }],
  [
    { Type: 'int NOT NULL', Length: '4' },
    { type: 'int', required: 'true' },
  ],
  [{ Type: 'int (FK to dim_x)' }, { type: 'int' }],
  [{ Type: 'CHAR(9) CHARACTER SET LATIN NOT CASESPECIFIC' }, { type: 'CHAR(9)', case_sensitive: 'false' }],
  [
    { Check: '> 0', 'On Error': 'Reject' },
    { check: 'c > 0', on_error: 'quarantine' },
  ],
  [{ Nullability: 'NOT NULL' }, { required: 'true' }],
  [{ Default: '"N/A"', PII: 'No' }, { default: 'N/A' }],
  [{ Default: 'NULL', Unit: '-', 'Check 2': 'c > 1', Check: 'c > 0' }, { check: ['c > 1', 'c > 0'] }],
])('the flags %j', async (cells, keys) => {
  expect((await row({ ...cells, Rule: 'n' })).column).toEqual({ rule: 'n', ...keys });
});

test.each<[Record<string, string>, unknown]>([
  [{ 'Rule Kind': 'value', Rule: ' NA ' }, { value: ' NA ' }],
  [{ 'Rule Kind': 'value', Rule: '' }, { value: '' }],
  [{ 'Rule Kind': 'todo', Rule: 'Direct' }, { todo: 'Direct' }],
  [
    { 'Rule Kind': 'rule', Rule: 'a', 'Default Value': '-', 'Source Column': 'gone' },
    { rule: 'a', default: '-' },
  ],
  [{ 'Rule Kind': 'copy', 'Source Column': 'a', Required: 'no' }, { required: 'false' }],
  [{ 'Rule Kind': 'sql', Rule: '1', 'SQL duckdb': '2', 'SQL postgres': '' }, { sql: { default: '1', duckdb: '2' } }],
])('with a kind, %j is literal', async (cells, column) => {
  expect((await row(cells)).column).toEqual(column);
});

test.each([
  ['NOT NULL', 'a is NOT NULL'],
  ["> 'a or < b' and < 'x'", "a > 'a or < b' and a < 'x'"],
  ['NULL', undefined],
])('the filter %j', async (Filter, filter) => {
  const { targets, found } = await row({ Filter, 'Source Column': 'a' });
  expect([targets.t.steps?.[0].filter, found]).toEqual([filter, []]);
});

test('the time of the load as a default fills a column with no source', async () => {
  expect(await row({ Default: 'CURRENT_TIMESTAMP' })).toMatchObject({ column: 'now()', found: [] });
});

test('a finding at a cell names the header', async () => {
  const { diagnostics } = await row({ 'On Error': 'skip', Rule: 'a' });
  expect(diagnostics[0].message).toBe('`On Error` cannot be `skip`.');
});

test('a finding has the page of its row', async () => {
  const { diagnostics } = await row({ Rule: 'a || nope', Page: 'https://example.com/1' });
  expect(diagnostics).toMatchObject([{ cell: 'A2', column: 6, length: 4, url: 'https://example.com/1' }]);
});

describe('a dataset that is partly in YAML', () => {
  const target = (keys: string) => `targets:\n  T: { ${keys} }`;

  test('is merged by name, and what is declared wins over what is implied', async () => {
    const { targets, found } = await row(
      { Rule: 'a', 'Key?': 'Y', 'SCD Type': '1' },
      target('from: s, load: append, key: [b, c], columns: { b: }'),
    );
    expect(found).toEqual([]);
    expect(targets).toEqual({ T: { from: 's', load: 'append', key: ['b', 'c'], columns: { b: 'copy', c: 'a' } } });
  });

  test.each<[Record<string, string>, string, string]>([
    [{ 'Target Column': 'c' }, 'columns: { c: b }', 'duplicate-definition A2'],
    [{ 'Key?': 'Y' }, 'key: b, columns: { b: }', 'duplicate-definition A2'],
    [{ Historize: 'Y' }, 'key: c, load: merge', 'duplicate-definition A2'],
  ])('%j contradicts %s', async (cells, keys, found) => {
    expect((await row({ ...cells, Rule: 'a' }, target(keys))).found).toEqual([found]);
  });

  test('a source keeps its types, and gains what the sheet adds', async () => {
    const { sources } = await row({ 'Source Column': 'n', 'Source Type': 'text', 'Source PII': 'high' });
    expect(sources.s.columns.n).toEqual({ type: 'integer', pii: 'high' });
  });
});

test('a level of personal data under Source is never lost', async () => {
  const several = await row({ 'Source Column': 'a, b', 'Source PII': 'high', Rule: 'a || b' });
  expect(several.sources.s.columns).toMatchObject({ a: { pii: 'high' }, b: { pii: 'high' } });
  const staged = await row(
    { 'Source Table': 'u', 'Source Column': 'a', 'Source PII': 'Y' },
    'targets: { u: { from: s } }',
  );
  expect(staged.column).toMatchObject({ pii: 'personal' });
});
