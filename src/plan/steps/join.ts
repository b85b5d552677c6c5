import type { CheckedJoin } from '../../check/checked.ts';
import { types } from '../../model/type.ts';
import type { Field } from '../../rule/expr.ts';
import {
  and,
  COUNT,
  coalesce,
  exists,
  FALSE,
  form,
  integer,
  isNull,
  literal,
  notNull,
  op,
  or,
  over,
  TRUE,
  text,
  unless,
  when,
} from '../../sql/build.ts';
import type { Sql } from '../../sql/tree.ts';
import { deciding, type Fault, isVoiding, only, rejectedBy, type Site, type Value, withPolicy } from '../faults.ts';
import { Bench } from '../query/bench.ts';
import { under } from '../read/stored.ts';
import { chargeRepeats, repeats } from '../repeats.ts';
import { charged, incidentalCharges, type Planner, type Rows, uniquesAmong } from '../rows.ts';
import { raiseIf } from '../statements.ts';
import { keysFor, Work } from '../work.ts';
import { keepWhere } from './filter.ts';
import { type Condition, planCondition } from './join-condition.ts';
import { noteAsked, orMember } from './missing.ts';
import { overlaps } from './overlaps.ts';
import { rowNumber, sideId } from './union.ts';
import { judgeUnplaced, unreadableRows, withDoubts } from './unplaced.ts';

/** What a `trusting` load raises if a row could have several matches. */
export const matchesRepeat = 'mapwright: joined rows repeat';

/** How a join makes sure that a row has at most one match. */
type Guard = 'none' | 'by proof' | 'on the joined side' | 'after the join';

function guardFor(
  { mode }: Planner,
  { many, type, interval }: CheckedJoin,
  { rightKeys, ranged }: Condition,
  { distinct }: Rows,
): Guard {
  if (many || distinct?.every((key) => rightKeys.includes(key))) return 'none';
  if (ranged) return mode === 'trusting' && interval ? 'by proof' : 'after the join';
  if (mode === 'trusting') return 'by proof';
  return type === 'full' ? 'after the join' : 'on the joined side';
}

/** Own rows whose values in the condition cannot be read. */
function unreadableKeys(left: Work, { leftFaults }: Condition, alias: string): Sql {
  const test = left.voided(leftFaults, alias);
  // It gets a name, or it would double with each join on a value that the last one brought.
  const isBrought = leftFaults.some(({ site }) => site.code === 'no_match' || site.code === 'many_matches');
  return isBrought ? left.bench.name(`${alias}_faulty`, test) : test;
}

function guardedValues(values: ReadonlyMap<Field, Value>, present: Sql, more: readonly Fault[]): [Field, Value][] {
  const settled = more.every(({ site }) => site.code === 'no_match');
  return [...values].map(([field, value]) => [
    field,
    {
      sql: value.sql,
      faults: value.faults.length > 0 ? [...more, ...only(present, value.faults)] : more,
      settled: value.settled === true && settled,
      asStored: value.asStored === true,
    },
  ]);
}

/** The faults that reject a row, for its joined values to carry: a deletion has them only if it uses one of those. */
function rejecting({ policy: usual }: Planner, faults: readonly Fault[]): Fault[] {
  return faults
    .filter(({ policy = usual, decisive }) => decisive || policy !== 'warn')
    .map((fault) => ({ ...fault, policy: fault.policy ?? usual, voids: false }));
}

/** A constant must be a column before an outer join, or it would be there for rows with no match too. */
function constantsAsColumns(work: Work): void {
  for (const [field, value] of work.values) {
    if (value.sql.kind !== 'column')
      work.values.set(field, { ...value, sql: work.bench.define(field.name, value.sql) });
  }
}

export function join(planner: Planner, before: Rows, step: CheckedJoin): Rows {
  const { graph } = planner;
  const { scan, type, missing, many, automatic, onError: policy } = step;
  const { alias, dataset } = scan;
  const read = under(
    planner.read({ ...planner, joined: true }, dataset, `${alias}_`, scan.knownAt),
    dataset.columns,
    scan.fields,
  );
  const joined = dataset.kind === 'target' ? chargeRepeats(planner, read) : read;
  if (step.inference) noteAsked(planner, before, step.inference);
  const [left, right] = [new Work(planner, before), new Work(planner, joined)];
  constantsAsColumns(right);
  if (type === 'full') constantsAsColumns(left);
  const asksMember = step.toMember ? left.flag(`${alias}_unknown`, left.lower(step.toMember, alias).sql) : FALSE;
  const condition = planCondition(step.on, new Set(scan.fields), left, right, alias);
  const { leftKeys, rightKeys, about } = condition;
  const { interval } = step;
  const span = interval && {
    ...interval,
    start: condition.computed(interval.start),
    end: condition.computed(interval.end),
  };
  const guard = guardFor(planner, step, condition, joined);
  const candidate = and(condition.rightOnly, unless(joined.aside));
  const marker = right.bench.define(`${alias}_found`, TRUE);
  const matched = notNull(marker);
  const multiplies = many || type === 'full';
  const number = (guard === 'after the join' || multiplies) && left.bench.define('row_number', rowNumber, true);
  const rightNumber = type === 'full' && right.bench.define(`${alias}_row_number`, rowNumber, true);

  // A row that was dropped must not use up a joined row that a full join would bring in.
  let on = type === 'full' ? and(condition.on, unless(before.aside)) : condition.on;
  let several: Sql = FALSE;
  if (guard === 'on the joined side') {
    const keys = rightKeys.flatMap((sql, index) => keysFor(planner.setting, sql, condition.keyTypes[index]));
    const partition = [...keys, right.flag(`${alias}_candidate`, candidate)].filter(({ kind }) => kind !== 'literal');
    several = op('>', right.bench.define(`${alias}_matches`, over(COUNT, { partition })), integer(1));
    on = and(on, op('=', right.bench.define(`${alias}_place`, over(form('row_number()'), { partition })), integer(1)));
  }
  const unreadable = unreadableKeys(left, condition, alias);
  const [ours, theirs] = [left.done(`before_${alias}`), right.done(`prepare_${alias}`, unless(joined.aside))];
  if (guard === 'by proof') {
    const { rightOnly, ranged } = condition;
    const proof =
      span && ranged
        ? overlaps(graph, theirs.layer, rightKeys, rightOnly, span)
        : repeats(theirs.layer, rightKeys, rightOnly);
    // It comes before the join, which would otherwise store each row once for every repeat of its match.
    planner.stages.push(raiseIf(planner.setting.dialect, exists(proof), text(matchesRepeat)));
  }

  const pair = graph.layer(`join_${alias}`, {
    kind: 'join',
    input: ours.layer,
    other: theirs.layer,
    type: type === 'full' ? 'full' : 'left',
    on,
  });
  let layer = pair;
  if (guard === 'after the join' && number) {
    const bench = new Bench(graph);
    several = and(
      notNull(number),
      op('>', bench.define(`${alias}_matches`, over(COUNT, { partition: [number] })), integer(1)),
    );
    const place = bench.define(`${alias}_place`, over(form('row_number()'), { partition: [number] }));
    layer = bench.finish(`one_${alias}`, layer, or(op('=', place, integer(1)), isNull(number)));
  }
  const unplaced = or(
    unreadableRows(condition, joined),
    span && dataset.kind === 'source' ? isNull(span.start) : FALSE,
  );
  let doubt: Sql = FALSE;
  if (missing !== 'fault') [layer, doubt] = withDoubts(planner, layer, theirs, unplaced, alias);
  judgeUnplaced(planner, step, theirs, condition);

  const asked =
    missing === 'fault' && !automatic ? TRUE : and(...leftKeys.map(notNull), missing === 'fault' ? TRUE : doubt);
  const missed =
    missing === 'fault'
      ? `No row of ${dataset.name} matches.`
      : `No row of ${dataset.name} matches, but it has a row that cannot be read.`;
  const faultAt = (code: Site['code'], message: string, test: Sql): Fault[] =>
    test === FALSE
      ? []
      : [
          {
            site: { ...about, code, message, voids: true },
            when: and(test, unless(unreadable)),
            policy,
            decisive: type === 'inner',
          },
        ];
  const outcomes = [
    ...faultAt('no_match', missed, and(isNull(marker), asked, unless(asksMember))),
    ...faultAt(
      'many_matches',
      `More than one row of ${dataset.name} matches. If that is meant, say \`many: true\` on the join.`,
      several,
    ),
  ];
  const ofJoinedRow = only(matched, [
    ...deciding([...condition.rightFaults, ...condition.pairFaults]),
    ...joined.pending,
    ...joined.charges,
  ]);
  const ofOwnRow = withPolicy(deciding(condition.leftFaults), policy);
  const used = [...ofOwnRow, ...outcomes, ...ofJoinedRow];
  // Where the row's own values cannot be read, the joined ones are unknown rather than NULL.
  const unknown = only(type === 'full' && number ? notNull(number) : TRUE, ofOwnRow.filter(isVoiding));
  const carried =
    planner.deletes && type === 'left'
      ? rejecting(planner, [...ofOwnRow.filter((fault) => !isVoiding(fault)), ...ofJoinedRow])
      : [];
  const brought = orMember(
    step,
    missing === 'unknown' || missing === 'infer' ? matched : or(matched, unless(asksMember)),
    guardedValues(theirs.values, matched, automatic ? used : [...unknown, ...outcomes, ...carried]),
  );
  const rows: Rows = { ...ours, layer, values: new Map([...ours.values, ...brought]) };
  if (automatic) return rows;

  if (type === 'full' && number && rightNumber) {
    const own = notNull(number);
    const whole: Rows = {
      layer,
      values: new Map([...guardedValues(ours.values, own, []), ...brought]),
      charges: only(own, ours.charges),
      pending: only(own, ours.pending),
      uniques: [...uniquesAmong(ours, own), ...uniquesAmong(joined, isNull(number))],
      aside: ours.aside === FALSE ? FALSE : coalesce(ours.aside, FALSE),
      sourceRow: when(own, ours.sourceRow, joined.sourceRow),
      feeds: [...ours.feeds, { layer: pair, where: isNull(number) }],
      thinned: ours.thinned,
      id: when(own, sideId(ours.id ?? number, 0), sideId(rightNumber, 1)),
      origin: ours.origin && when(own, ours.origin, literal(null, types.text)),
    };
    return charged(planner, whole, [...only(own, ofOwnRow), ...outcomes, ...ofJoinedRow]);
  }
  const paired = many && number ? { ...rows, id: ours.id ?? number, distinct: undefined, unrepeated: undefined } : rows;
  if (type !== 'inner')
    return { ...paired, charges: [...rows.charges, ...incidentalCharges(planner, used, rows.aside, rows.charges)] };
  const result = charged(planner, paired, used);
  if (rejectedBy(result.charges) === FALSE && layer === pair) {
    return {
      ...result,
      thinned: true,
      layer: graph.layer(`inner_${alias}`, { kind: 'join', input: ours.layer, other: theirs.layer, type: 'inner', on }),
    };
  }
  const unsure = or(unreadable, and(doubt, asked));
  return keepWhere(new Work(planner, result), result, `matched_${alias}`, matched, unsure);
}
