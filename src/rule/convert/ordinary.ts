import { isDated, type Type } from '../../model/type.ts';
import { form } from '../../sql/build.ts';
import type { Capabilities } from '../../sql/dialect.ts';
import type { Sql } from '../../sql/tree.ts';

/**
 * False for what an engine stores but no type here has: NaN, infinities, the time 24:00 and years outside 1 to 9999.
 * Undefined where there is no such value.
 */
export function isOrdinary(value: Sql, type: Type, can: Pick<Capabilities, 'decimalNaN'>): Sql | undefined {
  // Constants of the value's own type spare a cast of each row.
  if (isDated(type)) {
    const time = type.kind === 'timestamptz' ? ' 00:00:00+00' : '';
    return form(`$1 >= ${type.kind} '0001-01-01${time}' and $1 < ${type.kind} '10000-01-01${time}'`, value);
  }
  if (type.kind === 'time') return form("$1 < time '24:00:00'", value);
  if (type.kind === 'double') return form({ duckdb: 'isfinite($1)', postgres: "abs($1) < 'Infinity'" }, value);
  return type.kind === 'decimal' && can.decimalNaN ? form("$1 <> 'NaN'", value) : undefined;
}
