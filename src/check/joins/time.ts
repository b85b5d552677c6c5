import { present } from '../../model/errors.ts';
import type { JoinStep } from '../../model/project.ts';
import { fits, isExact } from '../../model/type.ts';
import { converted } from '../../rule/coerce.ts';
import { conjuncts, type Expr, type Field, fieldsOf, invalid, operandsOf, partsOf } from '../../rule/expr.ts';
import type { CheckedJoin, Inference, Scan } from '../checked.ts';
import { type Row, reportNeedsTime } from '../row.ts';
import { asInstant, caller, checkMoment, refuseMoment, validity } from '../time.ts';

/** For each column of the joined target's key, the value of the row that `on` says it equals. */
function askedKey(on: Expr, { dataset, fields }: Scan): Expr[] | undefined {
  const ofJoined = (expr: Expr) => fieldsOf(expr).filter((field) => fields.includes(field));
  // A key that ignores case is compared in small letters, but stored as it is asked for.
  const bare = (expr: Expr, key: Field): Expr =>
    key.traits.ignoreCase && expr.kind === 'call' && expr.builtin.name === 'lower' ? present(expr.args[0]) : expr;
  const pairs = conjuncts(on).map((part) =>
    part.kind === 'call' && part.builtin.name === '=' ? operandsOf(part) : [],
  );
  const asked = dataset.key.flatMap((key) => {
    const field = fields[dataset.columns.indexOf(key)];
    const isKey = (side: Expr) => [bare(side, key)].some((inner) => inner.kind === 'field' && inner.field === field);
    const value = pairs.find((sides) => sides.some(isKey))?.find((side) => ofJoined(side).length === 0);
    const storable =
      value &&
      (value.type.kind === key.type.kind || fits(value.type, key.type) || (isExact(value.type) && isExact(key.type)));
    return storable ? [converted(bare(value, key), key.type)] : [];
  });
  return asked.length === dataset.key.length && pairs.length === asked.length ? asked : undefined;
}

function checkInference(
  row: Row,
  step: JoinStep,
  scan: Scan,
  on: Expr,
  moment: Expr | undefined,
): Inference | undefined {
  const { dataset } = scan;
  const { report } = row.context;
  if (dataset.kind !== 'target' || !dataset.keeping || dataset.load === 'append') {
    report(
      'invalid-value',
      step.dataset,
      `\`${dataset.name}\` cannot hold a placeholder.`,
      '`missing: infer` needs a target whose load is `merge`, `history` or `dual_history`.',
    );
    return undefined;
  }
  const key = askedKey(on, scan);
  if (!key && !partsOf(on).includes(invalid) && dataset.key.length > 0) {
    const names = dataset.key.map(({ name }) => name).join(', ');
    report(
      'invalid-value',
      step.on ?? step.dataset,
      `To add a placeholder, the condition must say no more than what ${names} equals.`,
      'Compare each column of the key with `=`, and nothing else.',
    );
  }
  return key && { into: dataset, key, moment: moment && asInstant(moment) };
}

/** Completes a join with the moment at which it reads, and with what a row with no match gets. */
export function timedJoin(
  row: Row,
  step: JoinStep,
  scan: Scan,
  on: Expr,
): Pick<CheckedJoin, 'scan' | 'on' | 'interval' | 'inference'> {
  const { context } = row;
  const { dataset } = scan;
  const { missing, moment: written } = step;
  if (
    (missing === 'unknown' || missing === 'infer') &&
    !dataset.incomplete &&
    (dataset.kind === 'source' || !dataset.definition.unknownMember)
  ) {
    context.report(
      'missing-key',
      step.dataset,
      `\`missing: ${missing}\` needs an unknown member, and \`${dataset.name}\` has none.`,
      'Add `unknown_member: { column: value }` to that target.',
    );
    return { scan, on };
  }
  const inferred = (moment?: Expr) => (missing === 'infer' ? checkInference(row, step, scan, on, moment) : undefined);
  if (!dataset.timeline) {
    refuseMoment(context, scan, written ?? step.knownAt);
    return { scan, on, inference: inferred() };
  }
  if (!written) {
    if (!step.broken)
      reportNeedsTime(context, step.dataset, dataset.name, 'Say when: `at: now`, or `at:` the moment of the event.');
    return { scan, on };
  }
  const at = checkMoment(row, written, 'valid');
  if (at === 'all' && !step.many) reportNeedsTime(context, written, dataset.name, 'With `at: all`, say `many: true`.');
  else if (at !== 'all' && written.value !== 'now' && !missing && step.type !== 'inner') {
    context.report(
      'needs-time',
      written,
      'At this moment there may be no version, and the join does not say what that means.',
      'Add `missing: unknown`, `infer`, `fault` or `keep`.',
    );
  }
  const read = validity(row, scan, { at, knownAt: step.knownAt, place: written });
  return {
    scan: read.scan,
    on: caller(context, written)('and', on, ...read.tests),
    interval: read.interval,
    inference: at === 'all' ? undefined : inferred(at),
  };
}
