import type { Report } from '../model/diagnostic.ts';
import { metaSchema, type Placement } from '../model/placement.ts';
import type { CheckedDataset, CheckedProject } from './checked.ts';

/** Where a project's tables go in one warehouse. */
export interface Site {
  readonly place: Placement;
  /** Schemas that the engine cannot tell from something else, in lower case, each with the reason. */
  readonly reservedSchemas: ReadonlyMap<string, string>;
}

const metaTables = ['run', 'run_target', 'format'];

const inWarehouse = (dataset: CheckedDataset) =>
  dataset.kind === 'target' ? dataset.load !== 'inline' : !dataset.definition.file && !dataset.sql;

/** Checks that every table has a place of its own. */
export function checkPlaces(
  { sources, targets }: CheckedProject,
  { place, reservedSchemas }: Site,
  report: Report,
): void {
  const taken = new Map<string, CheckedDataset>();
  for (const dataset of [...sources, ...targets]) {
    const at = dataset.definition.name;
    if (!/^[^.\0]+(\.[^.\0]+){0,2}$/.test(dataset.name)) {
      report(
        'invalid-name',
        at,
        `\`${dataset.name}\` is not the name of a dataset.`,
        'Write `table`, `schema.table` or `system.schema.table`.',
      );
      continue;
    }
    if (!inWarehouse(dataset)) continue;
    const { schema, name } = place(dataset.name);
    const full = `${schema}.${name}`.toLowerCase();
    const reserved = reservedSchemas.get(schema.toLowerCase());
    const other = taken.get(full);
    const stored = dataset.kind === 'target';
    if (reserved)
      report('invalid-name', at, `The schema \`${schema}\` cannot be used: ${reserved}.`, 'Rename one of the two.');
    else if (other && stored)
      report('duplicate-definition', at, `\`${dataset.name}\` and \`${other.name}\` are the same table, ${full}.`);
    else if (
      stored &&
      (/__(errors|recorded|stage|file\d+)$/i.test(name) ||
        metaTables.some((table) => full === `${metaSchema}.${table}`))
    ) {
      report('invalid-name', at, `\`${dataset.name}\` is a name that Mapwright keeps for its own tables.`);
    }
    taken.set(full, dataset);
  }
}
