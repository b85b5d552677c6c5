import { posix } from 'node:path';
import { weaklyMemoized } from '../model/memoized.ts';
import { nameKey } from '../model/names.ts';
import type { Column, Source } from '../model/project.ts';
import { type Expr, type Field, operandsOf } from '../rule/expr.ts';
import type { CheckedDataset } from './checked.ts';
import { type Dataset, type Directory, isTarget } from './directory.ts';

type Levels = Field['pii'];

export const anyLevels = (all: readonly Levels[]): Levels => {
  const levels = new Set(all.flatMap((each) => each ?? []));
  return levels.size > 0 ? [...levels] : undefined;
};

/** The levels of the personal values that a rule's value is made from. A count, or a place in an order, holds none. */
export function levelsOf(rule: Expr): Levels {
  if (rule.kind === 'field') return rule.field.pii;
  if (rule.kind === 'gather') return rule.builtin.name === 'count' ? undefined : anyLevels(rule.args.map(levelsOf));
  let levels: Levels;
  for (const operand of operandsOf(rule)) {
    const more = levelsOf(operand);
    if (more) levels = anyLevels([levels, more]);
  }
  return levels;
}

export function declaredLevels({ pii }: Column, inherited: Levels): Levels {
  if (!pii) return inherited;
  return /^(?:none|no|false)$/i.test(pii.value) ? undefined : [pii.value];
}

/**
 * Those of `inputs` that a column of a `sql` source may be made from. Its SQL is not read, so they are the inputs of
 * its name, and all that the SQL names in any other way.
 */
export function inputsThroughSql({ sql, columns }: Source, inputs: readonly Field[]): (name: string) => Field[] {
  const written = Object.values(sql ?? {})
    .map(({ value }) => value.toLowerCase())
    .join('\n');
  const mentions = ({ name }: Field) => written.split(name.toLowerCase()).length - 1;
  const passed = (field: Field) => columns.some(({ name }) => nameKey(name.value) === nameKey(field.name));
  // Beside a star, even the first mention is more than passing the column on.
  const hasStar = /(?:select|distinct|all|[,.])\s*\*/.test(written);
  const mixed = inputs.filter((field) => mentions(field) > (passed(field) && !hasStar ? 1 : 0));
  return (name) => [...inputs.filter((field) => nameKey(field.name) === nameKey(name)), ...mixed];
}

/** What a column of a `sql` source inherits. */
export function levelsThroughSql(source: Source, reads: readonly CheckedDataset[]): (column: Column) => Levels {
  const behind = inputsThroughSql(
    source,
    reads.flatMap((dataset) => dataset.columns.filter(({ pii }) => pii)),
  );
  return ({ name }) => anyLevels(behind(name.value).map(({ pii }) => pii));
}

const pathOf = (dataset: Dataset) =>
  !isTarget(dataset) && dataset.file ? posix.normalize(dataset.file.path.value) : undefined;

const personalPaths = weaklyMemoized(
  ({ datasets }: Directory) =>
    new Set(datasets.filter(({ columns }) => columns?.some((each) => declaredLevels(each, undefined))).map(pathOf)),
);

/** Whether any source of the same file has a personal column, which a whole line would show. */
export const hasPersonalFile = (source: Source, directory: Directory): boolean =>
  source.file !== undefined && personalPaths(directory).has(pathOf(source));
