import { hash } from 'node:crypto';
import type { CheckedCheck, CheckedDataset, CheckedProject, CheckedSource, CheckedTarget } from '../check/checked.ts';
import type { DatasetRule } from '../check/concepts.ts';
import { present } from '../model/errors.ts';
import { memoized } from '../model/memoized.ts';
import { nameKey } from '../model/names.ts';
import { byKey } from '../model/order.ts';
import { namedRulesOf, type TargetColumn } from '../model/project.ts';
import { typeName } from '../model/type.ts';
import { converted } from '../rule/coerce.ts';
import type { Expr, Field } from '../rule/expr.ts';
import { parseUnit } from '../rule/meaning/unit.ts';
import { type Facet, facets } from './facets.ts';
import { nameOf, rawText, Speller, spelt, unordered } from './spelling.ts';

export const digest = (text: string): string => hash('sha256', text).slice(0, 32);

type Values = Readonly<Record<string, unknown>>;

/** One thing that a model defines. Fingerprints and `diff` both read these, and nothing else. */
export interface Thing {
  readonly kind: keyof typeof facets;
  readonly name: string;
  /** Absent for a column that is inherited, or added by the load. */
  readonly written: object | undefined;
  /** What its keys come to once names and defaults are resolved. Any other key means what it says. */
  readonly resolved: Values;
  /** The dataset or the code set that it is a part of. */
  readonly within?: string;
  readonly dataset?: CheckedDataset;
  readonly field?: Field;
  /** The concepts that are written out in its rules. */
  readonly concepts?: readonly string[];
}

export const facetsOf: (kind: Thing['kind']) => readonly (readonly [key: string, facet: Facet])[] = memoized(
  (kind: Thing['kind']) =>
    Object.entries<Facet | null>(facets[kind])
      .flatMap(([key, facet]) => (facet ? [[key, facet] as const] : []))
      .sort(byKey),
);

export const writtenIn = ({ written }: Thing, key: string): unknown => (written as Values | undefined)?.[key];

export const meaningOf = (thing: Thing, key: string): string | undefined =>
  spelt(key in thing.resolved ? thing.resolved[key] : writtenIn(thing, key));

const names = (fields: readonly Field[]) => JSON.stringify(fields.map(nameOf));
const checksIn = (checks: readonly CheckedCheck[], { rule }: Speller) =>
  unordered(checks.map((check) => `${rule(check.rule)} ${check.onError ?? ''}`));

/** A rule without its conversion to the column's type, which the type says already, whether declared or inferred. */
function uncast(rule: Expr, type: string): Expr {
  if (rule.kind !== 'convert' || typeName(rule.type) !== type) return rule;
  const [operand, { format, timezone }] = [present(rule.args[0]), rule.spelling];
  return format || (timezone && operand.type.kind !== rule.type.kind) ? rule : uncast(operand, type);
}

/** The outputs that hold an input as it is, or in another type. */
function copiesIn(dataset: CheckedDataset): Map<Field, Expr> {
  const copies = new Map<Field, Expr>();
  for (const { field, rule, default: fallback } of dataset.kind === 'target' ? dataset.outputs : []) {
    const [{ traits }, type] = [field, typeName(field.type)];
    const input = uncast(rule, type);
    if (input.kind !== 'field' || fallback) continue;
    if (traits.timezone === input.traits.timezone && !traits.ignoreCase === !input.traits.ignoreCase)
      copies.set(field, typeName(input.type) === type ? input : converted(input, field.type));
  }
  return copies;
}

/** How a source is read. A default that is written out says nothing. */
function reading({ sql, timeline, definition: { file, layer, nulls = [] } }: CheckedSource): Values {
  const { valid, recorded, current } = timeline ?? {};
  const ends = [valid?.from, valid?.to, recorded?.from, recorded?.to, current].map((field) => field?.name);
  return {
    sql: sql && rawText(sql, nameOf),
    file: file?.trim ? { ...file, trim: undefined } : file,
    layer: layer === 'source' ? undefined : layer,
    nulls: unordered(nulls),
    history: valid && JSON.stringify([...ends, valid.inclusive]),
  };
}

/** A file's header may answer to a column's label, and one that repeats goes to the columns with that label in turn. */
function headersOf(dataset: CheckedDataset): Map<Field, string> {
  const headers = new Map<Field, string>();
  const turns = new Map<string, number>();
  for (const field of dataset.kind === 'source' && dataset.definition.file ? dataset.columns : []) {
    if (!field.label) continue;
    const turn = (turns.get(field.label) ?? 0) + 1;
    turns.set(field.label, turn);
    if (turn > 1) headers.set(field, `${field.label} #${turn}`);
    else if (nameKey(field.label) !== nameKey(field.name)) headers.set(field, field.label);
  }
  return headers;
}

export class Description {
  readonly #project: CheckedProject;
  readonly #codes: (name: string) => string;
  readonly #params: ReadonlyMap<string, string>;
  /** A unit with what its words are declared to be worth. */
  readonly #unit: (name: string) => string;

  constructor(project: CheckedProject) {
    this.#project = project;
    this.#codes = memoized((name: string) => {
      const { codes } = present(project.codes.find((set) => set.name.value === name));
      return `[${digest(`${unordered(codes.map(({ code, meaning }) => JSON.stringify([code.value, meaning])))}`)}]`;
    });
    this.#params = new Map(
      project.params.map((each) => [each.name, JSON.stringify([typeName(each.type), each.default])]),
    );
    const worths = new Map(
      project.definition.units?.map(({ name, worth }) => [name.value.normalize(), worth.value.trim()]),
    );
    this.#unit = memoized((name: string) =>
      name.replace(/[^*/^]+/g, (word) => {
        const [factor, ...unit] = worths.get(word)?.split(/\s+/) ?? [];
        return factor ? `${word} (${factor} ${this.#unit(parseUnit(unit.join('') || '1')?.name ?? '')})` : word;
      }),
    );
  }

  #speller(): Speller {
    return new Speller(this.#codes, (name) => this.#params.get(name) ?? '');
  }

  #typed({ type, traits: { unit, timezone, codes, ignoreCase }, pii }: Field) {
    return {
      type: typeName(type),
      unit: unit?.kind === 'unit' ? this.#unit(unit.name) : undefined,
      timezone,
      codes: codes && this.#codes(codes.name),
      caseSensitive: ignoreCase ? false : undefined,
      pii: pii?.map((level) => level.toLowerCase()).sort(),
    };
  }

  #mapping(target: CheckedTarget, speller: Speller): Values {
    const from = speller.scan(target.from);
    for (const step of target.steps) speller.step(step);
    const { keeping, load, onError, projectOnError, definition } = target;
    const rule = (expr: Expr | undefined) => expr && speller.rule(expr);
    const members = target.unknownMember && [...target.unknownMember].map(([{ name }, value]) => name + rule(value));
    return {
      from,
      steps: speller.steps,
      load: target.inferredInto ? `${load} with placeholders` : load,
      onError: load === 'inline' ? onError : (onError ?? projectOnError),
      quarantineTogether: unordered(target.together.map(speller.rule)),
      // Any other moment is a condition among the steps.
      at: definition.at?.value.toLowerCase() === 'all' || undefined,
      knownAt: rule(target.from.knownAt),
      effective: rule(keeping?.effective?.rule),
      deletedWhen: rule(keeping?.deleted?.rule),
      feed: keeping?.feed,
      of: definition.of && target.steps.flatMap((step) => (step.kind === 'join' ? step.scan.dataset.name : [])),
      since: keeping?.since && [keeping.since.field.name, keeping.since.lookback],
      unknownMember: members && (unordered(members) ?? 'nulls'),
    };
  }

  /** A dataset, then its columns, then what its steps derive. */
  dataset(dataset: CheckedDataset): Thing[] {
    const { kind, name, definition, columns, key } = dataset;
    const speller = this.#speller();
    const own = kind === 'target' ? this.#mapping(dataset, speller) : reading(dataset);
    const references = (size: (count: number) => boolean, field?: Field) =>
      unordered(
        dataset.relationships
          .filter(({ fields }) => size(fields.length) && (!field || fields[0]?.name === field.name))
          .map(
            ({ fields, parent, parentColumn }) => `${names(fields)} ${parent.name.value} ${parentColumn?.value ?? ''}`,
          ),
      );
    const resolved = {
      ...own,
      key: key.map(nameOf),
      unique: unordered(dataset.unique.map(names).filter((each) => each !== names(key))),
      checks: checksIn([...dataset.rowChecks, ...dataset.loadChecks], speller),
      references: references((count) => count > 1),
    };
    const things: Thing[] = [{ kind, name, written: definition, resolved, dataset, concepts: speller.takeConcepts() }];
    const headers = headersOf(dataset);
    const copies = copiesIn(dataset);
    const declared = new Map<string, TargetColumn>(definition.columns?.map((each) => [each.name.value, each]));
    const filled = new Map(
      (kind === 'target' ? dataset.outputs : dataset.contract).map((each) => [each.field.name, each]),
    );
    for (const field of columns) {
      if (kind === 'source' && dataset.provenance.includes(field)) continue;
      const column = filled.get(field.name);
      const output = column && 'rule' in column ? column : undefined;
      const written = declared.get(field.name);
      const header = headers.get(field);
      const { type, unit, timezone, codes, caseSensitive, pii } = this.#typed(field);
      things.push({
        kind: 'column',
        name: `${name}.${field.name}`,
        within: name,
        dataset,
        field,
        written: header
          ? { ...written, label: undefined, header }
          : written?.value || written?.sql
            ? { ...written, rule: written.value ?? written.sql }
            : written,
        resolved: {
          type,
          unit,
          timezone,
          codes,
          caseSensitive,
          pii,
          required: column?.required || undefined,
          default: column?.default && speller.rule(column.default),
          check: column && checksIn(column.checks, speller),
          references: references((count) => count === 1, field),
          rule: output && speller.output(uncast(output.rule, type), copies),
          mask: output?.masked?.mask,
          track: written?.track === false ? false : undefined,
        },
        concepts: speller.takeConcepts(),
      });
    }
    if (kind === 'source') return things;
    const rules = dataset.definition.steps.flatMap(namedRulesOf);
    for (const [own, { field, rule, concepts }] of speller.derived) {
      const written = rules.splice(rules.findIndex((each) => each.name.value === field.name) >>> 0, 1)[0];
      things.push({
        kind: 'derived',
        name: `${name}.${own}`,
        within: name,
        dataset,
        field,
        written,
        resolved: { rule },
        concepts,
      });
    }
    return things;
  }

  /** A concept or a metric. */
  #overRows(thing: Thing, { dataset, steps, rule }: DatasetRule): Thing {
    const speller = this.#speller();
    speller.name(dataset.columns, 'row');
    for (const step of steps) speller.step(step);
    const resolved = { ...thing.resolved, rule: [...speller.steps, speller.rule(rule)].join('; ') };
    return { ...thing, resolved, concepts: speller.takeConcepts() };
  }

  all(): Thing[] {
    const project = this.#project;
    const { definition } = project;
    const thing = (kind: Thing['kind'], name: string, written: object, resolved: Values = {}): Thing => ({
      kind,
      name,
      written,
      resolved,
    });
    const masking = unordered(definition.masking?.map(({ level, mask }) => `${level.toLowerCase()}: ${mask}`) ?? []);
    return [
      thing('project', 'project', definition, { masking }),
      ...project.params.map((each, place) =>
        thing('param', `params.${each.name}`, present(definition.params[place]), {
          type: typeName(each.type),
          default: each.default,
        }),
      ),
      ...(definition.units ?? []).map((each) =>
        thing('unit', `unit.${each.name.value}`, each, { worth: this.#unit(each.name.value.normalize()) }),
      ),
      ...project.codes.flatMap(({ name, codes }) =>
        codes.map((each) => ({
          ...thing('code', `codes.${name.value}.${each.code.value}`, each),
          within: `codes.${name.value}`,
        })),
      ),
      ...project.functions.map(({ name, definition, params, result, body }) =>
        thing(
          'function',
          `function.${name}`,
          { ...definition, rule: definition.rule ?? definition.sql },
          {
            params: params.map((field) => [field.name, this.#typed(field)]),
            returns: this.#typed(result),
            rule: this.#speller().rule(body),
          },
        ),
      ),
      ...project.concepts.map((each) =>
        this.#overRows(thing('concept', `concept.${each.name}`, each.definition, { on: each.dataset.name }), each),
      ),
      ...[...project.sources, ...project.targets].flatMap((each) => this.dataset(each)),
      ...project.metrics.map((each) =>
        this.#overRows(
          thing('metric', `metric.${each.name}`, each.definition, {
            from: each.dataset.name,
            unit: each.unit && this.#unit(each.unit.name),
          }),
          each,
        ),
      ),
      ...project.products.map(({ name, definition, metrics, datasets }) =>
        thing('product', `product.${name}`, definition, {
          metrics: unordered(metrics.map(nameOf)),
          datasets: unordered(datasets.map(nameOf)),
        }),
      ),
      ...(definition.tests ?? []).map((each) => thing('test', `test.${each.name.value}`, { definition: each })),
    ];
  }
}
