import { expect, test } from 'vitest';
import { checkProject } from '../../src/check/project.ts';
import { readYamlProject } from '../../src/formats/yaml/read.ts';
import { collectDiagnostics } from '../../src/model/diagnostic.ts';

const sources = `sources:
  people: { key: [id], columns: { id: integer, a: { type: double, pii: high }, b: double, seen: timestamptz } }
  jobs:
    key: [id]
    history: { from: hired, to: left }
    columns: { id: integer, hired: { type: date, pii: high }, left: date }
`;

function lastOf(...targets: string[]) {
  const { report, sorted } = collectDiagnostics();
  const text = `${sources}targets:\n  ${targets.join('\n  ')}`;
  const project = checkProject(readYamlProject([{ path: 'mapwright.yaml', text }], report), report);
  expect(sorted()).toEqual([]);
  return project.targets.at(-1);
}

test('a point-in-time table masks a personal start of a version', () => {
  const times = '{ from: 2026-01-01, to: now, every: day }';
  const { outputs } = lastOf(`t: { from: people, load: pit, layer: exposure, of: [jobs], times: ${times} }`);
  expect(outputs.at(-1)).toMatchObject({ field: { name: 'jobs_valid_from' }, masked: { mask: 'null' } });
});

test('a column that is the load time in only one branch of a union is tracked', () => {
  const { keeping } = lastOf(
    'stamped: { from: people, load: inline, columns: { id: , seen: now() } }',
    'dated: { from: people, load: inline, columns: { id: , seen: } }',
    't: { from: stamped, steps: [union: dated], load: merge, key: [id] }',
  );
  expect(keeping).toMatchObject({ tracked: [{ name: 'seen' }], stamps: [] });
});

test('personal columns are traced through inline targets along any number of paths', () => {
  const chain = Array.from({ length: 60 }, (_, at) => {
    const from = at === 0 ? 'people' : `t${at - 1}`;
    return `t${at}: { from: ${from}, load: inline, columns: { a: ${from}.a + ${from}.b, b: ${from}.a - ${from}.b } }`;
  });
  const { personal } = lastOf(...chain, 'out: { from: t59, layer: exposure }');
  expect(personal.concealed.size).toBe(2 + 2 * 60);
});
