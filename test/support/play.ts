import { rmSync } from 'node:fs';
import { writeXlsx } from 'hucre/xlsx';
import { expect, onTestFinished, vi } from 'vitest';
import { quoteText } from '../../src/sql/duckdb/quote.ts';
import { type Engine, withDuckDb } from './engines.ts';
import { command, expectOutcome } from './outcome.ts';
import { inSandbox, type Sandbox } from './sandbox.ts';
import type { Scenario, Step } from './scenario-file.ts';

const writeParquet = (path: string, query: string) =>
  withDuckDb(':memory:', (connection) => connection.run(`copy (${query}) to ${quoteText(path)} (format parquet)`));

export async function playStep(sandbox: Sandbox, { kind, argument, body, place }: Step): Promise<void> {
  const text = body.map((line) => `${line}\n`).join('');
  async function expectRows(sql: string): Promise<void> {
    expect((await sandbox.rows(sql)).sort(), place).toEqual(body.toSorted());
  }
  switch (kind) {
    case 'only':
    case 'except':
      return;
    case 'secret':
      onTestFinished(() => void vi.unstubAllEnvs());
      return void vi.stubEnv('MAPWRIGHT_MASK_SECRET', argument);
    case 'file':
      return sandbox.write(argument, text);
    case 'targets':
      return sandbox.write('model/targets.yaml', `targets:\n${body.map((line) => `  ${line}\n`).join('')}`);
    case 'bytes':
      return sandbox.write(argument, Buffer.from(JSON.parse(text), 'latin1'));
    case 'parquet':
      return writeParquet(sandbox.path(argument), text);
    case 'xlsx': {
      const rows = body.map((line) => JSON.parse(line));
      return sandbox.write(argument, await writeXlsx({ sheets: [{ name: 'Data', rows }] }));
    }
    case 'remove':
      return rmSync(sandbox.path(argument));
    case 'sql':
      return sandbox.warehouse.execute(text);
    case 'ok':
    case 'fails':
      return expectOutcome(await command(sandbox, argument), kind === 'ok', body, place);
    case 'rows':
      return expectRows(argument);
    case 'faults':
      return expectRows(
        `select action, fault, column_name, value from ${argument}__errors
         where run_id = (select max(run_id) from meta.run)`,
      );
    case 'raises':
      return expect(sandbox.rows(argument), place).rejects.toThrow(body.join('\n'));
    default:
      throw new Error(`${place}: there is no step \`${kind}\`.`);
  }
}

export function play({ steps }: Scenario, engine: Engine): Promise<void> {
  return inSandbox(engine, async (sandbox) => {
    for (const step of steps) await playStep(sandbox, step);
  });
}
