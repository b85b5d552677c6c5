import { readFileSync } from 'node:fs';
import { load } from 'js-yaml';
import { describe, expect, test } from 'vitest';
import { readDdl } from '../../src/formats/ddl/read.ts';
import { yamlText } from '../../src/formats/yaml/write.ts';
import { importModel } from '../../src/index.ts';
import { duckdb } from '../support/engines.ts';
import { inSandbox } from '../support/sandbox.ts';

const read = (text, dialect) => load(yamlText(readDdl('x.sql', text, { dialect }).definitions.sources));
const plain = { columns: { a: 'integer' } };

describe('a later statement', () => {
  test.each([
    [
      'postgres',
      'create table s.t (a int); create unique index u on s.t (a); drop index if exists s.u;',
      { 's.t': plain },
    ],
    [
      'postgres',
      'create table s.t (a int); create unique index u on s.t (a); drop index o.u;',
      { 's.t': { ...plain, unique: [['a']] } },
    ],
    ['mysql', 'create table t (a int unique, unique (a)); alter table t drop index a, drop key a_2;', { t: plain }],
    ['postgres', 'create table t (a int); create unique index on t (a); drop index t_a_idx;', { t: plain }],
    [
      'postgres',
      'create table t (a int constraint u unique); alter table t rename constraint u to V; drop index v;',
      { t: plain },
    ],
    [
      'postgres',
      `create table t (a int references p); create table p (a int primary key); alter table p rename to q;
       alter table q rename to r; drop table r cascade; create table r (a int);`,
      { t: plain, r: plain },
    ],
    ['mysql', 'create table t (a int, unique key u (a)); drop index u on t;', { t: plain }],
    ['sqlserver', 'create table t (a int)\ncreate unique index u on t (a)\ndrop index t.u', { t: plain }],
    ['postgres', 'create table Foo (b int); drop table FOO; create table foo (a int);', { foo: plain }],
    ['postgres', 'create table "Foo" (a int); drop table if exists Foo;', { Foo: plain }],
    [
      'oracle',
      'create table "FOO" (b int); drop table foo; create table t (a char);',
      { t: { columns: { a: 'text(1)' } } },
    ],
    [
      'postgres',
      'create schema s create table t (a int) create table u (a int); create table v (a int);',
      { 's.t': plain, 's.u': plain, v: plain },
    ],
    ['sqlserver', 'create schema s\ngo\ncreate table t (a int)', { t: plain }],
    [
      'postgres',
      'create table s.t (a int); create table o.t (a int); drop schema s cascade; drop schema o;',
      { 'o.t': plain },
    ],
    ['mysql', 'use d; create table t (b int); drop database d; create table u (a int);', { 'd.u': plain }],
    ['postgres', 'create table s.t (a int); alter schema s rename to o;', { 'o.t': plain }],
    ['sqlserver', 'create table dbo.t (a int); alter schema o transfer dbo.t;', { 'o.t': plain }],
    [
      'postgres',
      'create table p (a int primary key); create table c (a int references p); drop table p cascade; create table p (a int);',
      { c: plain, p: plain },
    ],
    [
      'postgres',
      'create table p (b text); create table c () inherits (p); create table g () inherits (c); alter table p rename b to a; alter table p alter a type int;',
      { p: plain, c: plain, g: plain },
    ],
  ])('counts in %s: %s', (dialect, text, sources) => expect(read(text, dialect)).toEqual(sources));
});

describe('a second import', () => {
  const inProject = (work) =>
    inSandbox(duckdb, ({ project, write, path }) => {
      write('mapwright.yaml', 'name: shop');
      return work(async (name, content, options = {}) => {
        write(name, content);
        const { file, notes, diagnostics } = await importModel({ ...project, from: path(name), ...options });
        expect(diagnostics).toEqual([]);
        const { sources } = load(readFileSync(path(file), 'utf8'));
        return { sources, notes: notes.map(({ where, message }) => `${where}: ${message}`).join('\n') };
      });
    });
  const buyer = 'create table s.buyer (id int primary key, last_sale int references s.sale);';

  test('refers to the sources of the first, by their whole names', () =>
    inProject(async (imported) => {
      expect((await imported('a.sql', buyer)).notes).toMatch(/only described/);
      const { sources } = await imported(
        'b.sql',
        'create table s.sale (id int primary key, buyer int references BUYER); create table other (buyer int references buyer);',
      );
      expect(sources['s.sale'].columns.buyer.references).toBe('s.buyer.id');
      expect(sources.other.columns.buyer.references).toBeUndefined();
      const again = await imported('a.sql', buyer, { force: true });
      expect(again.sources['s.buyer'].columns.last_sale.references).toBe('s.sale.id');
    }));

  test('keeps a source that is there, and says what it lacks', () =>
    inProject(async (imported) => {
      await imported('a.sql', buyer);
      const { sources, notes } = await imported(
        'b.sql',
        'create table S.Buyer (id int, town text); create table s.t (a int references S.Buyer);',
      );
      expect(sources).toEqual({ 's.t': { columns: { a: { type: 'integer', references: 's.buyer.id' } } } });
      expect(notes).toContain('model/a.yaml: Sources that are there already: s.buyer.');
      expect(notes).toContain('s.buyer in model/a.yaml lacks columns: town.');
      const contract =
        '{ apiVersion: v3.1.0, kind: DataContract, schema: [{ name: s.buyer, properties: [{ name: id, tags: [pii] }] }] }';
      await expect(imported('c.yaml', contract)).rejects.toMatchObject({
        hint: expect.stringContaining('lacks `pii` on id.'),
      });
    }));

  test('that brings nothing says why first', () =>
    inProject((imported) =>
      expect(
        imported('c.yaml', '{ apiVersion: v3.1.0, kind: DataContract, status: draft, schema: [{ name: t }] }'),
      ).rejects.toMatchObject({ hint: expect.stringMatching(/^c.yaml:1: t has no columns/) }),
    ));

  test("of a contract notes what its server's types mean", () =>
    inProject(async (imported) => {
      const { sources, notes } = await imported(
        'c.yaml',
        '{ apiVersion: v3.1.0, kind: DataContract, servers: [{ server: a, type: oracle }], schema: [{ name: t, properties: [{ name: a, logicalType: date, physicalType: DATE }] }] }',
      );
      expect(sources.t.columns.a).toBe('timestamp');
      expect(notes).toMatch(/Oracle's `DATE` holds a time of day.*t\.a/);
    }));
});
