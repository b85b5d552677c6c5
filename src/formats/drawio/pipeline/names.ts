import { qualifiersOf } from '../../../check/directory.ts';
import type { EntityPage } from '../../../model/diagram.ts';
import { nameKey } from '../../../model/names.ts';
import { namedRulesOf, type Project } from '../../../model/project.ts';
import type { IsKnown } from './draft.ts';

/** The names that a rule could use somewhere in a project, once the entities of these pages are in it. */
export function namesKnownIn({ sources, targets, concepts = [] }: Project, pages: readonly EntityPage[] = []): IsKnown {
  const datasets = [...sources, ...targets];
  const derived = targets.flatMap(({ steps }) => steps.flatMap(namedRulesOf));
  const columns = datasets.flatMap(({ columns = [] }) => columns);
  const names = [
    ...[...columns, ...derived, ...concepts].map(({ name }) => name.value),
    ...columns.flatMap(({ label }) => label ?? []),
    ...pages.flatMap(({ entities }) =>
      entities.flatMap(({ name, attributes }) => [name, ...attributes.map((each) => each.name)]),
    ),
  ];
  const keys = new Set([...names.map(nameKey), ...datasets.flatMap(qualifiersOf)]);
  return (key) => keys.has(key);
}
