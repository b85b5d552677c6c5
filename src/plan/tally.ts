import { types } from '../model/type.ts';
import {
  and,
  COUNT,
  column,
  countIf,
  derived,
  FALSE,
  form,
  integer,
  isNull,
  literal,
  notNull,
  op,
  or,
  select,
  subquery,
  TRUE,
  unless,
  when,
} from '../sql/build.ts';
import type { From, Output, Query, Select, Sql } from '../sql/tree.ts';
import { emit } from './query/emit.ts';
import { Fate, rejectedIn, type Segment } from './rows.ts';

/** What a load read and what became of it, as expressions over `inputs`, each of which has one row. */
export interface Tally {
  readonly inputs: readonly From[];
  readonly read: Sql;
  /** The driving rows that were not filtered. */
  readonly reached: Sql;
  readonly quarantined: Sql;
  /** The rows at the output, and those of them that load. */
  readonly arrived: Sql;
  readonly written: Sql;
  readonly anyFaulty: Sql;
  readonly anyBlocked: Sql;
}

/** Whether rows were quarantined, and none was accepted. */
export const acceptsOnlyFaults = ({ quarantined, reached }: Tally): Sql =>
  and(op('>', quarantined, integer(0)), op('=', quarantined, reached));

const total = (counts: readonly Sql[]): Sql => (counts.length > 1 ? op('+', ...counts) : (counts[0] ?? integer(0)));

/** The rows of a segment that are rejected themselves, or that went into a group that is. */
function lostRows(segment: Segment, inLostGroup: Sql): Query | undefined {
  const { layer, id = literal(null, types.bigint), origin = literal(null, types.text) } = segment;
  const columns = [
    { sql: id, as: 'id' },
    { sql: origin, as: 'origin' },
  ];
  const tests = [rejectedIn(segment), and(unless(rejectedIn(segment)), inLostGroup)].filter((test) => test !== FALSE);
  // Two plain filters, so that the second can be a join that ends at once when no group is lost.
  const parts = tests.map((where) =>
    select([column('id'), column('origin')], {
      from: derived(emit(layer, columns, { where }), 'lost'),
    }),
  );
  return parts.length > 0 ? { kind: 'union', parts } : undefined;
}

export function tally(output: Segment, segments: readonly Segment[]): Tally {
  const wanted = new Map<Segment, Output[]>();
  const inputs: From[] = [];
  let made = 0;
  function measured(segment: Segment, name: string, sql: Sql): Sql {
    const as = `${name}_${++made}`;
    wanted.set(segment, [...(wanted.get(segment) ?? []), { sql, as }]);
    return column(as);
  }
  function counted(name: string, query: (as: string) => Select): Sql {
    const as = `${name}_${++made}`;
    inputs.push(derived(query(as), `${as}_count`));
    return column(as);
  }
  const drivingRows = (id: Sql | undefined, test: Sql) =>
    id ? form('count(distinct $1)', when(test, id)) : countIf(test);

  const [read, reached, quarantined]: [Sql[], Sql[], Sql[]] = [[], [], []];
  /** Before a source's `sql`, `onlyLost` rows count: what the query makes of the others is read instead. */
  function visit(segment: Segment, inLostGroup: Sql, onlyLost = false): void {
    const { id, origin, feeds } = segment;
    const lost = lostRows(segment, inLostGroup);
    const direct = feeds.filter((feed) => 'layer' in feed);
    const driving = origin ? isNull(origin) : TRUE;
    if (direct.length > 0 && !onlyLost) {
      const arrived = measured(segment, 'reached', drivingRows(id, driving));
      reached.push(arrived);
      if (!segment.thinned) read.push(arrived);
      else
        read.push(
          ...direct.map(({ layer, where }) => counted('read', (as) => emit(layer, [{ sql: COUNT, as }], { where }))),
        );
    }
    if (direct.length > 0 && lost) {
      const among = drivingRows(id && column('id'), isNull(column('origin')));
      const count =
        inLostGroup === FALSE
          ? measured(segment, 'quarantined', drivingRows(id, and(driving, rejectedIn(segment))))
          : counted('quarantined', (as) => select([{ sql: among, as }], { from: derived(lost, 'lost') }));
      for (const counts of onlyLost ? [read, reached, quarantined] : [quarantined]) counts.push(count);
    }
    const groups = lost && subquery(select([column('origin')], { from: derived(lost, 'lost') }));
    for (const feed of feeds) {
      if ('segment' in feed) visit(feed.segment, groups ? form('$1 in $2', feed.group, groups) : FALSE, onlyLost);
      if ('input' in feed) visit(feed.input, FALSE, true);
    }
  }
  visit(output, FALSE);

  const worst = segments.flatMap((segment) =>
    segment.verdict ? [measured(segment, 'worst', form('max($1)', segment.verdict.fate))] : [],
  );
  const arrived = measured(output, 'arrived', COUNT);
  const written = measured(output, 'written', countIf(unless(rejectedIn(output))));
  const unsound = output.faultless ? op('<', measured(output, 'sound', countIf(output.faultless)), arrived) : FALSE;
  for (const [{ layer }, columns] of wanted) inputs.push(derived(emit(layer, columns), `${layer.name}_counts`));
  return {
    inputs,
    read: total(read),
    reached: total(reached),
    quarantined: total(quarantined),
    arrived,
    written,
    anyFaulty: or(unsound, ...worst.map(notNull)),
    anyBlocked: or(...worst.map((fate) => op('=', fate, integer(Fate.block)))),
  };
}
