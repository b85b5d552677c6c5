import { expect, test } from 'vitest';
import { checkProject } from '../../src/check/project.ts';
import { readYamlProject } from '../../src/formats/yaml/read.ts';
import { collectDiagnostics } from '../../src/model/diagnostic.ts';

/** The columns of a `sql` source that count as personal, and the codes of what is reported. */
function personalIn(sql: string) {
  const text = `name: p
sources:
  crm.people: { columns: { id: integer, email: { type: text, pii: high }, a: integer } }
  other: { columns: { id: integer, n: text } }
  q: { sql: ${JSON.stringify(sql.replaceAll('@', '{{ crm.people }}'))}, columns: { n: text, email: text } }`;
  const { report, sorted } = collectDiagnostics();
  const { sources } = checkProject(readYamlProject([{ path: 'mapwright.yaml', text }], report), report);
  const columns = sources.find(({ name }) => name === 'q')?.columns ?? [];
  return [...columns.flatMap(({ name, pii }) => (pii ? name : [])), ...sorted().map(({ code }) => code)];
}

test.each([
  'select id * a as n, email from @',
  'select count(*) as n, email from @ group by email',
  'select count(distinct p.email) as n, p.email from @ as p where email is not null order by email',
  "select o.n, p.email from @ p join {{ other }} o on o.id = p.id and o.n <> 'email' -- email",
  "select * from @ p where email like '%.org'",
  'with c as (select a, count(*) as n from @ group by a) select n, extract(year from now()) as email from c',
  'select id as n, email from @ union all select id, n from {{ other }}',
])('a personal value stays under its name in %s', (sql) => {
  expect(personalIn(sql)).toEqual(['email']);
});

test.each([
  'select lower(email) as n, email from @',
  'select "EMAIL" as n, 1 as email from @ where id > 0',
  'select count(*) filter (where a > 0), max(email) as n, email from @',
  'select to_json(p) as n, email from @ p',
  'select cast(p as text) as n from @ as "p"',
  'select p.to_json() as n from @ p',
  'select email as n from @',
  'select concat(a, email, a) as n from @',
  'select id, n from {{ other }} union all select id, email from @',
  'select to_json(people) as n from @',
  'select * from @ as p (id, n, email)',
  'select n from @ p (id, n)',
  'select * from @ join {{ other }} using (id)',
  'with c (id, n) as (select * from @) select n from c',
  'with c (id, n) as (from @) select n from c',
  'select id, n, 1 from {{ other }} where id > 0 union all from @',
  "select max(columns('^e')) as n from @",
  'select #2 as n from @',
  'select n from (summarize @) as s (id, t, n)',
  'select p::text as n from p: @',
  'select n from @ unpivot (n for k in (email)) where email is null',
])('it could be in any column of %s', (sql) => {
  expect(personalIn(sql)).toEqual(['n', 'email', 'pii-assumed']);
});
