import { caseless, lastPart, nameKey, nearest } from '../../model/names.ts';
import type { Entry, Mapping, Node, Scalar } from '../yaml/node.ts';
import type { ColumnFacts } from './column-facts.ts';
import { derived, entriesOf, itemsOf, textOf, under } from './nodes.ts';
import { dataFile, type MappingRow } from './rows.ts';

export interface SourceColumn {
  readonly name: Scalar;
  readonly facts: ColumnFacts[];
  /** The type of a column that copies it. */
  copiedAs?: Scalar | undefined;
  /** A rule computes with it, so it cannot be left as text. */
  computed?: boolean;
}

/** A dataset, as far as it is declared and as far as sheets speak of it. */
export interface Dataset {
  readonly name: Scalar;
  readonly section: 'sources' | 'targets';
  readonly declared: Entry | undefined;
  readonly rows: MappingRow[];
  /** Those that sheets read, by the key of their name. */
  readonly columns: Map<string, SourceColumn>;
  /** The names of the datasets that sheets say it refers to. */
  readonly parents: string[];
  file?: Scalar;
}

export const declaredIn = ({ declared }: Dataset, key: string): Node | undefined =>
  under(entriesOf(declared?.value), key);

function collectNames(node: Node, names: Set<string>): void {
  if (node.kind === 'list') for (const item of node.items) collectNames(item, names);
  for (const { key, value } of entriesOf(node)) {
    names.add(nameKey(key.value));
    if (value.kind !== 'scalar') collectNames(value, names);
    else if (key.value === 'label' || key.value === 'as') names.add(nameKey(value.value));
  }
}

/** The datasets that sheets can mean. It answers only what reading needs: the checker has the last word on every name. */
export class Catalog {
  readonly datasets: Dataset[] = [];
  private readonly byName = new Map<string, Dataset>();
  private readonly byAlias = new Map<string, Dataset[]>();
  /** Sources that a sheet calls something other than their name: a file, or the name of a target. */
  readonly renamed = new Map<string, Dataset>();
  private readonly columnKeys = new Map<Dataset, Set<string>>();
  private readonly documents: readonly Mapping[];
  private readonly rows: readonly MappingRow[];
  private names: Set<string> | undefined;

  constructor(documents: readonly Mapping[], rows: readonly MappingRow[]) {
    this.documents = documents;
    this.rows = rows;
    for (const { entries } of documents) {
      for (const section of ['sources', 'targets'] as const)
        for (const declared of entriesOf(under(entries, section))) this.add(declared.key, section, declared);
    }
    const tables = new Set(rows.filter(({ column }) => column).map(({ table }) => table));
    const mapped = new Set([...tables].map(({ value }) => caseless(value)));
    for (const row of rows) {
      const key = caseless(row.table.value);
      const known = this.byName.get(key);
      if (known?.section === 'targets') known.rows.push(row);
      else if (mapped.has(key)) this.add(row.table, 'targets').rows.push(row);
    }
  }

  add(name: Scalar, section: Dataset['section'], declared?: Entry): Dataset {
    const dataset: Dataset = { name, section, declared, rows: [], columns: new Map(), parents: [] };
    this.datasets.push(dataset);
    this.byName.set(caseless(name.value), dataset);
    const file = textOf(declaredIn(dataset, 'file'));
    const aliases = [
      name.value,
      lastPart(name.value),
      textOf(declaredIn(dataset, 'label')),
      file,
      file?.replace(/^.*\//, ''),
    ];
    for (const alias of new Set(aliases.flatMap((each) => (each ? nameKey(each) : []))))
      if (!this.byAlias.get(alias)?.push(dataset)) this.byAlias.set(alias, [dataset]);
    return dataset;
  }

  matching(name: string, reader?: Dataset): readonly Dataset[] {
    const exact = this.byName.get(caseless(name));
    if (exact && exact !== reader) return [exact];
    return (
      this.byAlias
        .get(nameKey(name))
        ?.filter(
          (each) => each !== reader && (each.declared || each.section === 'sources' || name.includes('.') || !reader),
        ) ?? []
    );
  }

  /** What a qualifier can mean among the datasets that a target reads, which may be targets that only rows define. */
  among(name: string, reader: Dataset, isRead: (dataset: Dataset) => boolean): Dataset[] {
    const all = new Set([...this.matching(name, reader), ...this.matching(name)]);
    return [...all].filter((each) => each !== reader && isRead(each));
  }

  /** If `name` is close to that of a declared source, the dataset that it is likely a slip for. */
  near(name: string): string | undefined {
    const declared = this.datasets.filter((each) => each.declared && each.section === 'sources');
    const found = nearest(
      lastPart(name),
      declared.map((each) => lastPart(each.name.value)),
    );
    if (!found || caseless(found) === caseless(lastPart(name))) return undefined;
    const whole = this.datasets.map((each) => each.name.value).filter((each) => each !== name);
    return (name.includes('.') && nearest(name, whole)) || found;
  }

  /** A new source, for a table that nothing declares. */
  imply(table: Scalar): Dataset {
    const isFile = dataFile.test(table.value) && !table.value.includes('://');
    const stem = isFile ? table.value.replace(/^.*[\\/]/, '').replace(dataFile, '') : table.value;
    const isOdd = isFile || /[/:]/.test(stem);
    let name = isOdd
      ? stem
          .normalize()
          .replace(/^\w+:\/\//, '')
          .replace(/[^\p{L}\p{M}\p{N}]+/gu, '_')
          .replace(/^_|_$/g, '') || 'file'
      : stem;
    const same = this.byName.get(caseless(name));
    if (
      same?.section === 'sources' &&
      !same.file &&
      !declaredIn(same, 'file') &&
      !declaredIn(same, 'sql') &&
      !same.declared
    )
      return same;
    // A sheet may call the source of a table by the table's own name.
    if (same) name = `source.${lastPart(name)}`;
    while (this.byName.has(caseless(name))) name += '_2';
    const dataset = this.add(name === table.value ? table : derived(table, name), 'sources');
    if (isFile) dataset.file = derived(table, table.value.replaceAll('\\', '/'));
    if (name !== table.value) this.renamed.set(caseless(table.value), dataset);
    return dataset;
  }

  hasColumn(dataset: Dataset, name: string): boolean {
    let keys = this.columnKeys.get(dataset);
    if (!keys) {
      const declared = entriesOf(declaredIn(dataset, 'columns'));
      const labels = declared.flatMap(({ value }) => textOf(under(entriesOf(value), 'label')) ?? []);
      const mapped = dataset.rows.map(({ column }) => column?.value ?? '');
      keys = new Set([...declared.map(({ key }) => key.value), ...labels, ...mapped].map(nameKey));
      this.columnKeys.set(dataset, keys);
    }
    return keys.has(nameKey(name)) || dataset.columns.has(nameKey(name));
  }

  /** Whether anything in the project has a name with this key. */
  readonly isKnown = (key: string): boolean => {
    if (!this.names) {
      this.names = new Set();
      for (const document of this.documents) collectNames(document, this.names);
      for (const { table, column, cells, inputs } of this.rows) {
        const names = [table, column, cells.get('label'), ...inputs.flatMap((each) => [each.table, each.column])];
        for (const name of names) if (name) this.names.add(nameKey(name.value));
      }
    }
    return this.names.has(key);
  };

  /** The datasets to which references lead from one, and itself. */
  reachedFrom(start: Dataset): Set<Dataset> {
    const reached = new Set([start]);
    for (const dataset of reached) {
      const columns = [
        ...entriesOf(declaredIn(dataset, 'columns')).map(({ value }) => textOf(under(entriesOf(value), 'references'))),
        ...dataset.rows.map(({ cells }) => cells.get('references')?.value),
        ...dataset.parents,
      ];
      const parents = [
        ...columns.map((column) => column?.replace(/\.[^.]*$/, '')),
        ...itemsOf(declaredIn(dataset, 'references')).map((item) => textOf(under(entriesOf(item), 'to'))),
      ];
      for (const name of parents) for (const parent of name ? this.matching(name) : []) reached.add(parent);
    }
    return reached;
  }
}
