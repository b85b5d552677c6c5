import { measure } from './process.mjs';

/**
 * @typedef {object} Contender
 * @property {string} name
 * @property {boolean} [peer] Another product: left out by `--ours`, and free to fail.
 * @property {string[]} command The only part that is timed, with `cwd` and `env`.
 * @property {string} [cwd]
 * @property {Record<string, string>} [env]
 * @property {() => unknown} [setup] Once: installs the tool and writes its project.
 * @property {() => unknown} [reset] Before each run.
 * @property {(stdout: string) => unknown} [verify] After each run: throws unless the work was done.
 */

function median(values) {
  const sorted = values.toSorted((a, b) => a - b);
  const middle = (sorted.length - 1) / 2;
  return (sorted[Math.floor(middle)] + sorted[Math.ceil(middle)]) / 2;
}

async function sample(contender) {
  await contender.reset?.();
  const { stdout, ...cost } = measure(contender);
  await contender.verify?.(stdout);
  return cost;
}

function summarize(samples) {
  const times = samples.map(({ seconds }) => seconds);
  return {
    seconds: median(times),
    fastest: Math.min(...times),
    slowest: Math.max(...times),
    megabytes: Math.max(...samples.map(({ megabytes }) => megabytes)) || undefined,
  };
}

/**
 * Contenders take turns, so that a busy spell on the machine falls on all of them.
 * @param {Contender[]} contenders
 */
export async function race(contenders, runs) {
  const samples = new Map(contenders.map((contender) => [contender, []]));
  const failures = new Map();
  const each = async (stage, action) => {
    for (const contender of contenders.filter((contender) => !failures.has(contender))) {
      if (process.stderr.isTTY) process.stderr.write(`\r\x1b[K${stage}: ${contender.name} `);
      try {
        await action(contender);
      } catch (error) {
        failures.set(contender, { failure: `${stage} failed: ${error.message}` });
      }
    }
    if (process.stderr.isTTY) process.stderr.write('\r\x1b[K');
  };
  await each('setup', (contender) => contender.setup?.());
  for (let run = 1; run <= runs; run++) {
    await each(`run ${run}`, async (contender) => samples.get(contender).push(await sample(contender)));
  }
  return new Map(contenders.map((one) => [one, failures.get(one) ?? summarize(samples.get(one))]));
}
