import {
  type DrawnAttribute,
  type DrawnEnd,
  type DrawnEntity,
  type DrawnRelationship,
  keyOf,
} from '../../../model/diagram.ts';
import { memoized } from '../../../model/memoized.ts';
import { lastPart, nameKey } from '../../../model/names.ts';

/** What a line says at one of its ends. */
export interface LineEnd extends DrawnEnd {
  readonly count: 'one' | 'many' | undefined;
  /** It has a circle for "or none". */
  readonly optional: boolean;
  /** It lies on the entity, but is not attached to it. */
  readonly touches: boolean;
}

export function attributesNamed({ attributes }: DrawnEntity, names: readonly string[]): DrawnAttribute[] {
  const found = names.flatMap((name) => attributes.find((each) => nameKey(each.name) === nameKey(name)) ?? []);
  return found.length === names.length ? found : [];
}

const isWholeKey = ({ entity, attributes }: DrawnEnd) =>
  attributes.length > 0 && attributes.every(({ key }) => key) && attributes.length === keyOf(entity).length;

/** The entity's name, and what its singular may be. */
function stemsOf({ name }: DrawnEntity): string[] {
  const table = nameKey(lastPart(name));
  return [table, table.replace(/s$/, ''), table.replace(/es$/, ''), table.replace(/ies$/, 'y')];
}

/** What a crow's foot refers to in an entity with no key marked: its one `id`, or `customer_id` in `customers`. */
function ownId(entity: DrawnEntity): DrawnAttribute[] {
  const names = ['', ...stemsOf(entity)].map((stem) => `${stem}id`);
  const found = entity.attributes.filter(({ name }) => names.includes(nameKey(name)));
  return keyOf(entity).length === 0 && found.length === 1 ? found : [];
}

/** The child's attributes that are named after the parent's: `customer_id` for itself, or for `id` of `customers`. */
export function namedAfter(
  child: DrawnEntity,
  parent: DrawnEntity,
  theirs: readonly DrawnAttribute[],
): DrawnAttribute[] {
  const stems = stemsOf(parent);
  const found = theirs.flatMap(({ name }) => {
    const key = nameKey(name);
    // Where every table has an `id`, two of them have nothing to do with each other.
    const isShared = (each: DrawnAttribute) =>
      child !== parent &&
      (each.foreign.length > 0 || !(isWholeKey({ entity: child, attributes: [each] }) || key === 'id'));
    const [only, other] = child.attributes.filter((each) =>
      nameKey(each.name) === key
        ? isShared(each)
        : stems.some((stem) => nameKey(each.name) === stem + key && child !== parent),
    );
    return only && !other ? [only] : [];
  });
  return found.length === theirs.length ? found : [];
}

/** Fills in the attributes of ends that are no pair of rows, where marks or names leave one choice. */
function completed(child: DrawnEnd, parent: DrawnEnd): [child: DrawnEnd, parent: DrawnEnd] {
  const ends = (ours: readonly DrawnAttribute[], theirs: readonly DrawnAttribute[]): [DrawnEnd, DrawnEnd] => [
    { entity: child.entity, attributes: ours },
    { entity: parent.entity, attributes: theirs },
  ];
  const [first] = child.attributes;
  if (first && child.attributes.length === parent.attributes.length) return ends(child.attributes, parent.attributes);
  const theirs = parent.attributes.every(({ key }) => key) ? keyOf(parent.entity) : parent.attributes;
  const named = namedAfter(child.entity, parent.entity, theirs);
  if (first && named.includes(first)) return ends(named, theirs);
  const together = markedWith(child);
  if (together.length > 1 && together.length === theirs.length) return ends(together, theirs);
  const isChosen = first && (first.foreign.length > 0 || (named.length === 0 && !isWholeKey(child)));
  if (isChosen && child.attributes.length === theirs.length) return ends(child.attributes, theirs);
  if (named.length > 0) return ends(named, theirs);
  const mayHaveNamesake =
    first && theirs.length === 0 && nameKey(first.name) !== 'id' && child.entity !== parent.entity;
  const namesake = mayHaveNamesake ? attributesNamed(parent.entity, [first.name]) : [];
  return namesake.length > 0 ? ends(child.attributes, namesake) : ends([], []);
}

/** The attributes that share the one numbered mark, such as `FK1`, of an end's first. */
function markedWith({ entity, attributes: [first] }: DrawnEnd): DrawnAttribute[] {
  const [mark, other] = first?.foreign ?? [];
  return mark && !other && /\d/.test(mark) ? entity.attributes.filter(({ foreign }) => foreign.includes(mark)) : [];
}

/** Whether a line lies on its row only because that was nearest. */
function isAstray(child: LineEnd, parent: LineEnd): boolean {
  const [row] = child.attributes;
  if (!row || !parent.attributes.every(({ key }) => key)) return false;
  const named = namedAfter(child.entity, parent.entity, keyOf(parent.entity));
  const isUnmarkedKey = row.key && row.foreign.length === 0;
  // A key cannot repeat, so it is not the end that has many.
  if (isUnmarkedKey && child.count === 'many' && isWholeKey(child)) return true;
  return (isUnmarkedKey || child.touches) && named.length > 0 && !named.includes(row);
}

/** How much the marks on both ends speak for this direction. */
function weight(child: DrawnEnd, parent: DrawnEnd): number {
  const [ours, theirs] = completed(child, parent);
  if (ours.attributes.length === 0) return 0;
  if (!ours.attributes.every(({ foreign }) => foreign.length > 0))
    return Number(isWholeKey(theirs) && !isWholeKey(ours));
  if (theirs.attributes.every(({ key }) => key)) return 3;
  return theirs.attributes.every(({ unique }) => unique.length > 0) ? 2 : 0;
}

export function relationshipBetween(source: LineEnd, target: LineEnd): DrawnRelationship {
  const made = (kind: DrawnRelationship['kind'], ours: LineEnd, theirs: LineEnd) => {
    const from = kind === 'to-one' && isAstray(ours, theirs) ? { ...ours, attributes: [] } : ours;
    const found = completed(from, theirs);
    const mayUseId = kind === 'to-one' && found[0].attributes.length + theirs.attributes.length === 0;
    const [child, parent] = mayUseId ? completed(from, { ...theirs, attributes: ownId(theirs.entity) }) : found;
    return { child, parent, kind };
  };
  if (source.count === 'many') return made(target.count === 'many' ? 'many-to-many' : 'to-one', source, target);
  if (target.count === 'many') return made('to-one', target, source);
  const [forwards, backwards] = [weight(source, target), weight(target, source)];
  // Where both ends are foreign keys, the one that need not exist is the child.
  const lead = forwards - backwards || (forwards > 1 ? Number(source.optional) - Number(target.optional) : 0);
  if (lead !== 0) return lead > 0 ? made('to-one', source, target) : made('to-one', target, source);
  return made(source.count || target.count ? 'one-to-one' : 'line', source, target);
}

const endsInPart = ({ parent }: DrawnRelationship) =>
  parent.attributes.length > 0 && parent.attributes.every(({ key }) => key) && !isWholeKey(parent);

/** One line may stand for a whole key, where marks or names give the rest and agree with it. */
function widened(line: DrawnRelationship): DrawnRelationship {
  const { child, parent } = line;
  const key = keyOf(parent.entity);
  const isMarked = child.attributes.some(({ foreign }) => foreign.length > 0);
  const ours = [namedAfter(child.entity, parent.entity, key), markedWith(child)].find(
    (all) =>
      all.length === key.length &&
      all.every((each) => !isMarked || areMarkedAlike(each, child.attributes[0])) &&
      parent.attributes.every((each, index) => all[key.indexOf(each)] === child.attributes[index]),
  );
  return ours ? { ...line, child: { ...child, attributes: ours }, parent: { ...parent, attributes: key } } : line;
}

const areMarkedAlike = ({ foreign }: DrawnAttribute, other: DrawnAttribute | undefined) =>
  foreign.length === 0 ? other?.foreign.length === 0 : foreign.some((mark) => other?.foreign.includes(mark));

/** A key of several attributes may be drawn as a line for each. */
export function withKeysJoined(lines: readonly DrawnRelationship[]): DrawnRelationship[] {
  const begunFrom = memoized((_: DrawnEntity): DrawnRelationship[] => []);
  const parts = lines.filter(endsInPart);
  for (const line of parts) {
    const begun = begunFrom(line.child.entity);
    const at = begun.findIndex(
      ({ child, parent }) =>
        parent.entity === line.parent.entity &&
        child.attributes.every((each) => areMarkedAlike(each, line.child.attributes[0])) &&
        !parent.attributes.some((each) => line.parent.attributes.includes(each)),
    );
    const longer = (end: 'child' | 'parent') => ({
      entity: line[end].entity,
      attributes: [...(begun[at]?.[end].attributes ?? []), ...line[end].attributes],
    });
    begun[at < 0 ? begun.length : at] = { ...line, child: longer('child'), parent: longer('parent') };
  }
  const children = new Set(parts.map(({ child }) => child.entity));
  return [...lines.filter((line) => !endsInPart(line)), ...[...children].flatMap(begunFrom).map(widened)];
}
