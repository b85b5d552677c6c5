import { fasterThan, within } from '../lib/goals.mjs';
import { customersServer } from '../tools/postgres-customers.mjs';
import { customerNames, extract, feed, SECOND_LOAD } from '../workloads/customers.mjs';

const row = (table) => `(${customerNames.map((name) => `${table}.${name}`).join(', ')})`;

const byHand = `begin;
  create temporary table changes as
    select stored.id as stored_id, incoming.*
    from raw.customers as incoming
    full join (select * from dw.customers where is_current) as stored on stored.id = incoming.id
    where ${row('incoming')} is distinct from ${row('stored')};
  analyze changes;
  update dw.customers set valid_to = '${SECOND_LOAD}', is_current = false
    from changes where is_current and customers.id = stored_id;
  insert into dw.customers select ${customerNames.join(', ')}, '${SECOND_LOAD}', null, true from changes where id is not null;
  commit`;

export async function setup({ dir, scaled }) {
  const keys = scaled(1_000_000);
  const server = await customersServer(dir);
  const history = server.ours('history', extract(keys), 'history');
  const forgetful = server.ours('history --no-undo', extract(keys), 'history', ['--no-undo']);
  const plain = server.plain('the same by hand', extract(keys), byHand);
  const changes = server.ours('history, feed', feed(keys), 'history');
  const table = server.ours('table', extract(keys), 'table');
  const bare = server.ours('table --no-undo', extract(keys), 'table', ['--no-undo']);
  const dual = server.ours('dual_history', extract(keys), 'dual_history');
  const dualChanges = server.ours('dual_history, feed', feed(keys), 'dual_history');
  return {
    title: `second loads of ${keys} keys in Postgres`,
    contenders: [history, forgetful, plain, changes, dual, dualChanges, table, bare],
    goals: [
      within(history, plain, 1.5),
      within(history, forgetful, 1.1),
      fasterThan(changes, [history], 3),
      fasterThan(dualChanges, [dual], 3),
      // The old rows are copied, so the table is written twice.
      within(table, bare, 2),
    ],
    teardown: server.stop,
  };
}
