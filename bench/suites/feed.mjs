import { join } from 'node:path';
import { fasterThan } from '../lib/goals.mjs';
import { mapwrightLoad } from '../tools/customer-loads.mjs';
import { extract, feed } from '../workloads/customers.mjs';

export function setup({ dir, scaled }) {
  const keys = scaled(5_000_000);
  const pairs = ['history', 'merge', 'dual_history'].map((load) => [
    mapwrightLoad(join(dir, `${load}-feed`), feed(keys), load, { name: `${load}, feed` }),
    mapwrightLoad(join(dir, `${load}-full`), extract(keys), load, { name: `${load}, full input` }),
  ]);
  return {
    title: `${Math.round(keys / 500)} changes spread over ${keys} keys`,
    contenders: pairs.flat(),
    goals: pairs.map(([changes, full]) => fasterThan(changes, [full], 3)),
  };
}
