import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { build, importModel } from '../../src/index.ts';
import { duckdb } from '../support/engines.ts';
import { inSandbox } from '../support/sandbox.ts';
import { drawing, file, line, list, model, packed, picture, shape, table } from './read-drawing.ts';

/** The diagram is under `diagrams/`, so `diagnostics` also compare it with what it gave. */
const imported = (name: string, text: string) =>
  inSandbox(duckdb, async ({ project, write, path }) => {
    write('mapwright.yaml', 'name: shop\n');
    write(`diagrams/${name}`, text);
    const { file: written, notes, ...result } = await importModel({ ...project, from: path(`diagrams/${name}`) });
    return {
      ...result,
      written,
      notes: notes.map(({ kind, where, message }) => `${kind} ${where}: ${message}`),
      yaml: readFileSync(path(written), 'utf8').replace(/^#.*\n/, ''),
    };
  });

const shop = model(
  table('crm.customers', ['PK|id|int', 'UK|email|varchar(80) not null']),
  table('orders', ['PK|id|int', 'FK|customer_id|int']),
  table('items', ['PK,FK|order_id|int', 'PK|no|smallint']),
  table('notes', ['FK1|order_ref|int', 'FK1|item|smallint']),
  line('orders', 'crm.customers'),
  line('items/0', 'orders/0'),
  line('notes/0', 'items/0'),
);

test.each([
  ['er.drawio', file({ Shop: shop })],
  ['er.drawio.svg', picture(file({ Shop: packed(shop) }))],
  ['er.xml', shop],
])('%s gives sources that agree with it', async (name, text) => {
  expect(await imported(name, text)).toMatchObject({
    counts: { entities: 4, attributes: 8, relationships: 3 },
    notes: [],
    diagnostics: [],
    yaml: `sources:
  crm.customers:
    key: [ id ]
    unique: [ [ email ] ]
    columns:
      id: integer
      email: { type: text(80), required: true }
  orders:
    key: [ id ]
    columns:
      id: integer
      customer_id: { type: integer, references: crm.customers.id }
  items:
    key: [ order_id, no ]
    columns:
      order_id: { type: integer, references: orders.id }
      no: smallint
  notes:
    references:
      - { columns: [ order_ref, item ], to: items }
    columns:
      order_ref: integer
      item: smallint
`,
  });
});

test('an entity on several pages is one source, and two of a name on one page are two', async () => {
  const second = list('Orders', ['PK ID bigint', 'total double']);
  const twin = shape('twin', 'Orders', 'swimlane;') + shape('row', 'code varchar', 'text;', 'twin');
  const { yaml, notes } = await imported(
    'er.drawio',
    file({ A: model(list('orders', ['PK id int'])), B: model(second, twin) }),
  );
  expect(yaml).toBe(
    'sources:\n  orders:\n    key: [ id ]\n    columns:\n      id: integer\n      total: double\n  Orders_2:\n    columns:\n      code: text\n',
  );
  expect(notes).toEqual([
    'skipped B, Orders: `ID` is `bigint` here, but keeps the `int` that it has first.',
    'todo B: Several entities have one name, so these got a number: Orders_2.',
  ]);
});

test('a title may hold a business name and a table', async () => {
  const { yaml, diagnostics } = await imported(
    'er.drawio',
    drawing(list('Buyer (crm.customers)', ['id int']), list('Sales (old)', ['id int'])),
  );
  expect(yaml).toBe(
    'sources:\n  crm.customers:\n    label: Buyer\n    columns:\n      id: integer\n  Sales (old):\n    columns:\n      id: integer\n',
  );
  expect(diagnostics).toEqual([]);
});

test('whatever is skipped is listed', async () => {
  const er = model(
    list('a', ['PK id int', 'FK owner int', 'x int', 'INDEX(x)']),
    list('b', ['PK id int', 'y int']),
    shape('note', 'Ask finance', 'shape=note;'),
    line('a', 'b', 'startArrow=ERmany;endArrow=ERmany;'),
    line('a/2', 'b/1'),
    line('b/1', 'a/2', ''),
    line('b', 'a'),
    line('a', [900, 900]),
  );
  const { notes, counts } = await imported('er.drawio', file({ ER: er, Flow: model(shape('a', 'Load')) }));
  expect(counts.relationships).toBe(0);
  expect(notes).toEqual([
    'skipped ER: These rows of a are no attributes: "INDEX(x)".',
    'skipped ER: A line from a ends at no entity.',
    'skipped ER: These shapes are no entities: "Ask finance".',
    'skipped Flow: This page is not an ER diagram, or a pipeline with an `output`.',
    'skipped ER, a: The line between a and b is left out: it is many to many, which takes a table between the two.',
    'skipped ER, a: The line between a (x) and b (y) is left out: it does not end at a key of the parent.',
    'skipped ER, b: The line between b (y) and a (x) is left out: nothing shows which end is the parent.',
    'skipped ER, b: The line between b and a is left out: nothing shows which attributes it joins.',
    'todo ER, a: No relationship says what these foreign keys refer to: owner.',
  ]);
});

test('a file with no ER page writes nothing, and says why', async () => {
  await expect(imported('flow.drawio', drawing(shape('a', 'Load')))).rejects.toMatchObject({
    message: 'flow.drawio has nothing to import.',
    hint: expect.stringContaining('Sales: This page is not'),
  });
});

test('hidden layers and struck-through text are left out, and listed', async () => {
  const { yaml, notes, diagnostics } = await imported(
    'er.drawio',
    drawing(
      '<mxCell id="old" parent="0" visible="0"/>',
      list('drafts', ['PK id int'], 0, 'old'),
      list('orders', ['PK id int', 'draft_id int']),
      shape(
        'fax',
        '<span style="text-decoration: line-through"><span>fax</span></span> varchar(9)',
        'text;html=1;',
        'orders',
      ),
      shape('telex', 'telex text', 'text;fontStyle=8;', 'orders'),
      shape('gone', '<strike>gone</strike>', 'swimlane;html=1;') + shape('row', 'PK id int', 'text;', 'gone'),
      line('orders/1', 'drafts/0'),
    ),
  );
  expect(yaml).toBe('sources:\n  orders:\n    key: [ id ]\n    columns:\n      id: integer\n      draft_id: integer\n');
  expect(notes).toEqual([
    'skipped Sales: These rows are struck through: "~~fax~~ varchar(9)", "~~telex text~~".',
    'skipped Sales: Hidden layers and shapes are not read.',
    'skipped Sales: These shapes are no entities: "~~gone~~", "PK id int".',
  ]);
  expect(diagnostics).toEqual([]);
});

test('entities that got a number agree with their sources', async () => {
  const twin = shape('twin', 'orders', 'swimlane;') + shape('row', 'code varchar', 'text;', 'twin');
  expect((await imported('er.drawio', drawing(list('orders', ['PK id int']), twin))).diagnostics).toEqual([]);
});

test.each(['id', 'customer_id'])('a crow’s foot finds the `%s` of a parent with no key marked', async (id) => {
  const drawn = [list('customers', [id]), list('orders', ['id', 'customer_id']), line('orders', 'customers')];
  expect((await imported('er.drawio', drawing(...drawn))).yaml).toContain(
    `customer_id: { type: text, references: customers.${id} }`,
  );
});

test('one-to-one relationships are drawn as such, and import back', async () => {
  const sources = `sources:
  a:
    key: [ id ]
    unique: [ [ code ] ]
    columns:
      id: integer
      code: text
  b:
    key: [ id ]
    columns:
      id: { type: integer, references: a.id }
  c:
    key: [ id ]
    columns:
      id: { type: integer, references: b.id }
  d:
    unique: [ [ code ] ]
    columns:
      code: { type: text, references: a.code }
      many: { type: integer, references: c.id }
`;
  const drawn = await inSandbox(duckdb, async ({ project, write, path }) => {
    write('mapwright.yaml', sources);
    await build(project);
    return readFileSync(path('build/dev/diagrams/entities.drawio'), 'utf8');
  });
  expect([/startArrow=ERzeroToOne/g, /startArrow=ERzeroToMany/g].map((end) => drawn.match(end).length)).toEqual([3, 1]);
  const blocks = (yaml) =>
    yaml
      .trim()
      .split(/\n(?= {2}\w)/)
      .sort();
  expect(blocks((await imported('er.drawio', drawn)).yaml)).toEqual(blocks(sources));
});

test('an entity that the project has as a source is kept as it is, and can be referred to', () =>
  inSandbox(duckdb, async ({ project, write, path }) => {
    write('mapwright.yaml', 'sources: { crm.customers: { key: [id], columns: { id: integer } } }\n');
    write('er.xml', shop);
    const { diagnostics, counts, notes } = await importModel({ ...project, from: path('er.xml') });
    expect(diagnostics).toEqual([]);
    expect(counts).toMatchObject({ entities: 3, relationships: 3 });
    expect(notes.map(({ message }) => message)).toContain('Sources that are there already: crm.customers.');
  }));
