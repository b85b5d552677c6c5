import { present } from '../model/errors.ts';
import { lastPart, nameKey } from '../model/names.ts';
import type { Position } from '../model/position.ts';
import type { Expr, Field } from '../rule/expr.ts';
import type { CheckedDataset, CheckedStep, Relationship, Scan } from './checked.ts';
import type { Context } from './context.ts';
import { type Dataset, qualifiersOf } from './directory.ts';
import { indexOf, NameIndex } from './name-index.ts';
import { equality, findPaths, type Path, parentFields, toMember } from './relationships.ts';

/** The columns that one dataset brings to the row, and what they are called by. */
export interface Binding {
  readonly datasets: readonly Dataset[];
  readonly alias: string | undefined;
  readonly fields: readonly Field[];
  /** In terms of `fields`. */
  readonly relationships: readonly Relationship[];
  readonly automatic?: boolean;
}

/** Relationships over other fields. Those that lose a field are dropped. */
export function remapped(
  relationships: readonly Relationship[],
  replace: (field: Field) => Field | undefined,
): Relationship[] {
  return relationships.flatMap((relationship) => {
    const fields = relationship.fields.flatMap((field) => replace(field) ?? []);
    return fields.length === relationship.fields.length ? [{ ...relationship, fields }] : [];
  });
}

/** The row that a target's rules see, as its steps change it. */
export class Row {
  readonly context: Context;
  readonly steps: CheckedStep[] = [];
  readonly reads = new Set<CheckedDataset>();
  driving: Binding = { datasets: [], alias: undefined, fields: [], relationships: [] };
  derived = new NameIndex<Field>();
  joined: Binding[] = [];
  /** What an aggregate kept of the datasets before it, so that their qualifiers still work. */
  remnants: readonly Binding[] = [];
  /** The columns that an aggregate or union has left behind, and why. */
  lost: { readonly fields: readonly Field[]; readonly hint: string } | undefined;
  /** Columns that are known not to repeat. */
  key: readonly Field[] = [];
  /** Columns that can be named, but are not inherited. */
  unlisted: readonly Field[] = [];
  /** A mistake hides some columns, so a name that is not found is not reported. */
  incomplete = false;

  constructor(context: Context) {
    this.context = context;
  }

  /** The columns of the driving row, in their order. */
  columns(): Field[] {
    return [...this.driving.fields.filter((field) => !this.unlisted.includes(field)), ...this.derived.items];
  }

  inDrivingRow(name: string): readonly Field[] {
    const own = indexOf(this.driving.fields).find(name);
    if (own[0]?.name === name || this.derived.items.length === 0) return own;
    const derived = this.derived.find(name);
    return derived[0]?.name === name ? derived : [...own, ...derived];
  }

  scan(dataset: CheckedDataset, alias?: string): { scan: Scan; binding: Binding } {
    // A dataset that is read twice needs two sets of fields to tell its uses apart.
    const again = this.reads.has(dataset);
    const fields = again ? dataset.columns.map((field) => ({ ...field })) : dataset.columns;
    const relationships = again
      ? remapped(dataset.relationships, (field) => fields[dataset.columns.indexOf(field)])
      : dataset.relationships;
    this.reads.add(dataset);
    this.incomplete ||= dataset.incomplete;
    return {
      scan: { dataset, alias: alias ?? lastPart(dataset.name), fields },
      binding: { datasets: [dataset.definition], alias, fields, relationships },
    };
  }

  /** Starts the row anew, after an aggregate or a union. */
  replace(driving: Binding, key: readonly Field[], hint: string): void {
    this.lost = { fields: [...this.columns(), ...this.joined.flatMap(({ fields }) => fields)], hint };
    this.driving = driving;
    this.derived = new NameIndex();
    this.joined = [];
    this.remnants = [];
    this.unlisted = [];
    this.key = key;
  }

  /** The bindings that a qualifier means: by alias first, and those that were asked for before automatic ones. */
  qualified(qualifier: string, among: readonly Binding[] = [this.driving, ...this.joined]): readonly Binding[] {
    if (among.length === 0) return among;
    const key = nameKey(qualifier);
    const aliased = among.filter(({ alias }) => alias !== undefined && nameKey(alias) === key);
    if (aliased.length > 0) return aliased;
    const named = among.filter(({ datasets }) => datasets.some((dataset) => qualifiersOf(dataset).includes(key)));
    if (named.length < 2) return named;
    const bare = named.filter(({ alias }) => alias === undefined);
    const asked = bare.filter(({ automatic }) => !automatic);
    return [asked, bare].find(({ length }) => length > 0) ?? named;
  }

  /** The one chain of references from the row to one of these datasets. `ambiguous` has been reported. */
  pathTo(wanted: readonly Dataset[], at: Position): Path | 'ambiguous' | undefined {
    const bindings = [this.driving, ...this.joined];
    const inRow = new Set(bindings.flatMap(({ datasets }) => datasets));
    const paths = findPaths(
      bindings.flatMap(({ relationships }) => relationships),
      new Set(wanted),
      inRow,
      this.context.directory,
    );
    if (paths.length < 2) return paths[0];
    const [one, other] = paths.map(({ first, through }) =>
      [first.fields.map(({ name }) => name).join(' + '), ...through.map(({ name }) => name.value)].join(' → '),
    );
    this.context.report(
      'ambiguous-path',
      at,
      `More than one path leads here: ${one}, and ${other}.`,
      'Add a `join` step with `on` to say which you mean.',
    );
    this.incomplete = true;
    return 'ambiguous';
  }

  /** The condition on which a relationship meets a scan of its parent. */
  along(relationship: Relationship, { dataset, fields }: Scan): Expr {
    const parents = parentFields(relationship, dataset, this.context).map((field) =>
      present(fields[dataset.columns.indexOf(field)]),
    );
    return equality(relationship.fields, parents, relationship.at, this.context);
  }

  /** Joins a relationship's parent, and gives the columns that it brings. */
  follow(relationship: Relationship, at: Position): Binding | undefined {
    const parent = this.context.need(relationship.parent, at);
    this.incomplete ||= !parent;
    if (!parent) return undefined;
    if (parent.timeline)
      reportNeedsTime(
        this.context,
        at,
        parent.name,
        `Add a step \`join: ${parent.name}\` that says \`at\` which moment.`,
      );
    const { scan, binding } = this.scan(parent);
    const on = this.along(relationship, scan);
    this.steps.push({
      kind: 'join',
      scan,
      on,
      type: 'left',
      missing: 'fault',
      many: false,
      automatic: true,
      toMember: toMember(relationship, parent, this.context),
      onError: relationship.onError,
    });
    this.joined.push({ ...binding, automatic: true });
    return binding;
  }

  /** Joins the datasets on the way, and gives the relationship that leads to the last one. */
  approach({ first, through }: Path, at: Position): Relationship | undefined {
    let relationship: Relationship | undefined = first;
    for (const next of through.slice(1)) {
      relationship = relationship && this.follow(relationship, at)?.relationships.find(({ parent }) => parent === next);
    }
    return relationship;
  }
}

export function reportNeedsTime({ report }: Context, at: Position, name: string, hint: string): void {
  report('needs-time', at, `\`${name}\` keeps history, so a row may match several of its versions.`, hint);
}
