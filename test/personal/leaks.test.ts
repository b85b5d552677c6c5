import { spawnSync } from 'node:child_process';
import { mkdirSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { run, type TargetResult } from '../../src/index.ts';
import { mapwright } from '../cli/harness.ts';
import { duckdb, engines } from '../support/engines.ts';
import { inSandbox, type Sandbox } from '../support/sandbox.ts';
import { runScripts, scriptsIn } from '../support/scripts.ts';

const planted = 'zqplanted';
const secret = 'zqsecret-horse-battery';
/** Not personal, so that a search which finds nothing is known to have looked. */
const control = 'zqcontrol';
const forbidden = new RegExp(`${planted}|${secret}|${Buffer.from(secret).toString('hex')}`, 'i');

const settings = `name: leaks
playbook: off
masking: { high: hash, low: redact }
codes: { kinds: [a, b] }
sources:
  crm.people:
    file: data/people.csv
    columns:
      id: integer
      note: text
      email: { type: text, pii: high }
      age: { type: integer, pii: low }
      kind: { type: text, pii: low, codes: kinds }
  crm.bans: { file: data/bans.csv, columns: { email: { type: text, pii: high }, why: text } }
  crm.numbers: { sql: "select cast(email as integer) as n from {{ crm.bans }}", columns: { n: integer } }
  crm.notes: { file: data/people.csv, columns: { id: integer, note: text } }
  crm.unmarked: { file: data/unmarked.csv, columns: { id: integer, email: text } }
  crm.marked: { sql: "select id, lower(email) as mail from {{ crm.unmarked }}", columns: { id: integer, mail: { type: text, pii: high } } }
  crm.packed: { sql: "select cast(b as text) as why from {{ crm.bans }} b", columns: { why: text } }
  crm.lines: { file: data/lines.jsonl, columns: { n: { type: integer, pii: low } } }
  crm.headless: { file: data/headless.csv, columns: { email: { type: text, pii: high } } }
`;

const banned = '{ join: crm.bans, on: bans.email = people.email, missing: fault }';
const shapes = {
  table: 'key: [email]',
  merge: 'key: [email], load: merge',
  history: 'key: [email], load: history',
  dual: 'key: [email], load: dual_history, effective: now()',
  append: 'key: [email], load: append',
  checked:
    'checks: { row: length(email) > length(note), all: count(email) > 0 }, columns: { note: , email: { check: length(email) < 12 } }',
  converted: 'columns: { note: , n: try(cast(email as integer)), short: { rule: upper(email), type: text(11) } }',
  joined: `steps: [${banned}], columns: { note: , why: }`,
  latest: 'steps: [{ latest: { per: [email], by: [note] } }], columns: { note: }',
  united: 'steps: [{ union: crm.people }], quarantine_together: [email]',
  grouped:
    'steps: [{ aggregate: { by: [email], measures: { n: 1 / (count(*) - 2), top: "cast(max(email) as integer)" } } }], columns: { n: , top: }',
  windowed:
    'steps: [{ derive: { before: lag(email) over (order by id) } }], columns: { note: , n: cast(before as integer) }',
  declared: 'columns: { note: , email: { pii: none, mask: last4 } }',
  referring: 'columns: { note: , email: { references: crm.bans.email } }',
};

const targets = (policy: string) => `targets:
${Object.entries(shapes)
  .map(([name, shape]) => `  mart.${name}: { layer: exposure, on_error: ${policy}, from: crm.people, ${shape} }`)
  .join('\n')}
  hidden: { load: inline, from: crm.people, columns: { id: , note: , email: { mask: hash } } }
  mart.inlined: { from: hidden, on_error: ${policy}, key: [email] }
  mart.notes: { from: crm.notes, on_error: ${policy} }
  mart.marked: { from: crm.marked, layer: exposure, on_error: ${policy} }
  mart.packed: { from: crm.packed, layer: exposure }
  mart.below: { from: mart.table, load: history, key: [email] }
  mart.view: { from: mart.table, load: view }
`;

const failing = `targets:
  mart.numbers: { layer: exposure, from: crm.numbers }
  mart.raw: { layer: exposure, from: crm.bans, columns: { n: { type: integer, sql: "cast({{ email }} as integer)" } } }
  mart.lines: { layer: exposure, from: crm.lines }
  mart.headless: { layer: exposure, from: crm.headless }
`;

const sound = `id,note,email,age,kind\n1,${control},${planted}1x,30,a\n2,${control},${planted}2x,40,b\n`;
const faulty = `${sound}3,n,${planted}-twice,${planted},a
4,n,${planted}-twice,1,${planted}
x,n,${planted}-long-and-odd,1,a
6,n,${planted}-malformed,1,a,${planted}
`;

function filesIn(dir: string): [string, string][] {
  return readdirSync(dir, { recursive: true, encoding: 'utf8' })
    .filter((name) => !name.startsWith('data') && statSync(join(dir, name)).isFile())
    .map((name) => [name, readFileSync(join(dir, name), 'latin1')]);
}

async function tablesIn({ rows }: Sandbox): Promise<[string, string][]> {
  const ours = "table_schema in ('mart', 'meta')";
  const names = await rows(
    `select table_schema || '."' || table_name || '"' from information_schema.tables where ${ours}`,
  );
  const selects = names.map((name) => `select cast(t as text) from ${name.slice(1, -1).replaceAll('""', '"')} as t`);
  return [
    ['tables', (await rows(selects.join(' union all '))).join('\n')],
    ['views', (await rows(`select view_definition from information_schema.views where ${ours}`)).join('\n')],
  ];
}

async function expectNoLeak(sandbox: Sandbox, messages: readonly string[]): Promise<void> {
  // The files come first: opening a DuckDB file may fold its log into it.
  const places = new Map([
    ...filesIn(sandbox.project.dir),
    ...(await tablesIn(sandbox)),
    ['messages', messages.join('\n')],
  ]);
  expect(places.get('tables')).toContain(control);
  expect(
    [...places].flatMap(([place, text]) => {
      const found = text.search(forbidden);
      return found < 0 ? [] : `${place}: ${text.slice(Math.max(0, found - 80), found + 40)}`;
    }),
  ).toEqual([]);
}

function setUp({ write, path }: Sandbox): void {
  write('mapwright.yaml', settings);
  write(
    'data/bans.csv',
    ['email,why', ...['1x', '2x', '-twice', '-twice'].map((end) => `${planted}${end},-`)].join('\n'),
  );
  write('data/lines.jsonl', `{"n":1}\n{"n":"${planted}"}\n{"n":"${planted}\n`);
  write('data/unmarked.csv', `id,email\n1,${planted}\nx,${planted}\n2,${planted},more\n`);
  write('data/headless.csv', `${planted}\n`);
  mkdirSync(path('temp'));
  vi.stubEnv('TMPDIR', path('temp'));
  vi.stubEnv('MAPWRIGHT_MASK_SECRET', secret);
}

const rounds = [
  { data: sound, policy: 'quarantine', outcome: 'loaded' },
  { data: faulty, policy: 'quarantine', outcome: 'loaded' },
  { data: faulty, policy: 'warn', outcome: 'loaded' },
  { data: faulty, policy: 'block', outcome: 'blocked' },
  { data: `${sound}7,n,"${planted}\n`, policy: 'block', outcome: 'failed' },
];

afterEach(() => vi.unstubAllEnvs());

describe.each(engines)(
  '$name: no personal value and no secret is in any file, table or message',
  { timeout: 300_000 },
  (engine) => {
    test('of commands that load, quarantine, warn, block and fail', () =>
      inSandbox(engine, async (sandbox) => {
        setUp(sandbox);
        const { dir, url } = sandbox.project;
        const messages: string[] = [];
        async function said(...args: string[]): Promise<string> {
          const { stdout, stderr } = await mapwright(dir, '--url', url, ...args);
          messages.push(stdout, stderr);
          return stdout;
        }
        for (const { data, policy, outcome } of rounds) {
          sandbox.write('data/people.csv', data);
          sandbox.write('model/targets.yaml', targets(policy));
          const result = JSON.parse(await said('run', '--json'));
          expect(result.targets, JSON.stringify(result)).toContainEqual(
            expect.objectContaining({ name: 'mart.merge', status: outcome }),
          );
          if (outcome !== 'failed')
            expect(result.targets.filter(({ status }: TargetResult) => status === 'failed')).toEqual([]);
          if (policy === 'block') await said('run');
          await said('preview', 'mart.table', ...(policy === 'block' ? [] : ['--json']));
          await expectNoLeak(sandbox, messages);
        }
        sandbox.write('data/people.csv', faulty);
        sandbox.write('model/failing.yaml', failing);
        const failed = JSON.parse(await said('run', '--json', 'mart.numbers', 'mart.raw', 'mart.headless'));
        expect(failed.targets).toMatchObject(Array(3).fill({ status: 'failed' }));
        for (const args of [
          'run mart.raw mart.lines',
          'preview mart.numbers',
          'preview hidden --json',
          'check',
          'check --json',
          'ready',
          'build',
        ])
          await said(...args.split(' '));
        await expectNoLeak(sandbox, messages);
      }));

    test('of scripts', () =>
      inSandbox(engine, async (sandbox) => {
        setUp(sandbox);
        const messages: string[] = [];
        for (const { data, policy, outcome } of rounds.slice(1, 4)) {
          sandbox.write('data/people.csv', data);
          sandbox.write('model/targets.yaml', targets(policy));
          const ran = await runScripts(sandbox.project);
          expect(ran?.targets, ran?.loadErrors.join('\n')).toContainEqual(
            expect.objectContaining({ name: 'mart.merge', status: outcome }),
          );
          messages.push(JSON.stringify(ran));
        }
        if (engine.name === 'postgres') {
          const { dir, url } = sandbox.project;
          const files = scriptsIn(sandbox.project, 'load').filter((path) => path.endsWith('mart.merge.sql'));
          const echoed = spawnSync('psql', ['-X', '-e', ...files.flatMap((path) => ['-f', path]), url], {
            cwd: dir,
            encoding: 'utf8',
          });
          expect(echoed.stdout).toContain('mapwright_summary');
          messages.push(echoed.stdout, echoed.stderr);
        }
        await expectNoLeak(sandbox, messages);
      }));

    test('of a view that copies a file with a malformed row', () =>
      inSandbox(engine, async (sandbox) => {
        setUp(sandbox);
        sandbox.write('data/people.csv', `id,note,email,age,kind\n1,${control},e,1,a\n2,n,${planted},1,a,b\n`);
        sandbox.write(
          'model/targets.yaml',
          'targets: { mart.v: { from: crm.people, load: view, layer: staging, on_error: quarantine } }',
        );
        const { stdout, stderr } = await mapwright(sandbox.project.dir, '--url', sandbox.project.url, 'run');
        await expectNoLeak(sandbox, [stdout, stderr]);
      }));
  },
);

test("nor is one in DuckDB's file or its write-ahead log while a run is under way", { timeout: 300_000 }, () =>
  inSandbox(duckdb, async (sandbox) => {
    setUp(sandbox);
    sandbox.write('data/people.csv', faulty);
    sandbox.write('model/targets.yaml', targets('quarantine'));
    const seen: [string, string][] = [];
    const note = () => seen.push(...filesIn(sandbox.project.dir).filter(([name]) => name.includes('.duckdb')));
    await run({ ...sandbox.project, onProgress: ({ kind }) => kind === 'finished' && note() });
    note();
    const holding = (wanted: RegExp) => new Set(seen.filter(([, text]) => wanted.test(text)).map(([name]) => name));
    expect(holding(new RegExp(control))).toEqual(new Set(['mapwright.duckdb', 'mapwright.duckdb.wal']));
    expect(holding(forbidden)).toEqual(new Set());
  }),
);
