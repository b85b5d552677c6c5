import { createHmac } from 'node:crypto';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { build, run } from '../../src/index.ts';
import { engines } from '../support/engines.ts';
import { inSandbox } from '../support/sandbox.ts';
import { runFiles, runScripts, scriptsIn } from '../support/scripts.ts';

const values = {
  text: String.raw`blå\x41 😀`,
  integer: '-42',
  bigint: '9007199254740993',
  'decimal(6,2)': '1.50',
  double: '0.1',
  boolean: 'true',
  date: '2026-09-18',
  time: '11:30:00',
  timestamp: '2026-09-18T11:30:00',
  timestamptz: '2026-09-18T11:30:00Z',
};

const project = `name: hashes
sources:
  s.values:
    file: values.csv
    columns: { ${Object.keys(values).map((type, place) => `c${place}: { type: "${type}", pii: high }`)} }
masking: { high: hash }
targets:
  t.hashes: { layer: exposure, from: s.values }
`;
const file = `${Object.keys(values).map((_, place) => `c${place}`)}\n${Object.values(values)}\n`;

const secrets = {
  short: 'k',
  'of one block': 'k'.repeat(64),
  'longer than a block': 'k'.repeat(65),
  'longer than a block in bytes only': 'ø'.repeat(33),
  'with odd characters': ' 鍵😀 \'"\\x41 :a $1 `b`\n\t;',
};

afterEach(() => vi.unstubAllEnvs());

describe.each(engines)('$name', (engine) => {
  test.each(Object.entries(secrets))('`hash` is HMAC-SHA-256 with a secret %s, in runs and in scripts', (_, secret) =>
    inSandbox(engine, async ({ project: site, write, rows, warehouse }) => {
      vi.stubEnv('MAPWRIGHT_MASK_SECRET', secret);
      write('mapwright.yaml', project);
      write('values.csv', file);
      const wanted = Object.values(values).map((value) => createHmac('sha256', secret).update(value).digest('hex'));
      expect(await run(site)).toMatchObject({ ok: true });
      expect(await rows('select * from t.hashes')).toEqual([wanted.join()]);
      await warehouse.execute('delete from t.hashes');
      expect(await runScripts(site)).toMatchObject({ loadErrors: [] });
      expect(await rows('select * from t.hashes')).toEqual([wanted.join()]);
    }),
  );

  test('a model raises when its session has no secret', () =>
    inSandbox(engine, async ({ project: site, write, warehouse }) => {
      vi.stubEnv('MAPWRIGHT_MASK_SECRET', '');
      write(
        'mapwright.yaml',
        'sources: { s: { columns: { a: text } } }\ntargets: { t: { from: s, columns: { a: { mask: hash } } } }',
      );
      await warehouse.execute("create table s as select 'a' as a");
      await build(site);
      expect(await runFiles(site, scriptsIn(site, 'models'))).toEqual([
        expect.stringContaining('MAPWRIGHT_MASK_SECRET'),
      ]);
    }));
});
