// Customers on two days. Every value follows from the key, so what a load must leave can be said without a join.

export const FIRST_LOAD = '2026-01-01T00:00:00Z';
export const SECOND_LOAD = '2026-02-01T00:00:00Z';

const cities = "['Lyon', 'Porto', 'Osaka', 'Leeds', 'Quito', 'Perth', 'Turku']";

// `i` is the key, and `edit` is 1 in a row that has changed.
export const customerColumns = [
  { name: 'id', type: 'bigint', fill: 'i' },
  { name: 'name', type: 'text', fill: "'customer ' || i * 7919 % 1000003" },
  { name: 'email', type: 'text', fill: "'c' || i || '@example.invalid'" },
  { name: 'city', type: 'text', fill: `${cities}[1 + (i + edit) % 7]` },
  { name: 'segment', type: 'text', fill: "'segment ' || nullif(i % 11, 0)" },
  { name: 'credit_limit', type: 'decimal(12,2)', fill: '(i * 104729 % 1000003 + edit * 500) * 0.01' },
  { name: 'visits', type: 'integer', fill: 'nullif(i * 13 % 997, 0)' },
  { name: 'is_active', type: 'boolean', fill: 'i % 3 > 0' },
  { name: 'joined_on', type: 'date', fill: "date '2018-01-01' + cast(i * 31 % 2191 as integer)" },
  { name: 'changed_at', type: 'timestamptz', fill: 'to_timestamp(1735689600 + i * 37 % 2000003 + edit * 31536000)' },
];

export const customerNames = customerColumns.map(({ name }) => name);

/** The second day as a whole extract: 1% changed, 0.2% new and 0.1% gone. */
export const extract = (keys) => ({
  keys,
  added: Math.ceil(keys / 500),
  changed: 'i % 100 = 7',
  gone: 'i % 1000 = 13',
});

/** The second day as a feed that holds one key in 500, evenly spread. */
export const feed = (keys) => ({ keys, added: 0, changed: 'i % 500 = 7', gone: 'false', isFeed: true });

function rowsSql(count, edit, where, more = []) {
  const columns = customerColumns.map(({ name, type, fill }) => `cast(${fill} as ${type}) as ${name}`);
  const rows = `select i, cast(${edit} as integer) as edit from range(${count}) as t(i) where ${where}`;
  return `select ${[...columns, ...more].join(', ')} from (${rows})`;
}

const isEdited = ({ keys, changed }) => `i < ${keys} and ${changed}`;

export const firstDaySql = ({ keys }) => rowsSql(keys, 0, 'true');

/** Every customer there is on the second day. */
export const currentSql = (day) =>
  rowsSql(day.keys + day.added, isEdited(day), `not (i < ${day.keys} and ${day.gone})`);

export const secondDaySql = (day) => (day.isFeed ? rowsSql(day.keys, 1, day.changed) : currentSql(day));

function versionsSql({ keys, added, changed, gone }, { firstFrom, changedAt, secondFrom }) {
  const end = `case when ${changed} then ${changedAt} when ${gone} then timestamptz '${SECOND_LOAD}' end`;
  const first = rowsSql(keys, 0, 'true', [`${firstFrom} as valid_from`, `${end} as valid_to`]);
  const second = rowsSql(keys + added, `i < ${keys}`, `i >= ${keys} or ${changed}`, [secondFrom, 'null']);
  return `select *, valid_to is null as is_current from (${first} union all ${second})`;
}

export function historySql(day) {
  const [first, second] = [FIRST_LOAD, SECOND_LOAD].map((time) => `timestamptz '${time}'`);
  return versionsSql(day, { firstFrom: first, changedAt: second, secondFrom: second });
}

/** Business time is the column `changed_at`. */
export function dualHistorySql(day) {
  const { fill } = customerColumns.find(({ name }) => name === 'changed_at');
  return versionsSql(day, { firstFrom: fill, changedAt: fill.replace('edit', '1'), secondFrom: fill });
}
