import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { load } from 'js-yaml';
import { describe, expect, test } from 'vitest';
import { openWorkbook } from '../../src/engine/files/xlsx-workbook.ts';
import { readXml, type XmlElement } from '../../src/formats/xml.ts';
import * as mapwright from '../../src/index.ts';
import { duckdb, engines } from '../support/engines.ts';
import { inSandbox, type Sandbox } from '../support/sandbox.ts';
import { runScripts } from '../support/scripts.ts';
import {
  arrange,
  cells,
  check,
  environment,
  literal,
  model,
  note,
  odd,
  prose,
  rowsOf,
  schema,
  succeeds,
  table,
  target,
} from './awkward-project.ts';

const quoted = (name: string) => `"${name.replaceAll('"', '""')}"`;
const stored = (name: string) => `${quoted(schema)}.${quoted(name)}`;
const current = (sandbox: Sandbox) => cells(sandbox, `select * from ${stored(odd('u'))} order by 1`);
const shown = async (sandbox: Sandbox) => (await current(sandbox)).map((row) => row.slice(0, 5));

const comments = {
  duckdb: `select comment from duckdb_tables() where table_name = ${literal(table)}
    union all select comment from duckdb_columns() where table_name = ${literal(table)} and column_name = ${literal(note)}`,
  postgres: `select description from pg_description join pg_class on oid = objoid
    where relname = ${literal(table)} and objsubid in (0, 2)`,
};

describe.each(engines)('on $name', (engine) => {
  async function expectFirstLoad(sandbox: Sandbox): Promise<void> {
    expect(await shown(sandbox)).toEqual(rowsOf(odd('a'), prose));
    const said = (await cells(sandbox, comments[engine.name])).map(([text]) => text?.slice(0, prose.length));
    expect(said).toEqual([prose, prose]);
    const [fault] = await cells(sandbox, `select column_name, message, source_row from ${stored(`${table}__errors`)}`);
    expect(`${fault[0]}${fault[1]}`).toContain(check);
    expect(JSON.parse(fault[2])).toMatchObject({ [note]: prose });
  }

  test('they are loaded twice, reconciled and rolled back', () =>
    inSandbox(engine, async (sandbox) => {
      const { project } = sandbox;
      arrange(sandbox, [odd('a'), null, prose]);
      await succeeds(mapwright.run(project));
      await expectFirstLoad(sandbox);
      await succeeds(mapwright.test(project));
      await succeeds(mapwright.certify({ ...project, by: `'"; {{x}}\\` }));
      await succeeds(mapwright.reconcile(project));
      arrange(sandbox, [odd('b'), null], prose);
      await succeeds(mapwright.run(project));
      expect(await shown(sandbox)).toEqual(rowsOf(odd('b') + prose, prose + prose));
      expect(await cells(sandbox, `select count(*) from ${stored(table)}`)).toEqual([['4']]);
      const compared = await mapwright.reconcile(project);
      expect(compared.targets).toContainEqual(expect.objectContaining({ name: target, status: 'different' }));
      expect(JSON.stringify(compared)).toContain(JSON.stringify(odd('b') + prose));
      expect((await mapwright.diff(project)).changes.map(({ name }) => name).join()).toContain(odd('f'));
      await succeeds(mapwright.rollback(project));
      await expectFirstLoad(sandbox);
    }));

  test('the scripts load them', () =>
    inSandbox(engine, async (sandbox) => {
      arrange(sandbox, [odd('a'), null, prose], '', 'dev');
      expect(await runScripts(sandbox.project)).toMatchObject({ ddlErrors: [], loadErrors: [] });
      await expectFirstLoad(sandbox);
    }));

  test('they come back from meta tables', () =>
    inSandbox(engine, async (sandbox) => {
      arrange(sandbox, [odd('a'), null, prose]);
      await succeeds(mapwright.exportModel({ ...sandbox.project, format: 'meta' }));
      await certifyAndImport(sandbox, sandbox.project.url);
      expect((await succeeds(mapwright.reconcile(sandbox.project))).targets).toHaveLength(3);
      await succeeds(mapwright.run(sandbox.project));
      await expectFirstLoad(sandbox);
    }));
});

/** Replaces the model with what is imported. */
async function certifyAndImport({ project, write }: Sandbox, from: string): Promise<void> {
  await succeeds(mapwright.certify({ ...project, by: 'finance' }));
  const { name, on_error, environments, params } = model('', environment);
  write('mapwright.yaml', JSON.stringify({ name, on_error, environments, params }));
  await mapwright.importModel({ dir: project.dir, from });
}

const filesIn = (dir: string) =>
  readdirSync(dir, { recursive: true, withFileTypes: true }).flatMap((entry) =>
    entry.isFile() ? join(entry.parentPath, entry.name) : [],
  );

const labelsIn = ({ attributes = {}, children = [] }: XmlElement): string[] => [
  ...Object.values(attributes),
  ...children.flatMap((child) => labelsIn(child as XmlElement)),
];

test('build and docs write only in their folder, and markup stays text', () =>
  inSandbox(duckdb, async (sandbox) => {
    const { dir } = sandbox.project;
    arrange(sandbox, [prose]);
    const [before, out] = [filesIn(dir), join(dir, 'a/b/c')];
    await succeeds(mapwright.build({ dir, out }));
    await succeeds(mapwright.docs({ dir, out }));
    const written = filesIn(dir).filter((path) => !before.includes(path));
    expect(written.filter((path) => !path.startsWith(out) || /[^\w.%/-]/.test(path.slice(out.length)))).toEqual([]);
    const texts = (ending: RegExp) => written.flatMap((path) => (ending.test(path) ? readFileSync(path, 'utf8') : []));
    expect(texts(/\.html$/).join()).toContain('<title>');
    expect(texts(/\.html$/).join()).not.toMatch(/<img src=x|<b>&/);
    const labels = texts(/\.drawio$/).flatMap((text) => labelsIn(readXml(text, 'A diagram')));
    expect(labels.join()).toContain('{{x}}');
    expect((await mapwright.build({ dir, out })).builds).toMatchObject([{ written: 0 }]);
  }));

test('a workbook holds them as text, and gives them back', () =>
  inSandbox(duckdb, async (sandbox) => {
    arrange(sandbox, [prose]);
    const [path] = (await succeeds(mapwright.exportModel({ ...sandbox.project, format: 'sheet' }))).written;
    expect(filesIn(join(sandbox.project.dir, 'export'))).toEqual([path]);
    const { sheets } = await openWorkbook(path, readFileSync(path));
    expect(sheets.flatMap((sheet) => sheet.shown().uncalculated)).toEqual([]);
    await certifyAndImport(sandbox, path);
    expect((await succeeds(mapwright.diff(sandbox.project))).changes).toEqual([]);
  }));

test('contracts and lineage events hold them', () =>
  inSandbox(duckdb, async (sandbox) => {
    const { dir } = sandbox.project;
    arrange(sandbox, [prose]);
    const read = async (format) => {
      const { written } = await succeeds(mapwright.exportModel({ dir, format }));
      expect(filesIn(join(dir, 'export'))).toEqual(expect.arrayContaining([...written]));
      return written.map((path) => readFileSync(path, 'utf8'));
    };
    const properties = (await read('odcs')).flatMap((text) => load(text).schema[0].properties);
    expect(properties).toContainEqual(expect.objectContaining({ name: note, description: prose }));
    const events = (await read('openlineage')).flatMap((text) => JSON.parse(text));
    const fields = events.flatMap(({ outputs }) => outputs[0].facets.schema.fields);
    expect(fields).toContainEqual(expect.objectContaining({ name: note, description: prose }));
  }));
