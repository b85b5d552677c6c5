import type { CheckedDataset, CheckedSource, CheckedTarget } from '../check/checked.ts';
import { present } from '../model/errors.ts';
import { isNumber } from '../model/type.ts';
import type { Expr, Field } from '../rule/expr.ts';
import type { Output, Sql } from '../sql/tree.ts';
import { acceptedLayer, type Judged, judge, type Wanted } from './judge.ts';
import { rawFor } from './lower.ts';
import { withOutputs } from './outputs.ts';
import { Graph, type Layer, type LayerShape } from './query/layer.ts';
import { scanOfTarget } from './read/kept.ts';
import { readStored, under } from './read/stored.ts';
import { chargeGroups, chargeRepeats } from './repeats.ts';
import { charged, type Feed, fieldValue, type Mode, type Planner, type Rows, type Segment } from './rows.ts';
import type { Setting } from './setting.ts';
import { dropSeen, readSince } from './since.ts';
import { outputFaults, soundRows } from './sound-rows.ts';
import { aggregate, planLoadChecks } from './steps/aggregate.ts';
import { derive, filter } from './steps/filter.ts';
import { join } from './steps/join.ts';
import { latest } from './steps/latest.ts';
import { moments } from './steps/moments.ts';
import { type Step, union, withUnionsTogether } from './steps/union.ts';

function applyStep(planner: Planner, rows: Rows, step: Step): Rows {
  switch (step.kind) {
    case 'derive':
      return derive(planner, rows, step.columns);
    case 'filter':
      return filter(planner, rows, step.rule);
    case 'join':
      return join(planner, rows, step);
    case 'aggregate':
      return aggregate(planner, rows, step);
    case 'latest':
      return latest(planner, rows, step.per, step.by);
    case 'unions':
      return union(planner, rows, step);
    case 'moments':
      return moments(planner, rows, step);
  }
}

/** A target's rows, from its `from` through its steps to its output columns. */
export function flow(planner: Planner, target: CheckedTarget, prefix = ''): Rows {
  const { dataset, fields, knownAt } = target.from;
  const driving = readSince(
    planner,
    under(planner.read(planner, dataset, prefix, knownAt), dataset.columns, fields),
    target,
  );
  const lastLatest = target.steps.findLast(({ kind }) => kind === 'latest');
  const stepped = withUnionsTogether(target.steps).reduce((rows, step) => {
    const after = applyStep(planner, rows, step);
    return step === lastLatest ? dropSeen(planner, after, target) : after;
  }, driving);
  return withOutputs(planner, stepped, target);
}

function readInline(reader: Planner, target: CheckedTarget, prefix: string): Rows {
  const planner = { ...reader, policy: target.onError ?? reader.policy };
  let rows = flow(planner, target, prefix);
  if (target.unique.length > 0 || target.together.length > 0) rows = chargeRepeats(planner, rows);
  if (target.together.length > 0) {
    const used = charged(planner, { ...rows, pending: [] }, [...rows.pending, ...outputFaults(rows, target.columns)]);
    rows = chargeGroups(planner, used, target.together);
  }
  return rows;
}

export function namedOutputs(rows: Rows, columns: readonly Field[]): Wanted[] {
  return columns.map((field) => {
    const { sql, asStored } = fieldValue(rows, field);
    const sized = isNumber(field.type) || (field.type.kind === 'text' && field.type.length !== undefined);
    return {
      sql,
      as: field.name,
      type: sized && !asStored ? field.type : undefined,
      isText: field.type.kind === 'text',
    };
  });
}

/** What is judged, under the names that were wanted. */
export const renamed = ({ columns }: Judged, wanted: readonly Required<Output>[]): Required<Output>[] =>
  wanted.map(({ as }, index) => ({ sql: present<Sql>(columns[index]), as }));

/** A dataset as SQL that a user wrote sees it. No fault can travel through that, so all its columns are judged first. */
function forRawSql(planner: Planner, dataset: CheckedDataset): { layer: Layer; input: Segment } {
  const rows = planner.read({ ...planner, joined: false }, dataset, '');
  const visible = dataset.columns.filter(({ exact }) => !exact);
  const wanted = namedOutputs(rows, visible);
  const judged = judge(planner, charged(planner, rows, outputFaults(rows, visible)), wanted, []);
  const layer = planner.graph.layer(`${dataset.name}_rows`, {
    kind: 'project',
    input: acceptedLayer(planner, judged),
    outputs: renamed(judged, wanted),
  });
  return { layer, input: judged.segment };
}

/** The layer that runs a source's `sql`, but for its columns, and the rows that it reads. */
export function rawShape(
  planner: Planner,
  source: CheckedSource,
): { shape: Omit<Extract<LayerShape, { kind: 'raw' }>, 'defs'>; feeds: Feed[] } {
  const { texts, references } = rawFor(present(source.sql), planner.setting.dialect, source.name);
  const inputs = new Map([...new Set(references)].map((dataset) => [dataset, forRawSql(planner, dataset)]));
  return {
    shape: { kind: 'raw', texts, inputs: references.map((dataset) => present(inputs.get(dataset)).layer) },
    feeds: [...inputs.values()].map(({ input }) => ({ input })),
  };
}

function readRows(planner: Planner, dataset: CheckedDataset, prefix: string, knownAt: Expr | undefined): Rows {
  const isGiven = planner.setting.given?.has(dataset);
  if (dataset.kind === 'target' && dataset.load === 'inline' && !isGiven) return readInline(planner, dataset, prefix);
  const [stored, copy] = [planner.setting.relationOf(dataset), planner.setting.viewCopies?.get(dataset)];
  const relation = copy ? { ...stored, table: copy } : stored;
  if (dataset.kind === 'target')
    return readStored(planner, dataset, prefix, relation, scanOfTarget(planner, dataset, relation, knownAt));
  const { shape, feeds } =
    dataset.sql && !isGiven
      ? rawShape(planner, dataset)
      : { shape: { kind: 'table' as const, table: relation.table }, feeds: [] };
  const rows = readStored(planner, dataset, prefix, relation, (defs) => ({ ...shape, defs }));
  return { ...rows, feeds: [...rows.feeds, ...feeds] };
}

function read(planner: Planner, dataset: CheckedDataset, prefix: string, knownAt?: Expr): Rows {
  const rows = readRows(planner, dataset, prefix, knownAt);
  if (dataset.kind === 'source') planLoadChecks(planner, rows, dataset.loadChecks);
  else if (dataset.load === 'inline' && dataset.loadChecks.length > 0)
    planLoadChecks(planner, soundRows(planner, rows, dataset.columns), dataset.loadChecks);
  return rows;
}

export function plannerFor(
  target: Pick<CheckedTarget, 'name' | 'onError' | 'projectOnError'> &
    Partial<Pick<CheckedTarget, 'personal' | 'keeping'>>,
  setting: Setting,
  mode: Mode,
): Planner {
  return {
    setting,
    mode,
    graph: new Graph(),
    target: target.name,
    policy: target.onError ?? target.projectOnError,
    personal: target.personal ?? { all: new Set(), concealed: new Set() },
    joined: false,
    deletes: target.keeping?.deleted !== undefined,
    stages: [],
    segments: [],
    increments: [],
    asked: [],
    proofs: [],
    copies: new Map(),
    loadChecks: new Map(),
    read,
  };
}
