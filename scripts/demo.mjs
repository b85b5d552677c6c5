// Runs examples/atlasmart, and shows what it loaded and what it set aside.
import { spawnSync } from 'node:child_process';
import { root } from './manifest.mjs';

const errors = 'warehouse.fact_sales__errors';

const tour = [
  ['Load every target.', 'run'],
  [
    'The lines that were set aside, and why.',
    'query',
    `select fault, column_name, value, message from ${errors} where run_id = (select max(run_id) from ${errors}) order by 1, 2`,
  ],
  [
    'Each order has its customer as they were when it was placed.',
    'query',
    'select order_id, customer_id, segment, sum(amount) as amount from warehouse.fact_sales join warehouse.dim_customer using (customer_sk) group by 1, 2, 3 order by 1',
  ],
  ['The totals, which running again does not change.', 'query', 'select * from mart.sales_totals'],
];

for (const [caption, ...command] of tour) {
  const args = ['-C', 'examples/atlasmart', ...command];
  const shown = args.map((word) => (word.includes(' ') ? `"${word}"` : word)).join(' ');
  console.log(`\n# ${caption}\n$ mapwright ${shown}\n`);
  const { status } = spawnSync(process.execPath, ['dist/cli.js', ...args], { cwd: root, stdio: 'inherit' });
  if (status !== 0) process.exit(status ?? 1);
}
