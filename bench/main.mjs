import { rmSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { judge } from './lib/goals.mjs';
import { cache } from './lib/paths.mjs';
import { race } from './lib/race.mjs';
import { report } from './lib/report.mjs';
import * as check from './suites/check.mjs';
import * as csv from './suites/csv.mjs';
import * as eventTime from './suites/event-time.mjs';
import * as examples from './suites/examples.mjs';
import * as feed from './suites/feed.mjs';
import * as history from './suites/history.mjs';
import * as historyLarge from './suites/history-large.mjs';
import * as loadShapes from './suites/load-shapes.mjs';
import * as postgresCopy from './suites/postgres-copy.mjs';
import * as postgresCsv from './suites/postgres-csv.mjs';
import * as postgresHistory from './suites/postgres-history.mjs';
import * as profile from './suites/profile.mjs';
import * as run from './suites/run.mjs';
import * as shapes from './suites/shapes.mjs';
import * as sheet from './suites/sheet.mjs';
import * as sparkHistory from './suites/spark-history.mjs';
import * as startup from './suites/startup.mjs';
import * as teradata from './suites/teradata.mjs';
import * as undo from './suites/undo.mjs';

// A suite exports `setup({ dir, scaled })`, which gives `{ title, contenders, goals, teardown? }`, and optionally `runs`
// and `onlyWhenNamed`, the reason to leave it out of a default run.
const suites = {
  check,
  shapes,
  sheet,
  startup,
  examples,
  run,
  csv,
  profile,
  history,
  'history-large': historyLarge,
  'load-shapes': loadShapes,
  feed,
  undo,
  'event-time': eventTime,
  'postgres-csv': postgresCsv,
  'postgres-copy': postgresCopy,
  'postgres-history': postgresHistory,
  'spark-history': sparkHistory,
  teradata,
};

const usage = `Usage: node bench/main.mjs [${Object.keys(suites).join('|')}]... [options]

  --ours      leave out the peers, for tuning
  --runs N    runs of each contender; the median is reported
  --scale F   multiply sizes by F, to try a suite quickly

Peers and generated projects are kept in ${cache} (MAPWRIGHT_BENCH_CACHE).
The exit status is 1 if Mapwright fails or misses a goal.`;

function readArguments() {
  const { values, positionals } = parseArgs({
    allowPositionals: true,
    options: {
      ours: { type: 'boolean' },
      runs: { type: 'string' },
      scale: { type: 'string', default: '1' },
      help: { type: 'boolean', short: 'h' },
    },
  });
  const unknown = positionals.find((name) => !Object.hasOwn(suites, name));
  if (unknown) throw new Error(`There is no suite named ${unknown}.`);
  if (values.runs !== undefined && !/^[1-9]\d*$/.test(values.runs)) throw new Error('--runs takes a count from 1.');
  if (!(Number(values.scale) > 0)) throw new Error('--scale takes a number above 0.');
  return {
    ...values,
    named: positionals.length > 0,
    names: positionals.length > 0 ? positionals : Object.keys(suites),
  };
}

async function runSuite(name, options) {
  const suite = suites[name];
  if (suite.onlyWhenNamed && !options.named) {
    console.log(`\n${name}: runs only when named, since ${suite.onlyWhenNamed}`);
    return;
  }
  const dir = join(cache, 'work', name);
  rmSync(dir, { recursive: true, force: true });
  const { title, contenders, goals, teardown } = await suite.setup({
    dir,
    scaled: (size) => Math.ceil(size * options.scale),
  });
  const runs = Number(options.runs ?? suite.runs ?? 3);
  const entered = contenders.filter((contender) => !(options.ours && contender.peer));
  const results = await race(entered, runs).finally(teardown);
  const verdicts = goals.map((goal) => judge(goal, results));
  console.log(report(`${name}: ${title}; median of ${runs}`, results, verdicts));
  const failed = entered.some((contender) => !contender.peer && results.get(contender).failure);
  if (failed || verdicts.some(({ met }) => met === false)) process.exitCode = 1;
}

let options;
try {
  options = readArguments();
} catch (error) {
  console.error(`${error.message}\n\n${usage}`);
  process.exit(2);
}

if (options.help) {
  console.log(usage);
} else {
  console.log(`Node ${process.versions.node}, ${process.platform} ${process.arch}, ${availableParallelism()} cores`);
  for (const name of options.names) await runSuite(name, options);
}
