import { reachable } from '../../model/reachable.ts';
import type { Node } from '../../rule/syntax.ts';
import { parsed } from '../../rule/written.ts';
import type { Catalogue, MetaDataset, MetaJoin } from './catalogue.ts';
import { needed } from './findings.ts';
import { LogicProblem } from './payload.ts';
import { asRule, nodesOf } from './rule-text.ts';

export interface JoinPlan {
  readonly from: MetaDataset;
  readonly joins: readonly MetaJoin[];
}

/** The joins on the way from one dataset to all the sources, if they all can be reached. */
function planFrom(from: MetaDataset, sources: readonly MetaDataset[], allowed: (dataset: MetaDataset) => boolean) {
  const leaving = ({ joins }: MetaDataset) =>
    joins.filter(({ left, right }) => right !== from && right !== left && allowed(right));
  const reached = reachable([from], (dataset) => leaving(dataset).map(({ right }) => right));
  if (!sources.every((source) => reached.has(source))) return [];
  const joins = [...reached].flatMap(leaving);
  const useful = reachable(sources, (dataset) =>
    joins.filter(({ right }) => right === dataset).map(({ left }) => left),
  );
  return [{ from, joins: joins.filter(({ right }) => useful.has(right)) }];
}

/** The one way in which the joins bring these sources together. It passes through other datasets only if it must. */
export function planJoins(target: MetaDataset, sources: readonly MetaDataset[]): JoinPlan {
  if (sources.length === 0)
    throw new LogicProblem(`No mapping of ${target.name} names a source, so nothing says which rows it has.`);
  const plansWithin = (allowed: (dataset: MetaDataset) => boolean) =>
    sources.flatMap((from) => planFrom(from, sources, allowed));
  const direct = plansWithin((dataset) => sources.includes(dataset));
  const [plan, rival] = direct.length > 0 ? direct : plansWithin((dataset) => dataset !== target);
  const reads = `${target.name} reads ${sources.map(({ name }) => name).join(' and ')}`;
  if (!plan) throw new LogicProblem(`${reads}, but meta.join has no join that leads from one of them to the rest.`);
  if (rival)
    throw new LogicProblem(
      `${reads}, and meta.join lets both ${plan.from.name} and ${rival.from.name} drive its rows.`,
    );
  for (const join of plan.joins) {
    const other = plan.joins.find((each) => each !== join && each.right === join.right);
    if (other)
      throw new LogicProblem(`${reads}, and both ${join.row.where} and ${other.row.where} lead to ${join.right.name}.`);
  }
  return plan;
}

function conditionOf({ row }: MetaJoin, catalogue: Catalogue): { on: string; root: Node } {
  const condition = needed(row, 'condition_sql');
  const on = asRule(condition, { dataset: (name) => catalogue.named(name)?.name, isFunction: () => true })?.text;
  const root = on === undefined ? undefined : parsed(on);
  if (on === undefined || !root) throw new LogicProblem(`\`${condition}\` cannot be read as a condition.`);
  return { on, root };
}

const equalities = (node: Node): (readonly Node[])[] =>
  node.kind !== 'call'
    ? []
    : node.name === 'and'
      ? node.args.flatMap(equalities)
      : node.name === '='
        ? [node.args]
        : [];

/** The columns by which a join finds one version of a history, and so those that its versions share. */
export function matchedColumns(join: MetaJoin, catalogue: Catalogue): string[] {
  const { name, columns, contract } = join.right;
  const own = (node: Node) =>
    node.kind === 'name' && [name, ''].includes(node.parts.slice(0, -1).join('.'))
      ? (columns.get(node.parts.at(-1)?.toLowerCase() ?? '')?.name ?? [])
      : [];
  const matched = equalities(conditionOf(join, catalogue).root).flatMap((sides) => {
    const found = sides.flatMap((side) => nodesOf(side).flatMap(own));
    return found.length === 1 ? found : [];
  });
  return matched.filter((each) => ![contract?.from, contract?.to, contract?.current].includes(each));
}

/** A join as its step is written. It has no `at` where the condition picks the version by itself. */
export function joinStep(join: MetaJoin, catalogue: Catalogue) {
  const { row, right } = join;
  const written = needed(row, 'join_type');
  const type = /^(left|inner|full)(?:[\s_]+outer)?(?:[\s_]+join)?$/i.exec(written)?.[1]?.toLowerCase();
  if (!type)
    throw new LogicProblem(
      `\`join_type\` is \`${written}\`. Write LEFT, INNER or FULL, with the driving dataset on the left.`,
    );
  const { on, root } = conditionOf(join, catalogue);
  const bounds = right.contract ? [right.contract.from, right.contract.to].map((name) => name.toLowerCase()) : [];
  const picksVersion = nodesOf(root).some(
    (node) => node.kind === 'name' && bounds.includes(node.parts.at(-1)?.toLowerCase() ?? ''),
  );
  return {
    join: right.name,
    on,
    type: type === 'left' ? undefined : type,
    at: right.contract && !picksVersion ? 'now' : undefined,
  };
}
