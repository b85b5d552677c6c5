import type { Report } from '../model/diagnostic.ts';
import { lastPart, nameKey } from '../model/names.ts';
import type { Position } from '../model/position.ts';
import type { Project, TargetColumn } from '../model/project.ts';
import type { Concept } from '../model/vocabulary.ts';
import { checkCondition, type RuleContext } from '../rule/check-rule.ts';
import { type Expr, type Field, invalid } from '../rule/expr.ts';
import type { CheckedDataset, CheckedStep } from './checked.ts';
import type { Context } from './context.ts';
import { startAt } from './dataset-row.ts';
import { definedOnce } from './defined-once.ts';
import type { Dataset } from './directory.ts';
import { reportGap } from './joins/gap.ts';
import { indexOf } from './name-index.ts';
import { findPaths } from './relationships.ts';
import { type Binding, Row } from './row.ts';

/** A rule over the rows of one dataset, with the joins that it made along references. */
export interface DatasetRule {
  readonly dataset: CheckedDataset;
  readonly steps: readonly CheckedStep[];
  readonly rule: Expr;
}

export interface CheckedConcept extends DatasetRule {
  readonly name: string;
  readonly definition: Concept;
}

/** A concept's view of a row: its own dataset only, so that it means the same wherever it is used. */
interface View {
  readonly row: Row;
  readonly rules: Map<Concept, Expr>;
}

const deepest = 32;

export class Concepts {
  private readonly byKey: ReadonlyMap<string, Concept>;
  private readonly rulesFor: (row: Row) => RuleContext;
  private readonly unparsed: readonly string[];
  private readonly report: Report;
  private readonly views = new WeakMap<Row, Map<readonly Field[], View>>();
  private readonly underway: { readonly concept: Concept; readonly report: Report }[] = [];
  private readonly circular = new Set<Concept>();
  /** These wait for the check of the definition: a mistake in it is reported there, and not at each use. */
  private readonly failedUses: { readonly concept: Concept; readonly report: () => void }[] = [];

  constructor({ concepts = [], unparsed }: Project, rulesFor: (row: Row) => RuleContext, report: Report) {
    this.byKey = definedOnce(concepts, report);
    this.unparsed = unparsed;
    this.rulesFor = rulesFor;
    this.report = report;
  }

  names(): string[] {
    return [...this.byKey.values()].map(({ name }) => name.value);
  }

  /** Whether the name is that of a definition which was reported and left out. */
  isUnreadable(name: string): boolean {
    return this.unparsed.some((text) => nameKey(text) === nameKey(name));
  }

  named(name: string): Concept | undefined {
    return this.byKey.size > 0 ? this.byKey.get(nameKey(name)) : undefined;
  }

  /** What a name means that is a concept's and also these columns'. Undefined if it means a column. */
  besideColumns(row: Row, concept: Concept, name: string, columns: readonly Field[], at: Position): Expr | undefined {
    const spellsColumn = columns.some((column) => column.name === name || column.label === name);
    const spellsConcept = concept.name.value === name;
    const [dataset] = row.context.directory.matching(concept.on.value);
    if ((spellsColumn && !spellsConcept) || !dataset || !reaches(row, dataset)) return undefined;
    // A clash with a column of its own dataset is reported at the definition.
    const declared: readonly TargetColumn[] = dataset.columns ?? [];
    if (declared.some((column) => !column.omit && nameKey(column.name.value) === nameKey(name))) return invalid;
    if (spellsConcept && !spellsColumn) return this.use(row, concept, at);
    const hint = 'Qualify the column with its dataset, or rename the concept.';
    row.context.report('ambiguous-name', at, `\`${name}\` is both a column and a concept.`, hint);
    return invalid;
  }

  /** The concept's condition in a row. Without a `binding`, its dataset is found in the row or joined. */
  use(row: Row, concept: Concept, at: Position, binding = bindingFor(row, concept, at)): Expr {
    if (!binding || this.closesCircle(concept, at)) return invalid;
    const view = this.viewOf(row, binding);
    const known = view.rules.get(concept);
    if (known) return known;
    const [outermost] = this.underway;
    if (outermost && this.underway.length >= deepest) {
      const { name } = outermost.concept;
      const message = `\`${name.value}\` uses concepts more than ${deepest} deep.`;
      this.report('too-large', name, message, 'Compute a part of it in a target, and read that.');
      return invalid;
    }
    const rule = this.expand(concept, view.row, row, (code, where, message, hint, severity) => {
      if (code === 'unit-unresolved') return this.report(code, where, message, hint, severity);
      const why = `\`${concept.name.value}\` cannot be used here. ${message}`;
      const advice = row.lost ? 'Use it in an earlier step.' : 'Use it in a `filter` or a `derive` of a target.';
      this.failedUses.push({ concept, report: () => this.report(code, at, why, advice) });
    });
    const marked = rule === invalid ? invalid : { ...rule, concepts: [...(rule.concepts ?? []), concept.name.value] };
    view.rules.set(concept, marked);
    return marked;
  }

  /** Checks each concept on its own dataset, used or not. */
  checkDefinitions(context: Context): CheckedConcept[] {
    const mistaken = new Set<Concept>();
    const checked = [...this.byKey.values()].flatMap((concept): CheckedConcept[] => {
      const { name } = concept;
      const report: Report = (code, ...finding) => {
        if (code !== 'unit-unresolved') mistaken.add(concept);
        this.report(code, ...finding);
      };
      const row = new Row({ ...context, report });
      const dataset = startAt(row, concept.on);
      if (!dataset) return [];
      if (indexOf(dataset.columns).find(name.value).length > 0) {
        const message = `\`${name.value}\` is both a concept and a column of \`${dataset.name}\`.`;
        report('ambiguous-name', name, message, 'Rename the concept.');
        return [];
      }
      const rule = this.expand(concept, row, row, report);
      return [{ name: name.value, definition: concept, dataset, steps: row.steps, rule }];
    });
    for (const use of this.failedUses) if (!mistaken.has(use.concept)) use.report();
    return checked;
  }

  private expand(concept: Concept, own: Row, user: Row, report: Report): Expr {
    for (const dataset of user.reads) own.reads.add(dataset);
    const depth = this.underway.push({ concept, report });
    const rule = checkCondition(concept.rule, this.rulesFor(own));
    this.underway.length = depth - 1;
    for (const dataset of own.reads) user.reads.add(dataset);
    user.steps.push(...own.steps.splice(0));
    return rule;
  }

  private viewOf(user: Row, binding: Binding): View {
    const views = this.views.get(user) ?? new Map<readonly Field[], View>();
    this.views.set(user, views);
    let view = views.get(binding.fields);
    if (!view) {
      const row = new Row({ ...user.context, report: (...finding) => this.underway.at(-1)?.report(...finding) });
      view = { row, rules: new Map() };
      views.set(binding.fields, view);
    }
    // An aggregate leaves the relationships of the columns that it keeps with the driving row.
    const relationships = user.remnants.includes(binding)
      ? user.driving.relationships.filter(({ fields }) => fields.every((field) => binding.fields.includes(field)))
      : binding.relationships;
    view.row.driving = { ...binding, alias: undefined, relationships };
    view.row.incomplete = user.incomplete;
    return view;
  }

  private closesCircle(concept: Concept, at: Position): boolean {
    const start = this.underway.findIndex((each) => each.concept === concept);
    if (start < 0) return false;
    const circle = this.underway.slice(start).map((each) => each.concept);
    if (circle.every((member) => this.circular.has(member))) return true;
    for (const member of circle) this.circular.add(member);
    const names = [...circle, concept].map(({ name }) => name.value).join(' → ');
    this.report('cycle', at, `These concepts use each other in a circle: ${names}.`, 'A concept cannot use itself.');
    return true;
  }
}

function reaches(row: Row, dataset: Dataset): boolean {
  const bindings = [row.driving, ...row.joined];
  const inRow = new Set(bindings.flatMap(({ datasets }) => datasets));
  const starts = bindings.flatMap(({ relationships }) => relationships);
  return inRow.has(dataset) || findPaths(starts, new Set([dataset]), inRow, row.context.directory).length > 0;
}

function bindingFor(row: Row, { name, on }: Concept, at: Position): Binding | undefined {
  const { directory, report } = row.context;
  const [dataset, other] = directory.matching(on.value);
  if (!dataset || other) return undefined;
  // After an aggregate, a measure may have the name of the column that it sums up.
  const own = row.remnants.length > 0 ? row.remnants.filter(({ fields }, at) => at === 0 || fields[0]) : [row.driving];
  const holding = [...own, ...row.joined].filter(({ datasets }) => datasets.includes(dataset));
  const found = holding.length > 1 ? row.qualified(dataset.name.value, holding) : holding;
  if (found.length === 1) return found[0];
  if (found.length > 1) {
    const choices = found.map(({ alias }) => `\`${alias ?? lastPart(dataset.name.value)}.${name.value}\``);
    const message = `\`${name.value}\` is about \`${dataset.name.value}\`, which is in the row more than once.`;
    report('ambiguous-name', at, message, `Write ${choices.join(' or ')}.`);
    return undefined;
  }
  const path = row.pathTo([dataset], at);
  if (path === 'ambiguous') return undefined;
  const last = path && row.approach(path, at);
  if (!path && !row.incomplete) {
    const message = `\`${name.value}\` is about \`${dataset.name.value}\`, which is not in the row, and no reference leads to it.`;
    reportGap(row, { at, message, hint: `Add a step \`join: ${dataset.name.value}\` with \`on\`.`, wanted: dataset });
  }
  return last && row.follow(last, at);
}
