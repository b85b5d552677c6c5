import type { CheckedProject } from '../../check/checked.ts';
import { MapwrightError } from '../../model/errors.ts';

/** For a command that writes the SQL of every target. */
export function refuseTodos({ targets }: CheckedProject): void {
  const todos = targets.flatMap(({ name, todo }) => (todo.length > 0 ? `${name} (${todo.join(', ')})` : []));
  if (todos.length > 0)
    throw new MapwrightError(`A rule is still a todo in ${todos.join(', ')}.`, 'Write it as a rule.');
}
