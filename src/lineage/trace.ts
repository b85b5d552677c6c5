import { present } from '../model/errors.ts';
import { memoized } from '../model/memoized.ts';
import { reachable } from '../model/reachable.ts';
import { addInput, type Inputs, type Lineage, type LineageNode } from './node.ts';
import { type Roles, role } from './roles.ts';

/** The neighbours of a node in one direction. */
export type Links = (node: LineageNode) => ReadonlyMap<LineageNode, Roles>;

export const upwards: Links = ({ inputs, parent }) =>
  parent && parent.inputs.size > 0 ? new Map(inputs).set(parent, role.rows) : inputs;

/** The same links the other way round. */
export function reversed({ nodes }: Lineage, links: Links): Links {
  const users = memoized((_: LineageNode): Inputs => new Map());
  for (const node of nodes) for (const [input, roles] of links(node)) addInput(users(input), node, roles);
  return users;
}

const wholeOf = (node: LineageNode) => node.parent ?? node;

/** Upward links between whole datasets, with the roles that any of their columns have. */
export const betweenDatasets: Links = (node) => {
  const inputs: Inputs = new Map();
  for (const part of node.parent ? [] : [node, ...node.columns])
    for (const [input, roles] of part.inputs) addInput(inputs, wholeOf(input), roles);
  return inputs;
};

/** The names of all that the subject reaches, nearest first, and of the datasets that hold the columns among it. */
export function reached(subject: LineageNode, links: Links): string[] {
  const own = [subject, ...subject.columns];
  const others = [...reachable(own, (node) => links(node).keys())].slice(own.length);
  const all = [...others, ...others.map(wholeOf)].filter((node) => node !== wholeOf(subject));
  return [...new Set(all.map(({ name }) => name))];
}

export interface Branch {
  /** From 0, for the subject's neighbours. */
  readonly depth: number;
  readonly node: LineageNode;
  readonly roles: Roles;
  /** What lies beyond it was listed before. */
  readonly repeated: boolean;
}

/** A tree, line by line. It is walked without recursion, since a chain may be of any length. */
export function branches(subject: LineageNode, links: Links): Branch[] {
  const lines: Branch[] = [];
  const opened = new Set<LineageNode>();
  const waiting = [{ depth: -1, node: subject, roles: 0 }];
  while (waiting.length > 0) {
    const line = present(waiting.pop());
    const next = links(line.node);
    const repeated = opened.has(line.node) && next.size > 0;
    opened.add(line.node);
    lines.push({ ...line, repeated });
    if (!repeated)
      for (const [node, roles] of [...next].reverse()) waiting.push({ depth: line.depth + 1, node, roles });
  }
  return lines.slice(1);
}
