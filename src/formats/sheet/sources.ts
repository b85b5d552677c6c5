import { caseless, lastPart, nameKey } from '../../model/names.ts';
import { placeOf } from '../../model/position.ts';
import { parseType } from '../../model/type-spelling.ts';
import { broken, type Entry, type Scalar } from '../yaml/node.ts';
import { type Catalog, type Dataset, declaredIn, type SourceColumn } from './catalog.ts';
import { columnFacts, kindOf } from './column-facts.ts';
import { derived, entriesOf, entry, listOf, mapOf, textOf, under } from './nodes.ts';
import type { Reading } from './reading.ts';
import type { Input, MappingRow } from './rows.ts';

/** An input with the dataset that its table means. */
export interface Bound extends Input {
  readonly dataset: Dataset | undefined;
}

/** Whether sheets are all that says which columns a source has. */
export const isOpen = (dataset: Dataset): boolean => dataset.section === 'sources' && !declaredIn(dataset, 'columns');

export function sourceColumn(dataset: Dataset, name: Scalar): SourceColumn {
  const column = dataset.columns.get(nameKey(name.value)) ?? { name, facts: [] };
  dataset.columns.set(nameKey(name.value), column);
  return column;
}

/** A source is never a target of its own row, even if it has the same name. */
function laterInRow(table: Scalar, { cells }: MappingRow, catalog: Catalog): Dataset | undefined {
  const isInRow = (other: MappingRow) => other.cells.row === cells.row && other.cells.grid === cells.grid;
  return catalog
    .matching(table.value)
    .find((each) => caseless(each.name.value) === caseless(table.value) && each.rows.some(isInRow));
}

function datasetFor(
  { table, column, cells, staged }: Input,
  row: MappingRow,
  target: Dataset,
  catalog: Catalog,
): Dataset | undefined {
  if (!table || (!row.column && !column && !row.cells.get('filter') && !row.cells.get('join'))) return undefined;
  const renamed = staged ? undefined : catalog.renamed.get(caseless(table.value));
  const found = renamed
    ? [renamed]
    : catalog.matching(table.value, (!staged && laterInRow(table, row, catalog)) || target);
  if (found.length === 1) return found[0];
  if (row.cells.literal && (found.length > 0 || declaredIn(target, 'from'))) return undefined;
  if (found.length > 1) {
    const hint = `Write one of ${found.map(({ name }) => name.value).join(', ')}.`;
    return row.cells.refuse(table, `\`${table.value}\` could be more than one dataset.`, hint, 'ambiguous-name');
  }
  const near = cells?.get('type') ? undefined : catalog.near(table.value);
  if (!near) return catalog.imply(table);
  if (row.cells.literal) return undefined;
  const hint = `Did you mean \`${near}\`? If it is another source, give the Source Type of its columns.`;
  return row.cells.refuse(table, `There is no dataset \`${table.value}\`.`, hint, 'unknown-name');
}

/** Finds the dataset of each input of a target, and notes what the source band says of its columns. */
export function bindInputs(target: Dataset, catalog: Catalog, { note }: Reading): Bound[][] {
  const known = new Map<string, Dataset | undefined>();
  const find = (input: Input, row: MappingRow) => {
    const name = input.staged ? `${input.table?.value}\n` : (input.table?.value ?? '');
    if (!known.get(name)) known.set(name, datasetFor(input, row, target, catalog));
    return known.get(name);
  };
  const from = declaredIn(target, 'from');
  let unnamed = from?.kind === 'scalar' ? catalog.matching(from.value, target)[0] : undefined;
  if (note && !from && !target.rows.some(({ inputs }) => inputs.some(({ table }) => table))) {
    unnamed = catalog.imply(derived(target.name, `source.${lastPart(target.name.value)}`));
    const message = `No source table is named for \`${target.name.value}\`. It reads \`${unnamed.name.value}\`: rename that.`;
    note('todo', target.name, message);
    known.set('', unnamed);
  }
  return target.rows.map((row) => {
    // Such a row's sources only help to find `from`.
    if (
      from &&
      row.cells.literal &&
      !row.cells.get('filter') &&
      !row.cells.get('join') &&
      !row.inputs[0]?.cells?.band.describes
    )
      return [];
    const inputs = row.inputs.length === 0 && known.get('') ? [{ table: undefined, column: undefined }] : row.inputs;
    return inputs.map((input: Input) => {
      const dataset = input.table ? find(input, row) : unnamed;
      if (dataset?.section === 'sources' && input.column) describe(dataset, input.column, input, row);
      return { table: input.table, column: input.column, cells: input.cells, dataset };
    });
  });
}

function describe(dataset: Dataset, name: Scalar, { cells }: Input, row: MappingRow): void {
  const said = cells?.band.describes ? columnFacts(cells) : undefined;
  // What is said of several columns in one cell holds for each, but a name does not, and a list of types is no type.
  const isShared = row.inputs.filter((each) => each.cells === cells).length > 1;
  const holds = ({ key }: Entry) => key.value !== 'label' && (key.value !== 'type' || kindOf(said?.type) !== undefined);
  const facts = said && isShared ? { ...said, entries: said.entries.filter(holds) } : said;
  const saysSomething = facts && (facts.entries.length > 0 || facts.key || facts.unique);
  if (!saysSomething && (!isOpen(dataset) || (!row.column && !row.cells.get('filter')))) return;
  const column = sourceColumn(dataset, name);
  if (!facts) return;
  column.facts.push(facts);
  const parent = textOf(under(facts.entries, 'references'));
  if (parent) dataset.parents.push(parent);
}

const isSame = (one: string, other: string, key: string) =>
  key === 'type' ? JSON.stringify(parseType(one)) === JSON.stringify(parseType(other)) : one === other;

function columnEntries({ name, facts }: SourceColumn, { report }: Reading): Entry[] {
  const entries: Entry[] = [];
  for (const next of facts.flatMap((each) => each.entries)) {
    const first = under(entries, next.key.value);
    const [one, other] = [textOf(first), textOf(next.value)];
    if (!first) entries.push(next);
    else if (one && other && !isSame(one, other, next.key.value) && !/^(?:description|label)$/.test(next.key.value)) {
      const message = `The source column \`${name.value}\` has \`${other}\` here, and \`${one}\` at ${placeOf(first)}.`;
      report('duplicate-definition', next.value, message, 'Make the two agree.');
    }
  }
  return entries;
}

/** Text holds any value, and leaves a conversion with its faults to the target's column. */
function assumedType({ name, copiedAs, computed }: SourceColumn): Scalar {
  return derived(
    name,
    computed && copiedAs && kindOf(copiedAs) && kindOf(copiedAs) !== 'text' ? copiedAs.value : 'text',
  );
}

export function sourceKey({ columns }: Dataset): Scalar[] {
  const keyed = [...columns.values()].flatMap(({ name, facts }) => {
    const key = facts.find((each) => each.key)?.key;
    return key ? [{ name, place: key.place }] : [];
  });
  return keyed.sort((a, b) => a.place - b.place).map(({ name }) => name);
}

/** The keys of a source: those that are declared, and those that sheets add. */
export function sourceEntries(dataset: Dataset, catalog: Catalog, reading: Reading): Entry[] {
  const columns = [...entriesOf(declaredIn(dataset, 'columns'))];

  for (const [key, column] of dataset.columns) {
    const implied = columnEntries(column, reading);
    const index = columns.findIndex(({ key: name, value }) =>
      [name.value, textOf(under(entriesOf(value), 'label')) ?? ''].some((each) => nameKey(each) === key),
    );
    const { key: name = column.name, value } = columns[index] ?? {};
    const own = value?.kind === 'scalar' ? [entry('type', value)] : entriesOf(value);
    const added = implied.filter((each) => !under(own, each.key.value));
    if (value && added.length > 0) columns[index] = { key: name, value: mapOf(value, [...own, ...added]) };
    if (value || (!under(added, 'type') && !isOpen(dataset))) continue;
    const type = under(added, 'type') ? [] : [entry('type', assumedType(column))];
    if (type.length > 0) reading.assumed?.types.push(name);
    columns.push({ key: name, value: mapOf(name, [...type, ...added]) });
  }
  if (columns.length === 0 && !declaredIn(dataset, 'columns')) {
    const hint = 'Name those that are read under Source Column.';
    reading.report('missing-key', dataset.name, `The sheet names no column of \`${dataset.name.value}\`.`, hint);
    return [...entriesOf(dataset.declared?.value), entry('columns', broken(dataset.name))];
  }
  const has = (name: Scalar) => catalog.hasColumn(dataset, name.value);
  const key = sourceKey(dataset).filter(has);
  const unique = [...dataset.columns.values()].filter(
    ({ name, facts }) => facts.some((each) => each.unique) && !key.includes(name),
  );
  const declared = entriesOf(dataset.declared?.value);
  const implied = [
    ...(dataset.file && !under(declared, 'sql') ? [entry('file', dataset.file)] : []),
    ...(key[0] ? [entry('key', listOf(key[0], key))] : []),
    ...(unique[0]
      ? [
          entry(
            'unique',
            listOf(
              unique[0].name,
              unique.map(({ name }) => listOf(name, [name])),
            ),
          ),
        ]
      : []),
  ];
  return [
    ...declared.filter((each) => each.key.value !== 'columns' || columns.length === 0),
    ...implied.filter((each) => !under(declared, each.key.value)),
    ...(columns.length > 0 ? [entry('columns', mapOf(dataset.name, columns))] : []),
  ];
}
