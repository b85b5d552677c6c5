import type { Report } from '../model/diagnostic.ts';
import type { Example, MappingTest, WrittenRow } from '../model/library.ts';
import { suggest } from '../model/names.ts';
import type { Position, Text } from '../model/position.ts';
import { reachable } from '../model/reachable.ts';
import { type Type, types } from '../model/type.ts';
import { constantOf, type Field } from '../rule/expr.ts';
import type { CheckedDataset, CheckedTarget } from './checked.ts';
import { type Context, datasetNamed } from './context.ts';
import { declaredConstant, listedFields } from './declarations.ts';
import { definedOnce } from './defined-once.ts';
import type { CheckedFunction } from './functions.ts';
import { indexOf } from './name-index.ts';

export interface CheckedRow {
  readonly at: Position;
  /** In their standard spelling, but for those of a source, which its contract will read. */
  readonly values: ReadonlyMap<Field, string | null>;
}

export interface CheckedExample {
  readonly at: Position;
  readonly given: CheckedRow['values'];
  /** Undefined where only faults are expected. */
  readonly expect: string | null | undefined;
  readonly expectFaults: readonly string[];
}

export interface CheckedTest {
  readonly name: Text;
  readonly target: CheckedTarget;
  readonly given: ReadonlyMap<CheckedDataset, readonly CheckedRow[]>;
  readonly params: Readonly<Record<string, string>>;
  readonly loadTime: string | undefined;
  /** Undefined where only faults are expected. */
  readonly expect: readonly CheckedRow[] | undefined;
  readonly expectFaults: readonly string[];
}

const typed = (value: Text | null, type: Type, report: Report) =>
  value && (constantOf(declaredConstant(value, type, report)) ?? null);

function checkRow(
  { at, values }: WrittenRow,
  fieldNamed: (name: Text) => Field | undefined,
  report: Report,
  typeOf = ({ type }: Field) => type,
): CheckedRow {
  const checked = new Map<Field, string | null>();
  for (const { name, value } of values) {
    const field = fieldNamed(name);
    if (!field) continue;
    if (checked.has(field)) report('duplicate-definition', name, `\`${field.name}\` has two values here.`);
    checked.set(field, typed(value, typeOf(field), report));
  }
  return { at, values: checked };
}

function checkRows(rows: readonly WrittenRow[], dataset: CheckedDataset, report: Report): CheckedRow[] {
  const column = (name: Text) => listedFields([name], dataset.columns, dataset.incomplete, report)[0];
  const typeOf = ({ type, exact }: Field) => (dataset.kind === 'source' && !exact ? types.text : type);
  return rows.map((row) => checkRow(row, column, report, typeOf));
}

export function checkExamples({ name, definition, params, result }: CheckedFunction, report: Report): CheckedExample[] {
  function param(wanted: Text): Field | undefined {
    const [found] = indexOf(params).find(wanted.value);
    if (found || definition.broken) return found;
    const hint = suggest(
      wanted.value,
      params.map((each) => each.name),
    );
    report('unknown-name', wanted, `\`${name}\` has no parameter \`${wanted.value}\`.`, hint);
    return undefined;
  }
  return (definition.examples ?? []).map(({ at, given = { at, values: [] }, expect, expectFaults = [] }: Example) => ({
    at,
    given: checkRow(given, param, report).values,
    expect: expect && typed(expect.value, result.type, report),
    expectFaults,
  }));
}

function checkGiven(test: MappingTest, target: CheckedTarget, context: Context): CheckedTest['given'] {
  const { report } = context;
  const above = reachable(target.reads, ({ reads }) => reads);
  const isKnown = [target, ...above].every((each) => each.kind === 'source' || (each.from && !each.incomplete));
  const given = new Map<CheckedDataset, readonly CheckedRow[]>();
  for (const { dataset: name, rows } of test.given ?? []) {
    const dataset = datasetNamed(name, context);
    if (!dataset) continue;
    if (given.has(dataset)) report('duplicate-definition', name, `\`${dataset.name}\` is given twice.`);
    if (!above.has(dataset) && isKnown) {
      const hint = suggest(
        dataset.name,
        [...above].map((each) => each.name),
      );
      report('invalid-value', name, `\`${target.name}\` does not read \`${dataset.name}\`.`, hint);
    }
    given.set(dataset, checkRows(rows, dataset, report));
  }
  return given;
}

function checkParams({ params: written = [] }: MappingTest, { params, report }: Context): CheckedTest['params'] {
  return Object.fromEntries(
    written.flatMap(({ name, value }) => {
      const [param] = params.find(name.value);
      if (param) return [[param.name, typed(value, param.type, report) ?? '']];
      const hint = suggest(
        name.value,
        params.items.map((each) => each.name),
      );
      report('unknown-name', name, `There is no parameter \`${name.value}\`.`, hint);
      return [];
    }),
  );
}

export function checkTests(tests: readonly MappingTest[], context: Context): CheckedTest[] {
  const { report } = context;
  return [...definedOnce(tests, report, (name) => name).values()].flatMap((test): CheckedTest[] => {
    const target = datasetNamed(test.target, context);
    if (target?.kind === 'source')
      report('invalid-value', test.target, `\`${target.name}\` is a source.`, 'Test a target that reads it.');
    if (target?.kind !== 'target') return [];
    return [
      {
        name: test.name,
        target,
        given: checkGiven(test, target, context),
        params: checkParams(test, context),
        loadTime: typed(test.loadTime ?? null, types.timestamptz, report) ?? undefined,
        expect: test.expect && checkRows(test.expect, target, report),
        expectFaults: test.expectFaults ?? [],
      },
    ];
  });
}
