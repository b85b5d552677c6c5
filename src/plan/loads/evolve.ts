import type { CheckedTarget } from '../../check/checked.ts';
import { keepsRows } from '../../check/keeping.ts';
import { Refusal } from '../../model/errors.ts';
import { beside } from '../../model/placement.ts';
import type { StoredTable } from '../../model/stored.ts';
import { fits, isExact, type Type, typeName, types } from '../../model/type.ts';
import { constantOf, type Field } from '../../rule/expr.ts';
import { and, anyIn, column, select, TRUE, table as tableFrom } from '../../sql/build.ts';
import type { ColumnDefinition, Sql, Statement } from '../../sql/tree.ts';
import { isMember, memberValue } from '../member.ts';
import { roleOf } from '../ownership.ts';
import { dropTable } from '../statements.ts';
import { createIndexes, createTable, describe, dropStaleIndexes, shapedRole, sparingDependents } from './describe.ts';
import { differ, type Kept, storedValue } from './kept.ts';
import type { Gate } from './strategy.ts';

/** What a table's mark says of it beyond its load. DuckDB forgets the length of a text, so that is there too. */
interface Terms {
  readonly key: readonly string[];
  readonly lengths: Readonly<Record<string, number>>;
  /** Delta holds a time of day as text. */
  readonly times?: readonly string[];
  /** The key of the unknown member. */
  readonly member?: readonly (string | null)[];
}

function termsOf({ key, columns, unknownMember }: CheckedTarget): Terms {
  const lengths = columns.flatMap(({ name, type }) =>
    type.kind === 'text' && type.length ? [[name.toLowerCase(), type.length] as const] : [],
  );
  const times = columns.filter(({ type }) => type.kind === 'time').map(({ name }) => name.toLowerCase());
  const byName = key.toSorted((a, b) => (a.name.toLowerCase() < b.name.toLowerCase() ? -1 : 1));
  return {
    key: key.map(({ name, traits }) => `${name.toLowerCase()}${traits.ignoreCase ? ' in any case' : ''}`).sort(),
    lengths: Object.fromEntries(lengths),
    ...(times.length > 0 && { times }),
    ...(unknownMember && { member: byName.map((field) => constantOf(unknownMember.get(field)) ?? null) }),
  };
}

// A bracket in a column's name must not read as the start of a mark.
const keptRole = (target: CheckedTarget, columns: readonly ColumnDefinition[]): string =>
  shapedRole(`${target.load} ${JSON.stringify(termsOf(target)).replaceAll('[mapwright', '\\u005bmapwright')}`, columns);

const termsIn = (found: StoredTable): Terms =>
  JSON.parse(/\{.*\}/s.exec(roleOf(found) ?? '')?.[0] ?? '{ "key": [], "lengths": {} }');

const loadOf = (found: StoredTable) => /^\w*/.exec(roleOf(found) ?? '')?.[0];

function refusal({ table }: StoredTable, problem: string, remedy: string): Refusal {
  const name = `${table.schema}.${table.name}`;
  return new Refusal(
    `${name} ${problem}`,
    `${remedy}. To start it anew and keep the old rows, give the target a new name or rename ${name} in the warehouse.`,
  );
}

/** Refuses to load over a table in another way than it was loaded, if either way keeps rows. */
export function refuseOtherLoad({ load }: CheckedTarget, found: StoredTable | undefined): void {
  const before = found && loadOf(found);
  if (found && before !== load && [before, load].some((each) => keepsRows(each as typeof load))) {
    throw refusal(
      found,
      `was made with \`load: ${before}\`, and the mapping says \`load: ${load}\`.`,
      'Change `load` back',
    );
  }
}

function widens(from: Type, to: Type): boolean {
  return (fits(from, to) && isExact(from) === isExact(to)) || (from.kind === 'date' && to.kind === 'timestamp');
}

function changes(kept: Kept, found: StoredTable): Statement[] {
  const { target, table } = kept;
  const before = termsIn(found);
  const { key, member } = termsOf(target);
  if (before.key.join() !== key.join())
    throw refusal(
      found,
      `has the key (${before.key.join(', ')}), and the mapping says (${key.join(', ')}).`,
      'Change the `key` back',
    );
  if (before.member && JSON.stringify(before.member) !== JSON.stringify(member))
    throw refusal(
      found,
      `has an unknown member with the key (${before.member.map((value) => value ?? 'NULL').join(', ')}), and the mapping does not.`,
      'Change `unknown_member` back',
    );
  return kept.columns.flatMap((column): Statement[] => {
    const stored = kept.foundAs(column.name);
    if (!stored) return [{ kind: 'add column', table, column }];
    const length = Object.hasOwn(before.lengths, column.name.toLowerCase())
      ? before.lengths[column.name.toLowerCase()]
      : undefined;
    const held = before.times?.includes(column.name.toLowerCase()) ? types.time : stored.type;
    const type: Type = held.kind === 'text' && length ? { kind: 'text', length } : held;
    if (!widens(type, column.type)) {
      throw refusal(
        found,
        `keeps \`${stored.name}\` as ${typeName(type)}, which ${typeName(column.type)} may not hold.`,
        `Declare \`${column.name}\` as ${typeName(type)} or wider, or give the new values a new column`,
      );
    }
    const spell = kept.setting.dialect.type;
    return [
      ...(stored.name === column.name
        ? []
        : [{ kind: 'rename column', table, column: stored.name, to: column.name } as const]),
      ...(spell(type) === spell(column.type) ? [] : [{ kind: 'retype column', table, column } as const]),
    ];
  });
}

/** Outside a history the unknown member is told by its key, so a new one must not take that of a stored row. */
export function newMemberGates(kept: Kept): Gate[] {
  const { target, table, found, setting, foundAs } = kept;
  if (!found || setting.scripted || !target.unknownMember || target.timeline || termsIn(found).member) return [];
  const comparable = target.columns.filter(({ name, type }) => foundAs(name)?.type.kind === type.kind);
  if (!target.key.every((field) => comparable.includes(field))) return [];
  const stored = (field: Field) => storedValue(kept, field);
  // A rollback leaves the member itself behind.
  const isOther = differ(comparable, stored, (field) => memberValue(target, field));
  return [
    {
      when: anyIn(tableFrom(table), and(isMember(target, stored), isOther)),
      message: 'A stored row has the key that `unknown_member` gives.',
      hint: 'Give the unknown member a key that no row has.',
    },
  ];
}

/** Takes our indexes off a table, since DuckDB alters no column of one that has any. */
function unindex(kept: Kept, altered: readonly Statement[]): Statement[] {
  const { table, found, setting } = kept;
  const wanted = createIndexes(kept).flatMap((index): Statement[] =>
    index.kind === 'create index' ? [{ kind: 'drop index', table, name: index.name }] : [],
  );
  const drops = [...dropStaleIndexes(kept), ...wanted];
  const onlyOurs = found?.indexes?.every((name) =>
    drops.some((drop) => drop.kind === 'drop index' && drop.name === name),
  );
  const retypes = altered.some(({ kind }) => kind === 'retype column');
  if (!setting.dialect.can.swapsTables || !retypes || drops.length === 0 || !onlyOurs) return drops;
  // A dropped index holds on to its column's type until the commit, so a copy takes the table's place.
  const copy = beside(table, '__stage');
  return [
    { kind: 'create table as', table: copy, query: select([], { star: true, from: tableFrom(table) }) },
    dropTable(table),
    { kind: 'rename table', table: copy, to: table.name },
  ];
}

/** Gives new columns their values in the rows that no input will bring again. */
function fillAdded({ target, table, foundAs }: Kept): Statement[] {
  const added = target.columns.filter(({ name }) => !foundAs(name));
  const fill = (fields: readonly Field[], where: Sql): Statement[] => {
    const set = fields.map((field) => ({ as: field.name, sql: memberValue(target, field) }));
    return set.length > 0 ? [{ kind: 'update', table, set, where }] : [];
  };
  return [
    ...fill(
      added.filter(({ name }) => target.inferredInto && name === 'is_inferred'),
      TRUE,
    ),
    ...fill(
      added.filter((field) => target.unknownMember?.has(field)),
      isMember(target, ({ name }) => column(name)),
    ),
  ];
}

/** Makes the table match the mapping and keeps all its rows, or throws a `Refusal` if that cannot be done. */
export function evolve(kept: Kept): Statement[] {
  const { target, columns, found, setting } = kept;
  const described = [...describe('table', kept, keptRole(target, columns)), ...createIndexes(kept)];
  if (!found) return [createTable(kept, columns), ...described];
  if (setting.scripted) return [];
  const altered = changes(kept, found);
  const adding = altered.every(({ kind }) => kind === 'add column');
  return [
    ...(adding
      ? [...dropStaleIndexes(kept), ...altered]
      : sparingDependents(kept, [...unindex(kept, altered), ...altered])),
    ...described,
    ...fillAdded(kept),
  ];
}
