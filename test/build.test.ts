import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { unzipSync } from 'fflate';
import { describe, expect, test } from 'vitest';
import { build, query, run } from '../src/index.ts';
import { duckdb, engines } from './support/engines.ts';
import { inSandbox, type Sandbox } from './support/sandbox.ts';
import { runFiles, runScripts, scriptsIn } from './support/scripts.ts';

const settings = `name: shop
params: { least: { type: integer } }
environments:
  dev: { engine: duckdb, path: dev.duckdb }
  prod: { engine: postgres, url_env: UNSET_URL }
sources:
  s.a: { columns: { id: integer } }
`;
const project = (targets: string) => `${settings}targets: { ${targets} }\n`;
const [one, two] = [project('t.a: { from: s.a }'), project('t.a: { from: s.a }, t.b: { from: t.a }')];

function contents(dir: string): Record<string, string> {
  const paths = readdirSync(dir, { recursive: true, encoding: 'utf8' });
  const read = (path: string) => (statSync(path).isFile() ? readFileSync(path, 'latin1') : 'folder');
  return Object.fromEntries(paths.map((path) => [path, read(join(dir, path))]));
}

const built = (name: string, work: (sandbox: Sandbox, dir: string) => Promise<void>) =>
  test(name, () =>
    inSandbox(duckdb, async (sandbox) => {
      sandbox.write('mapwright.yaml', two);
      await build({ dir: sandbox.project.dir });
      await work(sandbox, sandbox.project.dir);
    }),
  );

async function expectRefused(dir: string, message: RegExp, allEnvs = false): Promise<void> {
  const before = contents(dir);
  await expect(build({ dir, allEnvs })).rejects.toThrow(message);
  expect(contents(dir)).toEqual(before);
}

test('a dialect comes before the engine of a URL', () =>
  inSandbox(duckdb, async ({ project: site, write }) => {
    write('mapwright.yaml', one);
    const { builds } = await build({ ...site, url: 'postgres://127.0.0.1/none', dialect: 'teradata', only: 'sql' });
    expect(builds).toMatchObject([{ dialect: 'teradata' }]);
  }));

test('the site and the diagrams can be built where the scripts cannot', () =>
  inSandbox(duckdb, async ({ project: { dir }, write, path }) => {
    write('mapwright.yaml', one.replace('s.a: {', 's.a: { file: a.xlsx,'));
    await expect(build({ dir })).rejects.toThrow(/it is a workbook/);
    expect((await build({ dir, only: 'docs' })).ok).toBe(true);
    expect(readdirSync(path('build/dev')).sort()).toEqual(['.mapwright-manifest', 'diagrams', 'docs']);
  }));

describe('the folder', () => {
  built('has the same bytes anywhere, in any zone', async (_, dir) => {
    for (const zone of ['Asia/Tokyo', 'America/Lima']) {
      process.env.TZ = zone;
      await build({ dir, out: join(dir, zone), allEnvs: true, zip: true });
    }
    const made = contents(join(dir, 'Asia/Tokyo'));
    expect(contents(join(dir, 'America/Lima'))).toEqual(made);
    expect(Object.values(made).join()).not.toContain(dir);
    expect(unzipSync(readFileSync(join(dir, 'Asia/Tokyo/prod/shop-prod.zip')))).toHaveProperty(['models/t.b.sql']);
  });

  built("is for a URL's engine in every environment, and does not hold the URL", async (_, dir) => {
    const { builds } = await build({ dir, allEnvs: true, url: 'postgres://127.0.0.1:1/unopened' });
    expect(builds.map(({ env, dialect }) => `${env} ${dialect}`)).toEqual(['dev postgres', 'prod postgres']);
    expect(Object.values(contents(join(dir, 'build'))).join()).not.toContain('unopened');
  });

  built('loses the files of a removed target, and no others', async ({ write, path }, dir) => {
    const { ino } = statSync(path('build/dev/models/t.a.sql'));
    write('build/dev/models/mine.sql', 'select 1');
    write('mapwright.yaml', one);
    expect((await build({ dir })).builds[0]?.removed).toContain('models/t.b.sql');
    expect(readdirSync(path('build/dev/models')).sort()).toEqual(['mine.sql', 't.a.sql']);
    expect(statSync(path('build/dev/models/t.a.sql')).ino).toBe(ino);
    expect((await build({ dir })).builds[0]).toMatchObject({ written: 0, removed: [] });
  });

  for (const file of ['dev/models/t.a.sql', 'dev/models/t.b.sql', 'prod/models/t.a.sql'])
    built(`keeps someone's ${file}`, async ({ write }, dir) => {
      write(`build/${file}`, 'select 1');
      write('mapwright.yaml', one);
      await expectRefused(dir, /did not write/, true);
    });

  built('refuses a manifest that leads outside', async ({ write, path }, dir) => {
    const manifest = 'build/dev/.mapwright-manifest';
    write(manifest, `${readFileSync(path(manifest))}${'0'.repeat(64)}  ../../mapwright.yaml\n`);
    await expectRefused(dir, /inside the folder/);
  });

  for (const link of [
    'build',
    'build/dev',
    'build/dev/ddl',
    'build/dev/models/t.a.sql',
    'build/dev/.mapwright-manifest',
  ])
    built(`follows no link at ${link}`, async ({ path }, dir) => {
      mkdirSync(path('elsewhere'));
      rmSync(path(link), { recursive: true });
      symlinkSync(path('elsewhere'), path(link));
      await expectRefused(dir, /link|did not write|plain file/);
    });

  built('stays as it was after a todo, or a parameter with no value', async ({ write, path }, dir) => {
    write('mapwright.yaml', project('t.a: { from: s.a, columns: { x: { type: text, todo: ask } } }'));
    await expectRefused(dir, /todo in t.a/);
    write('mapwright.yaml', project('t.a: { from: s.a, columns: { x: params.least } }'));
    await expectRefused(dir, /`least` has no value/);
    await expect(build({ dir, out: join(dir, 'new/deep') })).rejects.toThrow();
    expect(existsSync(path('new'))).toBe(false);
    expect((await build({ dir, params: { least: '1' }, dialect: 'postgres' })).builds[0]?.dialect).toBe('postgres');
  });
});

const file = "it's :a `b` \\.csv";
const overFile = `name: files
on_error: quarantine
sources:
  s.a: { file: ${JSON.stringify(file)}, columns: { id: integer, name: text } }
targets:
  t.a: { from: s.a, description: "It's \\\\ :ours", physical: { indexes: [[id]] }, columns: { id: id, name: name, place: _row } }
  t.view: { from: s.a, load: view }
`;

test("a script's glob passes over clutter, and raises at a hidden file of data", () =>
  inSandbox(duckdb, async ({ project: site, write, rows }) => {
    const sources = { s: { file: 'in/*.csv', columns: { id: 'integer' } } };
    write('mapwright.yaml', JSON.stringify({ name: 'shop', sources, targets: { 't.a': { from: 's' } } }));
    for (const name of ['_a.csv', '._a.csv']) write(`in/${name}`, 'id\n1\n');
    expect(await runScripts(site)).toMatchObject({ loadErrors: [] });
    write('in/.b.csv', 'id\n2\n');
    expect((await runFiles(site, scriptsIn(site, 'load'))).join()).toContain('in/.b.csv starts with a dot');
    expect(await rows('select id from t.a')).toEqual(['1']);
  }));

describe.each(engines)('scripts on $name', (engine) => {
  const state = async ({ rows }: Sandbox) => [
    await rows('select * from t.a order by place'),
    await rows('select * from t.view order by id'),
    await rows(
      'select fault, value, message, source_row from t.a__errors where run_id = (select max(run_id) from meta.run) order by 2',
    ),
  ];

  test.each([
    'id,name\n1,5" nail\n\n2,"a,""b""\nc"\n3\n\\.\n4,x,y\n , \n5,"a"b\nid,name\nsix, "q" \n7,',
    '\uFEFFA "report"\r\n\r\nName|ID|more\r\n"a\nb"|1|\r\n|2|x\r\n',
    'id\tname\r1\ta\t\r2\tb\t\r',
  ])('take turns with run over %j', (text) =>
    inSandbox(engine, async (sandbox) => {
      sandbox.write('mapwright.yaml', overFile);
      sandbox.write(file, text);
      const clean = { ddlErrors: [], loadErrors: [] };
      expect(await runScripts(sandbox.project)).toMatchObject(clean);
      const scripted = await state(sandbox);
      expect((await run(sandbox.project)).ok).toBe(true);
      expect(scripted).toEqual(await state(sandbox));
      expect(await runScripts(sandbox.project)).toMatchObject(clean);
      expect(await state(sandbox)).toEqual(scripted);
    }),
  );

  test.each([
    ['windows-1252', Buffer.from('id,name\r\n1,"M\xfcller \x80 \\xFC\'s\n\xff"\r\n', 'latin1'), "Müller € \\xFC's\nÿ"],
    ['windows-1251', Buffer.from('id,name\n1,\xc4\xe0', 'latin1'), 'Да'],
    ['iso-8859-2', Buffer.from('\uFEFFid,name\n1,Łódź €\n'), 'Łódź €'],
  ])('read a file under the encoding %s', (encoding, bytes, name) =>
    inSandbox(engine, async (sandbox) => {
      const sources = `sources: { s.a: { file: a.csv, encoding: ${encoding}, columns: { id: integer, name: text } } }`;
      sandbox.write('mapwright.yaml', `name: shop\n${sources}\ntargets: { t.a: { from: s.a } }\n`);
      sandbox.write('a.csv', bytes);
      expect(await runScripts(sandbox.project)).toMatchObject({ ddlErrors: [], loadErrors: [] });
      expect((await query({ ...sandbox.project, sql: 'select name from t.a' })).rows).toEqual([[name]]);
    }),
  );

  test('raise, and change nothing, where the file is not the one they were built for', () =>
    inSandbox(engine, async (sandbox) => {
      const { project: site, write, rows, path } = sandbox;
      write('mapwright.yaml', overFile);
      await build({ ...site, allowDeletes: true });
      write(file, 'ID,Name\n1,a\n');
      expect(await runFiles(site, [...scriptsIn(site, 'ddl'), ...scriptsIn(site, 'load')])).toEqual([]);
      const cases = [
        ['name,id\n2,3\n', /header/],
        ['', /header/],
        ['id,name\n2,"b\n3,c\n', /quote/],
        [undefined, /could not open|No file/],
      ] as const;
      for (const [text, error] of cases) {
        if (text === undefined) rmSync(path(file));
        else write(file, text);
        for (const options of [[], ['-v', 'ON_ERROR_STOP=1']])
          expect((await runFiles(site, scriptsIn(site, 'load'), options)).join()).toMatch(error);
        expect(await rows('select * from t.a')).toEqual(['1,a,1']);
      }
    }));

  test("leave someone else's table alone, and have models that run", () =>
    inSandbox(engine, async ({ project: site, write, rows, warehouse }) => {
      write('mapwright.yaml', one);
      await warehouse.execute(
        'create schema s; create schema t; create table s.a as select 1 as id; create table t.a as select 9 as id',
      );
      const ran = await runScripts(site);
      expect(ran?.ddlErrors.join()).toMatch(/t.a was not made by Mapwright/);
      expect(ran?.targets).toMatchObject([{ status: 'failed' }]);
      expect(await rows('select * from t.a')).toEqual(['9']);
      expect(await rows(readFileSync(join(site.dir, 'build/dev/models/t.a.sql'), 'utf8'))).toEqual(['1']);
    }));

  test('read all rows again into a table that was dropped, and record a faulty row as text', () =>
    inSandbox(engine, async ({ project: site, write, rows, warehouse }) => {
      write(
        'mapwright.yaml',
        `name: x\nsources: { s.a: { columns: { id: integer, n: { type: integer, check: n > 0 } } } }
targets: { t.a: { from: s.a, key: [id], load: merge, feed: changes, since: id, on_error: warn } }`,
      );
      await warehouse.execute('create schema s; create table s.a as select 1 as id, 0 as n union all select 2, 5');
      await runScripts(site);
      expect(await rows(`select replace(source_row, '"', '~') from t.a__errors`)).toEqual(['"{~id~:~1~,~n~:~0~}"']);
      expect((await runScripts(site))?.targets).toMatchObject([{ read: 1 }]);
      await warehouse.execute('drop table t.a');
      await runScripts(site);
      expect(await rows('select id from t.a order by id')).toEqual(['1', '2']);
    }));

  test('read a source table as run does, whatever its types', () =>
    inSandbox(engine, async ({ project: site, write, rows, warehouse }) => {
      const columns =
        'a: { type: date, format: DD/MM/YYYY }, b: date, c: timestamptz, d: "decimal(8,2)", e: "decimal(8,2)"';
      write(
        'mapwright.yaml',
        `name: x\nsources:\n  s.a: { decimal: ",", thousands: ".", columns: { ${columns} } }\ntargets: { t.a: { from: s.a } }`,
      );
      await warehouse.execute(`create schema s; create table s.a as select date '2026-01-02' as a, timestamp '2026-01-03' as b,
        timestamptz '2026-01-04 01:00:00+00' as c, 1.500 as d, cast('1.500' as text) as e`);
      expect((await runScripts(site))?.loadErrors).toEqual([]);
      expect(await rows('select * from t.a')).toEqual(['2026-01-02,2026-01-03,2026-01-04T01:00:00Z,1.50,1500.00']);
    }));
});
