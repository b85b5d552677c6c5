// Runs examples/shop, and shows what it loaded and what it set aside.
import { spawnSync } from 'node:child_process';
import { root } from './manifest.mjs';

const commands = [
  ['run'],
  ['query', 'select * from mart.revenue_by_category order by revenue desc'],
  [
    'query',
    'select fault, column_name, value from mart.sales__errors where run_id = (select max(run_id) from mart.sales__errors)',
  ],
];

for (const command of commands) {
  const args = ['-C', 'examples/shop', ...command];
  console.log(`\n$ mapwright ${args.map((word) => (word.includes(' ') ? `"${word}"` : word)).join(' ')}\n`);
  const { status } = spawnSync(process.execPath, ['dist/cli.js', ...args], { cwd: root, stdio: 'inherit' });
  if (status !== 0) process.exit(status ?? 1);
}
