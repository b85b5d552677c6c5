import { within } from '../lib/goals.mjs';
import { paymentsServer } from '../tools/postgres.mjs';
import { writePaymentsFile } from '../workloads/payments-file.mjs';

export async function setup({ dir, scaled }) {
  const rows = scaled(1_000_000);
  const server = await paymentsServer(dir, await writePaymentsFile(dir, rows));
  const [ours, plain] = [server.ours('file: payments.csv'), server.plain('typed COPY')];
  return {
    title: `strict load of ${rows} rows of 6 columns into Postgres`,
    contenders: [ours, plain],
    goals: [within(ours, plain, 3)],
    teardown: server.stop,
  };
}
