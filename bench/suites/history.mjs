import { join } from 'node:path';
import { fasterThan, within } from '../lib/goals.mjs';
import { dbtHistory, mapwrightLoad, readBothSides, sqlmeshHistory } from '../tools/customer-loads.mjs';
import { extract } from '../workloads/customers.mjs';

export function setup({ dir, scaled }) {
  const day = extract(scaled(5_000_000));
  const home = join(dir, 'mapwright');
  const ours = mapwrightLoad(home, day, 'history');
  const floor = readBothSides(join(dir, 'floor'), day, home);
  const dbt = dbtHistory(join(dir, 'dbt'), day);
  const sqlmesh = sqlmeshHistory(join(dir, 'sqlmesh'), day);
  return {
    title: `${day.keys} keys of 10 columns, 1% changed, 0.2% new, 0.1% gone`,
    contenders: [ours, floor, dbt, sqlmesh],
    goals: [fasterThan(ours, [dbt], 3), fasterThan(ours, [sqlmesh], 2), within(ours, floor, 3.5)],
  };
}
