import type { Target } from '../model/project.ts';
import { isDated, isExact, typeName } from '../model/type.ts';
import { partsOf } from '../rule/expr.ts';
import type { CheckedStep, Keeping, Scan } from './checked.ts';
import { listedFields } from './declarations.ts';
import type { Row } from './row.ts';

const secondsIn: Readonly<Record<string, number>> = { second: 1, minute: 60, hour: 3600, day: 86_400, week: 604_800 };

function readsManyRowsAtOnce(steps: readonly CheckedStep[]): boolean {
  return steps.some(
    (step) =>
      step.kind === 'aggregate' ||
      (step.kind === 'derive' &&
        step.columns.some(({ rule }) => partsOf(rule).some(({ kind }) => kind === 'gather'))) ||
      (step.kind === 'join' && step.type === 'full'),
  );
}

export function checkSince(
  row: Row,
  { since }: Target,
  from: Scan | undefined,
  feed: Keeping['feed'],
): Keeping['since'] {
  if (!since || !from) return undefined;
  const { report } = row.context;
  const { column, lookback } = since;
  const [field] = listedFields([column], from.fields, row.incomplete, report);
  if (feed === 'full')
    report(
      'invalid-value',
      column,
      '`since` leaves keys out, and with `feed: full` they would be closed.',
      'Add `feed: changes`.',
    );
  else if (readsManyRowsAtOnce(row.steps))
    report(
      'invalid-value',
      column,
      '`since` leaves rows out, which would change an aggregate, a window or a full join.',
    );
  else if (from.dataset.kind === 'target' && from.dataset.load === 'inline')
    report('invalid-value', column, '`since` needs a `from` that is stored.');
  if (!field || field.type.kind === 'unknown') return undefined;
  if (!isDated(field.type) && !isExact(field.type)) {
    report(
      'type-mismatch',
      column,
      `\`since\` needs a date, a timestamp or an exact number, but this is ${typeName(field.type)}.`,
    );
    return undefined;
  }
  const [, count, unit = ''] = /^(\d{1,6}) *([a-z]*?)s?$/i.exec(lookback?.value ?? '0') ?? [];
  const size = isDated(field.type) && lookback ? secondsIn[unit.toLowerCase()] : unit === '' ? 1 : undefined;
  if (lookback && (!count || !size)) {
    report(
      'invalid-value',
      lookback,
      `\`${lookback.value}\` is not a lookback for ${typeName(field.type)}.`,
      isDated(field.type) ? 'Write a number of seconds, minutes, hours, days or weeks.' : 'Write a whole number.',
    );
  }
  return { field, lookback: Number(count) * (size ?? 1) };
}
