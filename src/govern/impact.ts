import type { CheckedProject, CheckedStep, CheckedTarget } from '../check/checked.ts';
import { definitionsIn } from '../check/origins.ts';
import { lineageOf } from '../lineage/graph.ts';
import { upwards } from '../lineage/trace.ts';
import { present } from '../model/errors.ts';
import { memoized, weaklyMemoized } from '../model/memoized.ts';
import { reachable } from '../model/reachable.ts';
import { type Expr, type Field, fieldsOf } from '../rule/expr.ts';
import type { Thing } from './describe.ts';
import type { Difference } from './differences.ts';

function decidersOf(step: CheckedStep): readonly Expr[] {
  if (step.kind === 'filter') return [step.rule];
  if (step.kind === 'join') return [step.on];
  if (step.kind === 'latest') return [...step.per, ...step.by];
  return step.kind === 'aggregate' ? step.by.map(({ rule }) => rule) : [];
}

/** How the fields of a target use each other. Every column of a wide one may have changed, and each asks. */
const usesIn = weaklyMemoized((target: CheckedTarget) => {
  const { steps, keeping, outputs } = target;
  const usersOf = memoized((_: Field): Field[] => []);
  for (const [defined, rules] of definitionsIn(target))
    for (const used of rules.flatMap(fieldsOf)) usersOf(used).push(defined);
  const deciders = [...steps.flatMap(decidersOf), keeping?.effective?.rule, keeping?.deleted?.rule];
  return {
    usersOf,
    deciding: new Set(deciders.flatMap((rule) => (rule ? fieldsOf(rule) : []))),
    unmasked: new Map(outputs.map(({ field, masked }) => [masked?.field, field])),
    places: new Map(outputs.map(({ field }, place) => [field, place])),
  };
});

/** Lineage links a column to stored inputs only, so what uses it inside its own target is followed here. */
function usersWithin(target: CheckedTarget, field: Field): string[] {
  const { usersOf, deciding, unmasked, places } = usesIn(target);
  const changed = reachable([unmasked.get(field) ?? field], usersOf);
  const { name, outputs } = target;
  const columns = [...changed]
    .flatMap((each) => places.get(each) ?? [])
    .sort((a, b) => a - b)
    .map((place) => `${name}.${present(outputs[place]).field.name}`);
  return [...changed].some((each) => deciding.has(each)) ? [name, ...columns] : columns;
}

const startsOf = ({ kind, name, within, dataset, field }: Thing) => [
  ...(kind === 'derived' ? [] : [kind === 'code' ? (within ?? name) : name]),
  ...(dataset?.kind === 'target' && field ? usersWithin(dataset, field) : []),
];

/** A name in either model. It bears the number of the last search that met it, so a search needs no set. */
interface Place {
  readonly name: string;
  listedIn: number;
}

/** A node of one model's lineage. */
interface Stop {
  readonly place: Place;
  /** Its dataset, or itself. */
  readonly whole: Place;
  readonly below: Stop[];
  seenIn: number;
}

/** What lies below the things of two models. Each of thousands of changes may have thousands of names below it. */
export class Impact {
  readonly #old: ReadonlyMap<string, Stop>;
  readonly #now: ReadonlyMap<string, Stop>;
  #search = 0;

  constructor(old: CheckedProject, now: CheckedProject) {
    const placeOf = memoized((name: string): Place => ({ name, listedIn: 0 }));
    function stopsIn(project: CheckedProject): Map<string, Stop> {
      const { nodes } = lineageOf(project);
      const stops = new Map<string, Stop>();
      for (const { name, parent } of nodes)
        stops.set(name, { place: placeOf(name), whole: placeOf(parent?.name ?? name), below: [], seenIn: 0 });
      for (const node of nodes) {
        const above = [...upwards(node).keys(), ...(node.parent ? [node.parent] : [])];
        for (const { name } of above) stops.get(name)?.below.push(present(stops.get(node.name)));
      }
      return stops;
    }
    this.#old = stopsIn(old);
    this.#now = stopsIn(now);
  }

  /** The names of the things' own nodes, of all that they feed, and of the datasets that hold those, nearest first. */
  of(differences: readonly Difference[]): string[] {
    const search = ++this.#search;
    const names: string[] = [];
    const queue: Stop[] = [];
    function list(place: Place): void {
      if (place.listedIn !== search) names.push(place.name);
      place.listedIn = search;
    }
    function visit(stop: Stop | undefined): void {
      if (!stop || stop.seenIn === search) return;
      stop.seenIn = search;
      queue.push(stop);
    }
    for (const { old, now } of differences) {
      for (const name of now ? startsOf(now) : []) visit(this.#now.get(name));
      for (const name of old ? startsOf(old) : []) visit(this.#old.get(name));
    }
    for (const { place, whole, below } of queue) {
      list(place);
      list(whole);
      for (const stop of below) visit(stop);
    }
    return names;
  }
}
