import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { run } from '../src/index.ts';
import { engines } from './support/engines.ts';
import { apply, empty, isVersioned, lines, type Mapping, type Row, type Stored } from './support/history-model.ts';
import { inSandbox, type Sandbox } from './support/sandbox.ts';

const settings = { seed: Number(process.env.PROPERTY_SEED ?? 1), numRuns: Number(process.env.PROPERTY_RUNS ?? 3) };

const row = (id: fc.Arbitrary<Row['id']>, size: fc.Arbitrary<Row['size']>): fc.Arbitrary<Row> =>
  fc.record({
    id,
    size,
    colour: fc.constantFrom('red', 'red', 'tan', null),
    day: fc.integer({ min: 8, max: 14 }),
    gone: fc.constantFrom(false, false, false, false, true),
  });
const size = fc.constantFrom<Row['size']>(1, 1, 1, 1, 1, null, 'x');
const extract = fc
  .tuple(
    ...[1, 2, 3, 10].map((id) => fc.option(row(fc.constant(id), size), { freq: 4 })),
    fc.option(row(fc.constantFrom<Row['id']>(1, 2, 4, 4, 'x'), size), { freq: 2 }),
  )
  .map((rows) => rows.filter((each) => each !== null));
// No rows means that the last extract is replayed.
const step = fc.record({
  rows: fc.option(extract, { freq: 6 }),
  days: fc.constantFrom(1, 1, 1, 2, 0, 0, -1),
  allowDeletes: fc.boolean(),
});

const mappings: readonly Mapping[] = [
  { load: 'append', feed: 'changes' },
  ...(['merge', 'history', 'dual_history'] as const).flatMap((load) =>
    (['full', 'changes'] as const).map((feed) => ({ load, feed })),
  ),
];
const nameOf = ({ load, feed }: Mapping) => `t.${load}_${feed}`;
const moment = (day: number) => `2026-01-${String(day).padStart(2, '0')}T00:00:00Z`;

function writeProject({ write }: Sandbox, chosen: readonly Mapping[]): void {
  const columns = { id: 'integer', colour: 'text', size: 'integer', moment: 'timestamptz', gone: 'boolean' };
  const target = (mapping: Mapping) => ({
    ...mapping,
    from: 's.rows',
    key: ['id'],
    deleted_when: mapping.load === 'append' ? undefined : '(gone)',
    effective: mapping.load === 'dual_history' ? '(moment)' : undefined,
    columns: { e: { surrogate: 'entity' }, v: { surrogate: 'version' }, id: {}, colour: {}, size: {} },
  });
  const targets = Object.fromEntries(chosen.map((mapping) => [nameOf(mapping), target(mapping)]));
  const sources = { 's.rows': { file: 'rows.csv', columns } };
  write('mapwright.yaml', JSON.stringify({ name: 'history', on_error: 'quarantine', sources, targets }));
}

function load({ write, project }: Sandbox, rows: readonly Row[], now: number, allowDeletes = false) {
  const cells = rows.map(({ id, colour, size, day, gone }) => [id, colour, size, moment(day), gone].join());
  write('rows.csv', ['id,colour,size,moment,gone', ...cells].join('\n'));
  return run({ ...project, loadTime: moment(now), allowDeletes });
}

const span = ['extract(day from valid_from)', 'extract(day from valid_to)'];

/** Gives one line of text for each row, so that one query can read every target. */
function labelled(label: string, mapping: Mapping, from: string): string {
  const cells = ['e', 'v', 'id', 'colour', 'size', ...(isVersioned(mapping) ? span : [])];
  return `select concat('${label}', ${cells.join(", ';', ")}) from ${from}`;
}

/** The queries of a target's rows and of what it knew at each load time, with the lines that they must give. */
function expectations(mapping: Mapping, stored: Stored, known: ReadonlyMap<number, Stored>) {
  const name = nameOf(mapping);
  const expectation = (label: string, from: string, state: Stored) => ({
    sql: labelled(label, mapping, from),
    lines: lines(mapping, state).map((line) => label + line.replaceAll(',', ';')),
  });
  const flagged = isVersioned(mapping) ? `${name} where is_current = (valid_to is null)` : name;
  const earlier = [...known].map(([day, state]) => {
    const then = `timestamptz '${moment(day)}'`;
    const from = `${name}__recorded where recorded_from <= ${then} and (recorded_to <= ${then}) is not true`;
    return expectation(`${name} on ${day}: `, from, state);
  });
  return stored === empty ? [] : [expectation(`${name}: `, flagged, stored), ...earlier];
}

describe.each(engines)('$name', { timeout: 600_000 }, (engine) => {
  test('keeps the rows, numbers and counts of the model after each load', async () => {
    const property = fc.asyncProperty(fc.array(step, { minLength: 4, maxLength: 8 }), (steps) =>
      inSandbox(engine, async (sandbox) => {
        writeProject(sandbox, mappings);
        const models = mappings.map((mapping) => ({ mapping, stored: empty, known: new Map<number, Stored>() }));
        let [now, rows] = [10, [] as Row[]];
        for (const { days, allowDeletes, ...next } of steps) {
          [now, rows] = [now + days, next.rows ?? rows];
          const { targets, diagnostics } = await load(sandbox, rows, now, allowDeletes);
          expect(diagnostics).toEqual([]);
          for (const model of models) {
            const { mapping, known } = model;
            const remembered = [...known].flatMap(([day, { versions }]) => (day < now ? versions : []));
            const { stored, result } = apply(mapping, model.stored, { rows, now, allowDeletes }, remembered);
            const actual = targets.find(({ name }) => name === nameOf(mapping));
            expect(actual, `${nameOf(mapping)} on ${now}: ${actual?.message}`).toMatchObject(result);
            if (mapping.load === 'dual_history' && stored !== model.stored) known.set(now, stored);
            model.stored = stored;
          }
          const all = models.flatMap(({ mapping, stored, known }) => expectations(mapping, stored, known));
          const found = all.length > 0 ? await sandbox.rows(all.map(({ sql }) => sql).join(' union all ')) : [];
          expect(found.sort()).toEqual(all.flatMap((each) => each.lines).sort());
        }
      }),
    );
    await fc.assert(property, { ...settings, endOnFailure: true });
  });

  test('gives a dual history the same timeline whatever the order of arrival', async () => {
    const dual: Mapping = { load: 'dual_history', feed: 'changes' };
    const arrival = fc.record({ row: row(fc.constantFrom(1, 2), fc.constant(1)), batch: fc.nat(3) });
    const arrivals = fc.uniqueArray(arrival, { selector: ({ row }) => `${row.id} ${row.day}`, minLength: 6 });
    const timeline = (batches: readonly Row[][]) =>
      inSandbox(engine, async (sandbox) => {
        writeProject(sandbox, [dual]);
        for (const [index, rows] of batches.entries()) expect((await load(sandbox, rows, 20 + index)).ok).toBe(true);
        return sandbox.rows(`select id, colour, valid_from, valid_to, is_current from ${nameOf(dual)} order by 1, 3`);
      });
    const property = fc.asyncProperty(arrivals, async (events) => {
      const batches = [0, 1, 2, 3].map((at) => events.filter(({ batch }) => batch === at).map(({ row }) => row));
      expect(await timeline(batches)).toEqual(await timeline([batches.flat()]));
    });
    await fc.assert(property, settings);
  });
});
