import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { present } from '../../src/model/errors.ts';
import { within } from '../../src/model/position.ts';
import { columnsWith, plain, read, targetWith } from './reading.ts';

const everything = readFileSync(new URL('everything.yaml', import.meta.url), 'utf8');

describe('a sound project', () => {
  const { project, diagnostics } = read(everything);

  test('has no diagnostics', () => expect(diagnostics).toEqual([]));

  test('has its settings', () => {
    expect(plain(project)).toMatchObject({
      name: 'shop',
      onError: 'quarantine',
      params: [
        { name: 'floor', type: 'integer' },
        { name: 'period', type: 'date', default: '2026-01-01' },
      ],
      environments: [{ name: 'dev', engine: 'duckdb', path: 'dev.duckdb' }],
      unparsed: [],
    });
  });

  test('has its sources, with scalars as they were typed', () => {
    expect(plain(project.sources)).toMatchObject([
      {
        file: { path: 'data/orders.tsv', separator: '\t', encoding: 'windows-1252', trim: false },
        nulls: ['NA', 'null', ''],
        key: ['order_id'],
        columns: [
          { name: 'order_id', type: 'text' },
          { default: 'NO', caseSensitive: false },
          { type: 'decimal(8,2)', check: ['total >= 0'] },
          { type: 'decimal(8,2)', check: ['tax >= 0', 'tax < total'] },
          { format: 'DD.MM.YYYY HH24:MI' },
        ],
      },
      { sql: { duckdb: 'from {{ erp.orders }}' }, references: [{ columns: ['order_id'], to: 'erp.orders' }] },
    ]);
  });

  test('has its steps and columns', () => {
    const target = present(project.targets[0]);
    expect(target.maxQuarantined).toMatchObject({ amount: '2.5', percent: true });
    expect(plain(target.steps)).toEqual([
      { kind: 'union', datasets: ['erp.lines'] },
      { kind: 'derive', columns: [{ name: 'Double Qty', rule: 'qty * 2' }] },
      { kind: 'filter', rule: 'qty > params.floor' },
      {
        kind: 'join',
        dataset: 'erp.orders',
        as: 'o',
        on: 'o.order_id = order_id',
        type: 'inner',
        missing: 'fault',
        many: true,
      },
      { kind: 'latest', per: ['order_id'], by: ['placed'] },
      { kind: 'aggregate', by: ['order_id'], measures: [{ name: 'qty', rule: 'sum(qty)' }] },
    ]);
    expect(plain(target.columns)).toEqual([
      { name: 'order_id' },
      { name: 'qty', type: 'integer', required: true, onError: 'block' },
      { name: 'agent', value: '007' },
      { name: 'version', value: '1.10' },
      { name: 'nothing', type: 'text', rule: 'null' },
      { name: 'tag', rule: "'#' || order_id" },
      { name: 'raw', type: 'text', sql: { default: '{{ order_id }}' } },
      { name: 'margin', type: 'integer', todo: 'Ask finance' },
    ]);
  });

  test.each(['\r\n', '\r'])('reads the same with %j as line end', (end) => {
    expect(plain(read(everything.replaceAll('\n', end)).project)).toEqual(plain(project));
  });
});

test('documents and files add up', () => {
  const target = (name: string) => `targets: { ${name}: { from: s } }\n`;
  const { project, diagnostics } = read(`name: x\n${target('a')}---\n${target('b')}---\n`, '', '# none\n', target('c'));
  expect(diagnostics).toEqual([]);
  expect(project.targets.map(({ name }) => name.value)).toEqual(['a', 'b', 'c']);
});

test('merged columns keep their order, and the first map and own keys win', () => {
  const { project } = read(columnsWith('b: own', '<<: [{ a: one, b: one, c: one }, { a: two, d: two }]', 'c: own'));
  const columns = project.targets[0]?.columns?.map(({ name, rule }) => `${name.value}=${rule?.value}`);
  expect(columns).toEqual(['b=own', 'a=one', 'c=own', 'd=two']);
});

test.each([
  ['a: qty * 2  # why', 'qty * 2'],
  ['a: qty * 2 # why', 'qty * 2'],
  ['a: qty * 2 #why', 'qty * 2'],
  ['a: qty  #1 of 2', 'qty'],
  ["a: x || 'y' # it's 'so'", "x || 'y'"],
  ['a: "not live"', 'not live'],
  ['a: "x is null"', 'x is null'],
  ['a: "[Group]"', '[Group]'],
  ['a: !!str x + 1', 'x + 1'],
  ["a: { label: it's, rule: f(x), description: Ann's }", 'f(x)'],
])('%s is a rule', (line, rule) => {
  const { project, diagnostics } = read(columnsWith(line));
  expect(diagnostics).toEqual([]);
  expect(project.targets[0]?.columns?.[0]?.rule?.value).toBe(rule);
});

test.each([
  [['a: x + needle']],
  [['a: "x + needle"']],
  [["a: '''it''''s'' || needle'"]],
  [['a: "\\"q\\" \\t \\x41 \\u00e9 \\U0001F600 😀 needle + 1"']],
  [['a: "x + \\', '    \\ needle"']],
  [['a: x +', '', '     needle', '  + 1']],
  [['a: |', '', '  x +', '      y +', '', '  needle']],
  [['a: >-', '  x +  ', '  y +', '    needle', '  + 1']],
])('a word is found in the file: %j', (lines) => {
  for (const text of [columnsWith(...lines), columnsWith(...lines).replaceAll('\n', '\r\n')]) {
    const rule = present(read(text).project.targets[0]?.columns?.[0]?.rule);
    const index = rule.value.indexOf('needle');
    const { start, end } = within(rule, index, index + 'needle'.length);
    expect(text.slice(start, end)).toBe('needle');
    expect(text[rule.start]).toMatch(/\S/);
  }
});

describe('what a mistake leaves', () => {
  test('only its column is broken, and later mistakes are found', () => {
    const { project, diagnostics } = read(
      columnsWith("a: 'x' || y", 'b: [x] || y', 'c: { rule: id, requird: true }', "d: 'id'"),
    );
    expect(diagnostics.map(({ code, line }) => `${line} ${code}`)).toEqual([
      '5 syntax',
      '6 syntax',
      '7 unknown-key',
      '8 quoted-rule',
    ]);
    expect(project.targets[0]?.broken).toBeUndefined();
    expect(project.targets[0]?.columns?.map(({ broken }) => broken)).toEqual([true, true, undefined, true]);
  });

  test.each([
    [['ownr: me'], undefined],
    [['colums: { a: b }'], true],
    [['fields: { a: b }'], true],
    [['load: histroy'], true],
    [['steps:', "  - filter: 'a' = b"], undefined],
    [['steps:', "  - derive: { a: 'b' }"], undefined],
    [['steps:', '  - jion: s.b'], true],
  ])('after %j, broken is %s', (lines, broken) => {
    const { project, diagnostics } = read(targetWith(...lines));
    expect(diagnostics).toHaveLength(1);
    expect(project.targets[0]?.broken).toBe(broken);
  });

  test('a join whose condition is lost is kept, as broken', () => {
    const { project } = read(targetWith('steps:', '  - join: s.b', "    on: 'a' = b"));
    expect(plain(project.targets[0]?.steps)).toEqual([{ kind: 'join', dataset: 's.b', broken: true }]);
  });

  test('bad indentation loses one dataset, whose text is kept', () => {
    const { project, diagnostics } = read(`${targetWith(' key: [id]')}  t.b:\n    from: t.a\n`);
    expect(diagnostics).toHaveLength(1);
    expect(project.targets.map(({ name }) => name.value)).toEqual(['t.b']);
    expect(project.unparsed.join()).toContain('t.a');
  });

  test('a later format is the only thing said', () => {
    const { diagnostics } = read('format: 2\nnovel: true\n', 'novel: true\n');
    expect(diagnostics.map(({ hint }) => hint)).toEqual(['Install a newer Mapwright.']);
  });
});

describe('limits', () => {
  const codes = (text: string) => read(text).diagnostics.map(({ code }) => code);

  test('depth', () => expect(codes(`targets: ${'['.repeat(100)}${']'.repeat(100)}`)).toEqual(['too-large']));

  test('aliases', () => {
    const levels = Array.from(
      { length: 12 },
      (_, level) => `a${level + 1}: &a${level + 1} [${`*a${level}, `.repeat(9)}]`,
    );
    expect(codes(`a0: &a0 [x]\n${levels.join('\n')}`)).toEqual(['too-large']);
  });

  test('syntax errors in one file', () => {
    const { project, diagnostics } = read(columnsWith(...Array.from({ length: 99 }, (_, n) => `c${n}: 'a' || b`)));
    expect(diagnostics).toHaveLength(26);
    expect(project.unparsed.join()).toContain('t.a');
  });
});
