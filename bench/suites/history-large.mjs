import { join } from 'node:path';
import { within } from '../lib/goals.mjs';
import { mapwrightLoad } from '../tools/customer-loads.mjs';
import { extract } from '../workloads/customers.mjs';

export const runs = 1;
export const onlyWhenNamed = 'it loads 50 million keys, which takes minutes and gigabytes of disk';

const memoryLimit = '4GB';

export function setup({ dir, scaled }) {
  const load = (folder, keys) =>
    mapwrightLoad(join(dir, folder), extract(keys), 'history', { name: `history of ${keys} keys`, memoryLimit });
  const small = load('small', scaled(5_000_000));
  const large = load('large', scaled(50_000_000));
  return {
    title: `ten times the keys, under a memory limit of ${memoryLimit}`,
    contenders: [small, large],
    goals: [within(large, small, 13)],
  };
}
