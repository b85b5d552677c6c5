import { present } from '../model/errors.ts';
import { type Position, type Text, within } from '../model/position.ts';
import type { Column } from '../model/project.ts';
import { builtinNamed } from '../rule/builtins/index.ts';
import { checkCall } from '../rule/check-call.ts';
import { constant, constantOf, type Expr, type Field, invalid, read } from '../rule/expr.ts';
import type { CheckedDataset, Relationship } from './checked.ts';
import type { Context } from './context.ts';
import { listedFields } from './declarations.ts';
import type { Dataset, Directory } from './directory.ts';
import { indexOf } from './name-index.ts';

function slice(text: Text, start: number, end: number): Text {
  return { ...within(text, start, end), value: text.value.slice(start, end) };
}

/** The relationships that a dataset declares, on its columns and on itself. */
export function declaredRelationships(
  dataset: Dataset,
  declared: readonly (readonly [Column, Field])[],
  columns: readonly Field[],
  incomplete: boolean,
  { directory, report }: Context,
): Relationship[] {
  const relationships: Relationship[] = [];
  for (const [{ references, onError }, field] of declared) {
    if (!references) continue;
    const dot = references.value.lastIndexOf('.');
    if (
      dot < 0 ||
      (directory.matching(references.value).length > 0 &&
        directory.matching(references.value.slice(0, dot)).length === 0)
    ) {
      report(
        'invalid-value',
        references,
        '`references` names a dataset and its column.',
        `Write \`${references.value}.COLUMN\`.`,
      );
      continue;
    }
    const parent = directory.find(slice(references, 0, dot));
    const parentColumn = slice(references, dot + 1, references.value.length);
    if (parent) relationships.push({ at: references, fields: [field], parent, parentColumn, onError });
  }
  for (const reference of dataset.references ?? []) {
    const fields = listedFields(reference.columns, columns, incomplete, report);
    const parent = directory.find(reference.to);
    if (parent && fields.length > 0)
      relationships.push({ at: reference.to, fields, parent, parentColumn: undefined, onError: undefined });
  }
  return relationships;
}

/** A key in the order of the columns that meet it, if each of those has the name of one of its own. Otherwise as it is. */
export function pairedWith(fields: readonly Field[], key: readonly Field[]): readonly Field[] {
  const namesakes = new Set(fields.flatMap(({ name }) => indexOf(key).find(name).slice(0, 1)));
  return namesakes.size === key.length ? [...namesakes] : key;
}

/** The columns of the parent that a relationship points at. Empty, after a report, if they cannot be told. */
export function parentFields(
  { at, fields, parentColumn }: Relationship,
  parent: Pick<CheckedDataset, 'name' | 'columns' | 'key' | 'incomplete'>,
  { report }: Context,
): readonly Field[] {
  if (parentColumn) return listedFields([parentColumn], parent.columns, parent.incomplete, report);
  if (parent.key.length === fields.length) return pairedWith(fields, parent.key);
  const key = parent.key.length > 0 ? `its key is ${parent.key.map(({ name }) => name).join(', ')}` : 'it has no key';
  if (!parent.incomplete)
    report('invalid-value', at, `These columns do not match the key of \`${parent.name}\`: ${key}.`);
  return [];
}

/** The condition that two lists of columns are equal. */
export function equality(left: readonly Field[], right: readonly Field[], at: Position, context: Context): Expr {
  return equalTo(left, right.map(read), at, context);
}

/** The condition that a relationship points at its parent's unknown member, if it can. */
export function toMember(relationship: Relationship, parent: CheckedDataset, context: Context): Expr | undefined {
  if (parent.kind === 'source' || !parent.unknownMember) return undefined;
  // The join's own condition reports the mistakes.
  const quiet = { ...context, report: () => undefined };
  const values = parentFields(relationship, parent, quiet).flatMap((field) => {
    const value = constantOf(parent.unknownMember?.get(field));
    return value === undefined ? [] : { ...constant(value, field.type), traits: field.traits };
  });
  const test = equalTo(relationship.fields, values, relationship.at, quiet);
  return test === invalid ? undefined : test;
}

function equalTo(left: readonly Field[], right: readonly Expr[], at: Position, { report }: Context): Expr {
  if (left.length !== right.length) return invalid;
  const call = (name: string, args: readonly Expr[]) =>
    checkCall(present(builtinNamed(name)), args, {
      zone: undefined,
      refuse(code, message) {
        report(code, at, `The two ends of this reference do not agree. ${message}`, 'Declare them with one type.');
        return invalid;
      },
    });
  const tests = left.map((field, index) => call('=', [read(field), present(right[index])]));
  return tests.length === 1 ? present(tests[0]) : call('and', tests);
}

function parentsOf(dataset: Dataset, directory: Directory): Dataset[] {
  const names = [
    ...(dataset.columns ?? []).flatMap(({ references }) =>
      references ? [references.value.replace(/\.[^.]*$/, '')] : [],
    ),
    ...(dataset.references ?? []).map(({ to }) => to.value),
  ];
  return names.flatMap((name) => directory.matching(name).slice(0, 1));
}

export interface Path {
  readonly first: Relationship;
  /** The datasets on the way, ending with the one that was looked for. */
  readonly through: readonly Dataset[];
}

/** The first two chains of references that lead to a wanted dataset without passing one that is in the row. */
export function findPaths(
  starts: readonly Relationship[],
  wanted: ReadonlySet<Dataset>,
  inRow: ReadonlySet<Dataset>,
  directory: Directory,
): Path[] {
  const paths: Path[] = [];
  const deadEnds = new Set<Dataset>();
  function walk(first: Relationship, before: readonly Dataset[], dataset: Dataset): void {
    if (paths.length >= 2 || deadEnds.has(dataset) || before.includes(dataset)) return;
    const through = [...before, dataset];
    const found = paths.length;
    if (wanted.has(dataset)) paths.push({ first, through });
    else if (!inRow.has(dataset)) for (const parent of parentsOf(dataset, directory)) walk(first, through, parent);
    if (paths.length === found) deadEnds.add(dataset);
  }
  for (const first of starts) {
    deadEnds.clear();
    walk(first, [], first.parent);
  }
  return paths;
}
