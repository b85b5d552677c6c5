import { expect, test } from 'vitest';
import { checkProject } from '../../src/check/project.ts';
import { readYamlProject } from '../../src/formats/yaml/read.ts';
import { collectDiagnostics } from '../../src/model/diagnostic.ts';

const model = `playbook: off
sources:
  people:
    columns:
      id: integer
      seen: timestamptz
      born: { type: timestamptz, pii: high }
      badge: { type: integer, pii: high }
      age: { type: integer, pii: low }
  ids: { columns: { id: integer, badge: { type: integer, pii: HIGH } } }
functions:
  shifted: { params: { n: integer }, returns: integer, sql: "badge + {{ n }}" }
targets:
  dim: { from: ids, key: [id], load: history, unknown_member: { id: -1 }, columns: { id: } }
  badges: { from: ids, layer: integration, key: [badge], load: merge, unknown_member: { badge: -1 } }
`;

function errorsOf(target: string, sources = ''): string[] {
  const { report, sorted } = collectDiagnostics();
  const text = `${model.replace('functions:', `${sources}\nfunctions:`)}  t: { from: people, layer: exposure, ${target} }`;
  checkProject(readYamlProject([{ path: 'mapwright.yaml', text }], report), report);
  return sorted().flatMap(({ severity, code, message }) => (severity === 'error' ? `${code}: ${message}` : []));
}

const inferring = (join: string, columns = 'seen: ') => `steps: [{ ${join}, missing: infer }], columns: { ${columns} }`;
const dimAt = (moment: string) => `join: dim, on: dim.id = people.id, at: ${moment}`;
const dual = (columns: string) => `key: [id], load: dual_history, effective: seen, columns: { id: , ${columns} }`;
const raw = (sql: string) => `columns: { n: { type: integer, sql: ${JSON.stringify(sql)} } }`;

test.each([
  [inferring(dimAt('born')), '`valid_from` of `dim`'],
  [inferring(dimAt('seen'), 'seen: { mask: redact }'), '`valid_from` of `dim`'],
  [inferring(dimAt('seen'), 'id: { rule: people.id, pii: high }'), 'the key of `dim`'],
  [inferring('join: badges, on: badges.badge = people.age'), 'the key of `badges`'],
  [dual('seen: { mask: redact }'), '`valid_from` would hold it'],
  [dual('moment: { rule: seen, pii: high }'), '`valid_from` would hold it'],
  [raw('abs(Badge)'), '`badge` is personal'],
  [raw('"badge" + {{ id }}'), '`badge` is personal'],
  [raw('hash(struct(*))'), 'without naming them'],
  [raw('length(to_json(row(p.*)))'), 'without naming them'],
  [raw("greatest(*COLUMNS('ge$'))"), 'without naming them'],
  [raw("identifier('bad' || 'ge')"), 'without naming them'],
  [raw('#2 + 1'), 'without naming them'],
  [raw('(select max(i.badge) from ids i)'), '`ids`, which has personal columns'],
  ['columns: { n: shifted(id) }', '`badge` is personal'],
])('a value cannot go where no mask follows it: %s', (target, place) => {
  expect(errorsOf(target)).toEqual([expect.stringMatching(new RegExp(`^pii-needs-policy: .*${place}`))]);
});

test.each([
  inferring(dimAt('seen')),
  inferring('join: badges, on: badges.badge = people.badge'),
  dual('tag: { rule: "concat(id, seen)", mask: redact }'),
  raw("{{ badge }} + length('badge') + (select max(o.badge) as badge from o) + age(now()) -- born"),
  raw("{{ id }} * 2. * (select count(*) from o) * (5 # 1) + length('(*)')"),
  raw("case when exists (select * from o) then length({{ id }} || 'data/x.csv') end"),
  'columns: { n: { type: integer, pii: high, sql: (select max(i.badge) from ids i) } }',
])('what only looks like that is allowed: %s', (target) => {
  expect(errorsOf(target)).toEqual([]);
});

test.each([
  ['select * from x, CRM."Staff"', '', 1],
  ["select * from read_csv('data/staff.csv')", '', 1],
  ['select * from x join badges using (id)', '', 1],
  ['select * from crm.staff', ', pii: none', 0],
  ['select ids, people from raw.people, crm.staff_count -- from crm.staff', '', 0],
  ['select * from {{ crm.staff }}', '', 0],
  ["select id, 'crm.staff' as origin from x", '', 0],
])('a source names a personal table in braces, or says what it holds: %s%s', (sql, said, errors) => {
  const sources = `  crm.staff: { file: data/staff.csv, columns: { name: { type: text, pii: high } } }
  q: { sql: ${JSON.stringify(sql)}, columns: { n: { type: text${said} } } }`;
  expect(errorsOf('columns: { id: }', sources)).toEqual(Array(errors).fill(expect.stringMatching(/^pii-needs-policy/)));
});
