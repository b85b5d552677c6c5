import { dump } from 'js-yaml';
import { describe, expect, test } from 'vitest';
import { run } from '../src/index.ts';
import { column, form, integer, NULL, select, text } from '../src/sql/build.ts';
import { duckdb } from '../src/sql/duckdb/dialect.ts';
import { inPieces } from '../src/sql/pieces.ts';
import { postgres } from '../src/sql/postgres/dialect.ts';
import { printerFor } from '../src/sql/print.ts';
import { engines } from './support/engines.ts';
import { inSandbox } from './support/sandbox.ts';

const times = <Item>(count: number, make: (at: number) => Item) => Array.from({ length: count }, (_, at) => make(at));

test('a long chain of named queries is cut where the engine plans it slowly', () => {
  const query = select([NULL], { with: [{ name: 'cut', query: select([NULL], {}), planApart: true }] });
  expect(printerFor(postgres).statement(query)).toContain('cut as materialized (');
  expect(printerFor(duckdb).statement(query)).toContain('cut as (');
});

test('a cut takes in the named queries that lead to it alone', () => {
  const link = (name, ...reads) => ({ name, reads, query: select([NULL]), planApart: name.startsWith('cut') });
  const pieces = inPieces({
    ...select([NULL]),
    with: [
      link('a'),
      link('twice', 'a'),
      link('b', 'twice'),
      link('cut1', 'b'),
      link('c', 'cut1', 'twice'),
      link('cut2', 'c'),
      link('d', 'cut2'),
    ],
  }).with;
  const outline = pieces.map(({ name, query }) => [...(query.with ?? []).map((inner) => inner.name), name].join(' '));
  expect(outline).toEqual(['a', 'twice', 'b cut1', 'c cut2', 'd']);
});

describe.each(engines)('on $name', (engine) => {
  const loaded = (targets, expected: (rows) => Promise<void>) =>
    inSandbox(engine, async ({ project, rows, write }) => {
      const feed = { file: 'feed.csv', key: ['id'], columns: { id: 'integer', n: 'smallint', code: 'text' } };
      write('mapwright.yaml', dump({ on_error: 'quarantine', sources: { feed }, targets }));
      write('feed.csv', 'id,n,code\n1,1,k0\n2,32750,k5\n3,3,gone\n4,x,k1\n5,5,k2\n5,6,k2\n');
      expect(await run(project)).toMatchObject({ ok: true });
      await expected(rows);
    });

  test('values that each read the last one twice do not double at every step', () => {
    const earlier = (at: number) => (at === 0 ? 'code' : `d${at - 1}`);
    const step = (at: number) => [
      `d${at}`,
      `case when ${earlier(at)} = 'k${at}' then 'k${at + 1}' else ${earlier(at)} end`,
    ];
    const steps = [{ derive: Object.fromEntries(times(20, step)) }, { filter: "d19 <> 'gone'" }];
    return loaded({ out: { from: 'feed', steps, columns: { id: 'id', code: 'd19' } } }, async (rows) =>
      expect(await rows('select * from "out" order by id')).toEqual(['1,k20', '2,k20', '4,k20']),
    );
  });

  test('a chain of inline targets that is cut keeps its faults and its joins', () => {
    const link = (at: number) => {
      const from = at === 0 ? 'feed' : `t${at - 1}`;
      const joins = at % 10 === 5 ? [{ join: 'feed', as: 'again', on: `again.id = ${from}.id` }] : [];
      const columns = { id: `${from}.id`, code: `${from}.code`, n: { type: 'smallint', rule: `${from}.n + 1` } };
      return [`t${at}`, { load: 'inline', from, steps: [{ filter: `code <> 'gone'` }, ...joins], columns }];
    };
    return loaded({ ...Object.fromEntries(times(20, link)), out: { from: 't19' } }, async (rows) => {
      expect(await rows('select * from "out"')).toEqual(['1,k0,21']);
      const faults = await rows("select value from out__errors where fault = 'bad_value' order by 1");
      expect(faults).toEqual(['32768', 'x']);
    });
  });

  test('joins that are each on the last tell a miss from a key that cannot be read', () => {
    const join = (at: number) => {
      const on = `up${at}.id = ${at === 0 ? 'feed' : `up${at - 1}`}.n`;
      return { join: 'feed', as: `up${at}`, on, missing: 'fault' };
    };
    const columns = { id: 'feed.id', code: 'up13.code' };
    return loaded({ out: { from: 'feed', steps: times(14, join), columns } }, async (rows) => {
      expect(await rows('select * from "out" order by id')).toEqual(['1,k0', '3,gone']);
      const faults = await rows("select fault, value from out__errors where fault <> 'duplicate_key' order by 1, 2");
      expect(faults).toEqual(['bad_value,x', 'many_matches,5', 'no_match,32750', 'no_match,6']);
    });
  });

  test('a repeated key is found before the joins that would each double its rows', () => {
    const steps = times(32, (at) => ({ join: 'feed', as: `same${at}`, on: `same${at}.id = feed.id` }));
    // With no other fault to stop it, a load that trusts its joins would store 2^33 rows.
    const columns = { id: 'feed.id', code: `coalesce(${steps.map(({ as }) => `${as}.code`)})` };
    return loaded({ out: { from: 'feed', steps, columns } }, async (rows) =>
      expect(await rows('select * from "out" order by id')).toEqual(['1,k0', '2,k5', '3,gone', '4,k1']),
    );
  });

  test('links with more columns than Postgres selects keep their constants, and their names for SQL that a user wrote', () =>
    inSandbox(engine, async ({ rows, warehouse }) => {
      const many = (stem, count, sql) => times(count, (at) => ({ sql: sql(at), as: `${stem}${at}` }));
      const link = (name, input, columns, star = false) => ({
        name,
        reads: [input],
        query: select(columns, { star, from: { kind: 'named', name: input } }),
      });
      const links = [
        { name: 'first', reads: [], query: select(many('n', 900, integer)) },
        link('second', 'first', [...many('t', 900, (at) => text(`t${at}`)), { sql: NULL, as: 'nothing' }], true),
        link(
          'shown',
          'second',
          many('n', 50, (at) => form('coalesce($1, $2) || $3', column('nothing'), column(`t${at}`), column('n899'))),
        ),
      ];
      const from = { kind: 'raw', texts: ['select n1 from ', ''], names: ['shown'], as: 'written' };
      const last = { name: 'last', reads: ['shown'], query: select([{ sql: column('n1'), as: 'found' }], { from }) };
      const printer = printerFor(engine.name === 'duckdb' ? duckdb : postgres);
      const [outside, inside] = [
        select([], { with: links, star: true, from }),
        select([column('found')], { with: [...links, last], from: { kind: 'named', name: 'last' } }),
      ].map(printer.statement);
      await warehouse.execute(`create table got as (${outside}) union all (${inside})`);
      expect(await rows('select * from got')).toEqual(['t1899', 't1899']);
    }));

  test('a column that fails in a deep view stops only its readers, and shows them no personal value', () =>
    inSandbox(engine, async ({ project, rows, write }) => {
      const feed = { file: 'feed.csv', columns: { id: 'integer', code: { type: 'text', pii: 'name' } } };
      const failing = { type: 'text', sql: 'cast(cast({{ code }} as integer) as text)', pii: 'none' };
      const link = (at: number) => {
        const columns = { id: 'id', code: at === 6 ? failing : 'code' };
        return [`t${at}`, { load: 'view', layer: 'staging', from: at === 0 ? 'feed' : `t${at - 1}`, columns }];
      };
      const readers = { ids: { from: 't6', columns: { id: 'id' } }, codes: { from: 't6' } };
      write(
        'mapwright.yaml',
        dump({ sources: { feed }, targets: { ...Object.fromEntries(times(7, link)), ...readers } }),
      );
      write('feed.csv', 'id,code\n1,Secret\n');
      const { targets } = await run(project);
      expect(await rows('select * from ids')).toEqual(['1']);
      expect(targets.filter(({ status }) => status !== 'loaded')).toMatchObject([{ name: 'codes', status: 'failed' }]);
      expect(JSON.stringify(targets)).not.toContain('Secret');
    }));

  test('a chain of views is judged link by link, and its last view reads the others', () => {
    const link = (at: number) => {
      const from = at === 0 ? 'feed' : `t${at - 1}`;
      const steps = at === 8 ? [{ join: 't6', on: 't6.id = t7.id' }] : [];
      const n = { type: 'smallint', rule: at === 8 ? 't7.n + 4' : 'n + 2' };
      return [`t${at}`, { load: 'view', from, key: ['id'], steps, columns: { id: `${from}.id`, n } }];
    };
    return loaded({ ...Object.fromEntries(times(10, link)), last: { from: 't9' } }, async (rows) => {
      for (const name of ['t9', 'last'])
        expect(await rows(`select * from ${name} order by id`)).toEqual(['1,23', '3,25']);
      const counts = "select target, read, quarantined from meta.run_target where target >= 't7' order by 1";
      expect(await rows(counts)).toEqual(['t7,3,0', 't8,3,1', 't9,2,0']);
      expect(await rows('select value from t8__errors')).toEqual(['32770']);
    });
  });
});
