import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { build, rollback, run } from '../../src/index.ts';
import { quoteName, quoteText } from '../../src/sql/spark/quote.ts';
import { spark, sparkUrl } from '../support/engines.ts';
import { inSandbox, type Sandbox } from '../support/sandbox.ts';
import { scriptsIn } from '../support/scripts.ts';
import { mirrorCatalog } from '../support/spark-steps.ts';
import { arrange, cells, check, code, key, note, odd, prose, rowsOf, succeeds } from './awkward-project.ts';

/** Spark's own catalog takes no awkward name for a schema or a table. */
const plain = (start: string) => start;

/** Spark would put its version in the place of the braces. */
const setting = `\${system:java.version}${odd('a')}`;
const first = [setting, null, prose];

const shown = async (sandbox: Sandbox) =>
  (await cells(sandbox, 'select * from s.u order by 1')).map((row) => row.slice(0, 5));

async function expectFirstLoad(sandbox: Sandbox): Promise<void> {
  expect(await shown(sandbox)).toEqual(rowsOf(setting, prose));
  const described = await cells(sandbox, 'describe table extended s.t');
  expect(described).toContainEqual([note, 'string', prose]);
  expect(described.find(([name]) => name === 'Comment')?.[1]?.slice(0, prose.length)).toBe(prose);
  const [fault] = await cells(sandbox, 'select column_name, message, source_row from s.t__errors');
  expect(`${fault[0]}${fault[1]}`).toContain(check);
  expect(JSON.parse(fault[2])).toMatchObject({ [note]: prose });
}

describe.runIf(sparkUrl)('awkward names and texts on Spark', { timeout: 600_000 }, () => {
  test('they are loaded twice and rolled back', () =>
    inSandbox(spark, async (sandbox) => {
      arrange(sandbox, first, '', undefined, plain);
      await succeeds(run(sandbox.project));
      arrange(sandbox, [odd('b'), null], prose, undefined, plain);
      await succeeds(run(sandbox.project));
      expect(await shown(sandbox)).toEqual(rowsOf(odd('b') + prose, prose + prose));
      await succeeds(rollback(sandbox.project));
      await expectFirstLoad(sandbox);
    }));

  test('a text in SQL that a user wrote is not taken for a setting', () =>
    inSandbox(spark, async (sandbox) => {
      const [braces, sql] = [`\${x}`, `/* ' */ concat(r'\\', '\\'\${x}', "\${x}")`];
      const sources = { 's.q': { sql: `select ${sql} as a`, columns: { a: 'text' } } };
      const targets = { 's.v': { from: 's.q', load: 'view', columns: { a: {}, b: { type: 'text', sql } } } };
      sandbox.write('mapwright.yaml', JSON.stringify({ name: 'p', sources, targets }));
      await succeeds(run(sandbox.project));
      expect(await cells(sandbox, `select a, b, ${sql} from s.v`)).toEqual([Array(3).fill(`\\'${braces}${braces}`)]);
    }));

  test.runIf(process.env.TEST_SPARK === 'all')('the scripts load them', () =>
    inSandbox(spark, async (sandbox) => {
      const { project, warehouse } = sandbox;
      arrange(sandbox, [], '', 'dev', plain);
      const model = JSON.parse(
        readFileSync(sandbox.path('mapwright.yaml'), 'utf8').replaceAll(JSON.stringify(odd('i')), '"s.i"'),
      );
      sandbox.write('mapwright.yaml', JSON.stringify(model));
      const rows = first.map((text, at) => `('${at + 1}', ${text ? quoteText(text) : 'null'}, ${quoteText(code)})`);
      await warehouse.execute(`create schema s;
        create view s.i as select * from (values ${rows}) as given (${[key, note, code].map(quoteName)})`);
      await succeeds(build({ dir: project.dir, dialect: 'databricks', only: 'sql' }));
      for (const folder of ['ddl', 'load']) {
        await mirrorCatalog(project.url);
        for (const path of scriptsIn(project, folder)) await warehouse.execute(readFileSync(path, 'utf8'));
      }
      await expectFirstLoad(sandbox);
    }),
  );
});
