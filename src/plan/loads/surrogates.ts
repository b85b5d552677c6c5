import { present } from '../../model/errors.ts';
import { types } from '../../model/type.ts';
import type { Field } from '../../rule/expr.ts';
import {
  and,
  anyIn,
  coalesce,
  column,
  derived,
  FALSE,
  form,
  integer,
  isNull,
  op,
  ordered,
  over,
  select,
  subquery,
  table as tableFrom,
  unless,
} from '../../sql/build.ts';
import type { From, Join, Output, Select, Sql, Statement } from '../../sql/tree.ts';
import { isMember } from '../member.ts';
import { counterPrefix, stateOf } from '../state.ts';
import { type Kept, keyGrouping, keyValues, of, passed, sameKey } from './kept.ts';

function counterOf({ setting, table }: Kept, { name }: Field) {
  const state = stateOf(setting, table, counterPrefix + name.toLowerCase(), types.bigint);
  const highest = subquery(select([form('max($1)', column(name))], { from: tableFrom(table) }));
  const reached = form('greatest($*)', state.value, highest, integer(0));
  return { reached, save: state.write(reached) };
}

/** Remembers the highest number given, so that it is not given again after its row is deleted. */
export const saveCounters = (kept: Kept): Statement[] =>
  kept.keeping.surrogates.flatMap(({ field }) => counterOf(kept, field).save);

const isPerVersion = ({ target }: Kept, kind: 'entity' | 'version') =>
  kind === 'version' && target.timeline !== undefined;

function inOrder(kept: Kept, from: string, perVersion: boolean) {
  const { key } = kept.target;
  const keys = keyValues(key, from).map((value, index) => ({ by: ordered(value, key[index]?.type ?? types.text) }));
  return perVersion ? [...keys, { by: column('valid_from', from) }] : keys;
}

/** What a number stands for: a key as it is compared, or one of its versions. */
function identityOf({ target: { key } }: Kept, perVersion: boolean): Required<Output>[] {
  const keys = keyValues(key, 'stored').map((sql, index) => ({ sql, as: present(key[index]).name }));
  return [...keys, ...passed(perVersion ? [{ name: 'valid_from' }] : [], 'stored')];
}

/** Numbers the rows that were there before a surrogate was added to the mapping. */
export function numberExisting(kept: Kept): Statement[] {
  const { target, table, found } = kept;
  const added = found ? kept.keeping.surrogates.filter(({ field }) => !kept.foundAs(field.name)) : [];
  return added.flatMap(({ field, of: kind }): Statement[] => {
    const perVersion = isPerVersion(kept, kind);
    const identity = identityOf(kept, perVersion);
    const number = op(
      '+',
      counterOf(kept, field).reached,
      over(form('dense_rank()'), { partition: [], order: inOrder(kept, 'stored', perVersion) }),
    );
    const numbers = select([...identity, { sql: number, as: field.name }], {
      from: tableFrom(table, 'stored'),
      where: unless(isMember(target, of('stored'))),
      groupBy: keyGrouping(
        kept,
        identity.map(({ sql }) => sql),
      ),
    });
    const same = and(
      sameKey(target.key, 'stored', 'numbers'),
      ...(perVersion ? [op('=', column('valid_from', 'stored'), column('valid_from', 'numbers'))] : []),
    );
    return [
      {
        kind: 'update',
        table,
        as: 'stored',
        set: [{ as: field.name, sql: column(field.name, 'numbers') }],
        from: derived(numbers, 'numbers'),
        where: same,
      },
    ];
  });
}

export interface NewRows {
  /** It is called `fresh`, has the target's key and, in a history, `valid_from`. */
  readonly from: From;
  readonly where?: Sql;
  /** Every column to fill but the surrogates. */
  readonly values: readonly Required<Output>[];
  /** The new versions, as `stored`, joined to the placeholders whose numbers they take over, as `before`. */
  readonly heirs?: Pick<Select, 'from' | 'joins'>;
}

/** Inserts rows with their surrogates: the numbers that their key or version has had, or else the next ones. */
export function insertNumbered(kept: Kept, { from, where, values, heirs }: NewRows): Statement {
  const { target, table } = kept;
  const joins: Join[] = [];
  const numbers = kept.keeping.surrogates.map(({ field, of: kind }, index) => {
    const perVersion = isPerVersion(kept, kind);
    const identity = identityOf(kept, perVersion);
    /** Joins the highest number that `holder` has for each key or version among some rows. */
    function lookedUp(alias: string, holder: string, rows: Pick<Select, 'from' | 'joins' | 'where'>): Sql {
      const groupBy = keyGrouping(
        kept,
        identity.map(({ sql }) => sql),
      );
      const highest = { sql: form('max($1)', column(field.name, holder)), as: field.name };
      const on = and(
        sameKey(target.key, 'fresh', alias),
        ...(perVersion ? [op('=', column('valid_from', 'fresh'), column('valid_from', alias))] : []),
      );
      joins.push({ type: 'left', from: derived(select([...identity, highest], { ...rows, groupBy }), alias), on });
      return column(field.name, alias);
    }
    // Only a history still has a key or a version that is inserted again.
    const recurs = target.load === 'dual_history' || (target.load === 'history' && !perVersion);
    // A placeholder's number has gone to the version that completed it, which may start at another moment.
    const lent = perVersion && target.inferredInto ? column('is_inferred', 'stored') : FALSE;
    const earlier = {
      from: tableFrom(table, 'stored'),
      where: and(
        unless(isMember(target, of('stored'))),
        unless(lent),
        anyIn(from, sameKey(target.key, 'stored', 'fresh')),
      ),
    };
    const inherited = recurs && perVersion && heirs ? [lookedUp(`inherited_${index + 1}`, 'before', heirs)] : [];
    const had = recurs ? coalesce(...inherited, lookedUp(`earlier_${index + 1}`, 'stored', earlier)) : undefined;
    const place = over(form('dense_rank()'), {
      partition: had ? [isNull(had)] : [],
      order: inOrder(kept, 'fresh', perVersion),
    });
    const next = op('+', counterOf(kept, field).reached, place);
    return { sql: had ? coalesce(had, next) : next, as: field.name };
  });
  const outputs = [...values, ...numbers];
  return { kind: 'insert', table, columns: outputs.map(({ as }) => as), rows: select(outputs, { from, joins, where }) };
}
