import type { TestedFunction } from '../../check/checked.ts';
import type { CheckedExample } from '../../check/tests.ts';
import type { Cell, Session } from '../../engine/warehouse.ts';
import { MapwrightError, present } from '../../model/errors.ts';
import { types } from '../../model/type.ts';
import { argumentColumn, exampleQuery, placeColumn } from '../../plan/example-query.ts';
import { transaction } from '../../plan/statements.ts';
import { textConstant } from '../../rule/written.ts';
import { type Loader, rollBack } from '../attempt.ts';
import { ask } from '../send.ts';
import { caseOf, compareFaults, compareRows, type Findings, standard } from './compare.ts';
import { filledTable } from './given.ts';
import type { TestCase } from './results.ts';

const table = { name: 'mapwright_examples' };

/** All examples are rows of one query. */
async function together(
  loader: Loader,
  session: Session,
  tested: TestedFunction,
  examples: readonly CheckedExample[],
): Promise<Findings[]> {
  const { params } = tested;
  const { query, sites } = exampleQuery(tested, table, {
    ...loader.setting,
    relationOf: () => present<never>(undefined),
  });
  const columns = [
    { name: placeColumn, type: types.integer },
    ...params.map(({ type }, index) => ({ name: argumentColumn(index), type })),
  ];
  const given = examples.map((example, place) => [
    String(place),
    ...params.map((param) => example.given.get(param) ?? null),
  ]);
  const script = [transaction('begin'), ...filledTable(table, columns, given), query];
  const { rows } = await ask(loader, session, script).finally(() => rollBack(session, loader));
  const byPlace = new Map(rows.map(([place, ...outputs]) => [Number(place), outputs]));
  const result = { ...tested.result, name: 'result' };
  const row = (value: Cell) => new Map([[result, value]]);
  return examples.map(({ at, expect, expectFaults }, place) => {
    const [value = null, ...flags] = present(byPlace.get(place));
    const faults = sites
      .filter((_, index) => flags[index] === 'true')
      .map(({ code, message }) => ({ code, description: `: ${message}` }));
    return {
      messages: compareFaults(expectFaults, faults),
      differences:
        expect === undefined ? [] : compareRows([{ at, values: row(expect) }], [row(standard(value, result))]),
    };
  });
}

/** A template may raise an error, which ends the whole query. Halving finds the examples that cause it. */
async function findings(
  run: (examples: readonly CheckedExample[]) => Promise<Findings[]>,
  examples: readonly CheckedExample[],
): Promise<Findings[]> {
  try {
    return await run(examples);
  } catch (error) {
    if (!(error instanceof MapwrightError)) throw error;
    const dependsOnRows =
      examples.length > 1 &&
      (await run([]).then(
        () => true,
        () => false,
      ));
    if (!dependsOnRows) return examples.map(() => ({ messages: [error.message], differences: [] }));
    const half = examples.length >> 1;
    return [...(await findings(run, examples.slice(0, half))), ...(await findings(run, examples.slice(half)))];
  }
}

function callOf({ name, params }: TestedFunction, { given }: CheckedExample): string {
  const args = params.map((param) => {
    const value = given.get(param) ?? null;
    return value !== null && param.type.kind === 'text' ? textConstant(value) : String(value);
  });
  return `${name}(${args.join(', ')})`;
}

export async function runExamples(loader: Loader, session: Session, tested: TestedFunction): Promise<TestCase[]> {
  const { name: subject, examples, awaits, definition } = tested;
  const pending = awaits.length > 0 && { pending: `${awaits.join(', ')} is not implemented yet.` };
  if (examples.length === 0)
    return pending ? [caseOf({ kind: 'example', subject, name: subject }, definition.name, pending)] : [];
  const found = pending ? [] : await findings((some) => together(loader, session, tested, some), examples);
  return examples.map((example, index) =>
    caseOf({ kind: 'example', subject, name: callOf(tested, example) }, example.at, pending || present(found[index])),
  );
}
