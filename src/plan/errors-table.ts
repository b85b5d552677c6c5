import { types } from '../model/type.ts';
import type { Cause } from '../rule/convert/causes.ts';
import {
  and,
  choose,
  column,
  form,
  integer,
  matches,
  notNull,
  op,
  select,
  subquery,
  text,
  when,
} from '../sql/build.ts';
import type { ColumnDefinition, Query, Select, Sql } from '../sql/tree.ts';
import { emit } from './query/emit.ts';
import { Fate, type Planner, type Segment } from './rows.ts';

const faultColumns = ['action', 'fault', 'column_name', 'value', 'message', 'source_row'] as const;

export const errorsColumns: readonly ColumnDefinition[] = [
  { name: 'run_id', type: types.bigint },
  ...faultColumns.map((name) => ({ name, type: types.text })),
];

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

function faultsOfSegment({ layer, verdict, id }: Segment): Select[] {
  if (!verdict) return [];
  const { fate, faults, sourceRow, sites } = verdict;
  const faulty = emit(
    layer,
    [{ sql: faults, as: 'faults' }, { sql: sourceRow, as: 'source_row' }, ...(id ? [{ sql: id, as: 'id' }] : [])],
    { where: notNull(fate) },
  );
  const [item, place, source] = [column('item'), column('place'), column('source_row')];
  const found = select([item, place, source], {
    from: { kind: 'query', query: faulty, as: 'faulty' },
    joins: [
      { type: 'cross', from: { kind: 'items', array: column('faults'), as: 'items', columns: ['item', 'place'] } },
    ],
    where: notNull(item),
    // A driving row that a join made into several has its fault once.
    groupBy: id && [column('id'), item, place, source],
  });
  const value = when(op('>', form('length($1)', item), integer(1)), form('substr($1, 3)', item));
  const explanations = [...new Set(sites.flatMap(({ causes }) => (causes?.length ? [causes] : [])))];
  const explanationOf = (causes: readonly Cause[] = []) => explanations.indexOf(causes);
  const specific = explanations.flatMap((causes, index) =>
    causes.map(
      ({ pattern, message }) =>
        [and(op('=', column('explanation'), integer(index)), matches(value, pattern)), text(message)] as const,
    ),
  );
  const described = sites.map((site, index) => [
    integer(index + 1),
    text(site.code),
    text(site.column),
    text(site.message),
    integer(explanationOf(site.causes)),
  ]);
  return [
    row(
      {
        action: choose(
          Object.entries(actions).map(([each, action]) => [
            op('=', form('left($1, 1)', item), text(each)),
            text(action),
          ]),
        ),
        fault: column('fault'),
        column_name: column('column_name'),
        value,
        message: choose(specific, column('message')),
        source_row: source,
      },
      {
        from: { kind: 'query', query: found, as: 'found' },
        joins: [
          {
            type: 'inner',
            from: {
              kind: 'values',
              rows: described,
              as: 'sites',
              columns: ['site', 'fault', 'column_name', 'message', 'explanation'],
            },
            on: op('=', column('site'), place),
          },
        ],
      },
    ),
  ];
}

export const checkFailed = (query: Query): Sql => form('$1 is true', subquery(query));

/** The faults of a load, in the columns of the errors table but for `run_id`. Undefined if it can have none. */
export function faultsQuery({ segments, loadChecks }: Planner): Query | undefined {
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
  const parts = [...segments.flatMap(faultsOfSegment), ...failedChecks];
  return parts.length > 0 ? { kind: 'union', parts } : undefined;
}
