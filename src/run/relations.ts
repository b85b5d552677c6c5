import type { CheckedDataset, CheckedSource, CheckedTarget } from '../check/checked.ts';
import { inputsOf, isFile, isStored } from '../check/inputs.ts';
import { indexOf } from '../check/name-index.ts';
import { readsRowNumbers } from '../check/rules.ts';
import type { FileRequest, Session, Warehouse } from '../engine/warehouse.ts';
import { MapwrightError, present } from '../model/errors.ts';
import type { Catalog, Relation, StoredColumn, TableName } from '../model/stored.ts';
import { typeName } from '../model/type.ts';
import { probeQuery } from '../plan/model-query.ts';
import type { Setting } from '../plan/setting.ts';
import { readConstant } from '../rule/constants.ts';
import { table as from, select } from '../sql/build.ts';
import type { Printer } from '../sql/print.ts';

/** Matches a dataset's columns to those that are stored, by name or label. */
export function relationOver(dataset: CheckedDataset, table: TableName, stored: readonly StoredColumn[]): Relation {
  const index = indexOf(stored);
  const candidates = (name: string, label?: string) =>
    index.find(name).length > 0 || !label ? index.find(name) : index.find(label);
  const columns = new Map<string, StoredColumn>();
  for (const { name, label } of dataset.columns) {
    const [found, another] = candidates(name, label);
    if (found && !another) columns.set(name, found);
  }
  const listed = (list: readonly StoredColumn[]) => list.map(({ name }) => name).join(', ');
  return {
    table,
    columns,
    whereMissing: (name) =>
      index.find(name).length > 1 ? `It could be any of ${listed(index.find(name))}.` : `It has ${listed(stored)}.`,
  };
}

export function fileRequest(
  root: string,
  { name, definition, contract }: CheckedSource,
  numbered: boolean,
): FileRequest {
  const { file, decimal, nulls } = definition;
  const columns = contract.map(({ field: { name, label, type }, spelling }) => {
    const standard =
      !spelling.format &&
      !nulls?.some((word) => readConstant(word, type)) &&
      (!decimal || decimal.value === '.' || !['decimal', 'double'].includes(type.kind));
    return { name, label, standard: standard && type.kind !== 'text' ? type : undefined };
  });
  return { root, source: name, settings: present(file), columns, decimal: decimal?.value ?? '.', numbered };
}

/** Finds where the datasets that a run reads are, and in what types. */
export class Relations {
  private readonly root: string;
  private readonly warehouse: Warehouse;
  private readonly catalog: Catalog;
  private readonly printer: Printer;
  private readonly written = new Map<CheckedDataset, TableName>();
  private readonly files = new Map<Session | undefined, Map<string, Promise<Relation>>>();
  private readonly substitutes = new Map<CheckedDataset, Relation>();
  private readonly irregular = new Set<CheckedSource>();

  constructor(root: string, warehouse: Warehouse, catalog: Catalog, printer: Printer) {
    this.root = root;
    this.warehouse = warehouse;
    this.catalog = catalog;
    this.printer = printer;
  }

  /** Notes that a target now stands in a table, with the columns that the model gives it. */
  wrote(target: CheckedTarget, table: TableName): void {
    this.written.set(target, table);
  }

  isWritten(target: CheckedTarget): boolean {
    return this.written.has(target);
  }

  /** From now on, this is read in the place of the dataset. */
  substitute(dataset: CheckedDataset, relation: Relation): void {
    this.substitutes.set(dataset, relation);
  }

  /** From now on, the files that a target reads are landed, not streamed. */
  landFilesOf(target: CheckedDataset): void {
    for (const source of [...inputsOf(target)].filter(isFile)) this.irregular.add(source);
  }

  private file(source: CheckedSource, numbered: boolean, session: Session): Promise<Relation> {
    const mode = this.irregular.has(source) ? 'land' : 'stream';
    const holder = this.warehouse.sharesFiles ? undefined : session;
    const opened = this.files.get(holder) ?? new Map<string, Promise<Relation>>();
    const key = `${mode} ${numbered} ${source.name}`;
    const relation =
      opened.get(key) ?? this.warehouse.openFile(fileRequest(this.root, source, numbered), mode, session);
    this.files.set(holder, opened.set(key, relation));
    return relation;
  }

  private async table(
    dataset: CheckedDataset,
    session: Session,
    { place, dialect }: Pick<Setting, 'place' | 'dialect'>,
  ): Promise<Relation> {
    const written = this.written.get(dataset);
    if (written) {
      const isView = dataset.kind === 'target' && ['view', 'dual_history'].includes(dataset.load);
      const versioned = !dialect.can.transactions && Boolean(written.schema) && !isView;
      return { ...relationOver(dataset, written, dataset.columns), versioned };
    }
    const table = place(dataset.name);
    const found = this.catalog.find(table);
    if (found?.kind === 'view' && !dialect.dependents) {
      // Where a view does not hold on to its tables, the catalog has the columns that it had when it was made.
      const probe = select([], { star: true, from: from(found.table), limit: 0 });
      const { columns } = await session.query(this.printer.statement(probe));
      const listed = (now: StoredColumn) =>
        found.columns.find(({ name, type }) => name === now.name && typeName(type) === typeName(now.type)) ?? now;
      return relationOver(dataset, found.table, columns.map(listed));
    }
    if (found) return { ...relationOver(dataset, found.table, found.columns), versioned: found.delta };
    const hint = isStored(dataset)
      ? `Load it first: \`run ${dataset.name}\`, or put a + before the target that reads it.`
      : 'Create it, or give the source a `file` or `sql`.';
    throw new MapwrightError(
      `\`${dataset.name}\` is not in the warehouse: there is no ${this.printer.table(table)}.`,
      hint,
    );
  }

  /** Opens all that a target reads. Call it outside a transaction. */
  open(
    target: CheckedTarget,
    session: Session,
    base: Omit<Setting, 'relationOf'>,
  ): Promise<Map<CheckedDataset, Relation>> {
    const inputs = [...inputsOf(target)];
    return this.openEach(inputs, inputs.some(isFile) && readsRowNumbers(target), session, base);
  }

  /** Opens datasets, each of which comes after those that it reads. */
  async openEach(
    inputs: readonly CheckedDataset[],
    numbered: boolean,
    session: Session,
    base: Omit<Setting, 'relationOf'>,
  ): Promise<Map<CheckedDataset, Relation>> {
    const relations = new Map<CheckedDataset, Relation>();
    for (const dataset of inputs) {
      const substitute = this.substitutes.get(dataset);
      if (substitute) relations.set(dataset, substitute);
      else if (dataset.kind === 'source' && dataset.definition.file)
        relations.set(dataset, await this.file(dataset, numbered, session));
      else if (dataset.kind === 'source' && dataset.sql) {
        const probe = probeQuery(dataset, { ...base, relationOf: (input) => present(relations.get(input)) });
        const { columns } = await session.query(this.printer.statement(probe));
        relations.set(dataset, relationOver(dataset, { name: dataset.name }, columns));
      } else if (dataset.kind === 'source' || isStored(dataset))
        relations.set(dataset, await this.table(dataset, session, base));
    }
    return relations;
  }
}
