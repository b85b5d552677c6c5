import type { TableName } from '../../model/stored.ts';
import { CLOCK, choose, column, FALSE, integer, isNull, op, or, table, text, when } from '../../sql/build.ts';
import type { Sql, Statement } from '../../sql/tree.ts';
import type { LoadPlan } from '../load.ts';
import { countNames, metaTables } from '../run-log.ts';

/** Where SQL that runs without Mapwright keeps the one row of a load's summary. */
export const summary: TableName = { name: 'mapwright_summary' };
const changeNames = ['inserted', 'updated', 'deleted'];
const filtered = op('-', ...['read', 'accepted', 'quarantined'].map((name) => column(name, 'summary')));

export const gate = column('gate');
const isBlocked = (firstGates: number) => op('>=', gate, integer(firstGates));

/** Whether the load came as far as judging its rows: none of its first gates stopped it. */
export const isJudged = (firstGates: number): Sql => or(isNull(gate), isBlocked(firstGates));

/** Fills a load's `line` of the run log from its `summary`. Its first gates are `skips` that skip it, and `misfits` that fail it. */
export function logOutcome(line: Sql, plan: Pick<LoadPlan, 'summary' | 'gates'>, skips = 0, misfits = 0): Statement {
  const judged = isJudged(skips + misfits);
  const status = choose(
    [
      [isNull(gate), text('loaded')],
      [skips > 0 ? op('=', gate, integer(0)) : FALSE, text('skipped')],
      [isBlocked(skips + misfits), text('blocked')],
    ],
    text('failed'),
  );
  const counted = (name: (typeof countNames)[number]): Sql => {
    const isKnown = name === 'filtered' || plan.summary.columns.some(({ as }) => as === name);
    const count = name === 'filtered' ? filtered : column(name, 'summary');
    return isKnown ? when(changeNames.includes(name) ? isNull(gate) : judged, count, integer(0)) : integer(0);
  };
  const message = choose(plan.gates.map((each, index) => [op('=', gate, integer(index)), text(each.message)]));
  const set = [
    { as: 'status', sql: status },
    ...countNames.map((as) => ({ as, sql: counted(as) })),
    { as: 'message', sql: message },
    { as: 'finished_at', sql: CLOCK },
  ];
  return { kind: 'update', table: metaTables.runTarget, set, from: table(summary, 'summary'), where: line };
}
