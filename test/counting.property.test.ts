import fc from 'fast-check';
import { expect, test } from 'vitest';
import { run } from '../src/index.ts';
import { type Cell, expected, type Mapping, type Step, type Table } from './support/counting-model.ts';
import { engines } from './support/engines.ts';
import { inSandbox } from './support/sandbox.ts';

const cell = fc.constantFrom<Cell>(0, 1, 1, 2, 2, 3, 3, 4, null, 'x');
const table = fc.array(fc.tuple(cell, cell, cell), { maxLength: 8, size: 'max' });
const choice = fc.record({
  kind: fc.constantFrom('filter', 'derive', 'join', 'join', 'latest', 'aggregate', 'window', 'union', 'inline'),
  rule: fc.constantFrom('coalesce', 'div', 'try'),
  x: fc.nat(5),
  y: fc.nat(5),
  inner: fc.boolean(),
  many: fc.boolean(),
  strict: fc.boolean(),
});

const mapping = fc
  .record({
    policy: fc.constantFrom('quarantine', 'warn'),
    load: fc.constantFrom('table', 'view'),
    choices: fc.array(choice, { maxLength: 5, size: 'max' }),
    keyed: fc.boolean(),
    width: fc.integer({ min: 1, max: 3 }),
  })
  .map(({ policy, load, choices, keyed, width }) => {
    let columns = ['a', 'b', 'c'];
    const steps: (Step & { readonly before: readonly string[] })[] = [];
    for (const [index, each] of choices.entries()) {
      const [x = '', y = ''] = [each.x, each.y].map((place) => columns.at(-1 - (place % columns.length)));
      const as = `v${index}`;
      if (each.kind === 'union' && columns.join() !== 'a,b,c') continue;
      steps.push({ ...each, strict: each.strict && !each.inner, x, y, as, before: columns });
      if (each.kind === 'aggregate') columns = [x, as];
      else if (['derive', 'join', 'window'].includes(each.kind)) columns = [...columns, as];
    }
    const outputs = columns.slice(-width);
    return { policy, load, steps, columns: outputs, key: keyed ? outputs[0] : undefined };
  });

function written(step: Step): object[] {
  const { x, y, as } = step;
  switch (step.kind) {
    case 'filter':
      return [{ filter: `${x} > 0` }];
    case 'derive':
      return [{ derive: { [as]: step.rule === 'try' ? `try(${x})` : `${step.rule}(${x}, ${y})` } }];
    case 'window':
      return [{ derive: { [as]: `max(${y}) over (partition by ${x})` } }];
    case 'latest':
      return [{ latest: { per: [x], by: [y] } }];
    case 'aggregate':
      return [{ aggregate: { by: [x], measures: { [as]: `max(${y})` } } }];
    case 'join': {
      const how = step.inner ? { type: 'inner' } : {};
      const missing = step.strict ? { missing: 'fault' } : {};
      return [
        { join: 's.other', as: `j${as}`, on: `j${as}.a = ${x}`, many: step.many, ...how, ...missing },
        { derive: { [as]: `j${as}.b` } },
      ];
    }
    default:
      return [{ union: 's.other' }];
  }
}

/** The mapping as targets. An `inline` step ends one and starts the next, which must change nothing. */
function targetsOf(
  name: string,
  { policy, load, steps, columns, key }: typeof mapping extends fc.Arbitrary<infer T> ? T : never,
) {
  const copies = (names: readonly string[]) => Object.fromEntries(names.map((column) => [column, {}]));
  const targets: [string, object][] = [];
  let open = { from: 's.driving', steps: [] as object[] };
  for (const step of steps) {
    if (step.kind !== 'inline') open.steps.push(...written(step));
    else {
      targets.push([`${name}_${step.as}`, { ...open, load: 'inline', columns: copies(step.before) }]);
      open = { from: `${name}_${step.as}`, steps: [] };
    }
  }
  return [...targets, [name, { ...open, load, on_error: policy, columns: copies(columns), key: key && [key] }]];
}

const source = (file: string) => ({ file, nulls: ['-'], columns: { a: 'bigint', b: 'bigint', c: 'bigint' } });
const csv = (rows: Table) => ['a,b,c', ...rows.map((row) => row.map((value) => value ?? '-').join())].join('\n');

test.each(engines)('$name gives the rows and counts of the model', { timeout: 600_000 }, async (engine) => {
  const property = fc.asyncProperty(
    table,
    table,
    fc.array(mapping, { minLength: 1, maxLength: 6 }),
    (driving, other, mappings) =>
      inSandbox(engine, async ({ project, write, rows }) => {
        const sources = { 's.driving': source('driving.csv'), 's.other': source('other.csv') };
        const targets = Object.fromEntries(mappings.flatMap((each, index) => targetsOf(`t.m${index}`, each)));
        write('mapwright.yaml', JSON.stringify({ name: 'counting', sources, targets }));
        write('driving.csv', csv(driving));
        write('other.csv', csv(other));
        const result = await run(project);
        expect(result.diagnostics.filter(({ severity }) => severity === 'error')).toEqual([]);
        for (const [index, each] of mappings.entries()) {
          const { counts, lines } = expected(each satisfies Mapping, driving, other);
          const status = counts.quarantined > 0 && counts.accepted === 0 ? 'blocked' : 'loaded';
          const actual = result.targets.find(({ name }) => name === `t.m${index}`);
          expect(actual, actual?.message ?? '').toMatchObject({ status, ...counts });
          if (status === 'loaded') expect((await rows(`select * from t.m${index}`)).sort()).toEqual(lines.sort());
        }
      }),
  );
  await fc.assert(property, { seed: 1, numRuns: Number(process.env.PROPERTY_RUNS ?? 20) });
});
