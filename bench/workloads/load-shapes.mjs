// Projects of awkward shapes. Each gives, for a size, its model, its files on a day, and the rows that `out` accepts.
const times = (count, make) => Array.from({ length: count }, (_, at) => make(at));
const named = (count, make) => Object.fromEntries(times(count, make));
const csv = (header, rows) => `${header}\n${rows.join('\n')}\n`;

const kinds = [
  ['integer', (n) => n],
  ['text', (n) => `word ${n}`],
  ['decimal(12,2)', (n) => `${n}.25`],
  ['date', (n) => `2026-03-${10 + (n % 19)}`],
  ['boolean', (n) => n % 2 === 0],
];

/** With `faulty`, every other row has a bad value. */
export function wide(width, { load = 'table', faulty = false, rows = 200 } = {}) {
  const kindOf = (at) => kinds[at % kinds.length];
  const columns = { id: 'integer', ...named(width - 1, (at) => [`c${at}`, kindOf(at)[0]]) };
  const cell = (row, at, day) => (faulty && row % 2 === 1 && at === 0 ? 'none' : kindOf(at)[1](row + at + day));
  const line = (row, day) => [row, ...times(width - 1, (at) => cell(row, at, day))].join();
  const timing = load === 'dual_history' && { effective: 'c3' };
  return {
    model: {
      sources: { feed: { file: 'feed.csv', columns } },
      targets: { out: { from: 'feed', key: ['id'], load, on_error: 'quarantine', ...timing } },
    },
    files: (day) => ({
      'feed.csv': csv(
        Object.keys(columns).join(),
        times(rows, (row) => line(row, day)),
      ),
    }),
    accepted: faulty ? rows / 2 : rows,
  };
}

/** The same, from a table whose columns have their types, or are all text. `sql` makes it. */
export function wideTable(width, { asText = false, rows = 200, ...options } = {}) {
  const { model, accepted } = wide(width, { ...options, rows });
  const { columns } = model.sources.feed;
  const value = (type, at) => `cast('${kinds[at % kinds.length][1](at)}' as ${asText ? 'text' : type})`;
  const values = Object.entries(columns).map(
    ([name, type], at) => `${at === 0 ? 'id' : value(type, at - 1)} as ${name}`,
  );
  return {
    model: { ...model, sources: { feed: { columns } } },
    files: () => ({}),
    sql: `create table feed as select ${values.join(', ')} from generate_series(1, ${rows}) as ids (id)`,
    accepted,
  };
}

/** A project over a file of `id`, `qty` and `code`. */
function narrow(targets, { rows = 1000, code = 'text', codeOf = (row) => `k${row}`, ...sections } = {}) {
  return {
    model: {
      sources: { feed: { file: 'feed.csv', columns: { id: 'integer', qty: 'integer', code } } },
      targets,
      ...sections,
    },
    files: (day) => ({
      'feed.csv': csv(
        'id,qty,code',
        times(rows, (row) => `${row},${row + day},${codeOf(row)}`),
      ),
    }),
    accepted: rows,
  };
}

/** With `filters`, each link filters on a value that each link before it may have spoilt. */
export function chain(length, load, { filters = false } = {}) {
  const link = (at) => ({
    from: at === 0 ? 'feed' : `t${at - 1}`,
    key: ['id'],
    ...(filters && { steps: [{ filter: `qty <> -${at + 1}` }] }),
    columns: { id: 'id', qty: 'qty + 1' },
  });
  return narrow({ ...named(length - 1, (at) => [`t${at}`, { ...link(at), load }]), out: link(length - 1) });
}

const ruled = (rule, steps = []) =>
  narrow({ out: { from: 'feed', key: ['id'], steps, columns: { id: 'id', x: rule } } });

export const branches = (count) =>
  ruled(`case ${times(count, (at) => `when qty = ${at} then ${at * 7}`).join(' ')} end`);
export const sum = (terms) => ruled(times(terms, (at) => (at % 2 ? 'qty' : 'id')).join(' + '));
export const list = (items) => ruled(`code in (${times(items, (at) => `'k${at * 3}'`).join(', ')})`);
export const derives = (count) =>
  ruled(`d${count - 1}`, [{ derive: named(count, (at) => [`d${at}`, `${at === 0 ? 'qty' : `d${at - 1}`} + id`]) }]);
export function cleanings(count) {
  const last = (at) => (at === 0 ? 'code' : `d${at - 1}`);
  const derive = named(count, (at) => [`d${at}`, `case when ${last(at)} = 'x${at}' then 'y' else ${last(at)} end`]);
  return ruled(last(count), [{ derive }, { filter: `${last(count)} <> 'z'` }]);
}

/** Each join is on a value that the last one brought. */
export function ancestors(count) {
  const join = (at) => ({ join: 'feed', as: `up${at}`, on: `up${at}.id = ${at === 0 ? 'feed' : `up${at - 1}`}.qty` });
  const columns = { id: 'feed.id', code: `up${count - 1}.code` };
  return narrow({ out: { from: 'feed', key: ['id'], steps: times(count, join), columns } });
}

/** A shape over `feed.csv` whose first row comes twice, so that its load needs every guard. */
export function withRepeat({ model, files, accepted }) {
  const repeating = (text) => `${text}${text.split('\n')[1]}\n`;
  return {
    model: { ...model, on_error: 'quarantine' },
    files: (day) => ({ ...files(day), 'feed.csv': repeating(files(day)['feed.csv']) }),
    accepted: accepted - 1,
  };
}

/** A shape over `feed.csv`, with a test that gives its first row. */
export function withTest(shape) {
  const [names, cells] = shape
    .files(0)
    ['feed.csv'].split('\n', 2)
    .map((line) => line.split(','));
  const given = { feed: [named(names.length, (at) => [names[at], cells[at]])] };
  return { ...shape, model: { ...shape.model, tests: { first: { target: 'out', given, expect: [{ id: 0 }] } } } };
}

/** A shape over `feed` that is READY, and so can be certified. */
export function governed(shape) {
  const owned = ([name, target]) => [name, { ...target, owner: 'sales', on_error: 'quarantine' }];
  const { sources, targets } = shape.model;
  const withUnit = ([name, type]) => [
    name,
    name !== 'id' && /^(?:integer|decimal)/.test(type) ? { type, unit: 1 } : type,
  ];
  const columns = Object.fromEntries(Object.entries(sources.feed.columns).map(withUnit));
  const model = {
    ...shape.model,
    sources: { feed: { ...sources.feed, columns, owner: 'sales', contract: { version: 1 }, key: ['id'] } },
    targets: Object.fromEntries(Object.entries(targets).map(owned)),
  };
  return { ...shape, model };
}

export const codes = (count) =>
  narrow(
    { out: { from: 'feed', key: ['id'], columns: { id: 'id', code: 'code', meaning: "lookup('kinds', code)" } } },
    {
      rows: count,
      code: { type: 'text', codes: 'kinds' },
      codes: { kinds: named(count, (at) => [`k${at}`, `Kind ${at}`]) },
    },
  );

export function smallFiles(count, format) {
  const text = (rows) =>
    format === 'csv'
      ? csv(
          'id,qty',
          rows.map(({ id, qty }) => `${id},${qty}`),
        )
      : rows.map((row) => `${JSON.stringify(row)}\n`).join('');
  const rowsOf = (file, day) => times(10, (row) => ({ id: file * 10 + row, qty: row + day }));
  return {
    model: {
      sources: { feed: { file: `feed/*.${format}`, columns: { id: 'integer', qty: 'integer' } } },
      targets: { out: { from: 'feed', key: ['id'] } },
    },
    files: (day) => named(count, (file) => [`feed/${file}.${format}`, text(rowsOf(file, day))]),
    accepted: count * 10,
  };
}

/** The line of a row that has each fault. A repeated key takes both its rows, so half as many are written. */
const spoilt = {
  none: (row, day) => `${row},${row + day},k${row % 10}`,
  bad_value: (row) => `${row},n${row},k1`,
  duplicate_key: (row) => `${row - (row % 4) + 1},${row},k1`,
  no_match: (row) => `${row},${row},x${row}`,
  malformed_row: (row) => `${row},${row},k1,extra`,
};

/** Every other row has this fault. On the next day, all the others have changed. */
export function halfFaulty(rows, fault, load = 'table') {
  const steps = [{ join: 'kinds', on: 'kinds.code = feed.code', missing: 'fault' }];
  const columns = { id: 'id', qty: 'qty', label: 'label' };
  const timing = load === 'dual_history' && { effective: 'since', columns: { ...columns, since: "date '2026-01-01'" } };
  return {
    model: {
      sources: {
        feed: { file: 'feed.csv', columns: { id: 'integer', qty: 'integer', code: 'text' } },
        kinds: { file: 'kinds.csv', key: ['code'], columns: { code: 'text', label: 'text' } },
      },
      targets: { out: { from: 'feed', key: ['id'], load, on_error: 'quarantine', steps, columns, ...timing } },
    },
    files: (day) => ({
      'feed.csv': csv(
        'id,qty,code',
        times(rows, (row) => spoilt[row % 2 ? fault : 'none'](row, day)),
      ),
      'kinds.csv': csv(
        'code,label',
        times(10, (at) => `k${at},Kind ${at}`),
      ),
    }),
    accepted: fault === 'none' ? rows : rows / 2,
  };
}
