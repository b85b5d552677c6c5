import { execFileSync } from 'node:child_process';
import { cpSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { changesMarkdown } from '../../src/cli/render/changes.ts';
import { compileCertified } from '../../src/commands/certified/compile.ts';
import { compile } from '../../src/commands/check/check.ts';
import { certificateText } from '../../src/govern/certificate.ts';
import { fingerprintsOf } from '../../src/govern/fingerprint.ts';
import { build, certify, diff, query, run } from '../../src/index.ts';
import { runFiles, scriptsIn } from '../support/scripts.ts';

// The certificate in stored/ stands for those in users' repositories. It is never written anew.
function project() {
  const top = mkdtempSync(join(tmpdir(), 'mapwright-test-'));
  onTestFinished(() => rmSync(top, { recursive: true }));
  const dir = join(top, 'shop');
  cpSync(new URL('stored', import.meta.url), dir, { recursive: true });
  const edit = (from: string, to: string, file = 'mapwright.yaml') => {
    const text = readFileSync(join(dir, file), 'utf8');
    expect(text).toContain(from);
    writeFileSync(join(dir, file), text.replaceAll(from, to));
  };
  return { top, dir, edit };
}

const printOf = async (dir: string) => fingerprintsOf((await compile({ dir })).project).get('dw.copy');

test('a stored certificate opens with its fingerprints, with CRLF too, and an edit is noticed', async () => {
  const { dir, edit } = project();
  for (const name of ['model', 'certificate']) edit('\n', '\r\n', `certified/0001/${name}.yaml`);
  const stored = await compileCertified({ dir });
  expect(stored.certificate.fingerprints['dw.copy']).toBe(await printOf(dir));
  edit('x * 2', 'x * 3', 'certified/0001/model.yaml');
  await expect(diff({ dir })).rejects.toThrow('not as it was certified');
  edit('format: 1', 'format: 2', 'certified/0001/certificate.yaml');
  await expect(diff({ dir })).rejects.toThrow('is in format 2');
});

test.each([
  ['unit: cent', 'unit: USD', 'raw.sales.price', 'unit'],
  ['0.01 USD', '0.01 EUR', 'unit.cent', 'unit'],
  ['C: Cancelled', 'C: Closed', 'codes.state', 'code-meaning'],
  ["state = 'P'", "state = 'C'", 'concept.Paid', 'rule'],
  ['x * 2', 'x * 3', 'function.twice', 'rule'],
  ['default: 1', 'default: 2', 'params.least', 'default'],
  ['price + price', 'price - price', 'dw.sales.gross', 'rule'],
  ['> params', '>= params', 'dw.sales', 'steps'],
  ['key: [id]', 'key: [id, sold]', 'dw.sales', 'key'],
  ['on_error: block', 'on_error: quarantine', 'project', 'policy'],
  ['price: { type: integer', 'price: { type: smallint', 'raw.sales.price', 'narrowed'],
])('%s to %s is one breaking change', async (from, to, name, kind) => {
  const { dir, edit } = project();
  const before = await printOf(dir);
  edit(from, to);
  const { ok, changes } = await diff({ dir });
  expect(changes).toMatchObject([{ name, kind, breaking: true }]);
  expect(changes[0]?.affects).toContain('product.board');
  expect(changes[0]?.owners).toContain('directors');
  expect(ok).toBe(false);
  expect(await printOf(dir)).not.toBe(before);
});

test('an output that copies an input may stand for it, and a policy may move to the targets', async () => {
  const { dir, edit } = project();
  edit('      sold:\n', '      sold:\n      late: id > 1\n');
  await certify({ dir, by: 'audit' });
  edit('id > 1', 'sales.id > 1');
  edit('on_error: block\n', 'on_error: warn\n');
  edit('owner: finance', 'owner: finance\n    on_error: block');
  edit('owner: audit', 'owner: audit, on_error: block');
  expect((await diff({ dir })).changes).toMatchObject([{ name: 'project', breaking: false }]);
  edit('      id:\n', '      id: { type: text }\n');
  edit('sales.id > 1', "target.id > '1'");
  expect((await diff({ dir })).changes).toContainEqual(expect.objectContaining({ name: 'dw.sales.late' }));
});

test('layout is no change, and a description moves no fingerprint', async () => {
  const { dir, edit } = project();
  const before = await printOf(dir);
  edit('price + price', '(Ticket+sales.PRICE)');
  edit('Paid and', 'Paid  AND');
  edit('      id:\n', '      id: { type: integer, rule: raw.sales.id }\n');
  edit('      sold:\n', '      sold: { type: timestamp, rule: sales.sold }\n');
  edit('from: dw.sales }', 'from: dw.sales, columns: { id: id, amount: amount, sold: sold } }');
  edit('file: sales.csv', 'file: sales.csv\n    layer: source');
  expect(await certify({ dir, by: 'audit' })).toMatchObject({ unchanged: true, certificate: { number: 1 } });
  edit('owner: tills', 'owner: tills\n    description: "a `b` <i> @all"');
  const result = await diff({ dir });
  expect(result).toMatchObject({ ok: true, changes: [{ kind: 'description', affects: [] }] });
  expect(changesMarkdown(result)).toContain('`` a `b` <i> @all ``');
  expect(await printOf(dir)).toBe(before);
  expect(await certify({ dir, by: '007' })).toMatchObject({ unchanged: false, certificate: { number: 2 } });
  expect((await compileCertified({ dir })).certificate.by).toBe('007');
});

test('a git ref is read for a project in a subfolder, and a kept contract version is called out', async () => {
  const { top, dir, edit } = project();
  for (const args of ['init -q', 'add .', '-c user.name=t -c user.email=t@example.com commit -qm first'])
    execFileSync('git', args.split(' '), { cwd: top });
  edit('timezone: UTC', 'timezone: Europe/Oslo');
  expect((await diff({ dir, ref: 'HEAD' })).changes).toMatchObject([
    { name: 'raw.sales.sold', kind: 'timezone', same_contract: [{ source: 'raw.sales', version: '1' }] },
  ]);
  edit('version: 1', 'version: 2');
  expect((await diff({ dir, ref: 'HEAD' })).changes[0]?.same_contract).toEqual([]);
  await expect(diff({ dir, ref: '--all' })).rejects.toThrow('not a git ref');
});

test("a certified run needs today's environments, but not today's model, and logs its fingerprints", async () => {
  const { dir, edit } = project();
  const print = await printOf(dir);
  edit('price + price', 'nothing');
  expect(await run({ dir, certified: true })).toMatchObject({ ok: true, certified: 1 });
  const sql = "select fingerprint from meta.run_target where target = 'dw.copy'";
  expect((await query({ dir, sql })).rows).toEqual([[print]]);
  edit('name: shop', 'name: shop\nenviroments: { prod: { engine: duckdb, path: p.duckdb } }');
  expect(await run({ dir, certified: 1 })).toMatchObject({ ok: false, run_id: null });
});

test('a certificate with the fingerprints of another release runs, logs them, and can be renewed', async () => {
  const { dir } = project();
  const { certificate } = await compileCertified({ dir });
  const model = readFileSync(join(dir, 'certified/0001/model.yaml'), 'utf8');
  const fingerprints = { 'dw.copy': 'old copy', 'dw.sales': 'old sales' };
  writeFileSync(join(dir, 'certified/0001/certificate.yaml'), certificateText({ ...certificate, fingerprints }, model));
  expect((await diff({ dir })).changes).toEqual([]);
  expect((await run({ dir, certified: true })).ok).toBe(true);
  const sql = 'select fingerprint from meta.run_target order by 1';
  expect((await query({ dir, sql })).rows).toEqual([['old copy'], ['old sales']]);
  expect(await certify({ dir, by: 'audit' })).toMatchObject({ unchanged: false, certificate: { number: 2 } });
});

test('another order of columns keeps its fingerprints, but is certified anew', async () => {
  const { dir, edit } = project();
  const before = await printOf(dir);
  edit('      id:\n      amount: gross\n', '      amount: gross\n      id:\n');
  const { certificate } = await certify({ dir, by: 'audit' });
  expect(certificate).toMatchObject({ number: 2, fingerprints: { 'dw.copy': before } });
});

test('of two that certify at once, one stores its folder whole', async () => {
  const { dir, edit } = project();
  edit('x * 2', 'x * 3');
  const [won, lost] = await Promise.allSettled(['audit', 'finance'].map((by) => certify({ dir, by })));
  expect(won).toMatchObject({ value: { certificate: { number: 2 } } });
  expect(lost.reason.message).toContain('Another `certify` wrote certified/0002');
  expect(readdirSync(join(dir, 'certified'))).toEqual(['0001', '0002']);
  expect((await compileCertified({ dir })).certificate.by).toBe('audit');
});

test('a mapping in a CSV sheet is certified, compared and run', async () => {
  const { dir, edit } = project();
  mkdirSync(join(dir, 'model'));
  edit('targets:\n', 'targets:\n  dw.more: { owner: audit }\n');
  writeFileSync(
    join(dir, 'model/more.csv'),
    "Source Table,Source Column,Target Table,Target Column,Rule,Key?\ndw.sales,id,dw.more,id,,Y\n,,,note,'a: #b',\n",
  );
  expect(await certify({ dir, by: 'audit' })).toMatchObject({ certificate: { number: 2 } });
  expect((await diff({ dir })).changes).toEqual([]);
  edit('#b', '#c', 'model/more.csv');
  expect((await diff({ dir })).changes).toMatchObject([{ name: 'dw.more.note', kind: 'rule', breaking: true }]);
  edit('1,P', '2,P', 'sales.csv');
  await run({ dir, certified: true });
  expect((await query({ dir, sql: 'select note from dw.more' })).rows).toEqual([['a: #b']]);
});

test('Markdown stays within a comment, and says how much it left out', async () => {
  const { dir, edit } = project();
  edit('x * 2', 'x * 3');
  const result = await diff({ dir });
  const text = changesMarkdown({
    ...result,
    changes: Array(2000).fill({ ...result.changes[0], after: 'é'.repeat(99) }),
  });
  expect(Buffer.byteLength(text)).toBeLessThan(65_536);
  expect(text).toContain(`Left out: ${(2000 - text.match(/^- /gm).length).toLocaleString('en')} changes.`);
});

test('a script logs the fingerprint that `run` does', async () => {
  const { dir } = project();
  const site = { dir, url: join(dir, 'mapwright.duckdb') };
  await build({ dir });
  expect(await runFiles(site, [...scriptsIn(site, 'ddl'), ...scriptsIn(site, 'load')])).toEqual([]);
  const sql = "select status, fingerprint from meta.run_target where target = 'dw.copy'";
  expect((await query({ dir, sql })).rows).toEqual([['loaded', await printOf(dir)]]);
});
