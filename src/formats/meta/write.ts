import type { CheckedDataset, CheckedProject, CheckedSource, CheckedTarget } from '../../check/checked.ts';
import { qualifiersOf } from '../../check/directory.ts';
import { originsOf } from '../../check/origins.ts';
import { present } from '../../model/errors.ts';
import { nameKey } from '../../model/names.ts';
import type { Column } from '../../model/project.ts';
import { typeName } from '../../model/type.ts';
import type { Field } from '../../rule/expr.ts';
import type { Written } from '../definitions.ts';
import type { Mapping } from '../yaml/node.ts';
import { Catalogue } from './catalogue.ts';
import { isLevel, RowFindings } from './findings.ts';
import { joinStep } from './joins.ts';
import { functionTest, planOf } from './read-target.ts';
import { keysOf, type Settings, settingsText, without, writtenOf } from './settings.ts';
import {
  definedSections,
  type MetaRow,
  type MetaTable,
  type MetaTables,
  settingsColumn,
  settingsNote,
  tableNames,
} from './tables.ts';
import { Inputs, logicFor } from './write-logic.ts';

type Cells<Table extends MetaTable> = { readonly [Column in keyof MetaRow<Table>]?: string | undefined };

const stepText = (join: string, on: string | undefined, type = 'left', at?: string) =>
  JSON.stringify([join, on, type, at]);

export const hasSettings = ({ dataset, column }: MetaTables): boolean =>
  [...dataset, ...column].some((row) => row[settingsColumn]);

class Writer {
  readonly tables = Object.fromEntries(tableNames.map((name) => [name, []])) as unknown as MetaTables;
  private readonly project: CheckedProject;
  private readonly sections = new Map<string, Map<string, Written>>();
  private readonly datasets: readonly CheckedDataset[];
  private readonly ids: ReadonlyMap<string, string>;
  private readonly owners = new Map<Field, string>();
  private readonly joined = new Set<string>();
  /** For each target, its steps as rows of meta.join would give them. A step of another kind equals no such row. */
  private readonly steps = new Map<string, readonly string[]>();

  constructor(project: CheckedProject, documents: Iterable<Mapping>) {
    this.project = project;
    for (const document of documents) {
      for (const [name, entries] of keysOf(writtenOf(document))) {
        const section = this.sections.get(name) ?? new Map<string, Written>();
        for (const [key, value] of keysOf(entries)) section.set(key, value);
        this.sections.set(name, section);
      }
    }
    this.datasets = [...project.sources, ...project.targets];
    this.ids = new Map(this.datasets.map(({ name }, place) => [name, String(place + 1)]));
    for (const { name, columns } of this.datasets) for (const field of columns) this.owners.set(field, name);
  }

  private add<Table extends MetaTable>(table: Table, cells: Cells<Table>): void {
    (this.tables[table] as object[]).push({ where: table, ...cells });
  }

  private keysFor({ kind, name }: CheckedDataset): Settings {
    return keysOf(this.sections.get(`${kind}s`)?.get(name));
  }

  private addColumn(dataset: CheckedDataset, field: Field, column: Column | undefined, settings: Settings): void {
    this.add('column', {
      dataset_id: this.ids.get(dataset.name),
      column_name: field.name,
      data_type: typeName(field.type),
      business_def: field.description,
      pii_level: column?.pii?.value,
      is_generated: String(['added', 'surrogate', 'audit'].some((key) => settings.has(key))),
      ordinal_position: String(dataset.columns.indexOf(field) + 1),
      [settingsColumn]: settingsText(settings),
    });
  }

  private columnSettings(dataset: CheckedDataset, name: string): Map<string, Written> {
    const keys = keysOf(keysOf(this.keysFor(dataset).get('columns')).get(name));
    return without(keys, 'type', 'description', 'rule', 'value', ...(isLevel(keys.get('pii')) ? ['pii'] : []));
  }

  private addSource(source: CheckedSource): void {
    for (const column of source.definition.columns) {
      const field = present(source.columns.find(({ name }) => name === column.name.value));
      this.addColumn(source, field, column, this.columnSettings(source, field.name));
    }
  }

  private addTarget(target: CheckedTarget): void {
    const inputs = new Inputs(target);
    const declared = new Map(target.definition.columns?.map((column) => [column.name.value, column]));
    const outputs = new Map(target.outputs.map((output) => [output.field.name, output]));
    const target_ds_id = this.ids.get(target.name);
    for (const field of target.columns) {
      const [column, output] = [declared.get(field.name), outputs.get(field.name)];
      const isAdded = target.load === 'pit' || !(output || column?.surrogate);
      const settings = isAdded ? new Map([['added', true]]) : this.columnSettings(target, field.name);
      // The mask may come from `masking`, which the project that imports this need not have.
      const mask = output?.masked?.mask ?? (field.pii && target.definition.layer === 'exposure' ? 'keep' : undefined);
      if (mask && !isAdded) settings.set('mask', mask === 'null' ? null : mask);
      if (output?.masked && !isAdded) settings.set('type', typeName(output.field.type));
      this.addColumn(target, field, column, settings);
      if (!output) continue;
      const logic = isAdded ? undefined : logicFor(output, column, inputs);
      const mapping_id = String(this.tables.mapping.length + 1);
      if (logic)
        this.add('mapping', {
          mapping_id,
          target_ds_id,
          target_col: field.name,
          logic_kind: logic[0],
          logic_payload: logic[1],
          precedence: '100',
        });
      const copies = output.masked ? [] : originsOf(target, output.field, 'copies');
      for (const origin of originsOf(target, output.field, 'any')) {
        const source = present(this.owners.get(origin));
        this.add('lineage', {
          target_ds_id,
          target_dataset: target.name,
          target_col: field.name,
          source_ds_id: this.ids.get(source),
          source_dataset: source,
          source_col: origin.name,
          is_copy: String(copies.includes(origin)),
        });
      }
    }
    this.addJoins(target, inputs);
  }

  private addJoins(target: CheckedTarget, inputs: Inputs): void {
    const written = target.definition.steps.filter((step) => step.kind === 'join');
    const joins = target.load === 'pit' ? [] : target.steps.filter((step) => step.kind === 'join');
    const asked = joins.filter(({ automatic }) => !automatic);
    const steps = joins.map((join) => {
      const step = written[asked.indexOf(join)];
      const right = join.scan.dataset.name;
      const condition = inputs.condition(join, step);
      const isNow = (step?.moment?.value ?? 'now') === 'now';
      // The table has one join for two datasets, whichever target it is for.
      if (condition && isNow && !this.joined.has(`${condition.left}\0${right}`)) {
        this.joined.add(`${condition.left}\0${right}`);
        this.add('join', {
          left_ds_id: this.ids.get(condition.left),
          right_ds_id: this.ids.get(right),
          join_type: join.type.toUpperCase(),
          condition_sql: condition.text,
        });
      }
      const isPlain = step?.on && !(step.as || step.missing || step.many || step.knownAt || step.onError);
      return isPlain ? stepText(right, condition?.text, join.type, step.moment?.value) : 'other';
    });
    const hasOthers = inputs.areShadowed || target.load === 'pit' || written.length < target.definition.steps.length;
    this.steps.set(target.name, hasOthers ? ['other'] : steps);
  }

  private addHistory(dataset: CheckedDataset): void {
    const { name, timeline } = dataset;
    if (timeline)
      this.add('scd2_contract', {
        dataset_id: this.ids.get(name),
        valid_from_col: timeline.valid.from.name,
        valid_to_col: timeline.valid.to.name,
        is_current_col: timeline.current?.name,
      });
    const pit = dataset.kind === 'source' ? dataset.definition.pit : undefined;
    const of = dataset.kind === 'source' ? pit?.of : dataset.definition.of;
    for (const { value } of of ?? []) {
      const isNamed = (each: CheckedDataset) => each.timeline && qualifiersOf(each.definition).includes(nameKey(value));
      const { name: history, key } = present(
        this.datasets.find((each) => each.name === value) ?? this.datasets.find(isNamed),
      );
      this.add('pit', {
        pit_name: name,
        dataset_id: this.ids.get(history),
        key_cols: JSON.stringify(key.map((field) => field.name)),
        asof_col: pit?.asOf.value ?? 'as_of',
      });
    }
  }

  private addSections(): void {
    for (const section of definedSections) {
      for (const [name, value] of this.sections.get(section) ?? []) {
        if (section !== 'codes' || !(value instanceof Map))
          this.add('definition', { section, name, [settingsColumn]: settingsText(value) });
        else for (const [key, meaning] of value) this.add('lookup', { lookup_name: name, key, value: String(meaning) });
      }
    }
  }

  private datasetRow(dataset: CheckedDataset, withSteps: boolean): MetaRow<'dataset'> {
    const { kind, name, definition } = dataset;
    const settings = without(
      this.keysFor(dataset),
      'label',
      'layer',
      'columns',
      'inherit',
      ...(withSteps ? [] : ['from', 'steps']),
    );
    const { onError } = this.project;
    // An inline target follows the policy of the one that reads it.
    if (kind === 'target' && onError && !settings.has('on_error') && dataset.load !== 'inline')
      settings.set('on_error', onError);
    if (without(keysOf(settings.get('history')), 'from', 'to', 'current').size === 0) settings.delete('history');
    const [table_name, schema_name, system_name] = name.split('.').reverse();
    const cells: Cells<'dataset'> = {
      where: name,
      dataset_id: this.ids.get(name),
      layer: definition.layer ?? (kind === 'source' ? 'source' : undefined),
      system_name,
      schema_name,
      table_name,
      business_name: definition.label,
      is_active: 'true',
      [settingsColumn]: settingsText(settings),
    };
    return cells as MetaRow<'dataset'>;
  }

  /** The targets whose `from` and steps an import would not find by itself. The importer is asked, so the two cannot differ. */
  private beyondJoins(): Set<string> {
    const findings = new RowFindings();
    const dataset = this.datasets.map((each) => this.datasetRow(each, false));
    const catalogue = new Catalogue({ ...this.tables, dataset }, findings);
    const isFunction = functionTest(this.sections.get('functions') ?? new Map());
    const isFound = ({ name, from }: CheckedTarget) => {
      const plan = planOf(present(catalogue.named(name)), {
        catalogue,
        findings,
        isFunction,
      });
      const steps = plan?.joins.map((join) => {
        const step = findings.at(join.row, () => joinStep(join, catalogue));
        return step && stepText(step.join, step.on, step.type, step.at);
      });
      return plan?.from.name === from.dataset.name && JSON.stringify(steps) === JSON.stringify(this.steps.get(name));
    };
    return new Set(this.project.targets.filter((target) => !isFound(target)).map(({ name }) => name));
  }

  write(): MetaTables {
    for (const dataset of this.datasets) {
      if (dataset.kind === 'source') this.addSource(dataset);
      else this.addTarget(dataset);
      this.addHistory(dataset);
    }
    this.addSections();
    const beyond = this.beyondJoins();
    const tables = {
      ...this.tables,
      dataset: this.datasets.map((each) => this.datasetRow(each, beyond.has(each.name))),
    };
    if (!hasSettings(tables)) return tables;
    const mapping = tables.mapping.map((row, place, all) =>
      row.target_ds_id === all[place - 1]?.target_ds_id ? row : { ...row, note: settingsNote },
    );
    return { ...tables, mapping };
  }
}

/** The rows for a project with no errors. `documents` are what it was read from. */
export const writeMeta = (project: CheckedProject, documents: Iterable<Mapping>): MetaTables =>
  new Writer(project, documents).write();
