import type { CheckedTarget, Inference } from '../../check/checked.ts';
import { inlinedIn } from '../../check/inputs.ts';
import { MapwrightError } from '../../model/errors.ts';
import type { TableName } from '../../model/stored.ts';
import {
  and,
  anyIn,
  column,
  derived,
  FALSE,
  form,
  isNull,
  noneIn,
  op,
  select,
  TRUE,
  table as tableFrom,
  unless,
} from '../../sql/build.ts';
import type { Sql, Statement } from '../../sql/tree.ts';
import { flow, plannerFor } from '../flow.ts';
import { isMember } from '../member.ts';
import type { Setting } from '../setting.ts';
import { createAs, dropStaged, transaction } from '../statements.ts';
import { changing, type Kept, keptBy, of, passed, sameKey } from './kept.ts';
import { insertNumbered, saveCounters } from './surrogates.ts';

/** The joins with `missing: infer` that a target's SQL holds. */
export function inferencesOf(target: CheckedTarget): Inference[] {
  return [...inlinedIn(target), target].flatMap(({ steps }) =>
    steps.flatMap((step) => (step.kind === 'join' && step.inference) || []),
  );
}

const askedTable: TableName = { name: 'mapwright_asked' };
const asked = tableFrom(askedTable, 'fresh');

/** Moves the start of a placeholder to an earlier moment that is asked for. A dual history keeps what it knew. */
function reachBack({ target, table, setting: { now } }: Kept, sameRow: Sql): Statement[] {
  const [start, recorded] = [column('valid_from', 'fresh'), column('recorded_from', 'stored')];
  const earlier = and(sameRow, column('is_inferred', 'stored'), op('<', start, column('valid_from', 'stored')));
  const move = { kind: 'update', table, as: 'stored', from: asked, set: [{ as: 'valid_from', sql: start }] } as const;
  if (target.load !== 'dual_history') return [{ ...move, where: earlier }];
  const where = and(earlier, isNull(column('recorded_to', 'stored')));
  const superseded = [
    ...passed(
      target.columns.filter(({ name }) => name !== 'is_current'),
      'stored',
    ),
    { sql: FALSE, as: 'is_current' },
    { sql: recorded, as: 'recorded_from' },
    { sql: now, as: 'recorded_to' },
  ];
  const rows = select(superseded, {
    from: tableFrom(table, 'stored'),
    where: and(op('<', recorded, now), anyIn(asked, where)),
  });
  return [
    { kind: 'insert', table, columns: superseded.map(({ as }) => as), rows },
    { ...move, set: [...move.set, { as: 'recorded_from', sql: form('greatest($*)', recorded, now) }], where },
  ];
}

function addPlaceholders({ into }: Inference, setting: Setting): Statement[] {
  if (!setting.relationOf(into).columns.has('is_inferred'))
    throw new MapwrightError(`\`${into.name}\` has no column \`is_inferred\` yet.`, `Run \`${into.name}\` first.`);
  const kept = keptBy(into, { ...setting, found: () => undefined });
  const { table } = kept;
  const { key, timeline, load } = into;
  const sameRow = and(sameKey(key, 'stored', 'fresh'), unless(isMember(into, of('stored'))));
  const unknown = select([], {
    star: true,
    from: asked,
    where: and(noneIn(tableFrom(table, 'stored'), sameRow), timeline ? TRUE : unless(isMember(into, of('fresh')))),
  });
  const values = [
    ...passed([...key, ...(timeline ? [timeline.valid.from] : [])], 'fresh'),
    { sql: TRUE, as: 'is_inferred' },
    ...(timeline ? [{ sql: TRUE, as: 'is_current' }] : []),
    ...(load === 'dual_history' ? [{ sql: setting.now, as: 'recorded_from' }] : []),
  ];
  return [
    ...changing(kept, asked),
    ...(timeline ? reachBack(kept, sameRow) : []),
    insertNumbered(kept, { from: derived(unknown, 'fresh'), values }),
    ...saveCounters(kept),
  ];
}

/** Adds a placeholder for each key that a target's joins ask for and that has no row at all, before its rows are staged. */
export function placeholders(target: CheckedTarget, setting: Setting): Statement[] {
  return inferencesOf(target).flatMap((inference) => {
    const planner = plannerFor(target, setting, 'guarded');
    flow(planner, target);
    return planner.asked
      .filter((each) => each.inference === inference)
      .flatMap(({ stages, query }) => {
        const made = [...stages, createAs(askedTable, query)];
        const drops = dropStaged(made);
        // Without transactions they are committed at once, or a view of their table would not show them.
        const shown = setting.dialect.can.transactions ? [] : [transaction('commit'), transaction('begin')];
        return [...made, ...addPlaceholders(inference, setting), ...drops, ...shown];
      });
  });
}
