import type { Text } from '../model/position.ts';
import { fits, isDated, type Type, typeName, types } from '../model/type.ts';
import { commonType, converted, mergedTraits } from '../rule/coerce.ts';
import { type Expr, type Field, read, type Traits } from '../rule/expr.ts';
import { sharedCodes } from '../rule/meaning/infer.ts';
import { type Meeting, sharedMeasure } from '../rule/meaning/infer-units.ts';
import { differentUnits } from '../rule/meaning/unit.ts';
import type { CheckedUnion } from './checked.ts';
import { type Context, datasetNamed } from './context.ts';
import type { Dataset } from './directory.ts';
import { indexOf } from './name-index.ts';
import { anyLevels } from './personal.ts';
import { type Row, remapped } from './row.ts';

/** Sizes may differ, as long as one type holds both sides exactly. */
function sharedType(a: Type, b: Type): Type | undefined {
  const common = commonType(a, b);
  const exact = common && (common.kind === 'unknown' || (fits(a, common) && fits(b, common)));
  return exact && (common.kind !== 'double' || a.kind === b.kind || [a, b].some(({ kind }) => kind === 'null'))
    ? common
    : undefined;
}

function disagreement(left: Field, right: Field): string | undefined {
  if (!sharedType(left.type, right.type)) return `is ${typeName(left.type)} so far, and ${typeName(right.type)}`;
  const units = differentUnits(left.traits.unit, right.traits.unit);
  if (units) return `is in ${units[0].name} so far, and in ${units[1].name}`;
  const [a, b] = [left.traits.timezone, right.traits.timezone];
  const needsZone = ({ type, traits }: Field) =>
    type.kind === 'timestamp' || (type.kind === 'date' && traits.declaresZone);
  const zoned = (a && b) || ([left, right].some(needsZone) && [left, right].every(({ type }) => isDated(type)));
  return zoned && a !== b ? `is in ${a ?? 'no time zone'} so far, and in ${b ?? 'none'}` : undefined;
}

function unitedTraits(sides: readonly Expr[], type: Type, at: Text, { vocabulary, report }: Context): Traits {
  const traits = mergedTraits(sides);
  if (!vocabulary) return traits;
  // Units that differ are a `union-mismatch` already.
  const warn: Meeting['report'] = (code, message, hint) =>
    code === 'unit-unresolved' && report(code, at, message, hint);
  const unit = sharedMeasure(sides, { vocabulary, report: warn }) || undefined;
  return { ...traits, unit, codes: sharedCodes(sides, { type, traits }) };
}

const dayHint = 'Give both columns the same `timezone`. That leaves their days as they are.';

const quoted = (fields: readonly Field[]) => fields.map(({ name }) => `\`${name}\``).join(', ');

export function checkUnion(row: Row, name: Text, reader: Dataset): void {
  const { report } = row.context;
  const checked = datasetNamed(name, row.context, reader);
  if (!checked) return;
  if (checked.timeline) {
    report(
      'needs-time',
      name,
      `\`${checked.name}\` keeps history, and a union does not say which versions it takes.`,
      'Read it in a target with `load: inline`, which may say `at`.',
    );
  }
  const { scan } = row.scan(checked);
  const listed = scan.fields.filter(({ exact }) => !exact);
  const mismatch = (message: string, hint: string) => row.incomplete || report('union-mismatch', name, message, hint);
  const branchHint = 'Shape the branch in a target with `load: inline`.';
  const paired = new Set<Field>();
  const lacking: Field[] = [];
  const lefts = [
    ...row.columns(),
    ...row.unlisted.filter((field) => scan.fields.some((other) => other.name === field.name)),
  ];
  const columns = lefts.map((left): CheckedUnion['columns'][number] => {
    const [right] = indexOf(scan.fields).find(left.name);
    if (!right || paired.has(right)) {
      lacking.push(left);
      return { field: left, left: read(left), right: read(left) };
    }
    paired.add(right);
    const problem = disagreement(left, right);
    const areDays = left.type.kind === 'date' && right.type.kind === 'date';
    if (problem) mismatch(`\`${left.name}\` ${problem} in \`${name.value}\`.`, areDays ? dayHint : branchHint);
    const type = sharedType(left.type, right.type) ?? types.unknown;
    const side = (field: Field): Expr => converted(read(field), type);
    return {
      field: {
        ...left,
        type,
        stamp: left.stamp && right.stamp,
        pii: anyLevels([left.pii, right.pii]),
        traits: unitedTraits([read(left), read(right)], type, name, row.context),
      },
      left: side(left),
      right: side(right),
    };
  });
  const extra = listed.filter((field) => !paired.has(field));
  if (lacking.length + extra.length > 0) {
    const sides = [
      lacking.length > 0 && `\`${name.value}\` has no column ${quoted(lacking)}.`,
      extra.length > 0 && `The rows so far have no column ${quoted(extra)}, which \`${name.value}\` has.`,
    ];
    mismatch(sides.filter(Boolean).join(' '), branchHint);
    row.incomplete = true;
  }

  row.steps.push({ kind: 'union', scan, columns });
  const fields = columns.map(({ field }) => field);
  const relationships = remapped(row.driving.relationships, (field) => fields[lefts.indexOf(field)]);
  const hint = 'A union keeps the driving row only. Derive the column before the union, or join after it.';
  row.replace(
    { datasets: [...row.driving.datasets, checked.definition], alias: undefined, fields, relationships },
    [],
    hint,
  );
  row.unlisted = fields.filter(({ exact }) => exact);
}
