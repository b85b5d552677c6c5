import { within } from '../lib/goals.mjs';
import { paymentsServer } from '../tools/postgres.mjs';
import { writePaymentsFile } from '../workloads/payments-file.mjs';

export async function setup({ dir, scaled }) {
  const rows = scaled(5_000_000);
  const server = await paymentsServer(dir, await writePaymentsFile(dir, rows));
  const ours = server.ours('description: A typed table.');
  const plain = server.plain('INSERT … SELECT', 'truncate plain; insert into plain select * from extract');
  return {
    title: `copy of ${rows} rows of 6 columns between typed tables in Postgres`,
    contenders: [ours, plain],
    goals: [within(ours, plain, 1.2)],
    teardown: server.stop,
  };
}
