import { snakeCase } from '../formats/yaml/record.ts';
import { present } from '../model/errors.ts';
import { memoized } from '../model/memoized.ts';
import type { Step } from '../model/project.ts';
import { fits } from '../model/type.ts';
import { parseType } from '../model/type-spelling.ts';
import { facetsOf, meaningOf, type Thing, writtenIn } from './describe.ts';
import { type Facet, isRemark } from './facets.ts';
import { essence } from './fingerprint.ts';
import { columnsIn, spelt } from './spelling.ts';

export interface Classed {
  readonly kind: Facet | 'added' | 'removed' | 'renamed' | 'widened' | 'narrowed';
  /** What was added, removed or renamed, such as `column`. Otherwise the key that changed. */
  readonly what: string;
  readonly breaking: boolean;
  readonly before: string | null;
  readonly after: string | null;
}

export interface Difference extends Classed {
  readonly old: Thing | undefined;
  readonly now: Thing | undefined;
  /** It was edited here, as against following from an edit elsewhere. */
  readonly edited: boolean;
  /** A name in it has come to mean another column. */
  readonly rebound?: boolean;
}

export const subjectOf = ({ old, now }: Difference) => present(now ?? old);
const idOf = ({ kind, name }: Thing) => `${kind} ${name}`;
const withoutLayout = (text = '') => text.replace(/('[^']*')|\s+/g, '$1');

function stepText(step: Step): string[] {
  if (step.kind === 'derive') return [];
  const { kind, ...keys } = step.kind === 'aggregate' ? { ...step, measures: undefined } : step;
  return [`${kind} ${spelt(step.kind === 'filter' ? step.rule : keys) ?? ''}`];
}

function writtenText(thing: Thing, key: string): string | undefined {
  const value = writtenIn(thing, key);
  return key === 'steps' ? (value as readonly Step[]).flatMap(stepText).join('; ') || undefined : spelt(value);
}

function classed(facet: Facet, old: Thing, now: Thing, key: string): Pick<Classed, 'kind' | 'breaking'> {
  const [before, after] = [meaningOf(old, key), meaningOf(now, key)];
  if (facet === 'type') {
    const [from, to] = [parseType(before ?? ''), parseType(after ?? '')];
    // A double may hold each value, but its sums are no longer exact.
    if ('kind' in from && 'kind' in to && to.kind !== 'double') {
      if (fits(from, to)) return { kind: 'widened', breaking: false };
      if (fits(to, from)) return { kind: 'narrowed', breaking: true };
    }
  }
  // The header that the column was found by still answers to its name.
  if (key === 'header' && before === undefined) return { kind: facet, breaking: false };
  if (facet === 'contents') {
    const kept: string[] = JSON.parse(after ?? '[]');
    return { kind: facet, breaking: JSON.parse(before ?? '[]').some((name: string) => !kept.includes(name)) };
  }
  return { kind: facet, breaking: !isRemark(facet) && facet !== 'contract' && facet !== 'physical' };
}

function compare(old: Thing, now: Thing): Difference[] {
  return facetsOf(now.kind).flatMap(([key, facet]) => {
    const meanings = [meaningOf(old, key), meaningOf(now, key)];
    if (meanings[0] === meanings[1]) return [];
    const texts = [writtenText(old, key), writtenText(now, key)];
    const edited = !(key in now.resolved) || withoutLayout(texts[0]) !== withoutLayout(texts[1]);
    // A type that is not declared is still known.
    const [before = null, after = null] = edited && facet !== 'type' ? texts : meanings;
    const rebound = !edited && columnsIn(meanings[0] ?? '') !== columnsIn(meanings[1] ?? '');
    return { ...classed(facet, old, now, key), what: snakeCase(key), before, after, old, now, edited, rebound };
  });
}

function oneSided(old: Thing | undefined, now: Thing | undefined): Difference {
  const { kind, name, written, within } = present(now ?? old);
  const shown = (thing: Thing | undefined) =>
    thing ? (kind === 'code' ? name.slice(`${within}.`.length) : thing.name) : null;
  return {
    kind: old && now ? 'renamed' : now ? 'added' : 'removed',
    what: kind === 'derived' ? 'derived column' : kind,
    // What others can read breaks them when it goes. The rest breaks only through the edits of its users.
    breaking: old !== undefined && ['source', 'target', 'column', 'code', 'metric', 'product', 'param'].includes(kind),
    before: shown(old),
    after: shown(now),
    old,
    now,
    edited: written !== undefined,
  };
}

function grouped<T>(items: readonly T[], keyOf: (item: T) => string): (key: string) => T[] {
  const groups = memoized((_: string): T[] => []);
  for (const item of items) groups(keyOf(item)).push(item);
  return groups;
}

/** Each key whose meaning differs, and each thing that only one model has. */
export function differences(olds: readonly Thing[], nows: readonly Thing[]): Difference[] {
  const [before, after] = [olds, nows].map((things) => new Map(things.map((each) => [idOf(each), each])));
  const alone = (things: readonly Thing[], other?: ReadonlyMap<string, Thing>) => {
    const partsOf = grouped(things, ({ within }) => within ?? '');
    // The parts of a dataset come and go with it.
    const own = things.filter(
      (each) => !other?.has(idOf(each)) && !(each.field && !other?.has(`${each.dataset?.kind} ${each.within}`)),
    );
    const likeness = (thing: Thing) =>
      [
        thing.within,
        essence(thing),
        ...partsOf(thing.name)
          .map((part) => `${part.field?.name} ${essence(part)}`)
          .sort(),
      ].join('\n');
    return { own, likeness, alike: grouped(own, likeness) };
  };
  const [gone, come] = [alone(olds, after), alone(nows, before)];
  const formerly = new Map<Thing, Thing>();
  for (const thing of come.own) {
    const likeness = come.likeness(thing);
    const [old, other] = gone.alike(likeness);
    if (old && !other && come.alike(likeness).length === 1) formerly.set(thing, old);
  }
  const renamed = new Set(formerly.values());
  return [
    ...nows.flatMap((now) => {
      const old = before?.get(idOf(now));
      return old ? compare(old, now) : [];
    }),
    ...come.own.map((now) => oneSided(formerly.get(now), now)),
    ...gone.own.filter((old) => !renamed.has(old)).map((old) => oneSided(old, undefined)),
  ];
}
