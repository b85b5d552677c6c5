export const paymentColumns = [
  { name: 'id', type: 'integer', fill: 'i' },
  { name: 'customer', type: 'text', fill: "'customer ' || i * 7919 % 100003" },
  { name: 'amount', type: 'decimal(12,2)', fill: 'i * 104729 % 1000003 * 0.01' },
  { name: 'due_on', type: 'date', fill: "date '2020-01-01' + cast(i * 31 % 2191 as integer)" },
  { name: 'is_paid', type: 'boolean', fill: 'i % 3 = 0' },
  { name: 'created_at', type: 'timestamp', fill: "timestamp '2020-01-01' + to_seconds(i * 37)" },
];

export function paymentsSql(rows) {
  const columns = paymentColumns.map(({ name, type, fill }) => `cast(${fill} as ${type}) as ${name}`);
  return `select ${columns.join(', ')} from range(${rows}) as t(i)`;
}
