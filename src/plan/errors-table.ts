import { present } from '../model/errors.ts';
import { types } from '../model/type.ts';
import type { Cause } from '../rule/convert/causes.ts';
import {
  and,
  choose,
  column,
  derived,
  form,
  inBoth,
  integer,
  matches,
  notNull,
  op,
  select,
  subquery,
  text,
  when,
} from '../sql/build.ts';
import type { Dialect } from '../sql/dialect.ts';
import type { ColumnDefinition, From, Output, Query, Select, Sql } from '../sql/tree.ts';
import { emit } from './query/emit.ts';
import { Fate, type Planner, type Segment } from './rows.ts';

type Verdict = NonNullable<Segment['verdict']>;

const faultColumns = ['action', 'fault', 'column_name', 'value', 'message', 'source_row'] as const;

export const errorsColumns: readonly ColumnDefinition[] = [
  { name: 'run_id', type: types.bigint },
  ...faultColumns.map((name) => ({ name, type: types.text })),
];

/** Where a text has a limit, a whole row gets all the room that there is. */
export const errorsColumnsIn = ({ longest }: Dialect): readonly ColumnDefinition[] =>
  errorsColumns.map((each) =>
    longest && ['value', 'source_row'].includes(each.name)
      ? { ...each, type: { kind: 'text', length: longest.text } }
      : each,
  );

const actions = { [Fate.warn]: 'warned', [Fate.quarantine]: 'quarantined', [Fate.block]: 'blocked' };

function row(
  values: Readonly<Record<(typeof faultColumns)[number], Sql>>,
  clauses: Omit<Select, 'kind' | 'columns'>,
): Select {
  return select(
    faultColumns.map((as) => ({ sql: values[as], as })),
    clauses,
  );
}

const [item, place, source] = [column('item'), column('place'), column('source_row')];

const firstOf = { ...inBoth('left($1, 1)'), teradata: 'substr($1, 1, 1)' };
const afterSecond = { ...inBoth('substr($1, 3)'), teradata: 'substr($1, 3)' };

const valueOfItem = when(op('>', form('length($1)', item), integer(1)), form(afterSecond, item));
const siteColumns = ['site', 'fault', 'column_name', 'message', 'explanation'];

/** A row for each fault, with its `item`, its `source_row` and the columns of its site. */
interface Found {
  readonly clauses: Pick<Select, 'from' | 'joins'>;
  readonly value: Sql;
}

function faultyRows({ layer, id }: Segment, { sourceRow, fate }: Verdict, faults: readonly Output[]): From {
  const about = [{ sql: sourceRow, as: 'source_row' }, ...(id ? [{ sql: id, as: 'id' }] : [])];
  return derived(emit(layer, [...faults, ...about], { where: notNull(fate) }), 'faulty');
}

/** A driving row that a join made into several has its fault once. */
const once = ({ id }: Segment, columns: readonly Sql[]) => ({
  where: notNull(item),
  groupBy: id && [column('id'), ...columns],
});

/** A row for each item of each faulty row. DuckDB unnests several times as fast among the columns as in a join. */
function itemRows(segment: Segment, verdict: Verdict, dialect: Dialect): Found['clauses'] {
  const array = column('faults');
  const from = faultyRows(segment, verdict, [{ sql: present(verdict.faults[0]), as: 'faults' }]);
  if (dialect.items)
    return {
      from,
      joins: [{ type: 'cross', from: { kind: 'items', array, as: 'items', columns: ['item', 'place'] } }],
    };
  const items = [
    { sql: form('unnest($1)', array), as: 'item' },
    { sql: form('generate_subscripts($1, 1)', array), as: 'place' },
  ];
  const query = select([...items, source, ...(segment.id ? [column('id')] : [])], { from });
  return { from: derived(query, 'items') };
}

function foundInArray(segment: Segment, verdict: Verdict, sites: From, dialect: Dialect): Found {
  const query = select([item, place, source], {
    ...itemRows(segment, verdict, dialect),
    ...once(segment, [item, place, source]),
  });
  const joins = [{ type: 'inner', from: sites, on: op('=', column('site'), place) }] as const;
  return { clauses: { from: derived(query, 'found'), joins }, value: valueOfItem };
}

/** Each faulty row meets each site, which picks its own column. */
function foundInColumns(segment: Segment, verdict: Verdict, sites: From): Found {
  const faults = verdict.faults.map((sql, at) => ({ sql, as: `fault_${at + 1}` }));
  const picked = choose(faults.map(({ as }, at) => [op('=', column('site'), integer(at + 1)), column(as)]));
  const passed = [source, ...siteColumns.map((name) => column(name))];
  const items = select([{ sql: picked, as: 'item' }, ...passed, ...(segment.id ? [column('id')] : [])], {
    from: faultyRows(segment, verdict, faults),
    joins: [{ type: 'cross', from: sites }],
  });
  const query = select([item, { sql: valueOfItem, as: 'value' }, ...passed], {
    from: derived(items, 'items'),
    ...once(segment, [item, ...passed]),
  });
  return { clauses: { from: derived(query, 'found') }, value: column('value') };
}

function faultsOfSegment(segment: Segment, dialect: Dialect): Select[] {
  const { verdict } = segment;
  if (!verdict) return [];
  const { sites } = verdict;
  const explanations = [...new Set(sites.flatMap(({ causes }) => (causes?.length ? [causes] : [])))];
  const explanationOf = (causes: readonly Cause[] = []) => explanations.indexOf(causes);
  const rows = sites.map((site, index) => [
    integer(index + 1),
    text(site.code),
    text(site.column),
    text(site.message),
    integer(explanationOf(site.causes)),
  ]);
  const described: From = { kind: 'values', rows, as: 'sites', columns: siteColumns };
  const { clauses, value } = dialect.can.arrays
    ? foundInArray(segment, verdict, described, dialect)
    : foundInColumns(segment, verdict, described);
  const specific = explanations.flatMap((causes, index) =>
    causes.map(
      ({ pattern, message }) =>
        [and(op('=', column('explanation'), integer(index)), matches(value, pattern)), text(message)] as const,
    ),
  );
  return [
    row(
      {
        action: choose(
          Object.entries(actions).map(([each, action]) => [op('=', form(firstOf, item), text(each)), text(action)]),
        ),
        fault: column('fault'),
        column_name: column('column_name'),
        value,
        message: choose(specific, column('message')),
        source_row: source,
      },
      clauses,
    ),
  ];
}

export const checkFailed = (query: Query): Sql => form('$1 is true', subquery(query));

/** The faults of a load, in the columns of the errors table but for `run_id`. Undefined if it can have none. */
export function faultsQuery({ segments, loadChecks, setting }: Planner): Query | undefined {
  const failedChecks = [...loadChecks].map(([{ name, written }, query]) =>
    row(
      {
        action: text('blocked'),
        fault: text('check_failed'),
        column_name: text(name),
        value: text(null),
        message: text(`The check \`${written}\` is false for the load.`),
        source_row: text(null),
      },
      { where: checkFailed(query) },
    ),
  );
  const parts = [...segments.flatMap((segment) => faultsOfSegment(segment, setting.dialect)), ...failedChecks];
  return parts.length > 0 ? { kind: 'union', parts } : undefined;
}
