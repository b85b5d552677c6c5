import { posix } from 'node:path';
import { weaklyMemoized } from '../model/memoized.ts';
import type { Column, Source } from '../model/project.ts';
import { type Expr, type Field, operandsOf } from '../rule/expr.ts';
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

const pathOf = (dataset: Dataset) =>
  !isTarget(dataset) && dataset.file ? posix.normalize(dataset.file.path.value) : undefined;

const personalPaths = weaklyMemoized(
  ({ datasets }: Directory) =>
    new Set(datasets.filter(({ columns }) => columns?.some((each) => declaredLevels(each, undefined))).map(pathOf)),
);

/** Whether any source of the same file has a personal column, which a whole line would show. */
export const hasPersonalFile = (source: Source, directory: Directory): boolean =>
  source.file !== undefined && personalPaths(directory).has(pathOf(source));
