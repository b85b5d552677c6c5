import { readFileSync } from 'node:fs';
import { dump, FAILSAFE_SCHEMA, load } from 'js-yaml';
import { expect, test } from 'vitest';
import { compile } from '../../src/commands/check/check.ts';
import { changesBetween } from '../../src/govern/changes.ts';
import { fingerprintsOf } from '../../src/govern/fingerprint.ts';

const read = (path: string) => readFileSync(new URL(path, import.meta.url), 'utf8');
const parse = (text: string) => load(text, { schema: FAILSAFE_SCHEMA });
const base = parse(read('every-key.yaml'));

/** Each edit is the path of a map, and the keys to set in it. `~` removes a key. */
async function model(...edits: [path: string, keys: string][]) {
  const tree = structuredClone(base);
  for (const [path, keys] of edits) {
    const map = path.split('/').reduce((node, key) => (key ? node[key] : node), tree);
    for (const [key, value] of Object.entries(parse(`{ ${keys} }`)))
      if (value === '~') delete map[key];
      else map[key] = value;
  }
  const yaml = [{ path: 'mapwright.yaml', text: dump(tree, { schema: FAILSAFE_SCHEMA, lineWidth: -1 }) }];
  const { diagnostics, project } = await compile({}, { files: { yaml, sheets: [] } });
  expect(diagnostics.filter(({ severity }) => severity === 'error').map(({ message }) => message)).toEqual([]);
  return project;
}

const original = await model();

const [sales, target, steps] = ['sources/raw.sales', 'targets/dw.sales', 'targets/dw.sales/steps'];
const described = ['label: Other', 'description: other'];
const reviewed = ['reviewed_by: audit', 'approved_by: audit'];
const dataset = [...described, 'owner: audit', 'layer: staging', 'order: 3'];

/** By what they do, then by the definition in the JSON Schema that has the first key of each edit. */
const edits: Record<string, [definition: string, path: string, ...edits: string[]][]> = {
  'breaks, and moves a fingerprint': [
    ['project', '', 'on_error: warn', 'masking: { high: redact }'],
    ['param', 'params/least', 'type: smallint', 'default: 2'],
    ['concept', 'concepts/Big', 'rule: id > 2'],
    [
      'function',
      'functions/twice',
      'rule: x * 3',
      'sql: "{{ x }} * 2", rule: ~',
      'params: { x: smallint }',
      'returns: smallint',
    ],
    ['slot', 'functions/twice/params/x', 'type: smallint'],
    [
      'source',
      sales,
      'file: other.csv',
      'encoding: latin1',
      'separator: ";"',
      'sheet: B, file: sales.xlsx',
      'trim: false',
      'may_lack: [till]',
    ],
    ['source', sales, 'nulls: [NA]', 'decimal: ","', 'thousands: ","', 'key: [id, shop]', 'unique: [[till]]'],
    ['source', sales, 'checks: { few: till < shop }', 'references: [{ columns: [shop, till], to: raw.tills }]'],
    ['source', 'sources/raw.query', 'sql: "select id -- all from {{ raw.shops }}"', 'columns: { id: text }'],
    ['source', 'sources/raw.rents', 'history: { from: a, to: b }'],
    ['source', 'sources/raw.pit', 'pit: ~'],
    [
      'history',
      'sources/raw.rents/history',
      'from: e',
      'to: e',
      'current: live',
      'recorded_from: e',
      'recorded_to: e',
      'to_inclusive: true',
    ],
    ['sourcePit', 'sources/raw.pit/pit', 'as_of: other', 'of: [raw.areas]'],
    [
      'sourceColumn',
      `${sales}/columns/price`,
      'type: double',
      'label: Net',
      'required: true',
      'default: 0',
      'check: price > 0',
      'unit: cent',
      'on_error: warn',
    ],
    ['sourceColumn', `${sales}/columns/state`, 'codes: state', 'case_sensitive: false'],
    ['sourceColumn', `${sales}/columns/sold`, 'timezone: UTC', 'format: DD/MM/YYYY HH24:MI'],
    ['sourceColumn', `${sales}/columns/mail`, 'pii: low'],
    ['sourceColumn', `${sales}/columns/shop`, 'references: raw.malls.id'],
    [
      'target',
      target,
      'on_error: warn',
      'quarantine_together: [shop]',
      'max_quarantined: 5%',
      'key: [id, day]',
      'unique: [[day]]',
      'checks: ~',
      'references: ~',
    ],
    ['target', 'targets/dw.places', 'from: raw.malls', 'load: view', 'steps: ~', 'columns: { id: id }'],
    ['target', 'targets/dw.last', 'inherit: false, columns: { id: id }'],
    ['target', 'targets/dw.mail', 'layer: staging'],
    ['target', 'targets/dw.rents', 'at: all', "at: date '2026-01-01'", "known_at: date '2026-01-01'"],
    [
      'target',
      'targets/dw.kept',
      'deleted_when: till = 0',
      'max_deleted: 9',
      'since: ~',
      'unknown_member: { shop: 0 }',
    ],
    ['target', 'targets/dw.dual', 'effective: paid', 'feed: full'],
    ['target', 'targets/dw.pit', 'of: [raw.rents, raw.areas]', 'times: { from: 2026-01-01, to: now, every: day }'],
    ['target', target, 'pit: dw.pit'],
    ['since', 'targets/dw.kept/since', 'column: paid', 'lookback: 4 days'],
    ['times', 'targets/dw.pit/times', 'from: 2026-01-02', 'to: 2026-02-02', 'every: week'],
    ['check', `${target}/checks/low`, 'rule: id < 9', 'on_error: warn'],
    ['reference', `${target}/references/0`, 'columns: [till, shop]', 'to: raw.desks'],
    ['deriveStep', `${steps}/0`, 'derive: { gross: price - price }'],
    ['filterStep', `${steps}/1`, 'filter: Big'],
    [
      'joinStep',
      `${steps}/2`,
      'join: raw.malls',
      'on: s.id = till',
      'type: inner',
      'missing: fault',
      'many: true',
      'on_error: warn',
    ],
    ['joinStep', `${steps}/3`, 'at: paid', "known_at: date '2026-01-01'"],
    ['aggregateStep', 'targets/dw.totals/steps/0', 'aggregate: { by: [day], measures: { total: sum(amount) } }'],
    ['aggregate', 'targets/dw.totals/steps/0/aggregate', 'by: [shop]', 'measures: { total: max(amount) }'],
    ['latestStep', 'targets/dw.last/steps/0', 'latest: { per: [shop], by: [day, id] }'],
    ['latest', 'targets/dw.last/steps/0/latest', 'per: [till]', 'by: [paid]'],
    ['unionStep', 'targets/dw.places/steps/0', 'union: [raw.malls, raw.shops]'],
    [
      'targetColumn',
      `${target}/columns/price`,
      'type: "decimal(8,2)"',
      'rule: gross',
      'value: 1',
      'sql: "1"',
      'todo: ask',
      'required: true',
      'default: 0',
      'check: price > 0',
      'unit: cent',
      'on_error: warn',
    ],
    ['targetColumn', `${target}/columns/state`, 'codes: state', 'case_sensitive: false'],
    ['targetColumn', `${target}/columns/sold`, 'timezone: UTC', 'format: DD/MM/YYYY, type: text'],
    ['targetColumn', 'targets/dw.mail/columns/mail', 'mask: last4', 'mask: keep', 'pii: none'],
    ['targetColumn', 'targets/dw.kept/columns/shop', 'track: false', 'references: raw.malls.id'],
    ['targetColumn', 'targets/dw.kept/columns/sk', 'surrogate: version'],
    ['targetColumn', 'targets/dw.kept/columns/at', 'audit: updated_at'],
  ],
  'moves a fingerprint': [
    ['source', sales, 'contract: { version: 2 }'],
    ['target', target, 'physical: { indexes: [[day]] }'],
  ],
  breaks: [
    ['concept', 'concepts/Small', 'on: raw.malls'],
    ['metric', 'metrics/takings', 'from: dw.last', 'rule: max(shop)', 'unit: USD'],
    ['product', 'products/board', 'metrics: ~', 'datasets: [dw.last]'],
    ['project', '', 'units: { cent: 0.01 EUR }', 'codes: { state: { P: Posted, C: Cancelled } }'],
  ],
  'is listed': [
    ['project', '', 'playbook: off', 'tests: { none: { target: dw.places, expect: [] } }'],
    ['param', 'params/least', 'description: other'],
    ['concept', 'concepts/Big', 'description: other'],
    ['function', 'functions/twice', ...described, 'examples: [{ given: { x: 1 }, expect: 2 }]'],
    ['metric', 'metrics/takings', ...described, 'owner: audit'],
    ['product', 'products/board', ...described, 'owner: audit'],
    ['source', sales, ...dataset],
    ['sourceColumn', `${sales}/columns/state`, 'label: STATE', 'description: other'],
    ['target', target, ...dataset, ...reviewed],
    ['targetColumn', `${target}/columns/town`, ...described, ...reviewed],
  ],
  'is no change': [
    ['project', '', 'format: 1', 'environments: { dev: { engine: duckdb, path: other.duckdb } }'],
    ['source', sales, 'trim: true', 'nulls: []'],
    [
      'source',
      'sources/raw.rents',
      'history: { to: B, from: A, recorded_from: C, recorded_to: D, to_inclusive: false }',
    ],
    ['sourceColumn', `${sales}/columns/price`, 'type: "NUMERIC(9, 2)"', 'required: false', 'case_sensitive: true'],
    ['target', target, 'load: table', 'key: [ID]', 'inherit: false'],
    ['target', 'targets/dw.pit', 'of: [RAW.Rents]'],
    ['target', 'targets/dw.kept', 'since: { column: DAY, lookback: 72 hours }'],
    ['joinStep', `${steps}/2`, 'type: left', 'missing: keep', 'many: false', 'on: (S.ID=Shop)'],
  ],
};

const cases = Object.entries(edits).flatMap(([effect, groups]) =>
  groups.flatMap(([definition, path, ...all]) => all.map((keys) => ({ effect, definition, path, keys }))),
);

test.each(cases)('$keys in $path $effect', async ({ effect, path, keys }) => {
  const edited = await model([path, keys]);
  const changes = changesBetween(original, edited);
  const moved = [...fingerprintsOf(original)].some(([name, print]) => fingerprintsOf(edited).get(name) !== print);
  expect({ moved, breaks: changes.some(({ breaking }) => breaking), listed: changes.length > 0 }).toEqual({
    moved: effect.includes('moves'),
    breaks: effect.includes('breaks'),
    listed: effect !== 'is no change',
  });
});

test('each key of the JSON Schema has a case, or a reason to have none', () => {
  const schema = JSON.parse(read('../../schema/mapwright.schema.json'));
  const keysOf = (node): string[] => [
    ...Object.keys(node.properties ?? {}),
    ...(node.anyOf ?? node.oneOf ?? []).flatMap(keysOf),
  ];
  const all = Object.entries({ ...schema.definitions, project: schema }).flatMap(([name, node]) =>
    keysOf(node).map((key) => `${name}.${key}`),
  );
  const tried = new Set(cases.map(({ definition, keys }) => `${definition}.${keys.split(':')[0]}`));
  const excused = [
    // They are not a part of the model.
    /^(remote|environment)\.|^project\.(name|headers|sync)$/,
    // They are compared whole.
    /^(test|example|physical|contract)\./,
    // Their parts have cases.
    /^project\.(params|sources|targets|concepts|metrics|products|functions)$/,
    // The tests below have them.
    /^(joinStep\.as|targetColumn\.omit|slot\.(unit|label|description))$/,
  ];
  expect(all.filter((key) => !tried.has(key) && !excused.some((reason) => reason.test(key)))).toEqual([]);
});

const listed = async (...edits: [string, string][]) =>
  changesBetween(original, await model(...edits)).map(({ name, kind, breaking }) => `${name} ${kind} ${breaking}`);

test('an alias is no change, an omitted column is removed, and a parameter of a function has a unit', async () => {
  expect(await listed([`${steps}/2`, 'as: t, on: t.id = shop'], [`${target}/columns/town`, 'rule: t.town'])).toEqual(
    [],
  );
  expect(await listed(['targets/dw.last', 'inherit: true, columns: { paid: { omit: true } }'])).toEqual([
    'dw.last.paid removed true',
  ]);
  expect(await listed(['functions/twice/params/x', 'unit: cent'])).toContain('function.twice rule true');
  expect(await listed(['functions/twice/params/x', 'label: Other, description: other'])).toEqual([]);
});

test('a rename is one change, unless its parts change too', async () => {
  const renamed = (type: string): [string, string] => [
    'sources',
    `raw.desks: ~, raw.counters: { key: [shop, till], columns: { till: ${type}, shop: integer } }`,
  ];
  expect(await listed(renamed('integer'))).toEqual(['raw.counters renamed true']);
  expect(await listed(renamed('text'))).toEqual(['raw.desks removed true', 'raw.counters added false']);
  expect(await listed(['targets/dw.mail/columns', 'id: ~, sale: id'])).toContain('dw.mail.sale renamed true');
});

test('a wider type is one safe change, and hides nothing that breaks below it', async () => {
  expect(await listed([`${sales}/columns/shop`, 'type: bigint'])).toEqual(['raw.sales.shop widened false']);
  const wider: [string, string] = [`${sales}/columns/id`, 'type: bigint'];
  expect(await listed(wider, ['targets/dw.mail', 'layer: staging'])).toContain('dw.mail.mail mask true');

  const byLabel: [string, string] = ['targets/dw.places', 'steps: ~, columns: { n: Floor }'];
  const shops = (id: string, size: string): [string, string] => [
    'sources/raw.shops/columns',
    `id: ${id}, size: ${size}`,
  ];
  const before = await model(byLabel, shops('integer', '{ type: integer, label: Floor }'));
  const after = await model(byLabel, shops('{ type: integer, label: Floor }', 'bigint'));
  expect(changesBetween(before, after)).toContainEqual(
    expect.objectContaining({ name: 'dw.places.n', kind: 'rule', breaking: true }),
  );
});

test('a concept affects those that use it, and not those that spell its name', async () => {
  const edited = await model(
    ['concepts/Big', 'rule: id > 2'],
    ['targets/dw.places', `steps: [{ filter: "town = 'big'" }]`],
  );
  const { affects } = changesBetween(original, edited).find(({ name }) => name === 'concept.Big');
  expect(affects).toContain('product.board');
  expect(affects).not.toContain('dw.places');
});
