import type { Report } from '../model/diagnostic.ts';
import type { Position } from '../model/position.ts';
import type { Load, Target } from '../model/project.ts';
import { isDated, isInteger, typeName, types } from '../model/type.ts';
import { checkCondition, checkRule, type RuleContext } from '../rule/check-rule.ts';
import { type Expr, type Field, fieldsOf, invalid, noTraits } from '../rule/expr.ts';
import type { Definition, Keeping, Scan, Timeline } from './checked.ts';
import type { DefinedOutputs } from './outputs.ts';
import type { Row } from './row.ts';
import { checkSince } from './since.ts';
import { asInstant } from './time.ts';

export const keepsRows = (load: Load | undefined): boolean =>
  load === 'append' || load === 'merge' || isVersioned(load);

export const isVersioned = (load: Load | undefined): boolean => load === 'history' || load === 'dual_history';

/** The columns that a load adds to the target's own. */
export function addedColumns(
  { load }: Target,
  inferredInto: boolean,
): { readonly fields: readonly Field[]; readonly timeline?: Timeline } {
  const added = (name: string, type: Field['type'], description: string): Field => ({
    name,
    type,
    description,
    traits: noTraits,
  });
  const inferred =
    inferredInto && keepsRows(load)
      ? [added('is_inferred', types.boolean, 'True for a placeholder that awaits its real row.')]
      : [];
  if (!isVersioned(load)) return { fields: inferred };
  const from = added('valid_from', types.timestamptz, 'The first moment of this version.');
  const to = added('valid_to', types.timestamptz, 'The first moment after this version. NULL while it lasts.');
  const current = added('is_current', types.boolean, 'True for the version that has no end yet.');
  return { fields: [from, to, current, ...inferred], timeline: { valid: { from, to, inclusive: false } } };
}

export function checkAddedNames(
  target: Target,
  { outputs }: DefinedOutputs,
  added: readonly Field[],
  report: Report,
): void {
  if (added.length === 0) return;
  const taken = [
    ...added.map(({ name }) => name),
    ...(target.load === 'dual_history' ? ['recorded_from', 'recorded_to'] : []),
  ];
  for (const { field, column } of outputs.filter((output) => taken.includes(output.field.name.toLowerCase()))) {
    report(
      'duplicate-definition',
      column?.name ?? target.name,
      `The load adds a column \`${field.name}\` of its own.`,
      'Give yours another name, or leave it out with `omit`.',
    );
  }
}

function checkEffective({ effective, name, broken }: Target, rules: RuleContext): Definition {
  if (!effective && !broken)
    rules.report(
      'missing-key',
      name,
      '`dual_history` needs `effective`.',
      'Give the moment from which each row is true, such as `effective: changed_at`.',
    );
  let rule = effective ? checkRule(effective, rules) : invalid;
  if (effective && rule !== invalid && !isDated(rule.type)) {
    rules.report(
      'type-mismatch',
      effective,
      `\`effective\` is a date or a timestamp, but this is ${typeName(rule.type)}.`,
    );
    rule = invalid;
  } else if (effective && rule.type.kind === 'timestamp' && !rule.traits.timezone) {
    rules.report(
      'needs-timezone',
      effective,
      'This timestamp is in no time zone, so it is not a moment.',
      'Set `timezone` on its column, or use `to_instant(x, zone)`.',
    );
  }
  return {
    field: { name: rule.kind === 'field' ? rule.field.name : 'effective', type: types.timestamptz, traits: noTraits },
    rule: asInstant(rule),
  };
}

/** Reports the keys that mean nothing under this load. */
function checkRelevance(target: Target, report: Report): void {
  const { load = 'table', name, columns = [] } = target;
  const only = (used: Position | false | undefined, key: string, ...loads: Load[]) =>
    used &&
    !loads.includes(load) &&
    !target.broken &&
    report(
      'invalid-value',
      used,
      `\`${key}\` has no meaning with \`load: ${load}\`.`,
      `It is for ${loads.join(', ')}.`,
    );
  const changing: Load[] = ['merge', 'history', 'dual_history'];
  only(target.effective, 'effective', 'dual_history');
  only(target.feed === 'full' && name, 'feed: full', ...changing);
  only(target.feed === 'changes' && name, 'feed', 'append', ...changing);
  only(target.deletedWhen, 'deleted_when', ...changing);
  only(target.maxDeleted?.at, 'max_deleted', ...changing);
  only(target.since?.column, 'since', 'append', ...changing);
  only(target.unknownMember && name, 'unknown_member', 'table', 'append', ...changing);
  only(target.times?.from, 'times', 'pit');
  only(target.of?.[0], 'of', 'pit');
  for (const column of columns) {
    only(column.surrogate && column.name, 'surrogate', 'append', ...changing);
    only(column.track === false && column.name, 'track: false', 'merge', 'history');
  }
}

function checkSurrogates(
  { outputs }: DefinedOutputs,
  key: readonly Field[],
  others: readonly Expr[],
  report: Report,
): Keeping['surrogates'] {
  const surrogates = outputs.flatMap(({ field, column }) =>
    column?.surrogate ? [{ field, of: column.surrogate, at: column.name }] : [],
  );
  const used = new Set(surrogates.length > 0 ? [...outputs.map(({ rule }) => rule), ...others].flatMap(fieldsOf) : []);
  for (const { field, at } of surrogates) {
    if (key.includes(field))
      report(
        'invalid-value',
        at,
        'A surrogate is made from the key, so it cannot be part of it.',
        'List the business key under `key`.',
      );
    else if (used.has(field))
      report(
        'invalid-value',
        at,
        `\`${field.name}\` is numbered as rows are stored, so no rule of this target can use it.`,
      );
    else if (!isInteger(field.type) && field.type.kind !== 'unknown')
      report('type-mismatch', at, 'A surrogate is an integer.');
  }
  return surrogates.map(({ field, of }) => ({ field, of }));
}

/** How a target keeps its rows from load to load. Undefined for one that does not. `checks` are its other rules. */
export function checkKeeping(
  row: Row,
  target: Target,
  from: Scan | undefined,
  defined: DefinedOutputs,
  key: readonly Field[],
  rules: RuleContext,
  checks: readonly Expr[],
): Keeping | undefined {
  const { report } = row.context;
  const { load, deletedWhen, name } = target;
  checkRelevance(target, report);
  if (!keepsRows(load)) return undefined;
  if (key.length === 0 && !target.key && !row.incomplete)
    report('missing-key', name, `\`load: ${load}\` needs a \`key\`.`, 'List the columns that identify a row.');
  const feed = target.feed ?? (load === 'history' ? 'full' : 'changes');
  const effective = load === 'dual_history' ? checkEffective(target, rules) : undefined;
  const deleted = deletedWhen && {
    field: { name: 'deleted_when', type: types.boolean, traits: noTraits },
    rule: checkCondition(deletedWhen, rules),
  };
  const values = defined.outputs.filter(({ field, column }) => !key.includes(field) && !column?.surrogate);
  const stamps = values.filter(({ field, column }) => field.stamp && (column?.audit || column?.track === undefined));
  const others = values.filter((output) => !stamps.includes(output));
  return {
    feed,
    effective,
    deleted,
    maxDeleted: target.maxDeleted,
    since: checkSince(row, target, from, feed),
    tracked: others.filter(({ column }) => column?.track !== false).map(({ field }) => field),
    untracked: others.filter(({ column }) => column?.track === false).map(({ field }) => field),
    stamps: stamps.map(({ field, column }) => ({ field, once: column?.audit === 'inserted_at' })),
    surrogates: checkSurrogates(
      defined,
      key,
      [...checks, ...[effective, deleted].flatMap((each) => each?.rule ?? [])],
      report,
    ),
  };
}
