import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { query, type TargetResult } from '../../src/index.ts';
import { duckdb } from '../support/engines.ts';
import { command, expectOutcome } from '../support/outcome.ts';
import { playStep } from '../support/play.ts';
import { inSandbox, type Sandbox } from '../support/sandbox.ts';
import { isCommand, isScriptable, isWholeRun, type Step, scenariosFor, toReplay } from '../support/scenario-file.ts';
import { hasSqlglot } from '../support/sqlglot.ts';
import { Translator } from './bteq.ts';
import { OutOfReach, replay } from './replay.ts';

// Plays the scenarios with Teradata's scripts, translated for DuckDB. That tests their logic, and not Teradata.

/** Scenarios that the replay cannot stand in for. */
const unlikeTeradata: Readonly<Record<string, string>> = {
  'arguments keep their brackets and stay values': 'its own `sql` calls `replace`, which Teradata lacks',
  'units and personal levels travel through': 'its own `sql` calls `replace`, which Teradata lacks',
  'try makes them NULL': 'Teradata stores no NaN or infinity',
  'an infinite moment is a bad value, unless `nulls` names it': 'Teradata stores no NaN or infinity',
  'a sum that overflows is a fault of its group': 'DuckDB has nothing as wide as NUMBER',
  'a source that cannot be read fails its targets only': 'the replay takes an error of the engine for a bug',
};

let translator: Translator;
let replayed = 0;

async function playScripted(sandbox: Sandbox, { kind, argument, body, place }: Step): Promise<void> {
  let said: string[] = [];
  const outcome = await command(sandbox, argument, async (options) => {
    said = (await replay(sandbox.project, translator, options)).map((exit) => exit.said);
    expect(
      said.filter((line) => line.startsWith('Failure')),
      place,
    ).toEqual([]);
    const sql = 'select target as name, * from meta.run_target where run_id = (select max(run_id) from meta.run)';
    const { columns, rows } = await query({ ...sandbox.project, sql });
    const targets = rows.map((row) =>
      Object.fromEntries(columns.map(({ name, type }, at) => [name, type === 'bigint' ? Number(row[at]) : row[at]])),
    );
    return { ok: said.length === 0, targets: targets as unknown as TargetResult[] };
  });
  if (outcome.error && kind === 'fails') throw new OutOfReach('the build fails, as `run` does');
  const facts = body
    .map((line) => line.replace(/(, )?\d+ fault_count/, '').replace(': , ', ': '))
    .filter((line) => /^(\S+: \S|ran )/.test(line));
  expectOutcome(outcome, kind === 'ok', facts, `${place}\n${said.join('\n')}`);
}

/** A boolean is stored as 1 or 0. */
const asNumbers = (rows: readonly string[]) =>
  rows.map((row) => row.replace(/(?<=^|,)(true|false)(?=,|$)/g, (word) => (word === 'true' ? '1' : '0')));

async function play(sandbox: Sandbox, steps: readonly Step[]): Promise<void> {
  const numbers = { ...sandbox, rows: async (sql: string) => asNumbers(await sandbox.rows(sql)) };
  for (const step of steps) {
    if (isWholeRun(step)) await playScripted(sandbox, step);
    else if (step.argument.startsWith('run') && isCommand(step)) throw new OutOfReach('it runs a part of the project');
    else if (['rows', 'faults'].includes(step.kind)) await playStep(numbers, { ...step, body: asNumbers(step.body) });
    // Other commands would take the warehouse for DuckDB's own.
    else if (!isCommand(step)) await playStep(sandbox, step);
  }
}

describe.runIf(hasSqlglot)('scripts for Teradata, replayed', () => {
  beforeAll(() => {
    translator = new Translator();
  });
  afterAll(() => translator.close());

  const scenarios = toReplay(scenariosFor('teradata').filter(isScriptable));
  for (const scenario of scenarios) {
    test(scenario.name, async ({ skip }) => {
      skip(scenario.title in unlikeTeradata, unlikeTeradata[scenario.title]);
      await inSandbox(duckdb, (sandbox) => play(sandbox, scenario.steps)).catch((error) => {
        if (error instanceof OutOfReach) skip(error.message);
        throw error;
      });
      replayed += 1;
    });
  }

  test('a refusal or a changed script has not put many more out of reach', () => {
    expect(replayed).toBeGreaterThan(scenarios.length * 0.65);
  });
});
