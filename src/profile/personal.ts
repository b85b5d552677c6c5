import { posix } from 'node:path';
import type { CheckedProject, CheckedSource, CheckedTarget } from '../check/checked.ts';
import { isFile } from '../check/inputs.ts';
import { originsOf } from '../check/origins.ts';
import { declaredLevels } from '../check/personal.ts';
import { present } from '../model/errors.ts';
import { groupBy } from '../model/group-by.ts';
import { nameKey } from '../model/names.ts';
import type { Field } from '../rule/expr.ts';

type Levels = Map<Field, string>;
type Mark = readonly [Field, string | undefined];

/** The keys of the headers that a column may be read from. */
export const headerKeys = ({ name, label }: Pick<Field, 'name' | 'label'>): string[] =>
  (label ? [name, label] : [name]).map(nameKey);

/** Finds the level of a column by its header, among other columns that hold the same data. */
export function levelByHeader(others: readonly Field[], levels: Levels): (field: Field) => string | undefined {
  const personal = others.filter((field) => levels.has(field));
  const byKey = new Map(personal.flatMap((field) => headerKeys(field).map((key) => [key, levels.get(field)])));
  return (field) =>
    headerKeys(field)
      .map((key) => byKey.get(key))
      .find(Boolean);
}

/** What a target marks or masks was personal where it came from, too. */
function* behindTarget(target: CheckedTarget, levels: Levels): Generator<Mark> {
  const declared = new Map(target.definition.columns?.map((column) => [nameKey(column.name.value), column]));
  for (const { field } of target.outputs) {
    const { pii, mask = 'keep' } = declared.get(nameKey(field.name)) ?? {};
    const marked = pii && declaredLevels({ name: pii, pii }, undefined)?.[0];
    const level = marked ?? (mask === 'keep' ? levels.get(field) : 'personal');
    if (level) for (const origin of originsOf(target, field, 'any')) yield [origin, level];
  }
}

/** A level passes into a `sql` source as a declared one would, and from a marked column back to an input of its name. */
function* aroundQuery(source: CheckedSource, levels: Levels, marked: ReadonlySet<Field>): Generator<Mark> {
  const inputs = source.reads.flatMap((dataset) => dataset.columns);
  const inherited = inputs.map((input) => levels.get(input) ?? input.pii?.[0]).find(Boolean);
  for (const [place, column] of source.definition.columns.entries()) {
    const field = present(source.columns[place]);
    if (!column.pii) yield [field, inherited];
    // What it only inherited says nothing of its other inputs.
    if (inherited && !column.pii && !marked.has(field)) continue;
    for (const input of inputs) if (nameKey(input.name) === nameKey(field.name)) yield [input, levels.get(field)];
  }
}

function* acrossFile(readers: readonly CheckedSource[], levels: Levels): Generator<Mark> {
  const fields = readers.flatMap(({ columns }) => columns);
  const levelOf = levelByHeader(fields, levels);
  for (const field of fields) yield [field, levelOf(field)];
}

/** The level of each personal column of a source, wherever the project says that its values are personal. */
export function personalFields({ sources, targets }: Pick<CheckedProject, 'sources' | 'targets'>): Levels {
  const levels: Levels = new Map();
  const add = (marks: Iterable<Mark>) => {
    for (const [field, level] of marks) if (level && !levels.has(field)) levels.set(field, level);
  };
  add(sources.flatMap(({ columns }) => columns.map((field): Mark => [field, field.pii?.[0]])));
  const byFile = groupBy(sources.filter(isFile), ({ definition }) =>
    posix.normalize(present(definition.file).path.value),
  );
  let known: number;
  do {
    known = levels.size;
    const marked = new Set<Field>();
    for (const target of targets.toReversed()) {
      const marks = [...behindTarget(target, levels)];
      add(marks);
      for (const [field] of marks) marked.add(field);
    }
    for (const source of sources) if (source.sql) add(aroundQuery(source, levels, marked));
    for (const readers of byFile.values()) if (readers.length > 1) add(acrossFile(readers, levels));
  } while (levels.size > known);
  return levels;
}
