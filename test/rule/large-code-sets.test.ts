import { describe, expect, test } from 'vitest';
import { run } from '../../src/index.ts';
import { engines } from '../support/engines.ts';
import { inSandbox } from '../support/sandbox.ts';

// A set of this size is searched in another way than a short one.
const numbered = (entry: (index: number) => string) => Array.from({ length: 200 }, (_, at) => entry(at)).join(', ');

const project = `name: large
on_error: warn
codes:
  part: { ${numbered((at) => `P${at}: Part ${at}`)}, "a|'b\\\\": "" }
  size: { ${numbered((at) => `0${at}: Size|${at}`)} }
sources:
  s.parts:
    file: parts.csv
    columns:
      code: text
      loose: { type: text, codes: part, case_sensitive: false }
      size: { type: integer, codes: size }
targets:
  t.named:
    from: s.parts
    columns:
      exact: lookup('part', code)
      folded: lookup('part', loose, 'None')
      sized: lookup('size', size)
  t.joined:
    from: s.parts
    load: view
    steps: [{ join: s.parts, as: other, on: "lookup('part', other.code, '?') = lookup('part', parts.loose, '!')" }]
    columns: { other: other.code }
  t.paired:
    from: s.parts
    steps:
      - { join: s.parts, as: other, type: full, many: true, on: "parts.size = other.size and lookup('part', coalesce(other.code, parts.code), '?') = 'Part 7'" }
      - aggregate: { measures: { pairs: count(parts.size + other.size) } }
`;

describe.each(engines)('on $name', (engine) => {
  test('a large set tests and looks up text, text in any case and integers', () =>
    inSandbox(engine, async (sandbox) => {
      sandbox.write('mapwright.yaml', project);
      sandbox.write('parts.csv', "code,loose,size\nP7,p7,7\np7,Q,200\n,,1\na|'b\\,A|'B\\,0\n");
      expect(await run(sandbox.project)).toMatchObject({ ok: true });
      const sorted = async (sql: string) => (await sandbox.rows(sql)).toSorted();
      expect(await sorted('select * from t.named')).toEqual([
        '"","",Size|0',
        ',,Size|1',
        ',None,',
        'Part 7,Part 7,Size|7',
      ]);
      expect(await sorted('select column_name, value from t.named__errors')).toEqual([
        'exact,p7',
        'loose,Q',
        'size,200',
      ]);
      expect(await sorted('select pairs from t.paired')).toEqual(['1']);
      expect(await sorted('select other from t.joined where other is not null')).toEqual(['P7', "a|'b\\"]);
    }));
});
