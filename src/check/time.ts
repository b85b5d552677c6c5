import { present } from '../model/errors.ts';
import type { Position, Text } from '../model/position.ts';
import type { Source } from '../model/project.ts';
import { isDated, typeName, types } from '../model/type.ts';
import { builtinNamed } from '../rule/builtins/index.ts';
import { checkCall } from '../rule/check-call.ts';
import { checkRule } from '../rule/check-rule.ts';
import { converted } from '../rule/coerce.ts';
import { readConstant } from '../rule/constants.ts';
import { constant, type Expr, type Field, fieldsOf, invalid, noTraits, operandsOf, read } from '../rule/expr.ts';
import type { Interval, Scan, Timeline } from './checked.ts';
import type { Context } from './context.ts';
import { listedFields } from './declarations.ts';
import { ruleContext } from './resolve.ts';
import type { Row } from './row.ts';

/** Calls a built-in on values that no rule spells out, reporting at one place. */
export function caller({ report }: Context, at: Position, hint?: string): (name: string, ...args: Expr[]) => Expr {
  return (name, ...args) =>
    checkCall(present(builtinNamed(name)), args, {
      zone: undefined,
      refuse(code, message, own) {
        report(code, at, message, hint ?? own);
        return invalid;
      },
    });
}

export function declaredTimeline(
  { history, key, name }: Source,
  columns: readonly Field[],
  incomplete: boolean,
  { report }: Context,
): Timeline | undefined {
  if (!history) return undefined;
  function column(written: Text | undefined, boolean = false): Field | undefined {
    const [field] = written ? listedFields([written], columns, incomplete, report) : [];
    if (
      !written ||
      !field ||
      field.type.kind === 'unknown' ||
      (boolean ? field.type.kind === 'boolean' : isDated(field.type))
    )
      return field;
    report(
      'type-mismatch',
      written,
      `\`${field.name}\` is ${typeName(field.type)}, and must be ${boolean ? 'a boolean' : 'a date or a timestamp'}.`,
    );
    return undefined;
  }
  const broken: Field = { name: '', type: types.unknown, traits: noTraits };
  const [recordedFrom, recordedTo] = [column(history.recordedFrom), column(history.recordedTo)];
  const lone = history.recordedFrom ? !history.recordedTo && history.recordedFrom : history.recordedTo;
  if (lone) report('missing-key', lone, '`recorded_from` and `recorded_to` go together.');
  if (!key)
    report(
      'missing-key',
      name,
      `\`${name.value}\` has a \`history\`, so it needs a \`key\`.`,
      'List the columns that its versions share.',
    );
  return {
    valid: {
      from: column(history.from) ?? broken,
      to: column(history.to) ?? broken,
      inclusive: history.toInclusive ?? false,
    },
    current: column(history.current, true),
    recorded: recordedFrom && recordedTo && { from: recordedFrom, to: recordedTo, inclusive: false },
  };
}

/** A date stands for its midnight in its own zone, or else in UTC. */
export function asInstant(moment: Expr): Expr {
  if (moment.type.kind === 'timestamptz' || moment === invalid) return moment;
  return converted(moment, types.timestamptz, { timezone: moment.traits.timezone ?? 'UTC' });
}

/** The moment that an `at` or a `known_at` names. */
export function checkMoment(row: Row, written: Text, time: 'valid' | 'recorded'): Expr | 'all' {
  const word = written.value.toLowerCase();
  if (word === 'all') return 'all';
  if (word === 'now') return { kind: 'now', time, type: types.timestamptz, traits: noTraits };
  for (const type of [types.date, types.timestamptz, types.timestamp]) {
    const value = readConstant(written.value, type);
    if (value) return constant(value, type);
  }
  const moment = checkRule(written, ruleContext(row));
  if (isDated(moment.type) || moment === invalid) return moment;
  row.context.report(
    'type-mismatch',
    written,
    `A moment is a date or a timestamp, but this is ${typeName(moment.type)}.`,
  );
  return invalid;
}

function fixedMoment(row: Row, written: Text | undefined, time: 'valid' | 'recorded', at: Position): Expr | 'all' {
  const moment = checkMoment(row, written ?? { ...at, value: 'now' }, time);
  if (moment === 'all' || fieldsOf(moment).length === 0) return moment;
  row.context.report(
    'invalid-value',
    written ?? at,
    'This moment is the same for all rows, so it cannot read a column.',
    'Write `now`, a constant or a parameter.',
  );
  return invalid;
}

export interface Validity {
  /** True for the versions that are read. */
  readonly tests: readonly Expr[];
  /** The ends of a version, as they stand in `tests`. */
  readonly interval?: Interval | undefined;
}

function covers(context: Context, at: Position, moment: Expr, from: Expr, to: Expr, inclusive: boolean): Validity {
  const call = caller(context, at, 'Set `timezone` on the timestamp columns, to say where their clocks stand.');
  let point = moment;
  if (from.type.kind === 'date' && moment.type.kind !== 'date') {
    // Comparing days spares `9999-12-31` from becoming an instant, and lets an inclusive end cover its whole day.
    const zoned = moment.type.kind === 'timestamptz' || moment.traits.timezone;
    point = zoned ? call('date', moment, constant(from.traits.timezone ?? 'UTC', types.text)) : call('date', moment);
  } else if (from.type.kind === 'timestamptz' && moment.type.kind === 'date') point = asInstant(moment);
  else if (
    from.type.kind === 'timestamp' &&
    moment.type.kind === 'timestamp' &&
    from.traits.timezone &&
    moment.traits.timezone
  ) {
    point = call('to_local', moment, constant(from.traits.timezone, types.text));
  }
  const started = call('>=', point, from);
  if (started === invalid) return { tests: [invalid] };
  const ending = to.type.kind === 'date' && from.type.kind === 'timestamptz' ? asInstant(to) : to;
  // The moment is converted once, so that one which does not convert is one fault.
  const converts = ending.type.kind === from.type.kind && ending.traits.timezone === from.traits.timezone;
  const closed = call(inclusive ? '<=' : '<', converts ? present(operandsOf(started)[0]) : point, ending);
  if (closed === invalid) return { tests: [invalid] };
  const [same, last] = operandsOf(closed);
  const open = call(inclusive ? '<=' : '<', present(same), call('or forever', present(last)));
  return {
    tests: [started, open],
    interval: { start: present(operandsOf(started)[1]), end: present(operandsOf(open)[1]), inclusive },
  };
}

interface Moments {
  readonly at: Expr | 'all';
  readonly knownAt: Text | undefined;
  readonly place: Position;
}

/** Which rows of a historized dataset a scan reads. A `dual_history` target is read as it was known by the plan. */
export function validity(row: Row, scan: Scan, { at, knownAt, place }: Moments): Validity & { readonly scan: Scan } {
  const { dataset, fields } = scan;
  const { valid, current, recorded } = present(dataset.timeline);
  const own = (field: Field) => read(fields[dataset.columns.indexOf(field)] ?? field);
  const call = caller(row.context, place);
  const dual = dataset.kind === 'target' && dataset.load === 'dual_history';
  const known = fixedMoment(row, knownAt, 'recorded', place);
  if (knownAt && !dual && !recorded)
    row.context.report(
      'invalid-value',
      knownAt,
      `\`${dataset.name}\` does not keep recorded time.`,
      'Remove `known_at`.',
    );
  else if (knownAt && dual && known === 'all')
    row.context.report(
      'invalid-value',
      knownAt,
      '`known_at` is one moment here.',
      `To see every row ever recorded, query ${dataset.name}__recorded.`,
    );
  const believed =
    recorded && known !== 'all'
      ? covers(row.context, place, known, own(recorded.from), own(recorded.to), false).tests
      : [];
  const { tests, interval } =
    at === 'all'
      ? { tests: [], interval: undefined }
      : covers(row.context, place, at, own(valid.from), own(valid.to), valid.inclusive);
  // A version with no end that is marked as not current has ended at a time that nobody knows.
  const alive =
    current && at !== 'all'
      ? [
          call(
            'or',
            call('is not null', own(valid.to)),
            call('is distinct from', own(current), constant('false', types.boolean)),
          ),
        ]
      : [];
  return {
    tests: [...believed, ...alive, ...tests],
    interval,
    scan: dual && knownAt && known !== 'all' ? { ...scan, knownAt: asInstant(known) } : scan,
  };
}

/** For a scan of a dataset that has no timeline. */
export function refuseMoment({ report }: Context, { dataset }: Scan, written: Text | undefined): void {
  if (!written || dataset.incomplete) return;
  const message = `\`${dataset.name}\` has no history to read at a moment.`;
  report('invalid-value', written, message, 'Remove this, or declare `history` on the source.');
}

/** Narrows the driving rows of a historized `from` to one moment. */
export function readAtMoment(
  row: Row,
  scan: Scan,
  written: { readonly at?: Text; readonly knownAt?: Text },
  place: Position,
): Scan {
  if (!scan.dataset.timeline) {
    refuseMoment(row.context, scan, written.at ?? written.knownAt);
    return scan;
  }
  const at = fixedMoment(row, written.at, 'valid', place);
  const read = validity(row, scan, { at, knownAt: written.knownAt, place: written.at ?? place });
  if (at === 'all')
    row.key = row.key.length > 0 && !written.knownAt ? [...row.key, present(scan.dataset.timeline).valid.from] : [];
  if (read.tests.length > 0) row.steps.push({ kind: 'filter', rule: caller(row.context, place)('and', ...read.tests) });
  return read.scan;
}
