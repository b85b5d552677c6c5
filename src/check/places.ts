import type { Report } from '../model/diagnostic.ts';
import { metaSchema, type Placement } from '../model/placement.ts';
import type { Position } from '../model/position.ts';
import type { CheckedDataset, CheckedProject } from './checked.ts';

/** Where a project's tables go in one warehouse. */
export interface Site {
  readonly place: Placement;
  /** Schemas that the engine cannot tell from something else, in lower case, each with the reason. */
  readonly reservedSchemas: ReadonlyMap<string, string>;
  /** Absent where the engine takes any name. */
  readonly nameRules?: NameRules;
}

export interface NameRules {
  readonly engine: string;
  /** The longest name that is kept whole, in bytes of UTF-8. */
  readonly bytes: number;
  /** Names that no column of a table can have. */
  readonly systemColumns: ReadonlySet<string>;
  readonly refusesBackticks?: boolean;
}

const metaTables = ['run', 'run_target', 'format', 'state', 'held'];

const inWarehouse = (dataset: CheckedDataset) =>
  dataset.kind === 'target' ? dataset.load !== 'inline' : !dataset.definition.file && !dataset.sql;

/** The longest suffix of the tables that stand beside a target. */
const suffixRoom = '__recorded'.length;

const utf8 = new TextEncoder();

function checkNames(dataset: CheckedDataset, table: ReturnType<Placement>, rules: NameRules, report: Report): void {
  const { engine, bytes, systemColumns } = rules;
  const { definition } = dataset;
  function checkLength(what: string, name: string, at: Position, room = 0): void {
    const { length } = utf8.encode(name);
    if (length + room <= bytes) return;
    const suffix = room > 0 ? `, and the tables beside a target add up to ${room}` : '';
    const message = `The ${what} name \`${name}\` has ${length} bytes. ${engine} keeps only ${bytes}${suffix}.`;
    report('invalid-name', at, message, `Shorten it to ${bytes - room} bytes.`);
  }
  checkLength('schema', table.schema, definition.name);
  checkLength('table', table.name, definition.name, dataset.kind === 'target' ? suffixRoom : 0);
  if (rules.refusesBackticks && `${table.schema}${table.name}`.includes('`')) {
    const message = `${engine} takes no backtick in the name of a schema or a table.`;
    report('invalid-name', definition.name, message, 'Use letters, digits and `_`.');
  }
  // A source's column may be stored under its label.
  if (dataset.kind === 'source') return;
  const declared = new Map(definition.columns?.map(({ name }) => [name.value, name]));
  for (const { name } of dataset.columns) {
    const at = declared.get(name) ?? definition.name;
    checkLength('column', name, at);
    if (systemColumns.has(name)) {
      report('invalid-name', at, `${engine} keeps the column name \`${name}\` for itself.`, 'Rename the column.');
    }
  }
}

/** Checks that every table has a place of its own. */
export function checkPlaces(
  { sources, targets }: CheckedProject,
  { place, reservedSchemas, nameRules }: Site,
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
    if (nameRules) checkNames(dataset, { schema, name }, nameRules, report);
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
      (/__(errors|recorded|deleted|stage|file\d+|undo\d*)$/i.test(name) ||
        metaTables.some((table) => full === `${metaSchema}.${table}`))
    ) {
      report('invalid-name', at, `\`${dataset.name}\` is a name that Mapwright keeps for its own tables.`);
    }
    taken.set(full, dataset);
  }
}
