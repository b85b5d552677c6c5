import type { CheckedStep } from '../../check/checked.ts';
import { types } from '../../model/type.ts';
import { toLocal } from '../../rule/convert/to-text.ts';
import { cast, form, integer, op } from '../../sql/build.ts';
import { sound } from '../faults.ts';
import type { Planner, Rows } from '../rows.ts';
import { Work } from '../work.ts';
import { rowNumber } from './union.ts';

const shortestDays = { day: 1, week: 7, month: 28 };

export function moments(
  planner: Planner,
  rows: Rows,
  { field, first, last, every }: Extract<CheckedStep, { kind: 'moments' }>,
): Rows {
  const numbered = new Work(planner, rows);
  const id = rows.id ?? numbered.bench.define('row_number', rowNumber, true);
  const work = new Work(planner, numbered.done('number'));
  const [start, end] = [
    work.lower(first, field.name).sql,
    work.bench.name('last_moment', work.lower(last, field.name).sql),
  ];
  const days = op('-', cast(toLocal(end, 'UTC'), types.date), start);
  const series = { duckdb: 'unnest(generate_series(0, $1 // $2))', postgres: 'generate_series(0, $1 / $2)' };
  const step = work.bench.define('step', form(series, days, integer(shortestDays[every])), true);
  // Each moment is counted from the first, so that a month's end is not lost after February.
  const moment = work.bench.define(field.name, form(`timezone('UTC', $1 + $2 * interval '1 ${every}')`, start, step));
  work.values.set(field, sound(moment));
  return { ...work.done('moments', op('<=', moment, end)), id, distinct: undefined, unrepeated: undefined };
}
