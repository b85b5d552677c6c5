import { join } from 'node:path';
import { dump } from 'js-yaml';
import { withDatabase } from '../lib/duckdb.mjs';
import { remove, write } from '../lib/files.mjs';
import { memoryWithin, within } from '../lib/goals.mjs';
import { root } from '../lib/paths.mjs';
import { execute } from '../lib/process.mjs';
import { expect } from '../lib/verify.mjs';
import { mapwright } from '../tools/mapwright.mjs';
import * as shape from '../workloads/load-shapes.mjs';

export const runs = 1;

const growth = 10;
const database = 'mapwright.duckdb';

/** What is timed, and the loads that come before it. Each load has its own day's files. */
const first = { args: ['run'], loadsBefore: 0 };
const second = { args: ['run'], loadsBefore: 1 };
const preview = { args: ['preview', 'out'], loadsBefore: 0 };
const profile = { args: ['profile', 'feed'], loadsBefore: 0 };
const query = { args: ['query', 'select * from "out"'], loadsBefore: 1, rowsOf: ({ rows }) => rows.length };
const library = { args: [], loadsBefore: 0, script: 'library-run.mjs' };
const rollback = {
  args: ['rollback'],
  loadsBefore: 2,
  verify: ({ targets }) => expect('the outcome', targets.at(-1).outcome, 'restored'),
};
const test = { args: ['test'], loadsBefore: 0, verify: ({ passed }) => expect('tests passed', passed, 1) };
const reconcile = {
  args: ['reconcile'],
  loadsBefore: 0,
  certified: true,
  rowsOf: ({ targets }) => targets.find(({ name }) => name === 'out').current.rows,
};

const stored = (length) => shape.chain(length, 'table');
const filtering = (length) => shape.chain(length, 'inline', { filters: true });

const halfFaulty = (fault, load) => (rows) => shape.halfFaulty(rows, fault, load);

/** A name, the smaller size, the shape, and the command. */
const cases = [
  ['columns of CSV', 100, shape.wide, first],
  ['columns of CSV with faults, previewed', 50, (width) => shape.wide(width, { faulty: true }), preview],
  ['columns of CSV, profiled', 20, shape.wide, profile],
  ['columns of a table', 100, shape.wideTable, first],
  ['columns of a table of texts', 100, (width) => shape.wideTable(width, { asText: true }), first],
  ['columns of a history, all changed', 50, (width) => shape.wide(width, { load: 'history' }), second],
  ['columns of CSV, queried', 50, shape.wide, query],
  ['columns of CSV, tested', 50, (width) => shape.withTest(shape.wide(width)), test],
  ['columns of CSV, reconciled', 50, (width) => shape.governed(shape.wide(width)), reconcile],
  ['stored targets in a chain', 20, stored, first],
  ['stored targets in a chain, through the library', 20, stored, library],
  ['stored targets in a chain, previewed', 20, stored, preview],
  ['stored targets in a chain, tested', 20, (length) => shape.withTest(stored(length)), test],
  ['stored targets in a chain, reconciled', 20, (length) => shape.governed(stored(length)), reconcile],
  ['stored targets in a chain, rolled back', 20, stored, rollback],
  ['views in a chain', 10, (length) => shape.chain(length, 'view'), first],
  ['inline targets that filter, with a repeated key', 10, (length) => shape.withRepeat(filtering(length)), first],
  ['inline targets in a chain', 20, (length) => shape.chain(length, 'inline'), first],
  ['joins, each on the last, with a repeated key', 3, (count) => shape.withRepeat(shape.ancestors(count)), first],
  ['branches of a case', 200, shape.branches, first],
  ['terms of a sum', 100, shape.sum, first],
  ['items of an in', 1000, shape.list, first],
  ['derives, each of the last', 20, shape.derives, first],
  ['derives that read the last twice, filtered', 20, shape.cleanings, first],
  ['codes, tested and looked up', 10_000, shape.codes, first],
  ['small CSV files', 500, (count) => shape.smallFiles(count, 'csv'), first],
  ['small JSON Lines files', 500, (count) => shape.smallFiles(count, 'jsonl'), first],
  ['rows, half with a bad value', 100_000, halfFaulty('bad_value'), first],
  ['rows, half malformed', 50_000, halfFaulty('malformed_row'), first],
  ['rows of a history, half repeated and half changed', 100_000, halfFaulty('duplicate_key', 'history'), second],
  ['rows of a merge, half unmatched, rolled back', 100_000, halfFaulty('no_match', 'merge'), rollback],
  ['rows of a dual history, all changed', 100_000, halfFaulty('none', 'dual_history'), second],
];

const acceptedRows = ({ targets, target = targets?.at(-1), rows }) => target?.accepted ?? rows;

function contender(dir, name, { model, files, sql, accepted }, command) {
  const { args, loadsBefore, certified, script, rowsOf = acceptedRows, verify } = command;
  const arrive = (day) => {
    for (const [path, text] of Object.entries(files(day))) write(dir, path, text);
  };
  const timed = mapwright(dir, args, {
    name,
    setup() {
      write(dir, 'mapwright.yaml', dump(model, { lineWidth: -1 }));
      if (certified) execute(mapwright(dir, ['certify', '--by', 'sales']).command);
    },
    async reset() {
      remove(dir, database, `${database}.wal`);
      if (sql) await withDatabase(join(dir, database), (connection) => connection.run(sql));
      for (let day = 0; day < loadsBefore; day++) {
        arrive(day);
        execute(mapwright(dir, ['run']).command);
      }
      arrive(loadsBefore);
    },
    verify: verify ?? ((result) => expect('rows', rowsOf(result), accepted)),
  });
  return script ? { ...timed, command: [process.execPath, join(root, 'bench', 'tools', script), dir] } : timed;
}

export function setup({ dir, scaled }) {
  const pairs = cases.map(([name, small, make, command], at) =>
    [scaled(small), growth * scaled(small)].map((size) =>
      contender(join(dir, `${at}-${size}`), `${size} ${name}`, make(size), command),
    ),
  );
  return {
    title: `awkward shapes on DuckDB, each at ${growth} times its size`,
    contenders: pairs.flat(),
    goals: pairs.flatMap(([small, large]) => [within(large, small, growth), memoryWithin(large, small, growth)]),
  };
}
