/** What the loads that keep rows must do, in memory and with no code of theirs. Times are days of one month. */

export interface Row {
  /** `x` cannot be read, here and in `size`. */
  readonly id: number | 'x';
  readonly colour: string | null;
  readonly size: number | 'x' | null;
  readonly day: number;
  readonly gone: boolean;
}

export interface Mapping {
  readonly load: 'append' | 'merge' | 'history' | 'dual_history';
  readonly feed: 'full' | 'changes';
}

export interface Load {
  readonly rows: readonly Row[];
  readonly now: number;
  readonly allowDeletes: boolean;
}

export interface Version {
  readonly id: number;
  readonly values: string;
  readonly from: number;
  readonly to: number | null;
}

export interface Stored {
  readonly versions: readonly Version[];
  /** For a dual history: by key and effective day, the values, or null for a deletion. */
  readonly events: ReadonlyMap<number, ReadonlyMap<number, string | null>>;
  /** The deletions that came from absence, as `key day`. */
  readonly absences: ReadonlySet<string>;
  readonly numbers: Readonly<Record<'entity' | 'version', ReadonlyMap<string, number>>>;
  readonly counters: Readonly<Record<'entity' | 'version', number>>;
  /** The load time of the latest load. */
  readonly latest: number | undefined;
}

export const empty: Stored = {
  versions: [],
  events: new Map(),
  absences: new Set(),
  numbers: { entity: new Map(), version: new Map() },
  counters: { entity: 0, version: 0 },
  latest: undefined,
};

export const isVersioned = ({ load }: Mapping) => load.endsWith('history');

const valuesOf = ({ colour, size }: Row) => [colour, size].join();
const identity = { entity: ({ id }: Version) => `${id}`, version: ({ id, from }: Version) => `${id} ${from}` };

function isSound({ load }: Mapping, { versions }: Stored, rows: readonly Row[], row: Row): boolean {
  const repeats = rows.filter(({ id, day }) => id === row.id && (load !== 'dual_history' || day === row.day));
  if (row.id === 'x' || repeats.length > 1) return false;
  if (load !== 'append') return row.gone || row.size !== 'x';
  return row.size !== 'x' && !versions.some(({ id, values }) => id === row.id && values !== valuesOf(row));
}

function timeline(events: Stored['events']): Version[] {
  return [...events].flatMap(([id, days]) =>
    [...days]
      .sort(([a], [b]) => a - b)
      .flatMap(([from, values], at, all) =>
        values === null ? [] : { id, values, from, to: all[at + 1]?.[0] ?? null },
      ),
  );
}

/** Gives a key these values, or none, from `now` on. */
function change(mapping: Mapping, versions: readonly Version[], id: number, values: string | null, now: number) {
  const current = versions.find((version) => version.id === id && version.to === null);
  if (current?.values === values) return versions;
  const ended = current && isVersioned(mapping) && current.from < now ? [{ ...current, to: now }] : [];
  const opened = values === null ? [] : [{ id, values, from: isVersioned(mapping) ? now : 0, to: null }];
  return [...versions.filter((version) => version !== current), ...ended, ...opened];
}

function numbered(before: Stored, versions: readonly Version[], remembered: readonly Version[]) {
  const [numbers, counters] = [{ ...before.numbers }, { ...before.counters }];
  for (const kind of ['entity', 'version'] as const) {
    const alive = new Set([...versions, ...remembered].map(identity[kind]));
    const given = new Map([...before.numbers[kind]].filter(([name]) => alive.has(name)));
    for (const name of versions.toSorted((a, b) => a.id - b.id || a.from - b.from).map(identity[kind]))
      if (!given.has(name)) given.set(name, ++counters[kind]);
    numbers[kind] = given;
  }
  return { numbers, counters };
}

/** How many keys came, changed and went. */
function countsOf(mapping: Mapping, before: readonly Version[], after: readonly Version[]) {
  const counts = { inserted: 0, updated: 0, deleted: 0 };
  for (const id of new Set([...before, ...after].map((version) => version.id))) {
    const [old = [], fresh = []] = [before, after].map((side) => side.filter((version) => version.id === id));
    const [was, is] = [old, fresh].map((side) => side.some(({ to }) => to === null));
    const [a, b] = [old, fresh].map((side) => String(side.map((version) => JSON.stringify(version)).sort()));
    if ((is && !was) || (mapping.load === 'dual_history' && old.length === 0)) counts.inserted++;
    else if (was && !is) counts.deleted++;
    else if (a !== b) counts.updated++;
  }
  return counts;
}

/** The state after a load, and what it reports. `remembered` are versions that a dual history believed earlier. */
export function apply(mapping: Mapping, before: Stored, load: Load, remembered: readonly Version[]) {
  const { rows, now } = load;
  const sound = rows.filter((row) => isSound(mapping, before, rows, row));
  const present = before.versions.filter(({ from, to }) => from <= now && (to === null || to > now));
  const closes = mapping.feed === 'full' && !rows.some(({ id }) => id === 'x');
  const absent = closes ? present.filter(({ id }) => !rows.some((row) => row.id === id)) : [];
  const seen = { read: rows.length, quarantined: rows.length - sound.length };
  if (
    (rows.length > 0 && sound.length === 0) ||
    (isVersioned(mapping) && now < (before.latest ?? now)) ||
    (!load.allowDeletes && absent.length * 2 > present.length)
  )
    return { stored: before, result: { status: 'blocked', ...seen } };

  const news = [
    ...sound.map((row) => ({ ...row, values: row.gone && mapping.load !== 'append' ? null : valuesOf(row) })),
    ...absent.map(({ id }) => ({ id, day: now, values: null })),
  ];
  const events = new Map(before.events);
  const absences = new Set(before.absences);
  let { versions } = before;
  for (const { id, day } of mapping.feed === 'full' ? sound.filter(({ gone }) => !gone) : []) {
    const last = before.versions.filter((version) => version.id === id).toSorted((a, b) => b.from - a.from)[0];
    const isLatestSent = !rows.some((row) => row.id === id && row.day > day);
    if (last?.from !== day || last.to === null || !isLatestSent || !absences.delete(`${id} ${last.to}`)) continue;
    events.set(last.id, new Map([...(events.get(last.id) ?? [])].filter(([at]) => at !== last.to)));
  }
  for (const { id, day, gone } of sound) if (!gone) absences.delete(`${id} ${day}`);
  for (const { id } of absent) absences.add(`${id} ${now}`);
  for (const { id, day, values } of news) {
    events.set(Number(id), new Map(events.get(Number(id))).set(day, values));
    versions = mapping.load === 'dual_history' ? timeline(events) : change(mapping, versions, Number(id), values, now);
  }
  return {
    stored: { versions, events, absences, latest: now, ...numbered(before, versions, remembered) },
    result: { status: 'loaded', ...seen, ...countsOf(mapping, before.versions, versions) },
  };
}

export const lines = (mapping: Mapping, { versions, numbers }: Stored): string[] =>
  versions.map((version) =>
    [
      numbers.entity.get(identity.entity(version)),
      numbers.version.get(identity.version(version)),
      version.id,
      version.values,
      ...(isVersioned(mapping) ? [version.from, version.to] : []),
    ].join(),
  );
