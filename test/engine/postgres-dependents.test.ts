import { randomBytes } from 'node:crypto';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { execute } from '../../scripts/postgres/databases.mjs';
import { markedComment } from '../../src/plan/ownership.ts';
import { detachDependents, reattachDependents } from '../../src/sql/postgres/dependents.ts';
import { postgresUrl } from '../support/engines.ts';
import { freshPostgres } from './postgres-database.ts';

// Roles belong to the whole server.
const [analyst, guest] = ['analyst', 'guest'].map((role) => `${role}_${randomBytes(4).toString('hex')}`);

const factsSql = `
  with own as (select * from pg_class where relnamespace = 'public'::regnamespace)
  select concat_ws(' ', relname, relkind, relowner::regrole, reloptions, relispopulated, obj_description(oid)) from own
  union all select concat_ws(' ', relname, unnest(coalesce(relacl, acldefault('r', relowner)))) from own
  union all select concat_ws(' ', relname, attname, attacl, attnotnull, col_description(own.oid, attnum))
    from own join pg_attribute on attrelid = own.oid and attnum > 0 and not attisdropped
  union all select pg_get_indexdef(oid) from own where relkind = 'i'
  union all select conname || pg_get_constraintdef(k.oid) from own join pg_constraint k on conrelid = own.oid
  union all select pg_get_triggerdef(oid) from pg_trigger where not tgisinternal
  order by 1`;

async function scene(sql: string) {
  const database = await freshPostgres();
  await database.session.execute(`create table t (id integer, name text); insert into t values (1, 'a'); ${sql}`);
  async function change(statements: string, name = 't') {
    const table = { schema: 'public', name };
    const script = `${detachDependents(table)} ${statements}; ${reattachDependents(table)}`;
    await database.session.execute(`begin isolation level repeatable read; ${script} commit`).catch(async (error) => {
      await database.session.execute('rollback');
      throw error;
    });
  }
  return { ...database, change, facts: () => database.column(factsSql) };
}

describe.runIf(postgresUrl)('a change of shape', () => {
  beforeAll(() => execute(postgresUrl, `create role ${analyst}; create role ${guest}`));
  afterAll(() => execute(postgresUrl, `drop role ${analyst}, ${guest}`));

  test('keeps the views above as they were, whatever the default privileges', async () => {
    const { change, facts, rows } = await scene(`
      grant select on t to ${analyst};
      create view "Z view" with (security_barrier, security_invoker) as select id, name || '%s' as name from t;
      create materialized view m with (fillfactor = 70) as select id from t;
      create materialized view unfilled as select id from m with no data;
      create view a as select z.id, z.name from "Z view" z join m using (id) join t using (id);
      create unique index m_id on m (id);
      create function ignore() returns trigger language plpgsql as 'begin return null; end';
      create trigger ignoring instead of insert on a for each row execute function ignore();
      alter table m owner to ${analyst};
      grant select on a to ${analyst} with grant option; grant select (name) on "Z view" to public;
      revoke delete on a from current_user;
      comment on view a is 'It''s 100%'; comment on column a.id is 'Key'; comment on index m_id is 'Quick';
      alter default privileges grant all on tables to ${guest}`);
    const before = await facts();
    await change("alter table t alter id type bigint; insert into t values (2, 'b')");
    expect(await facts()).toEqual(before);
    expect(await rows('select *, pg_typeof(id) from a where id = 2')).toEqual([['2', 'b%s', 'bigint']]);
  });

  test.each([
    ['reordered columns', 'truncate t; alter table t drop id, drop name, add name text, add id integer'],
    ['a new table', 'drop table t; create table t (name text, id integer)'],
    ['no change', 'select 1'],
  ])('gives back owner, grants, indexes and constraints after %s', async (_, statements) => {
    const { change, facts } = await scene(`
      alter table t add primary key (id), add check (name <> ''), add foreign key (id) references t, owner to ${analyst};
      create index on t (lower(name)) where id > 0;
      grant select (name), update (id) on t to ${guest}; grant insert on t to public;
      alter default privileges grant select on tables to public`);
    const before = await facts();
    await change(statements);
    expect(await facts()).toEqual(before);
  });

  test('lets go of what needed a removed column', async () => {
    const { change, facts } = await scene(`
      create index kept on t (id); create index on t (id) where name > ''; alter table t add unique (id, name);
      grant select (name) on t to ${guest}`);
    await change('alter table t drop name');
    expect((await facts()).filter((fact) => /name|INDEX/.test(fact ?? ''))).toEqual([expect.stringContaining('kept')]);
  });

  test('turns a table into a view and back, and opens no way to write through the view', async () => {
    const { change, rows } = await scene(`
      create table below as table t; create view v as select id from t; create index on t (id);
      grant select, insert on t to ${guest}`);
    const rights = `select has_table_privilege('${guest}', 't', 'select'), has_table_privilege('${guest}', 't', 'insert'), id from v`;
    await change('drop table t; create view t as table below');
    expect(await rows(rights)).toEqual([['true', 'false', '1']]);
    await change('drop view t; create table t as table below');
    expect(await rows(rights)).toEqual([['true', 'false', '1']]);
  });

  test('keeps the options of a view that is made anew', async () => {
    const { change, facts } = await scene('create view v with (security_invoker) as table t');
    const before = await facts();
    await change('drop view v; create view v as table t', 'v');
    expect(await facts()).toEqual(before);
  });

  test('does not give back what was revoked after the transaction began', async () => {
    const { url, session, change, column } = await scene(`create view v as table t; grant select on v to ${guest}`);
    await session.execute('begin isolation level repeatable read; select 1');
    await execute(url, `revoke select on v from ${guest}`);
    await change('alter table t alter id type bigint');
    expect(await column(`select has_table_privilege('${guest}', 'v', 'select')`)).toEqual(['false']);
  });

  test('is refused if it would lose row-level security', async () => {
    const { change } = await scene('alter table t enable row level security');
    await expect(change('drop table t; create view t as select 1 as id')).rejects.toThrow('row-level security');
  });

  test("names someone else's view that no longer fits, and changes nothing", async () => {
    const { change, facts } = await scene('create view theirs as select name from t');
    const before = await facts();
    await expect(change('alter table t drop name')).rejects.toThrow(/view public.theirs depends on public.t.*name/);
    expect(await facts()).toEqual(before);
  });

  test('names a view that the role may not drop', async () => {
    const { change, session } = await scene(`create view theirs as table t; alter table t owner to ${analyst}`);
    await session.execute(`set role ${analyst}`);
    await expect(change('alter table t drop name')).rejects.toThrow('view public.theirs');
  });

  test('leaves a stand-in for a view of ours that no longer fits', async () => {
    const query = (from: string) => `select id, cast(${from} as varchar(5)) collate "C" as name from t`;
    const { change, facts, rows, session } = await scene(`
      create view ours as ${query('name')}; comment on view ours is '${markedComment('view', 'Words')}';
      grant select on ours to ${guest}; create view theirs as select name from ours`);
    const ofViews = async () => (await facts()).filter((fact) => !fact?.startsWith('t '));
    const before = await ofViews();
    await change('alter table t drop name');
    expect(await ofViews()).toEqual(before);
    await expect(rows('select count(*) from theirs')).rejects.toThrow(/public.ours .* run it again/);
    await session.execute(`create or replace view ours as ${query('id')}`);
    expect(await rows('table theirs')).toEqual([['1']]);
  });

  test('takes any name, and a target that is not there yet', async () => {
    const name = "it's $mapwright$ \\ %s";
    const { change, column } = await scene('');
    await change(`create table "${name}" as table t; create view v as select id from "${name}"`, name);
    await change(`alter table "${name}" alter id type text`, name);
    expect(await column('select pg_typeof(id) from v')).toEqual(['text']);
  });
});
