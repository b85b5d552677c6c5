import { describe, expect, test } from 'vitest';
import { preview, run } from '../../src/index.ts';
import { engines, postgres, postgresUrl } from '../support/engines.ts';
import { inScene, type Scene } from './scene.ts';

const plain = { columns: { id: {}, name: {} } };
const widened = { columns: { id: { type: 'bigint' }, name: { type: 'text(40)' } } };
const parted = { columns: { id: {}, twice: 'id * 2', name: {} } };
const view = { ...plain, load: 'view' };

const share = ({ warehouse }: Scene) =>
  warehouse.execute(`create view public.theirs as select id, name from dw.stock;
    create view public.above as select name from public.theirs;
    grant select on dw.stock, public.theirs to public;
    insert into shop.items values (3, 'washer')`);

describe.each(engines)('on $name', (engine) => {
  test('indexes are created, and outlive reloads', () =>
    inScene(engine, async ({ load, rows }) => {
      const catalog = engine === postgres ? 'pg_indexes where tablename' : 'duckdb_indexes() where table_name';
      for (const target of [plain, plain, widened, parted]) {
        await load({ ...target, physical: { indexes: [['name'], ['id', 'name']] } });
        expect(await rows(`select count(*) from ${catalog} = 'stock'`)).toEqual(['2']);
      }
    }));

  test.each(['table', 'merge'])('an index that is no longer asked for leaves a %s load', (kind) =>
    inScene(engine, async ({ load, rows }) => {
      const catalog = engine === postgres ? 'pg_indexes where tablename' : 'duckdb_indexes() where table_name';
      for (const indexes of [[['name'], ['id', 'name']], [['name']], []]) {
        await load({ ...plain, key: ['id'], load: kind, physical: { indexes } });
        expect(await rows(`select count(*) from ${catalog} = 'stock'`)).toEqual([`${indexes.length}`]);
      }
    }),
  );
});

describe.runIf(postgresUrl)('on Postgres', () => {
  test.each([
    ['a reload', plain, plain],
    ['a wider type', plain, widened],
    ['a new column in the middle', plain, parted],
    ['a table that becomes a view', plain, view],
    ['a view that becomes a table', view, plain],
    ['a new column in the middle of a view', view, { ...parted, load: 'view' }],
  ])("someone else's views and grants survive %s", (_, before, after) =>
    inScene(postgres, async (scene) => {
      await scene.load(before);
      await share(scene);
      await scene.load(after);
      expect(await scene.rows('select name from above order by 1')).toEqual(['bolt', 'nut', 'washer']);
      const granted = (name: string) => `has_table_privilege('public', '${name}', 'select')`;
      expect(await scene.rows(`select ${['dw.stock', 'theirs', 'above'].map(granted)}`)).toEqual(['true,true,false']);
      const names = "select column_name from information_schema.columns where table_name = 'stock'";
      expect(await scene.rows(`${names} order by ordinal_position`)).toEqual(Object.keys(after.columns));
    }),
  );

  test('removing a column that their view needs fails, and changes nothing', () =>
    inScene(postgres, async (scene) => {
      await scene.load(plain);
      await share(scene);
      scene.map({ columns: { id: {} } });
      expect((await run(scene.project)).targets).toMatchObject([
        { status: 'failed', message: expect.stringMatching(/view public.theirs depends on dw.stock.*name/) },
      ]);
      expect(await scene.rows('select * from dw.stock order by 1')).toEqual(['1,nut', '2,bolt']);
      expect(await scene.rows('select name from above order by 1')).toEqual(['bolt', 'nut']);
    }));

  test.each([
    ['table', {}, 'stock'],
    ['history', {}, 'stock'],
    ['dual_history', { effective: "date '2026-01-01'" }, 'stock__recorded'],
  ])('a %s load leaves statistics', (kind, more, table) =>
    inScene(postgres, async ({ load, rows }) => {
      await load({ load: kind, key: ['id'], ...more });
      const measured = await rows(`select attname from pg_stats where tablename = '${table}'`);
      expect(measured).toEqual(expect.arrayContaining(['id', 'name']));
    }),
  );

  test('`schemas` say where sources and targets are', () =>
    inScene(postgres, async ({ load, rows, warehouse }) => {
      await warehouse.execute('alter schema shop rename to raw');
      const prod = { engine: 'postgres', url_env: 'SHOP_URL', schemas: { shop: 'raw', dw: 'marts' } };
      await load({}, { environments: { prod } });
      expect(await rows('select * from marts.stock order by 1')).toEqual(['1,nut', '2,bolt']);
      expect(await rows("select nspname from pg_namespace where nspname = 'dw'")).toEqual([]);
    }));

  test('a preview writes nothing', () =>
    inScene(postgres, async ({ map, project, rows }) => {
      const objects = `select nspname, count(relname) from pg_namespace n left join pg_class on relnamespace = n.oid
        where nspname !~ '^pg_' group by 1 order by 1`;
      const before = await rows(objects);
      map({ on_error: 'quarantine', columns: { name: { type: 'text(3)' } } });
      expect((await preview({ ...project, target: 'dw.stock' })).rows).toEqual([['nut']]);
      expect(await rows(objects)).toEqual(before);
    }));

  test("a source column's own collation does not decide what is equal", () =>
    inScene(postgres, async ({ load, rows, warehouse }) => {
      await warehouse.execute(`create collation loose (provider = icu, locale = 'und-u-ks-level1', deterministic = false);
        alter table shop.items alter name type varchar(10) collate loose;
        insert into shop.items values (3, 'NUT')`);
      await load({ key: ['name'], columns: { name: {}, same: "name = 'nut'", alike: "name like 'n%'" } });
      expect((await rows('select * from dw.stock')).sort()).toEqual([
        'NUT,false,false',
        'bolt,false,false',
        'nut,true,true',
      ]);
    }));

  test('a joined table is not read again for each row, however few rows the planner expects', () =>
    inScene(postgres, async ({ load, rows, warehouse }) => {
      await warehouse.execute(`insert into shop.items select n, 'pin' from generate_series(3, 300) as n;
        create sequence shop.reads; analyze shop.items;
        create function shop.noted() returns boolean stable language plpgsql as $$begin return nextval('shop.reads') > 0; end$$;
        create view shop.bins as select id as item from shop.items where id < 0 or shop.noted()`);
      const sources = {
        'shop.items': { columns: { id: 'integer', name: 'text(10)' } },
        'shop.bins': { columns: { item: 'integer' } },
      };
      const steps = [{ filter: "upper(name) = 'PIN' and length(name) = 3" }, { join: 'shop.bins', on: 'item = id' }];
      await load({ steps, columns: { id: {}, item: {} } }, { sources });
      expect(await rows('select last_value < 3000 from shop.reads')).toEqual(['true']);
    }));

  test.each([
    [600, { status: 'loaded', accepted: 1, quarantined: 1, faults: [{ column_name: 'c598', value: 'x' }] }],
    [1601, { status: 'failed', message: expect.stringContaining('too wide for Postgres') }],
  ])('a file of %i columns loads, or the message says why not', (width, outcome) =>
    inScene(postgres, async ({ map, project, rows, write }) => {
      const names = Array.from({ length: width }, (_, index) => `c${index}`);
      const columns = Object.fromEntries(names.map((name) => [name, 'integer']));
      const line = (bad: number) => names.map((_, index) => (index === bad ? 'x' : ` +${index}`));
      write('wide.csv', `${names}\n${line(-1)}\n${line(598)}\n`);
      map({ on_error: 'quarantine' }, { sources: { 'shop.items': { file: 'wide.csv', columns } } });
      expect((await run(project)).targets).toMatchObject([outcome]);
      if (outcome.accepted) expect(await rows('select c0, c39, c40, c599 from dw.stock')).toEqual(['0,39,40,599']);
    }),
  );

  test('a union of wide files keeps the rows and the faults of each side', () =>
    inScene(postgres, async ({ map, project, rows, write }) => {
      const names = Array.from({ length: 400 }, (_, index) => `c${index}`);
      const columns = Object.fromEntries(names.map((name) => [name, 'integer']));
      const line = (first: number, bad = -1) => names.map((_, index) => (index === bad ? 'x' : first + index));
      write('a.csv', `${names}\n${line(0)}\n${line(0)}\n${line(1, 7)}\n`);
      write('b.csv', `${names}\n${line(2, 398)}\n${line(0)}\n${line(3)}\n`);
      const sources = { 'shop.items': { file: 'a.csv', columns }, 'shop.more': { file: 'b.csv', columns } };
      map({ on_error: 'quarantine', steps: [{ union: 'shop.more' }] }, { sources });
      expect((await run(project)).targets).toMatchObject([{ status: 'loaded', accepted: 4, quarantined: 2 }]);
      expect(await rows('select c0, c399 from dw.stock order by c0')).toEqual(['0,399', '0,399', '0,399', '3,402']);
      expect(await rows('select column_name, value from dw.stock__errors order by 1')).toEqual(['c398,x', 'c7,x']);
    }));
});
