// One project, described once, which each tool writes in its own language.
const LAYERS = 5;
const SOURCES = 20;

export const sourceColumns = [
  { name: 'id', type: 'bigint', fill: 'i' },
  { name: 'customer_id', type: 'integer', fill: 'n % 997' },
  { name: 'product_id', type: 'integer', fill: 'n % 211' },
  { name: 'store_id', type: 'integer', fill: 'n % 17' },
  { name: 'quantity', type: 'integer', fill: 'n % 101' },
  { name: 'price', type: 'decimal(10,2)', fill: 'n % 9973 * 0.01' },
  { name: 'discount', type: 'decimal(10,2)', fill: 'nullif(n % 13, 0) * 0.25' },
  { name: 'status', type: 'text', fill: "case when n % 23 = 0 then 'cancelled' else 'paid' end" },
  { name: 'first_name', type: 'text', fill: "'first' || n % 307" },
  { name: 'last_name', type: 'text', fill: "'last' || n % 503" },
  { name: 'city', type: 'text', fill: "'city' || n % 59" },
  { name: 'country', type: 'text', fill: "'country' || n % 7" },
  { name: 'ordered_on', type: 'date', fill: "date '2025-01-01' + cast(n % 365 as integer)" },
  { name: 'updated_at', type: 'timestamp', fill: "timestamp '2025-01-01' + to_seconds(n)" },
  { name: 'is_gift', type: 'boolean', fill: 'n % 3 = 0' },
];

// Each rule holds the target's serial number, so that no tool gains by caching a rule's text.
// `own` qualifies a column of the driving row; the joined row is `other`.
const computedColumns = {
  amount: (own, serial) => `${own}quantity * ${own}price + ${serial}`,
  net_price: (own, serial) => `${own}price - coalesce(other.discount, ${serial})`,
  full_name: (own, serial) => `upper(${own}first_name) || ' ${serial} ' || ${own}last_name`,
  segment: (own, serial) => `case when ${own}customer_id > ${serial} then 'new' else 'loyal' end`,
  other_city: (own, serial) => `coalesce(other.city, ${own}country, 'unknown ${serial}')`,
};

export const targetColumns = [...sourceColumns.map(({ name }) => name), ...Object.keys(computedColumns)];

export const sources = Array.from({ length: SOURCES }, (_, index) => ({ schema: 'raw', name: `source_${index}` }));

export const fullName = ({ schema, name }) => (schema ? `${schema}.${name}` : name);

/** Each target reads two neighbours in the layer above. The count is rounded up to fill the layers. */
export function layeredTargets(count) {
  const width = Math.max(2, Math.ceil(count / LAYERS));
  const targets = [];
  for (let layer = 1; layer <= LAYERS; layer++) {
    const above = layer === 1 ? sources : targets.slice(-width);
    for (let index = 0; index < width; index++) {
      targets.push({
        name: `layer${layer}_target${index}`,
        folder: `layer${layer}`,
        serial: targets.length + 1,
        from: above[index % above.length],
        join: above[(index + 1) % above.length],
      });
    }
  }
  return targets;
}

export function rules({ serial }, own) {
  return {
    on: `other.id = ${own}id`,
    filter: `${own}status <> 'cancelled' and ${own}customer_id <> ${serial}`,
    computed: Object.entries(computedColumns).map(([name, rule]) => ({ name, rule: rule(own, serial) })),
  };
}

/** `refer` spells a dataset in the tool's own way. */
export function selectSql(target, refer = fullName) {
  const { on, filter, computed } = rules(target, 'base.');
  const columns = [
    ...sourceColumns.map(({ name }) => `base.${name}`),
    ...computed.map(({ name, rule }) => `${rule} as ${name}`),
  ];
  return `select
  ${columns.join(',\n  ')}
from ${refer(target.from)} as base
left join ${refer(target.join)} as other on ${on}
where ${filter}
`;
}

export function sourceTablesSql(rows) {
  const columns = sourceColumns.map(({ name, type, fill }) => `cast(${fill} as ${type}) as ${name}`).join(', ');
  const tables = sources.map(
    (source, index) => `create table ${fullName(source)} as select ${columns}
      from (select i, i * 7919 + ${index} * 104729 as n from range(${rows}) as t(i));`,
  );
  return ['create schema raw;', ...tables].join('\n');
}
