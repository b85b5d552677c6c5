import type { ObjectKind, Statement } from '../../sql/tree.ts';
import { mark } from '../ownership.ts';
import type { Destination } from './strategy.ts';

/** Marks a target as ours, and gives it and its columns their descriptions. */
export function describe(object: ObjectKind, { target, table }: Destination, role: string): Statement[] {
  const columns = target.columns.flatMap(({ name, description }): Statement[] =>
    description ? [{ kind: 'comment', object, table, column: name, text: description }] : [],
  );
  return [mark(object, table, role, target.definition.description), ...columns];
}
