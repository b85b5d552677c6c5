import { dump } from 'js-yaml';
import type { CheckedDataset, CheckedProject } from '../../check/checked.ts';
import { storedFields, uniqueBesideKey } from '../../check/inputs.ts';
import { isClusterPath } from '../../model/cluster-path.ts';
import { firstFree, nameKey } from '../../model/names.ts';
import type { Placement } from '../../model/placement.ts';
import type { Field } from '../../rule/expr.ts';
import { some } from '../definitions.ts';
import { contractSuffix, custom, javaFormat } from './terms.ts';
import { customProperties, type Json, ownRule, type Promised, propertyOf } from './write-property.ts';

/** Where the tables are. */
export interface Premises {
  readonly environment: string;
  readonly place: Placement;
  /** The path of a DuckDB file, as the project spells it. A server's address is a secret, and is never written. */
  readonly database: string | undefined;
}

export interface Contracts {
  readonly files: ReadonlyMap<string, string>;
  readonly notes: readonly string[];
}

/** Names in the few characters that a reference may hold. Different names stay different, in any letter case. */
function stableIds<T extends { readonly name: string }>(named: readonly T[], foreign = /[^\w-]/g): Map<T, string> {
  const taken = new Set<string>();
  return new Map(
    named.map((each) => {
      const stem = each.name.replace(foreign, '_').slice(0, 200);
      const id = firstFree(stem, (name) => taken.has(name.toLowerCase()));
      taken.add(id.toLowerCase());
      return [each, id];
    }),
  );
}

/** A business key repeats in a table of versions, so the start of each version belongs to its primary key. */
function primaryKey({ key, timeline }: CheckedDataset): readonly Field[] {
  const starts = [timeline?.valid.from, timeline?.recorded?.from].flatMap((field) => field ?? []);
  return key.length > 0 ? [...new Set([...key, ...starts])] : [];
}

/** The lists that never repeat in the whole table, apart from its key. */
const uniqueLists = (dataset: CheckedDataset) => (dataset.timeline ? [] : uniqueBesideKey(dataset));

const warns = (dataset: CheckedDataset) =>
  dataset.kind === 'target' && (dataset.onError ?? dataset.projectOnError) === 'warn';

function promised(dataset: CheckedDataset, field: Field): Promised {
  const source = dataset.kind === 'source' ? dataset.contract.find((each) => each.field === field) : undefined;
  const output =
    dataset.kind === 'target'
      ? dataset.outputs.find((each) => (each.masked?.field ?? each.field) === field)
      : undefined;
  const mask = output?.masked?.mask ?? 'keep';
  const keyPosition = primaryKey(dataset).indexOf(field) + 1;
  // The unknown member and placeholders are stored without being judged.
  const hasStandIns = dataset.kind === 'target' && (dataset.unknownMember !== undefined || dataset.inferredInto);
  return {
    field,
    checked: output?.field ?? field,
    keyPosition,
    required: !hasStandIns && (keyPosition > 0 || (mask !== 'null' && (source ?? output)?.required === true)),
    unique: uniqueLists(dataset).some((list) => list.length === 1 && list[0] === field) && /keep|hash/.test(mask),
    // Checks see the clear value, and their constants could give it away.
    constraints: mask === 'keep' ? (source ?? output) : undefined,
    spelling: source?.spelling,
    warns: warns(dataset) || hasStandIns,
  };
}

function serverOf(dataset: CheckedDataset, { environment, place, database }: Premises): Json | undefined {
  const { file, sql } = dataset.kind === 'source' ? dataset.definition : {};
  if (sql) return undefined;
  if (file) {
    const path = file.path.value;
    const type = isClusterPath(path) ? 'custom' : 'local';
    const format = /\.(\w+)(?:\.gz|\.zst)?$/.exec(path)?.[1]?.toLowerCase() ?? 'csv';
    return { server: 'files', type, path, format: /^(?:jsonl|ndjson)$/.test(format) ? 'json' : format };
  }
  return { server: environment, type: database ? 'duckdb' : 'custom', database, schema: place(dataset.name).schema };
}

function physicalType(dataset: CheckedDataset): string {
  if (dataset.kind === 'target') return dataset.load === 'view' ? 'view' : 'table';
  return dataset.definition.file ? 'file' : dataset.sql ? 'query' : 'table';
}

/** What a reader needs in order to read the dataset rightly, and a contract cannot say. */
function unsaid(dataset: CheckedDataset): string[] {
  const lost = dataset.timeline ? ['which columns bound its versions'] : [];
  if (dataset.timeline && dataset.definition.unique?.length) lost.push('`unique`, which holds for one moment only');
  if (dataset.kind === 'target') return lost;
  const { definition, contract } = dataset;
  for (const key of ['sql', 'nulls', 'decimal', 'thousands', 'pit'] as const)
    if (definition[key]) lost.push(`\`${key}\``);
  for (const key of ['encoding', 'separator', 'sheet', 'trim'] as const)
    if (definition.file?.[key] !== undefined) lost.push(`\`${key}\``);
  if (definition.file?.mayLack) lost.push('`may_lack`');
  for (const { field, spelling, default: given } of contract) {
    if (given) lost.push(`the default of ${field.name}`);
    if (spelling.format && !javaFormat(spelling.format.written)) lost.push(`the format of ${field.name}`);
  }
  return lost;
}

/** One contract for each source and stored target, since each has an owner and a version of its own. */
export function contractsOf(project: CheckedProject, premises: Premises): Contracts {
  const all = [...project.sources, ...project.targets];
  const datasets = all.filter((dataset) => dataset.kind === 'source' || dataset.load !== 'inline');
  const notes = all.flatMap((each) =>
    datasets.includes(each) ? [] : `${each.name} is inline, so it has no contract.`,
  );
  const stems = stableIds(datasets, /^\.|[^\w.-]/g);
  const ids = new Map(datasets.map((dataset) => [dataset, stableIds(storedFields(dataset))]));
  const byDefinition = new Map<unknown, CheckedDataset>(datasets.map((dataset) => [dataset.definition, dataset]));
  const objectId = ({ name }: CheckedDataset) => name.replace(/[^\w-]/g, '_');

  function relationshipsOf(dataset: CheckedDataset): Json[] {
    const pointers = (owner: CheckedDataset, fields: readonly Field[]) => {
      const file = owner === dataset ? '' : `${stems.get(owner)}${contractSuffix}#/`;
      const paths = fields.map((field) => `${file}schema/${objectId(owner)}/properties/${ids.get(owner)?.get(field)}`);
      return paths.length === 1 ? paths[0] : paths;
    };
    return dataset.relationships.flatMap(({ fields, parent: definition, parentColumn }) => {
      const parent = byDefinition.get(definition);
      const own = storedFields(dataset);
      const wanted = nameKey(parentColumn?.value ?? '');
      const isWanted = ({ name, label }: Field) => nameKey(name) === wanted || nameKey(label ?? name) === wanted;
      const columns = parent ? storedFields(parent) : [];
      const column = columns.find(({ name }) => name === parentColumn?.value) ?? columns.find(isWanted);
      const to = parentColumn ? (column ? [column] : []) : (parent?.key ?? []);
      const from = fields.flatMap(({ name }) => own.find((field) => field.name === name) ?? []);
      if (parent && from.length > 0 && from.length === to.length)
        return { type: 'foreignKey', from: pointers(dataset, from), to: pointers(parent, to) };
      notes.push(
        `${dataset.name}: the reference to ${definition.name.value} leads to no stored column, and is left out.`,
      );
      return [];
    });
  }

  function contractOf(dataset: CheckedDataset): Json {
    const { name, definition } = dataset;
    const version = dataset.kind === 'source' ? dataset.definition.contract?.version : undefined;
    const isAgreed = dataset.kind === 'source' ? version : dataset.definition.approvedBy;
    const server = serverOf(dataset, premises);
    const repeats = uniqueLists(dataset).filter((list) => list.length > 1);
    const lost = unsaid(dataset);
    if (lost.length > 0) notes.push(`${name}: its contract does not say ${lost.join(', ')}.`);
    const object = {
      id: objectId(dataset),
      name: premises.place(name).name,
      physicalType: physicalType(dataset),
      businessName: definition.label,
      description: definition.description,
      properties: storedFields(dataset).map((field) => ({
        id: ids.get(dataset)?.get(field),
        ...propertyOf(promised(dataset, field)),
      })),
      relationships: some(relationshipsOf(dataset)),
      quality: some([
        ...repeats.map((list) => ({
          type: 'library',
          metric: 'duplicateValues',
          arguments: { properties: list.map((field) => field.name) },
          mustBe: 0,
        })),
        ...[...dataset.rowChecks, ...dataset.loadChecks].map((check) => ({
          name: check.name,
          ...ownRule(
            check,
            check.onError ? check.onError === 'warn' : warns(dataset) && dataset.rowChecks.includes(check),
          ),
        })),
      ]),
      customProperties: customProperties({ [custom.dataset]: name }),
    };
    return {
      apiVersion: 'v3.1.0',
      kind: 'DataContract',
      id: `${project.name}:${name}`,
      name,
      version: version ?? '0.0.0',
      status: isAgreed ? 'active' : 'draft',
      team: definition.owner === undefined ? undefined : { name: definition.owner },
      servers: server && [server],
      schema: [object],
    };
  }

  const text = (dataset: CheckedDataset) => dump(JSON.parse(JSON.stringify(contractOf(dataset))), { lineWidth: -1 });
  return { files: new Map(datasets.map((each) => [`${stems.get(each)}${contractSuffix}`, text(each)])), notes };
}
