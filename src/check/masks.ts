import type { Report } from '../model/diagnostic.ts';
import { caseless } from '../model/names.ts';
import type { Mask, TargetColumn } from '../model/project.ts';
import { reachable } from '../model/reachable.ts';
import { type Type, types } from '../model/type.ts';
import { type Expr, type Field, fieldsOf, noTraits } from '../rule/expr.ts';
import type { CheckedDataset, CheckedTarget, OutputColumn } from './checked.ts';
import type { Context } from './context.ts';
import { inlinedIn, inputsOf, isFile, storedFields } from './inputs.ts';
import { originsOf } from './origins.ts';
import { anyLevels, levelsOf } from './personal.ts';
import { refuseUnbracedColumns } from './unbraced.ts';

const strictestFirst: readonly Mask[] = ['null', 'redact', 'hash', 'last4', 'keep'];

const maskedTypes: Partial<Record<Mask, Type>> = {
  hash: { kind: 'text', length: 64 },
  redact: types.text,
  last4: types.text,
};

function maskFor(
  field: Field,
  column: TargetColumn | undefined,
  { definition }: CheckedTarget,
  { masking }: Context,
): Mask | undefined {
  if (column?.mask || !field.pii || definition.layer !== 'exposure') return column?.mask;
  const masks = field.pii.map((level) => masking.get(level.toLowerCase()) ?? 'null');
  return strictestFirst.find((mask) => masks.includes(mask));
}

function withMasks(target: CheckedTarget, context: Context): OutputColumn[] {
  const { definition, name, load } = target;
  const { report } = context;
  const declared = new Map(definition.columns?.map((column) => [column.name.value, column]));
  const unprotected: Field[] = [];
  const outputs = target.outputs.map((output): OutputColumn => {
    const { field } = output;
    const column = declared.get(field.name);
    const mask = maskFor(field, column, target, context);
    if (field.pii && !mask && !definition.layer && load !== 'inline') unprotected.push(field);
    if (!mask || mask === 'keep') return output;
    if (mask !== 'hash' && target.key.includes(field) && (definition.key || target.keeping)) {
      report(
        'invalid-value',
        column?.name ?? definition.name,
        `The mask \`${mask}\` would make the key \`${field.name}\` repeat.`,
        'Give it `mask: hash`, or choose another key.',
      );
    }
    const { label, description, type, traits } = field;
    return {
      ...output,
      masked: {
        mask,
        field: {
          name: field.name,
          label,
          description,
          type: maskedTypes[mask] ?? type,
          traits: mask === 'null' ? traits : noTraits,
        },
      },
    };
  });
  if (unprotected[0] && !definition.broken) {
    const names = unprotected.map((field) => `\`${field.name}\``).join(', ');
    const hint =
      'Give the target a `layer` (`exposure` masks, the others keep values in the clear), or give each column a `mask`.';
    report(
      'pii-needs-policy',
      declared.get(unprotected[0].name)?.name ?? definition.name,
      `Personal data reaches \`${name}\` in ${names}, and nothing says how to treat it.`,
      hint,
    );
  }
  return outputs;
}

/** A target, and the inline targets that its SQL holds. */
const flowsOf = (target: CheckedTarget): CheckedTarget[] => [target, ...inlinedIn(target)];

export const hashedOutput = (target: CheckedTarget): OutputColumn | undefined =>
  flowsOf(target)
    .map(({ outputs }) => outputs.find(({ masked }) => masked?.mask === 'hash'))
    .find(Boolean);

/** Some columns, and all that they may be made from behind `sql` sources. */
function withQueryInputs(fields: readonly Field[], inputs: readonly CheckedDataset[]): Set<Field> {
  const behind = new Map<Field, readonly Field[]>();
  for (const source of inputs) {
    if (source.kind !== 'source' || !source.sql) continue;
    const read = source.reads.flatMap(storedFields);
    for (const field of storedFields(source)) behind.set(field, read);
  }
  const inlined = (field: Field) =>
    inputs.flatMap((input) =>
      input.kind === 'target' && input.load === 'inline' && input.columns.includes(field)
        ? originsOf(input, field, 'any')
        : [],
    );
  return reachable(fields, (field) => behind.get(field)?.flatMap((input) => [input, ...inlined(input)]) ?? []);
}

/** The columns that a target reads and that are personal, and those of them that it does not store as they are. */
function personalInputs(target: CheckedTarget): CheckedTarget['personal'] {
  const inputs = [...inputsOf(target)];
  const flows = flowsOf(target);
  const feeding = (chosen: (output: OutputColumn, flow: CheckedTarget) => unknown) =>
    flows.flatMap((flow) =>
      flow.outputs.filter((output) => chosen(output, flow)).flatMap(({ field }) => originsOf(flow, field, 'any')),
    );
  const masked = feeding(({ masked }) => masked);
  const declared = feeding(({ field, rule }) => field.pii && !levelsOf(rule));
  const levelled = inputs.flatMap(({ columns }) => columns.filter(({ pii }) => pii));
  // A level that a column only inherits says nothing of its other inputs.
  const marked = inputs.flatMap((input) =>
    input.kind === 'source' ? input.columns.filter(({ pii }, at) => pii && input.definition.columns[at]?.pii) : [],
  );
  const all = new Set([...levelled, ...withQueryInputs([...marked, ...declared, ...masked], inputs)]);
  const clear = new Set(
    target.outputs.filter((output) => !output.masked).flatMap(({ field }) => originsOf(target, field, 'copies')),
  );
  return { all, concealed: new Set([...masked, ...[...all].filter((field) => !clear.has(field))]) };
}

/**
 * The levels of a rule's value, in a target or in one of its inline targets. It is also personal if it reads all that
 * a column is made from which only gets its `pii` or its `mask` there. A mask alone gives no level.
 */
function levelsIn(target: CheckedTarget, flow: CheckedTarget, rule: Expr): Field['pii'] {
  const read = new Set(fieldsOf(rule).flatMap((field) => originsOf(flow, field, 'any')));
  const same = flowsOf(target).flatMap((each) =>
    each.outputs.filter(({ field, rule: own, masked }) => {
      const origins = (masked || field.pii) && !levelsOf(own) ? originsOf(each, field, 'any') : [];
      return origins.length > 0 && origins.every((origin) => read.has(origin));
    }),
  );
  return same.length > 0 ? (anyLevels([levelsOf(rule), ...same.map(({ field }) => field.pii)]) ?? []) : levelsOf(rule);
}

function refusePersonalPlaceholders(target: CheckedTarget, report: Report): void {
  const refuse = (place: string) =>
    report(
      'pii-needs-policy',
      target.definition.name,
      `A placeholder would put a personal value in ${place}.`,
      'Use `missing: unknown`.',
    );
  for (const flow of flowsOf(target)) {
    for (const { into, key, moment } of flow.steps.flatMap((step) => (step.kind === 'join' && step.inference) || [])) {
      const losesLevel = ({ pii }: Field, index: number) => {
        const [levels, own] = [key[index] && levelsIn(target, flow, key[index]), pii?.map(caseless)];
        return levels && !(own && levels.every((level) => own.includes(caseless(level))));
      };
      if (into.key.some(losesLevel)) refuse(`the key of \`${into.name}\``);
      if (moment && levelsIn(target, flow, moment)) refuse(`\`valid_from\` of \`${into.name}\``);
    }
  }
}

function refuseLeaks(target: CheckedTarget, report: Report): void {
  const { definition, load, personal, keeping } = target;
  const { name } = definition;
  const inputs = [...inputsOf(target)];
  const hashed = hashedOutput(target);
  const copied = inputs.filter(isFile).find(({ columns }) => columns.some((field) => personal.concealed.has(field)));
  if (load === 'view' && hashed)
    report(
      'view-cannot-hold',
      name,
      `A view cannot hash \`${hashed.field.name}\`: its definition would need the secret.`,
      'Use `load: table`, or another mask.',
    );
  else if (load === 'view' && copied)
    report(
      'view-cannot-hold',
      name,
      `A view keeps a copy of its file, and \`${copied.name}\` has personal data that this view hides.`,
      'Use `load: table`.',
    );
  if (keeping?.effective && levelsIn(target, target, keeping.effective.rule))
    report(
      'pii-needs-policy',
      definition.effective ?? name,
      'This is personal, and `valid_from` would hold it with no mask.',
      'Use another moment, or say `pii: none` on the column that it reads.',
    );
  const since = keeping?.since?.field;
  if (since && personal.concealed.has(since))
    report(
      'invalid-value',
      definition.since?.column ?? name,
      `\`${since.name}\` is personal, and \`since\` would keep its highest value.`,
    );
  refusePersonalPlaceholders(target, report);
}

/** Decides a target's masks. What is stored under a masked column's name is another field than its rules and checks see. */
export function protect(target: CheckedTarget, context: Context): CheckedTarget {
  const outputs = withMasks(target, context);
  const masks = new Map(outputs.flatMap(({ field, masked }) => (masked ? [[field, masked] as const] : [])));
  const stored = (field: Field) => masks.get(field)?.field ?? field;
  const { keeping, unknownMember, key } = target;
  const masked: CheckedTarget = {
    ...target,
    outputs,
    columns: target.columns.map(stored),
    mapped: target.mapped.map(stored),
    key:
      key.every((field) => (masks.get(field)?.mask ?? 'hash') === 'hash') || target.definition.key
        ? key.map(stored)
        : [],
    indexes: target.indexes.map((fields) => fields.map(stored)),
    relationships: target.relationships.filter(({ fields }) => !fields.some((field) => masks.has(field))),
    unknownMember: unknownMember && new Map([...unknownMember].map(([field, value]) => [stored(field), value])),
    keeping: keeping && {
      ...keeping,
      tracked: keeping.tracked.map(stored),
      untracked: keeping.untracked.map(stored),
      stamps: keeping.stamps.map((stamp) => ({ ...stamp, field: stored(stamp.field) })),
    },
  };
  if (!target.from) return masked;
  const whole = { ...masked, personal: personalInputs(masked) };
  refuseUnbracedColumns(whole, context.report);
  // An inline target stores nothing by itself, though `preview` shows its faults.
  if (target.load !== 'inline') refuseLeaks(whole, context.report);
  return whole;
}
