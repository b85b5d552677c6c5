import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { isPipeline, pipelineTargets } from '../../src/formats/drawio/pipeline/read.ts';
import { escaped } from '../../src/formats/drawio/write-canvas.ts';
import { libraryFile } from '../../src/formats/drawio/write-library.ts';
import { readXml } from '../../src/formats/xml.ts';
import { yamlText } from '../../src/formats/yaml/write.ts';
import { build, importModel, query, run } from '../../src/index.ts';
import { shape } from './read-drawing.ts';
import { pagesIn } from './write-support.ts';

const library = new Map(
  JSON.parse(readXml(libraryFile([], true), 'library').text).map(({ title, xml }) => [title, xml]),
);

/** A shape from the library, with its labels replaced in order. */
function block(id: string, title: string, ...labels: string[]): string {
  const cells = /parent="0"\/>(.*)<\/root>/s.exec(library.get(title))[1];
  return cells
    .replace(/ (id|parent)="([2-9])"/g, (_, key, own) => ` ${key}="${own === '2' ? id : `${id}-${own}`}"`)
    .replace(/ value="([^"]+)"/g, (whole) => (labels.length > 0 ? ` value="${escaped(labels.shift())}"` : whole));
}

const box = (id, label, style = 'rounded=1;html=1;', more = 'parent="1"') =>
  `<mxCell id="${id}" value="${escaped(label)}" style="${style}" vertex="1" ${more}><mxGeometry as="geometry"/></mxCell>`;
const arrow = (from, to, label = '', style = '', parent = '1') =>
  `<mxCell id="${from}>${to}" value="${label}" style="${style}" edge="1" parent="${parent}" ${from ? `source="${from}"` : ''} ${to ? `target="${to}"` : ''}/>`;
const chain = (...ids) => ids.slice(1).map((id, index) => arrow(ids[index], id));
const model = (cells) =>
  `<mxGraphModel><root><mxCell id="0"/><mxCell id="1" parent="0"/>${cells.flat().join('')}</root></mxGraphModel>`;

function imported(...cells) {
  const [page] = pagesIn(model(cells));
  expect(isPipeline(page)).toBe(true);
  const { definitions, notes } = pipelineTargets(page);
  return { yaml: yamlText(definitions.targets), notes: notes.map(({ kind, message }) => `${kind}: ${message}`) };
}

const orders = block('s', 'source', 'source orders');
const customers = block('c', 'source', 'source customers');
const paid = block('f', 'filter', 'filter', "status = 'paid'");
const output = (columns = 'id') => block('o', 'output', 'output sales', 'key: id', columns);
const joining = (title = 'join <dataset>') => block('j', 'join', title, 'as: c\non: c.id = customer_id');

function project(cells, ...morePages) {
  const dir = mkdtempSync(join(tmpdir(), 'mapwright-'));
  onTestFinished(() => rmSync(dir, { recursive: true }));
  writeFileSync(
    join(dir, 'mapwright.yaml'),
    `sources:
  orders: { file: orders.csv, key: [id], columns: { id: integer, customer_id: integer, status: text, qty: { type: integer, label: Items Ordered } } }
  customers: { file: customers.csv, key: [id], columns: { id: integer, city: text } }`,
  );
  writeFileSync(join(dir, 'orders.csv'), 'id,customer_id,status,qty\n1,7,paid,2\n2,7,open,5\n3,8,paid,4\n4,7,paid,1\n');
  writeFileSync(join(dir, 'customers.csv'), 'id,city\n7,Oslo\n8,Bergen\n');
  const pages = [cells, ...morePages].map((each) => `<diagram>${model(each)}</diagram>`);
  writeFileSync(join(dir, 'drawn.drawio'), `<mxfile>${pages.join('')}</mxfile>`);
  return { dir, from: join(dir, 'drawn.drawio') };
}

test('a pipeline of the library’s blocks is imported, runs, and is drawn so that it imports the same', async () => {
  const { dir, from } = project([
    [orders, customers, paid, joining()],
    block('d', 'derive', 'derive', 'items: Items Ordered\ntwice = items\n  * 2'),
    block('a', 'aggregate', 'aggregate', 'by: city', 'total: sum(twice)'),
    block('o', 'output', 'output sales', 'key: city\nload: table', "city\ntotal { required: true }\nkind: 'paid'"),
    [...chain('s', 'd', 'f', 'j', 'a', 'o'), arrow('c', 'j')],
  ]);
  expect(await importModel({ dir, from })).toMatchObject({ diagnostics: [], notes: [], counts: { targets: 1 } });
  expect((await run({ dir })).ok).toBe(true);
  expect((await query({ dir, sql: 'select * from sales order by city' })).rows).toEqual([
    ['Bergen', '8', 'paid'],
    ['Oslo', '6', 'paid'],
  ]);
  const written = () => readFileSync(join(dir, 'model/drawn.yaml'), 'utf8').replace(/^#.*/, '');
  const first = written();
  await build({ dir });
  await importModel({ dir, from: join(dir, 'build/dev/diagrams/pipelines/sales.drawio'), name: 'drawn', force: true });
  expect(written()).toBe(first);
});

test('prose is work to do, which leaves no error and keeps the target from running', async () => {
  const { dir, from } = project([
    orders,
    block('d', 'derive', 'derive', 'net: the price less any discount\ngross: net * 2\nitems: qty'),
    block('f', 'filter', 'filter', 'only the paid orders'),
    box('x', 'Remove duplicates'),
    block('j', 'join', 'join customers', 'on: the customer who ordered'),
    output('id\nnet\nitems\ncity\nregion: look it up by city\nadd the name of the shop'),
    chain('s', 'd', 'f', 'x', 'j', 'o'),
  ]);
  const { diagnostics, notes } = await importModel({ dir, from });
  expect(new Set(diagnostics.map(({ code }) => code))).toEqual(new Set(['todo']));
  expect(notes.map(({ message }) => message)).toEqual([
    'sales.net: the price less any discount',
    'sales.region: look it up by city',
    'sales.todo_1: derive net: the price less any discount',
    'sales.todo_2: derive gross: net * 2',
    'sales.todo_3: filter only the paid orders',
    'sales.todo_4: Remove duplicates',
    'sales.todo_5: join on: the customer who ordered',
    'sales.todo_6: Until its condition is a rule, the join of customers has `on: false`.',
    'sales.todo_7: output add the name of the shop',
  ]);
  await expect(build({ dir })).rejects.toThrow('still a todo');
});

test('entities on one page are the sources of a pipeline on another, and a second output of one name is left out', async () => {
  const pipeline = [box('s', 'shops'), output('id\nlabel: Shop Name'), arrow('s', 'o')];
  const { dir, from } = project(
    [block('e', 'entity', 'shops', 'PK\tid\tinteger', '\tShop Name\ttext')],
    pipeline,
    pipeline,
  );
  const { diagnostics, counts, notes } = await importModel({ dir, from });
  expect(diagnostics).toEqual([]);
  expect(counts).toMatchObject({ sources: 1, targets: 1 });
  expect(notes).toContainEqual({
    kind: 'skipped',
    where: 'Page-3',
    message: expect.stringContaining('An earlier page has `sales`'),
  });
});

describe('what is shown is what is read', () => {
  const plain = imported(orders, paid, output(), chain('s', 'f', 'o'));

  test('the plain case', () => {
    expect(plain).toEqual({
      yaml: "sales:\n  from: orders\n  key: [ id ]\n  steps:\n    - { filter: status = 'paid' }\n  columns:\n    id:\n",
      notes: [],
    });
  });

  test.each([
    ['a block whose title was changed', [block('f', 'derive', 'Filter', "status = 'paid'"), chain('s', 'f', 'o')]],
    ['any box', [box('f', "<b>filter</b><div>status&nbsp;=&nbsp;<i>'paid'</i></div>"), chain('s', 'f', 'o')]],
    ['a rule in the title', [box('f', "Filter: status = 'paid'"), chain('s', 'f', 'o')]],
    ['an arrow on a row', [paid, chain('s', 'f-3', 'o')]],
    [
      'an arrow with its head at the start',
      [paid, arrow('s', 'f'), arrow('o', 'f', '', 'endArrow=none;startArrow=block;')],
    ],
    ['an arrow that is there twice', [paid, chain('s', 'f', 'o'), arrow('f-3', 'o')]],
    ['a note', [paid, box('n', 'filter more?', 'shape=note;'), chain('s', 'f', 'o'), arrow('n', 'f')]],
    [
      'a lane around a block',
      [box('l', 'Source systems', 'swimlane;'), paid.replace('parent="1"', 'parent="l"'), chain('s', 'f', 'o')],
    ],
    [
      'a hidden layer',
      [
        paid,
        chain('s', 'f', 'o'),
        '<mxCell id="h" parent="0" visible="0"/>',
        box('x', 'filter 1 = 2', '', 'parent="h"'),
        arrow('f', 'x', '', '', 'h'),
      ],
    ],
    [
      'stale data',
      [
        `<object id="f" label="filter status = 'paid'" kind="derive" rule="1 = 2"><mxCell vertex="1" parent="1"/></object>`,
        chain('s', 'f', 'o'),
      ],
    ],
  ])('%s', (_, cells) => expect(imported(orders, output(), ...cells)).toEqual(plain));

  test.each([
    ['key: qty', 'key: qty'],
    ["a: { rule: 'paid' }", `a: "'paid'"`],
    ["a: 'x\u00a0 y'", `a: "'x  y'"`],
    ['a: null', 'a: { rule: null }'],
    ["a: '#1: {x}'", `a: "'#1: {x}'"`],
    ['a: integer', 'a: { type: integer }'],
    ['\u00a0\u00a0\tLine No\u00a0\tinteger not null', 'Line No: { type: integer, required: true }'],
    ['a: coalesce(b,\nc)', 'a: coalesce(b, c)'],
    ['a: b + * 2', 'a: { todo: b + * 2 }'],
    ['a: { type: decimal(8,2) }', 'a: { todo: "{ type: decimal(8,2) }" }'],
    ['a: <rule>', 'a: { todo: <rule> }'],
  ])('the column %j', (line, yaml) => {
    expect(imported(orders, output(line), arrow('s', 'o')).yaml).toContain(`columns:\n    ${yaml}\n`);
  });

  test('a key from the library is the key, and an output without a line says what it took for a setting', () => {
    expect(imported(orders, box('o', 'output sales\nload: view\nPK\tid\tinteger', ''), arrow('s', 'o'))).toEqual({
      yaml: 'sales:\n  from: orders\n  load: view\n  key: [ id ]\n  columns:\n    id: { type: integer }\n',
      notes: ['note: sales: `load: view` was taken for a setting. If it is a column, write `=` for its colon.'],
    });
  });
});

describe('arrows', () => {
  test.each([
    ['its title', [joining('join customers'), arrow('c', 'j'), arrow('s', 'j')]],
    ['`with`', [joining(), arrow('c', 'j', 'with'), arrow('s', 'j')]],
    ['`from`', [joining(), arrow('c', 'j'), arrow('s', 'j', 'from')]],
  ])('a join of two sources knows which drives by %s', (_, cells) => {
    const { yaml, notes } = imported(customers, orders, output(), arrow('j', 'o'), ...cells);
    expect(yaml).toMatch(/from: orders.*join: customers/s);
    expect(notes).toEqual([]);
  });

  test.each([
    ['No arrow leads from a box into `filter`', [paid, arrow('', 'f'), arrow('f', 'o')]],
    ['2 arrows lead into `filter`', [paid, customers, chain('s', 'f', 'o'), arrow('c', 'f')]],
    ['do not say which rows drive it', [customers, joining(), chain('s', 'j', 'o'), arrow('c', 'j')]],
    ['needs another dataset', [joining(), chain('s', 'j', 'o')]],
    [
      'which its title does not name',
      [customers, joining('join shops'), chain('s', 'j', 'o'), arrow('c', 'j', 'with')],
    ],
    [
      'End that branch in an output',
      [customers, paid, joining(), chain('s', 'j', 'o'), arrow('c', 'f'), arrow('f', 'j', 'with')],
    ],
    ['go in a circle', [paid, box('d', 'derive a: 1'), chain('f', 'd', 'f', 'o')]],
    ['`source <dataset>` names no dataset', [block('u', 'source'), arrow('u', 'o')]],
    ['Another output has the same name', [box('p', 'output Sales'), arrow('s', 'o'), arrow('s', 'p')]],
  ])('nothing is imported where: %s', (reason, cells) => {
    const { yaml, notes } = imported(orders, output(), ...cells);
    expect(yaml).toBe('{}\n');
    expect(notes[0]).toContain(reason);
  });

  test.each([
    ['An arrow from `source orders` ends nowhere.', [arrow('s', 'o'), arrow('s', '')]],
    ['An arrow into `output sales` starts nowhere.', [arrow('s', 'o'), arrow('', 'o')]],
    ['The arrows fork at `source orders`, and `filter` leads to no output.', [paid, arrow('s', 'o'), arrow('s', 'f')]],
    ['The arrow from `source orders` says: paid only', [arrow('s', 'o', 'paid only')]],
    ['`source shops` says: the open ones', [box('x', 'source shops<br>id: integer<br>the open ones'), arrow('x', 'o')]],
  ])('the target does not run where: %s', (reason, cells) => {
    const { yaml, notes } = imported(orders, output(), ...cells);
    expect(yaml).toContain('todo_1');
    expect(notes[0]).toBe(`todo: sales.todo_1: ${reason}`);
  });

  test('a step that was dropped on an arrow keeps the target from running', () => {
    const at = (id, label, y) => shape(id, label, '', '1', [0, y, 100, 40]);
    const drawn = [at('s', 'source orders', 0), at('f', 'filter qty > 1', 100), at('o', 'output sales', 200)];
    expect(imported(drawn, arrow('s', 'o')).yaml).toContain('`filter qty > 1` lies on an arrow');
  });

  test('a block or an arrow that is attached to nothing is reported', () => {
    expect(
      imported(orders, shape('f', 'filter', '', '1', [900, 0, 100, 40]), output(), arrow('s', 'o'), arrow('', ''))
        .notes,
    ).toEqual(['skipped: `filter` leads to no output.', 'skipped: An arrow is attached at neither end.']);
  });

  test('a fork gives each output the steps before it, and an output can be read in turn', () => {
    const cells = [box('p', 'output copy'), box('u', 'union'), box('q', 'output both'), chain('s', 'f', 'o', 'u', 'q')];
    const { yaml, notes } = imported(orders, paid, output(), ...cells, arrow('f', 'p'), arrow('p', 'u'));
    expect(yaml.match(/filter: status/g)).toHaveLength(2);
    expect(yaml).toMatch(/both:\s+from: sales\s+steps:\s+- \{ union: copy \}/);
    expect(notes).toEqual(
      ['sales', 'copy'].map((name) => expect.stringContaining(`${name}: The arrows fork at \`filter\``)),
    );
  });
});

test('a page of entities is no pipeline, whatever they are called', () => {
  const cells = [block('a', 'entity', 'source system'), block('b', 'entity', 'output file')];
  expect(isPipeline(pagesIn(model([cells, arrow('a', 'b', '', 'endArrow=ERmany;')]))[0])).toBe(false);
});

test('a typed line divides a plain box as a drawn one does', () => {
  const plain = box('o', 'output sales<br>key: id<br>-----<br>id<br>n: qty');
  expect(imported(orders, plain, chain('s', 'o'))).toEqual(imported(orders, output('id\nn: qty'), chain('s', 'o')));
});
