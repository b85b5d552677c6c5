import { existsSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { load } from 'js-yaml';
import { describe, expect, test } from 'vitest';
import { build, exportModel, importModel, query, run } from '../../src/index.ts';
import { folder, write } from '../cli/harness.ts';

const yamlAt = (...path) => load(readFileSync(join(...path), 'utf8'));
const head = 'apiVersion: v3.1.0\nkind: DataContract\nversion: 1.10\n';

async function imported(text, name = 'c.yaml') {
  const dir = folder({ 'mapwright.yaml': 'name: p', [name]: text });
  const { file, notes, diagnostics } = await importModel({ dir, from: join(dir, name) });
  expect(diagnostics).toEqual([]);
  return { dir, ...yamlAt(dir, file), notes: notes.map(({ message }) => message).join('\n') };
}

describe('import', () => {
  const property = (keys) => imported(`${head}schema: [{ name: t, properties: [{ name: x, ${keys} }] }]`);
  const valid = (values) => `quality: [{ metric: invalidValues, arguments: { validValues: ${values} }, mustBe: 0 }]`;

  test.each([
    ['logicalType: integer', 'bigint'],
    ['logicalType: integer, physicalType: NUMBER', 'bigint'],
    ['logicalType: integer, logicalTypeOptions: { format: u16 }', 'integer'],
    ['logicalType: number', 'decimal(28,8)'],
    ['logicalType: number, physicalType: "numeric(9,2)"', 'decimal(9,2)'],
    ['logicalType: string, physicalType: varchar, logicalTypeOptions: { maxLength: 7 }', 'text(7)'],
    ['physicalType: varchar(5), logicalTypeOptions: { maxLength: 7 }', 'text(5)'],
    ['logicalType: date, physicalType: datetime', 'timestamp'],
    ['logicalType: timestamp, logicalTypeOptions: { timezone: true }', 'timestamptz'],
    [
      'logicalType: timestamp, logicalTypeOptions: { defaultTimezone: Asia/Tokyo }',
      { type: 'timestamp', timezone: 'Asia/Tokyo' },
    ],
    [
      'logicalType: date, physicalType: string, logicalTypeOptions: { format: dd/MM/yyyy }',
      { type: 'date', format: 'DD/MM/YYYY' },
    ],
    [
      'logicalType: integer, logicalTypeOptions: { maximum: 9007199254740993 }',
      { type: 'bigint', check: 'x <= 9007199254740993' },
    ],
    [
      'logicalType: integer, logicalTypeOptions: { minimum: 0, exclusiveMinimum: true }',
      { type: 'bigint', check: 'x > 0' },
    ],
    [
      'logicalType: date, logicalTypeOptions: { minimum: 2020-01-01 }',
      { type: 'date', check: "x >= date '2020-01-01'" },
    ],
    [
      'logicalType: string, logicalTypeOptions: { pattern: "^a|b$" }',
      { type: 'text', check: "matches(x, '.*(?:^a|b$).*')" },
    ],
    [
      'logicalType: string, logicalTypeOptions: { pattern: "^(?:a)(?:b)$" }',
      { type: 'text', check: "matches(x, '(?:a)(?:b)')" },
    ],
    [
      `logicalType: string, ${valid(`[NO, 007, "it's", null]`)}`,
      { type: 'text', check: "x in ('NO', '007', 'it''s')" },
    ],
    ['logicalType: string, quality: [{ rule: validValues, validValues: [a] }]', { type: 'text', check: "x in ('a')" }],
    ['logicalType: string, quality: [{ metric: nullValues, mustBeLessThan: 1 }]', { type: 'text', required: true }],
    ['logicalType: string, classification: PII', { type: 'text', pii: 'pii' }],
    ['logicalType: string, tags: [personal-data]', { type: 'text', pii: 'personal_data' }],
    ['logicalType: string, classification: non-PII', { type: 'text', description: 'Classification: non-PII.' }],
    [
      'logicalType: object, properties: [{ name: y, classification: pii }]',
      expect.objectContaining({ type: 'text', pii: 'pii' }),
    ],
  ])('%s', async (keys, column) => {
    expect((await property(keys)).sources.t.columns.x).toEqual(column);
  });

  test.each([
    ['quality: [{ metric: nullValues, mustBeLessThan: 1, unit: percent }]', /allows some rows/],
    ['quality: [{ type: sql, query: select 1, mustBe: 0 }]', /for SQL to run/],
    ['quality: [{ metric: duplicateValues, mustBe: 0, severity: warning }]', /only a warning/],
    ['quality: [{ type: custom, engine: mapwright, implementation: y > 0 }]', /no column `y`/],
    ['logicalTypeOptions: { pattern: "(?=a)" }', /Look-arounds/],
    ['logicalTypeOptions: { format: email }', /Options of types: format/],
    ['relationships: [{ to: "other.yaml#/schema/t/properties/x" }]', /not in this import/],
    ['examples: [a]', /Keys of properties: examples/],
  ])('lists %s as skipped', async (keys, note) => {
    const { sources, notes } = await property(`logicalType: string, ${keys}`);
    expect(sources.t.columns.x).toBe('text');
    expect(notes).toMatch(note);
  });

  const fleet = `${head}
team: [{ username: former, role: Owner, dateOut: 2020-01-01 }, { username: fleet-desk, role: Owner }]
servers:
  - { server: test, type: postgres, host: test.invalid, schema: sandbox }
  - { server: live, environment: prod, type: oracle, host: live.invalid, schema: sea }
schema:
  - name: ships
    physicalName: ship
    businessName: Cargo ship
    properties:
      - { name: flag, physicalType: char(2), primaryKey: true, primaryKeyPosition: 2 }
      - { name: hull number, physicalName: hull, physicalType: number(7), primaryKey: true, primaryKeyPosition: 1 }
      - { name: built, logicalType: date, physicalType: date, unique: true }
  - name: trips
    properties: [{ name: f, physicalType: char(2) }, { name: h, physicalType: number(7) }]
    relationships: [{ from: [trips.f, trips.h], to: [ships.flag, ships.hull] }]
    quality: [{ metric: rowCount, mustBeBetween: [1, 9] }]
`;

  test('takes names, keys, the owner and the server in production, from YAML or JSON', async () => {
    const { dir, sources } = await imported(fleet);
    const shared = { owner: 'fleet-desk', contract: { version: 1.1 } };
    expect(sources).toEqual({
      'sea.ship': {
        ...shared,
        label: 'Cargo ship',
        key: ['hull', 'flag'],
        unique: [['built']],
        columns: { flag: 'text(2)', hull: { type: 'decimal(7,0)', label: 'hull number' }, built: 'timestamp' },
      },
      'sea.trips': {
        ...shared,
        checks: { row_count: 'count(*) between 1 and 9' },
        references: [{ columns: ['h', 'f'], to: 'sea.ship' }],
        columns: { f: 'text(2)', h: 'decimal(7,0)' },
      },
    });
    expect(readFileSync(join(dir, 'model/c.yaml'), 'utf8')).toContain('version: 1.10');
    expect((await imported(JSON.stringify(load(fleet), null, '\t'), 'c.json')).sources).toEqual(sources);
  });

  test('gives a source whose rules judge the rows of its file', async () => {
    const { dir } = await imported(`${head}
servers: [{ server: disk, type: local, path: "data/{model}.csv", format: csv }]
schema:
  - name: crates
    properties:
      - { name: code, logicalType: string, logicalTypeOptions: { pattern: "^[A-Z]" } }
      - { name: kg, logicalType: integer, logicalTypeOptions: { multipleOf: 5 } }`);
    write(dir, {
      'data/crates.csv': 'code,kg\nAb,10\naB,10\nCd,11\n',
      'model/t.yaml': 'targets: { t.good: { from: crates, on_error: quarantine } }',
    });
    await run({ dir });
    expect((await query({ dir, sql: 'select code from t.good' })).rows).toEqual([['Ab']]);
  });

  test.each([
    ['sources: {}', /kind: DataContract/],
    [head.replace('v3.1.0', 'v2.2.0'), /version 3/],
    [`${head}schema: [{ properties: [] }]`, /c.yaml:4: this object has no `name`/],
    [`${head}schema: [{ name: t, properties: [{ name: x, required: maybe }] }]`, /`required` must be true or false/],
    [`${head}schema: [`, /c.yaml:4/],
  ])('refuses with the cause: %#', async (text, message) => {
    await expect(imported(text)).rejects.toThrow(message);
  });
});

describe('export', () => {
  const sources = `
sources:
  erp.eu.buyers:
    label: Buyer
    description: "Who buys: all of them."
    owner: sales
    contract: { version: 2.0.1 }
    key: [region, buyer no]
    unique: [[email], [region, joined]]
    checks: { enough: count(*) > 1, dated: { rule: "joined is not null or region = 'NO'", on_error: warn } }
    columns:
      buyer no: { type: integer, required: true, check: ['[buyer no] >= 1', '"buyer no" <> 13'] }
      region: { type: text(2), required: true, check: "region in ('NO', 'SE')" }
      email: { type: text, label: Mail, pii: high, case_sensitive: false }
      joined: { type: date, format: DD.MM.YYYY }
  erp.orders:
    file: orders.csv
    contract: { version: 1.0.0 }
    key: [id]
    references: [{ columns: [region, buyer], to: erp.eu.buyers }]
    columns:
      id: { type: bigint, required: true }
      after: { type: bigint, references: erp.orders.id }
      region: { type: text(2), check: "matches(region, 'N.|S.')" }
      buyer: smallint
      total: { type: "decimal(9,2)", unit: EUR, check: total > 0 }
      placed: { type: timestamp, timezone: Europe/Oslo }
      seen: timestamptz
      opens: time
      share: double
      paid: boolean
`;
  const project = (text = sources) => folder({ 'mapwright.yaml': `name: shop\n${text}` });
  const exported = (dir, more = {}) => exportModel({ dir, format: 'odcs', ...more });

  test('comes back as the same sources', async () => {
    const dir = project();
    expect((await exported(dir)).notes).toEqual([]);
    const back = project('');
    const { file, diagnostics } = await importModel({ dir: back, from: join(dir, 'export/odcs') });
    expect(yamlAt(back, file)).toEqual(load(sources));
    expect(diagnostics).toEqual([]);
  });

  test('says in the terms of the standard what a table holds', async () => {
    const dir = project(`${sources}
environments: { prod: { engine: postgres, url_env: SECRET_URL, schemas: { mart: finance } } }
codes: { regions: [NO, SE] }
targets:
  mart.step: { from: erp.orders, load: inline }
  mart.buyers:
    from: erp.eu.buyers
    load: history
    key: [id]
    columns:
      id: { rule: '"buyer no"', check: id between 1 and 99 }
      region: { codes: regions }
      email: { mask: "null", required: true, check: "email <> 'a@b.invalid'" }`);
    const { written, notes } = await exported(dir);
    expect(written.map((path) => basename(path))).toEqual([
      'erp.eu.buyers.odcs.yaml',
      'erp.orders.odcs.yaml',
      'mart.buyers.odcs.yaml',
    ]);
    expect(notes.join()).toMatch(/mart.step is inline.*bound its versions/);
    const { schema, ...contract } = yamlAt(written[2]);
    expect(contract).toEqual({
      apiVersion: 'v3.1.0',
      kind: 'DataContract',
      id: 'shop:mart.buyers',
      name: 'mart.buyers',
      version: '0.0.0',
      status: 'draft',
      servers: [{ server: 'prod', type: 'custom', schema: 'finance' }],
    });
    const [id, region, email, validFrom] = schema[0].properties;
    expect(id).toMatchObject({ logicalTypeOptions: { format: 'i32', minimum: 1, maximum: 99 }, primaryKeyPosition: 1 });
    expect(validFrom).toMatchObject({ name: 'valid_from', primaryKeyPosition: 2 });
    expect(region.quality).toMatchObject([
      { metric: 'invalidValues', arguments: { validValues: ['NO', 'SE'] }, mustBe: 0 },
    ]);
    expect([email.name, email.required, email.quality]).toEqual(['email', undefined, undefined]);
    // To a reader of YAML 1.1, a bare NO is false.
    expect(readFileSync(written[2], 'utf8')).toMatch(/- ['"]NO['"]/);
    expect(yamlAt(written[1]).schema[0].relationships[1].to[1]).toBe(
      'erp.eu.buyers.odcs.yaml#/schema/erp_eu_buyers/properties/buyer_no',
    );
  });

  test('replaces and removes only what it wrote, unless forced', async () => {
    const dir = project();
    const [buyers, orders] = (await exported(dir)).written;
    write(dir, { 'export/odcs/erp.orders.odcs.yaml': 'edited', 'export/odcs/mine.txt': 'mine' });
    await expect(exported(dir)).rejects.toThrow(/did not write.*erp.orders.odcs.yaml/);
    expect(readFileSync(orders, 'utf8')).toBe('edited');
    await exported(dir, { force: true });
    expect(yamlAt(orders).name).toBe('erp.orders');
    write(dir, { 'mapwright.yaml': 'name: shop\nsources: { a: { columns: { x: text } } }' });
    await exported(dir);
    expect([buyers, orders, join(dir, 'export/odcs/mine.txt')].map(existsSync)).toEqual([false, false, true]);
  });

  test('keeps out of the model, and of the folder of a build', async () => {
    const dir = project('sources: { a: { columns: { x: text } } }\ntargets: { t.b: { from: a } }');
    const { builds } = await build({ dir });
    await expect(exported(dir, { out: builds[0].dir, force: true })).rejects.toThrow(/another command/);
    await expect(exported(dir, { out: join(dir, 'model') })).rejects.toThrow(/part of the project/);
  });
});
