import { groupBy } from '../model/group-by.ts';
import type { Policy } from '../model/project.ts';
import type { TableName } from '../model/stored.ts';
import type { Type } from '../model/type.ts';
import type { Expr } from '../rule/expr.ts';
import {
  and,
  cast,
  choose,
  coalesce,
  column,
  FALSE,
  form,
  integer,
  isNull,
  notNull,
  op,
  TRUE,
  text,
  unless,
  when,
} from '../sql/build.ts';
import type { Output, Sql } from '../sql/tree.ts';
import { anyOf, type Charge } from './faults.ts';
import { redacted } from './masks.ts';
import { Bench } from './query/bench.ts';
import { emit } from './query/emit.ts';
import type { Layer } from './query/layer.ts';
import { chargeGroups, chargeRepeats, openUniques, repeats } from './repeats.ts';
import { charged, Fate, type Planner, type Rows, type Segment } from './rows.ts';
import { raise } from './statements.ts';

const worstFirst: readonly Policy[] = ['block', 'quarantine', 'warn'];

/** What a hopeful load raises at its first fault. */
export const hopeDashed = 'mapwright: a row is faulty';

function fateOf(charges: readonly Charge[], spell: (fate: number) => Sql): Sql {
  return choose(
    worstFirst.map((policy) => [anyOf(charges.filter((charge) => charge.policy === policy)), spell(Fate[policy])]),
  );
}

function verdictOf(
  { graph, setting }: Planner,
  bench: Bench,
  { charges, sourceRow }: Rows,
  shared: boolean,
): Segment['verdict'] {
  const bySite = groupBy(
    charges.filter(({ when }) => when !== FALSE),
    ({ site }) => site,
  );
  if (bySite.size === 0) return undefined;
  const fate = bench.define('row_fate', fateOf(charges, integer), shared);
  const items = [...bySite].map(([site, same]) => {
    const value = graph.secrecyOf(site.value) === 'concealed' ? redacted(site.value) : site.value;
    const valueless = value.kind === 'literal' && value.value === null;
    return fateOf(same, (each) =>
      valueless ? text(String(each)) : coalesce(op('||', text(`${each}=`), value), text(String(each))),
    );
  });
  const ifFaulty = (sql: Sql) => when(notNull(fate), sql);
  return {
    fate,
    faults: setting.dialect.can.arrays ? [ifFaulty(form('array[$*]', ...items))] : items,
    sourceRow: ifFaulty(sourceRow),
    sites: [...bySite.keys()],
    personal: [...bySite.keys()].filter(({ value }) => graph.secrecyOf(value)),
  };
}

/** Where a fault stops the load, the value need not be tested a second time to make it NULL. */
function untested({ copies }: Planner, { charges }: Rows, sql: Sql): Sql {
  const copy = copies.get(sql);
  return copy && charges.some((charge) => charge.when === copy.failed) ? copy.stored : sql;
}

/** Whether the only faults are stored values that are missing, or that no type here has. */
function onlyCopies({ copies }: Planner, { charges }: Rows): boolean {
  const tests = new Set([...copies.values()].map(({ failed }) => failed));
  return tests.size > 0 && charges.every(({ when, site }) => tests.has(when) || site.code === 'required');
}

export interface Wanted extends Required<Output> {
  /** The type to cast it to, where the engine may have computed it in a wider one. */
  readonly type?: Type | undefined;
  readonly isText?: boolean;
}

export interface Staging {
  /** Where the rows must be stored, even if none can be faulty. */
  readonly stage?: TableName | undefined;
  /** Rows that cannot be faulty, or are hoped not to be, are computed as they are loaded and not before. */
  readonly streams?: boolean;
  /** A stream is counted before it is loaded, so tests that are cheap to repeat may be made while counting. */
  readonly testsAhead?: boolean;
  /** The rows are not loaded as they are, so those that cannot be faulty need not be stored. */
  readonly discards?: boolean;
  /** Raise `hopeDashed` at the first fault, and so store nothing about faults. */
  readonly hopeful?: boolean;
}

export interface Judged {
  readonly segment: Segment;
  /** The wanted values, as columns of the segment. */
  readonly columns: readonly Sql[];
  /** True for the rows that go on. */
  readonly accepted: Sql;
  /** The staged columns beside those that were wanted. */
  readonly extras: readonly string[];
  /** The one among them that holds the row's fate. */
  readonly fateColumn: string | undefined;
}

/**
 * Decides the fate of each row. In a load, rows that may be faulty are stored, in `stage` or in a temporary table, so
 * that counting, recording and loading them compute them once.
 */
export function judge(
  planner: Planner,
  given: Rows,
  asked: readonly Wanted[],
  together: readonly Expr[],
  { stage, streams, testsAhead, discards, hopeful }: Staging = { discards: true },
): Judged {
  const { graph, mode } = planner;
  const trusted = mode === 'trusting' ? openUniques(given) : [];
  const counted = charged(planner, { ...given, pending: [] }, given.pending);
  const rows = chargeGroups(planner, mode === 'trusting' ? counted : chargeRepeats(planner, counted), together);
  const bench = new Bench(graph);
  // A hopeful stream reads each fate once, so the engine may test it in its scan.
  const found = verdictOf(planner, bench, rows, !(hopeful && streams));
  const verdict = hopeful ? undefined : found;
  const faultless = hopeful && found ? when(isNull(found.fate), TRUE, raise(text(hopeDashed), found.fate)) : TRUE;
  const judged = bench.finish('judge', rows.layer, streams ? TRUE : faultless);

  const wanted =
    hopeful && streams ? asked.map((each) => ({ ...each, sql: untested(planner, rows, each.sql) })) : asked;
  const outputs = wanted.map(({ sql, as, type }) => ({ sql: type ? cast(sql, type) : sql, as }));
  const staging = mode !== 'query' && (verdict !== undefined || stage !== undefined || !(streams || discards));
  const defs: { name: string; sql: Sql }[] = [];
  const kept = new Map<Sql, Sql>();
  /** A value of the rows, as those who read the segment see it. */
  function keep(sql: Sql, name: string, as?: string): Sql {
    if (!staging || (sql.kind === 'literal' && !as)) return sql;
    const known = as ? undefined : kept.get(sql);
    if (known) return known;
    const reference = graph.column(name);
    if (!as) outputs.push({ sql, as: `_mapwright_${reference.name}` });
    defs.push({ name: reference.name, sql: column(as ?? `_mapwright_${reference.name}`) });
    graph.classify(reference.name, graph.secrecyOf(sql));
    kept.set(sql, reference);
    return reference;
  }
  const columns = wanted.map(({ sql, as, type }) => (staging || !type ? keep(sql, as, as) : cast(sql, type)));
  const [id, origin] = [rows.id && keep(rows.id, 'id'), rows.origin && keep(rows.origin, 'origin')];
  const stored = verdict && {
    ...verdict,
    fate: keep(verdict.fate, 'fate'),
    faults: verdict.faults.map((sql) => keep(sql, 'faults')),
    sourceRow: keep(verdict.sourceRow, 'source_row'),
  };
  const lists = trusted.map(({ keys, among, ofDrivingRows }) => ({
    keys: keys.map((key) => keep(key, 'key')),
    among: keep(and(among, unless(rows.aside)), 'counted'),
    ofDrivingRows,
  }));

  let layer = judged;
  if (staging) {
    const table = stage ?? { name: `mapwright_stage_${planner.stages.length + 1}` };
    const texts = outputs.filter(({ sql }, at) => wanted[at]?.isText || sql === rows.origin).map(({ as }) => as);
    planner.stages.push({ kind: 'create table as', table, query: emit(judged, outputs), texts });
    layer = graph.layer('staged', { kind: 'table', table, defs });
  }
  for (const { keys, among, ofDrivingRows } of lists)
    planner.proofs.push(repeats(layer, keys, among, ofDrivingRows ? id : undefined));
  const tested = testsAhead && streams && !staging && faultless !== TRUE && onlyCopies(planner, rows);
  const segment: Segment = {
    layer,
    faultless: tested ? faultless : undefined,
    feeds: rows.feeds,
    thinned: rows.thinned,
    id,
    origin,
    ...(stored && { verdict: stored }),
  };
  planner.segments.push(segment);

  const passes = stored
    ? unless(op('>=', stored.fate, integer(Fate.quarantine)))
    : streams && !tested
      ? faultless
      : TRUE;
  const blocks = mode === 'query' && stored && rows.charges.some(({ policy }) => policy === 'block');
  const message = `${planner.target} has a faulty row. Run it with Mapwright to see which.`;
  const accepted = blocks
    ? when(op('=', stored.fate, integer(Fate.block)), raise(text(message), stored.fate), passes)
    : passes;
  return {
    segment,
    columns,
    accepted,
    fateColumn: outputs.find(({ sql }) => sql === verdict?.fate)?.as,
    extras: outputs.slice(wanted.length).map(({ as }) => as),
  };
}

/** The rows of a segment that go on. */
export function acceptedLayer({ graph }: Planner, { segment, accepted }: Judged): Layer {
  return accepted === TRUE
    ? segment.layer
    : graph.layer('accepted', { kind: 'extend', input: segment.layer, defs: [], where: accepted });
}
