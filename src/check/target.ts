import type { Report } from '../model/diagnostic.ts';
import { present } from '../model/errors.ts';
import type { Target } from '../model/project.ts';
import { type Field, fieldsOf } from '../rule/expr.ts';
import type { CheckedCheck, CheckedTarget, OutputColumn, ParentCheck, Relationship, Scan } from './checked.ts';
import { type Context, datasetNamed } from './context.ts';
import { columnChecks, datasetChecks, declaredConstant, listedFields } from './declarations.ts';
import { checkFileLayout } from './file-layout.ts';
import { checkIndexes } from './indexes.ts';
import { addedColumns, checkAddedNames, checkKeeping, isVersioned, keepsRows } from './keeping.ts';
import { type DefinedOutputs, defineOutputs } from './outputs.ts';
import { checkPitUse, shapePit } from './pit.ts';
import { declaredRelationships, equality, parentFields } from './relationships.ts';
import { ruleContext } from './resolve.ts';
import { Row } from './row.ts';
import { checkStep } from './steps.ts';
import { readAtMoment } from './time.ts';
import { checkTogether, checkTogetherAbove } from './together.ts';
import { checkUnknownMember } from './unknown-member.ts';

const nothingPersonal: CheckedTarget['personal'] = { all: new Set(), concealed: new Set() };
const none: readonly never[] = [];

function startRow(row: Row, target: Target): Scan | undefined {
  const checked = target.from && datasetNamed(target.from, row.context, target);
  row.incomplete = !checked || target.broken === true;
  if (!checked) return undefined;
  const { scan, binding } = row.scan(checked);
  row.driving = binding;
  row.key = checked.key;
  if (checked.kind === 'source') row.unlisted = checked.provenance;
  if (checked.timeline && isVersioned(target.load)) {
    // The load adds its own.
    row.unlisted = [
      ...row.unlisted,
      ...checked.columns.filter(({ name }) =>
        /^(?:valid_from|valid_to|is_current|is_inferred|recorded_from|recorded_to)$/i.test(name),
      ),
    ];
  }
  const moments =
    target.load === 'pit' && checked.timeline && !target.at ? { at: { ...target.name, value: 'all' } } : target;
  return readAtMoment(row, scan, moments, target.from ?? target.name);
}

/** The outputs that copy the row's key unchanged, if all of it is copied. */
function inheritedKey(row: Row, { outputs, copies }: DefinedOutputs): Field[] {
  const key = row.key.flatMap((input) => {
    const same = outputs.find(
      ({ field, column }) =>
        copies.get(field) === input &&
        field.type.kind === input.type.kind &&
        !column?.default &&
        field.traits.timezone === input.traits.timezone &&
        field.traits.ignoreCase === input.traits.ignoreCase,
    );
    return same ? [same.field] : [];
  });
  return key.length === row.key.length ? key : [];
}

function checkParent(
  relationship: Relationship,
  row: Row,
  target: Target,
  self: Parameters<typeof parentFields>[1],
): ParentCheck[] {
  const own = relationship.parent === target;
  const parent = own ? undefined : row.context.need(relationship.parent, relationship.at);
  if (!own && !parent) return [];
  if (parent) row.reads.add(parent);
  const fields = parentFields(relationship, parent ?? self, row.context);
  equality(relationship.fields, fields, relationship.at, row.context);
  return [{ relationship, parent, parentFields: fields }];
}

function checkWholeLoad(
  target: Target,
  loadChecks: readonly CheckedCheck[],
  columns: readonly Field[],
  report: Report,
): void {
  const { load, maxQuarantined } = target;
  const cannot = (what: string) => `A view is not loaded, so it cannot keep ${what} true.`;
  for (const check of loadChecks) {
    const { name } = present(target.checks?.find((each) => each.name.value === check.name));
    const input = fieldsOf(check.rule).find((field) => !columns.includes(field));
    if (load === 'view') report('view-cannot-hold', name, cannot('a check of the whole load'), 'Use `load: table`.');
    else if (input)
      report(
        'misplaced',
        name,
        `A check of the whole load sees output columns only, and \`${input.name}\` is not one.`,
      );
  }
  if (load === 'view' && maxQuarantined)
    report('view-cannot-hold', maxQuarantined.at, cannot('`max_quarantined`'), 'Use `load: table`.');
  if (load === 'inline' && maxQuarantined) {
    report(
      'invalid-value',
      maxQuarantined.at,
      'An inline target has no load of its own.',
      'Set `max_quarantined` on the targets that read it.',
    );
  }
}

export function checkTarget(target: Target, context: Context): CheckedTarget {
  const { report } = context;
  const row = new Row(context);
  const from = startRow(row, target);
  if (target.load === 'pit') shapePit(row, target, from);
  else for (const step of target.steps) checkStep(row, step, target);
  checkPitUse(target, context);
  const defined = defineOutputs(row, target);
  const { index, copies } = defined;
  const inferredInto = context.inferredInto.has(target);
  const added = addedColumns(target, inferredInto);
  checkAddedNames(target, defined, added.fields, report);
  const isFree = ({ name }: Field) => !added.fields.some((field) => field.name === name.toLowerCase());
  const columns = added.fields.length > 0 ? [...defined.columns.filter(isFree), ...added.fields] : defined.columns;
  const incomplete = target.broken === true || (row.incomplete && (target.inherit ?? !target.columns));
  const declaredKey = listedFields(target.key ?? none, defined.columns, incomplete, report);
  const key = target.key ? declaredKey : inheritedKey(row, defined);
  // A load that keeps rows finds them by their key, so it checks even one that is inherited.
  const checkedKey = keepsRows(target.load) ? key : declaredKey;
  const name = target.name.value;

  const rules = ruleContext(row, { fields: index, copies, final: true });
  const outputs = defined.outputs
    .filter(({ column }) => !column?.surrogate)
    .map(
      ({ column, field, rule, codes }): OutputColumn => ({
        field,
        rule,
        required: column?.required === true || checkedKey.includes(field),
        default: column?.default && declaredConstant(column.default, field.type, report),
        codes,
        checks: column?.check ? columnChecks(column, rules) : none,
        onError: column?.onError,
      }),
    );
  const checks = datasetChecks(target, rules);
  checkWholeLoad(target, checks.loadChecks, columns, report);
  const referring = defined.outputs
    .filter(({ column }) => column?.references)
    .map(({ column, field }) => [present(column), field] as const);
  const relationships = declaredRelationships(target, referring, columns, incomplete, context);
  const parents = relationships.flatMap((relationship) =>
    checkParent(relationship, row, target, { name, columns, key, incomplete }),
  );
  const checkRules = [...checks.rowChecks, ...checks.loadChecks, ...outputs.flatMap((output) => output.checks)].map(
    ({ rule }) => rule,
  );
  const keeping = checkKeeping(row, target, from, defined, key, rules, checkRules);
  const mapped = keeping
    ? defined.columns.filter((field) => !keeping.surrogates.some((each) => each.field === field))
    : columns;
  const grouped = checkTogether(row, target, outputs, index, rules);
  const physical = checkIndexes(target, { columns, mapped, key: checkedKey, incomplete }, report);

  const checked: CheckedTarget = {
    kind: 'target',
    name,
    definition: target,
    load: target.load ?? 'table',
    onError: target.onError,
    projectOnError: context.onError,
    // It is missing only from a project with errors, which is never planned.
    from: from as Scan,
    steps: row.steps,
    columns,
    outputs,
    mapped,
    keeping,
    timeline: added.timeline,
    unknownMember: checkUnknownMember(row, target, defined, key),
    inferredInto,
    personal: nothingPersonal,
    key,
    unique: [
      checkedKey,
      physical.unique,
      ...(target.unique ?? none).map((names) => listedFields(names, mapped, incomplete, report)),
    ].filter(({ length }) => length > 0),
    rowChecks: checks.rowChecks,
    loadChecks: checks.loadChecks,
    relationships,
    parents,
    together: grouped,
    maxQuarantined: target.maxQuarantined,
    indexes: physical.indexes,
    primaryIndex: physical.primaryIndex,
    files: checkFileLayout(target, columns, incomplete, report),
    todo: (target.columns ?? none).filter(({ todo }) => todo).map((column) => column.name.value),
    reads: [...row.reads],
    incomplete,
  };
  checkTogetherAbove(checked, report);
  return checked;
}
