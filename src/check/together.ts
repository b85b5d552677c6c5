import type { Report } from '../model/diagnostic.ts';
import type { Text } from '../model/position.ts';
import type { Target } from '../model/project.ts';
import { reachable } from '../model/reachable.ts';
import { checkRule, type RuleContext } from '../rule/check-rule.ts';
import { type Expr, type Field, fieldsOf, invalid, read } from '../rule/expr.ts';
import type { CheckedAggregate, CheckedStep, CheckedTarget, OutputColumn } from './checked.ts';
import { indexOf, type NameIndex } from './name-index.ts';
import { copied, definedBy, originsOf } from './origins.ts';
import { inputsNamed } from './resolve.ts';
import type { Row } from './row.ts';

/** Unlike a name in a rule, this reports nothing and joins nothing. */
function columnIn(row: Row, { value }: Text): Field | undefined {
  const dot = value.lastIndexOf('.');
  const [qualifier, name] = [value.slice(0, dot), value.slice(dot + 1)];
  if (dot < 0) return inputsNamed(row, name)[0];
  return [...row.qualified(qualifier, row.remnants), ...row.qualified(qualifier)].flatMap((binding) =>
    binding === row.driving ? row.inDrivingRow(name) : indexOf(binding.fields).find(name),
  )[0];
}

/** For each name of `quarantine_together`, its column among the rows that an aggregate reads, or else `invalid`. */
export function namesakesIn(row: Row, { quarantineTogether = [] }: Target): Expr[] {
  return quarantineTogether.map((name) => {
    const field = columnIn(row, name);
    return field ? read(field) : invalid;
  });
}

/** A value with each of its columns written out. Undefined if one cannot be, or if it looks at other rows. */
function writtenOut(expr: Expr, ruleOf: (column: Expr & { kind: 'field' }) => Expr | undefined): Expr | undefined {
  if (expr.kind === 'field') return ruleOf(expr);
  if (expr.kind === 'gather' || expr.kind === 'sql') return undefined;
  if (!('args' in expr)) return expr;
  const args = expr.args.map((arg) => writtenOut(arg, ruleOf));
  return args.includes(undefined) ? undefined : ({ ...expr, args } as Expr);
}

/** A value as it is before some columns are defined. They may read each other. */
function before(expr: Expr, rules: ReadonlyMap<Field, Expr>): Expr | undefined {
  return writtenOut(expr, (column) => {
    const rule = rules.get(column.field);
    return rule ? before(rule, rules) : column;
  });
}

function rulesIn(step: CheckedStep): Map<Field, Expr> {
  if (step.kind !== 'union') return new Map(definedBy(step).map(({ field, rule }) => [field, rule]));
  // A column that the branch lacks stays itself.
  return new Map(
    step.columns.filter(({ field, left }) => copied(left) !== field).map(({ field, left }) => [field, left]),
  );
}

function beforeAggregate(key: Expr, { by, measures }: CheckedAggregate, namesake: Expr | undefined): Expr | undefined {
  // A measure such as `shop: max(shop)` stands for the column of its name.
  const isMeasure = measures.some(({ field }) => field === copied(key));
  return isMeasure ? namesake : writtenOut(key, (column) => by.find(({ field }) => field === column.field)?.rule);
}

/** The faults of a computed group are found where the mapping computes it, under that place's policy. */
function asGroup(key: Expr, { traits } = key): Expr {
  const field = copied(key);
  return field ? { ...read(field), traits } : { kind: 'try', args: [key], type: key.type, traits };
}

const withDefault = ({ field, rule, default: fallback }: OutputColumn): Expr =>
  fallback ? { kind: 'coalesce', args: [rule, fallback], type: field.type, traits: field.traits } : rule;

/**
 * Gives the groups of `quarantine_together` among the outputs, and follows them back to each aggregate, since a row that
 * is rejected there would leave a partial total.
 */
export function checkTogether(
  row: Row,
  { quarantineTogether: names, load }: Target,
  outputs: readonly OutputColumn[],
  index: NameIndex<Field>,
  context: RuleContext,
): Expr[] {
  if (!names) return [];
  const aggregates = load === 'pit' ? [] : row.steps.filter((step) => step.kind === 'aggregate');
  const finals = names.map((name, place) => {
    const wasThere = aggregates.some(({ together }) => together[place] !== invalid);
    return wasThere && !index.find(name.value)[0] && !columnIn(row, name) ? undefined : checkRule(name, context);
  });

  const outputRules = new Map(outputs.map((output) => [output.field, withDefault(output)]));
  /** A key is `gone` below the last aggregate that has it, and undefined above where it is made. */
  let keys = finals.map((final) => (final ? before(final, outputRules) : 'gone'));
  for (let at = row.steps.length - 1; at >= 0 && aggregates.length > 0; at--) {
    const step = row.steps[at] as CheckedStep;
    if (step.kind !== 'aggregate') {
      keys = keys.map((key) => (typeof key === 'object' ? before(key, rulesIn(step)) : key));
      continue;
    }
    keys = keys.map((key, place) => {
      const namesake = step.together[place] === invalid ? undefined : step.together[place];
      return key === 'gone' ? (namesake ?? key) : key && beforeAggregate(key, step, namesake);
    });
    const together = keys.flatMap((key, place) => (typeof key === 'object' ? asGroup(key, finals[place]) : []));
    row.steps[at] = { ...step, together: together.length === names.length ? together : [] };
    if (step === aggregates[0]) break;
  }

  for (const [place, name] of aggregates.length > 0 && !row.incomplete ? names.entries() : []) {
    if (keys[place] || finals[place]?.type.kind === 'unknown') continue;
    const message = `\`${name.value}\` is not known before the aggregate, so a row that is rejected there would leave a partial total.`;
    context.report('misplaced', name, message, 'Join or derive it before the aggregate, and list it in `by`.');
  }
  return finals.every((final) => final !== undefined) ? finals : [];
}

/** The stored columns that a target's groups are made from. */
function groupOrigins(target: CheckedTarget): Field[] {
  const groups = [target, ...target.steps].flatMap((each) => ('together' in each ? each.together : []));
  return groups.flatMap(fieldsOf).flatMap((field) => originsOf(target, field, 'any'));
}

/** The inline targets whose rows are among a target's driving rows. */
function drivingInlines({ from, steps }: CheckedTarget): CheckedTarget[] {
  return [from, ...steps.flatMap((step) => (step.kind === 'union' ? step.scan : []))].flatMap(({ dataset }) =>
    dataset.kind === 'target' && dataset.load === 'inline' && dataset.from ? dataset : [],
  );
}

/** An inline target is planned for all its readers alike, so it must itself reject their groups before its aggregate. */
export function checkTogetherAbove(target: CheckedTarget, report: Report): void {
  const [name] = target.definition.quarantineTogether ?? [];
  if (!name || !target.from || target.incomplete) return;
  for (const inline of reachable(drivingInlines(target), drivingInlines)) {
    if (!inline.steps.some(({ kind }) => kind === 'aggregate')) continue;
    const [own, theirs] = [groupOrigins(target), groupOrigins(inline)];
    if (inline.definition.quarantineTogether && theirs.every((field) => own.includes(field))) continue;
    const message = `\`${inline.name}\` is inline and aggregates, so a row that is rejected there would leave a partial total.`;
    report('misplaced', name, message, `Give \`${inline.name}\` the same \`quarantine_together\`.`);
  }
}
