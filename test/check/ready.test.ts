import { expect, test } from 'vitest';
import { ready } from '../../src/index.ts';
import { folder, mapwright } from '../cli/harness.ts';

const complete = `codes: { sizes: [1, 2] }
sources:
  s.lines:
    owner: erp
    contract: { version: 1 }
    key: [id]
    columns:
      id: integer
      parent: { type: integer, references: s.lines.id }
      size: { type: integer, codes: sizes }
      qty: { type: integer, unit: item }
      loose: integer
      day: date
      seen: { type: timestamp, timezone: UTC }
targets:
  part: { load: inline, from: s.lines, inherit: true, columns: { day_key: date_key(day) } }
  t.dim:
    owner: data
    on_error: block
    load: history
    from: part
    columns:
      sk: { surrogate: version }
      id:
      parent:
      size:
      day_key:
      qty:
      seen:
      run: { audit: run_id }
  t.fact:
    owner: sales
    approved_by: sales
    on_error: warn
    from: t.dim
    key: [name]
    columns:
      name: concat(id)
      dim_sk: { rule: sk, type: bigint, default: -1 }
      id:
      day_key:
      share: { rule: qty / qty }
`;

const projectWith = (from: string, to: string) => folder({ 'mapwright.yaml': complete.replace(from, to) });

test.each([
  ['as it is', '', ''],
  ['with `on_error` on the project', /^|\n {4}on_error: \w+/g, 'on_error: block\n'],
  [
    'with a warning that is not on the list',
    '    key: [name]',
    '    key: [name]\n    steps: [{ filter: qty * 2 > 1 }]',
  ],
])('a complete project is READY %s', async (_, from, to) => {
  const text = complete.replace(from, (found) => (from instanceof RegExp && found ? '' : to));
  const result = await ready({ dir: folder({ 'mapwright.yaml': text }) });
  expect(result, JSON.stringify(result)).toMatchObject({ ok: true, decision: 'READY' });
});

const column = (text: string) => ['      share:', `      ${text}\n      share:`] as const;

test.each([
  ['needs-owner', 's.lines', '    owner: erp\n', ''],
  ['needs-contract', 's.lines', '    contract: { version: 1 }\n', ''],
  ['needs-owner', 't.fact', '    owner: sales\n', ''],
  ['needs-on-error', 't.fact', '    on_error: warn\n', ''],
  [
    'needs-key',
    't.days',
    '  t.fact:',
    '  t.days: { owner: a, on_error: block, from: part, columns: { day: } }\n  t.fact:',
  ],
  ['needs-unit', 'loose', '      seen:\n      run', '      loose:\n      run'],
  ['needs-unit', 'next', ...column('next: dim_sk + 1')],
  ['needs-unit', 'one', ...column('one: 1')],
  ['needs-timezone', 'noon', ...column('noon: { type: timestamp, value: 2026-01-01T12:00:00 }')],
  ['todo', 'ask', ...column('x: { type: text, todo: ask }')],
  ['todo', 'later', 'sources:', 'functions: { later: { params: { a: text }, returns: text } }\nsources:'],
  ['unmapped', 'x', ...column('x: { type: text }')],
  ['unit-unresolved', 'loose', '      qty:\n', '      qty: qty + loose\n'],
  ['unknown-name', 'nope', ...column('x: nope')],
])('%s blocks at `%s`', async (code, marked, from, to) => {
  const { ok, decision, diagnostics } = await ready({ dir: projectWith(from, to) });
  expect({ ok, decision }).toEqual({ ok: false, decision: 'BLOCKED' });
  expect(
    diagnostics.map((each) => [
      each.severity,
      each.code,
      each.source_line.slice(each.column - 1, each.column - 1 + each.length),
    ]),
  ).toEqual([['error', code, marked]]);
});

test('the command prints the reasons and the decision, and `--approved` asks for more', async () => {
  const dir = projectWith('', '');
  expect(await mapwright(dir, 'ready')).toMatchObject({ status: 0, stdout: 'READY\n' });
  expect(await mapwright(dir, 'ready', '--approved')).toMatchObject({
    status: 1,
    stdout: expect.stringMatching(/`t.dim` is not approved.*mapwright.yaml:17:3.*approved_by.*\nBLOCKED\n$/s),
  });
  const { status, stdout } = await mapwright(dir, 'ready', '--approved', '--json');
  expect([status, JSON.parse(stdout)]).toMatchObject([
    1,
    { decision: 'BLOCKED', diagnostics: [{ code: 'needs-approval' }] },
  ]);
});
