import type { StoredColumn } from '../../model/stored.ts';
import { decimal, type Type, types } from '../../model/type.ts';

const byName = new Map<string, Type>([
  ['VARCHAR', types.text],
  ['BOOLEAN', types.boolean],
  ['TINYINT', types.smallint],
  ['UTINYINT', types.smallint],
  ['SMALLINT', types.smallint],
  ['USMALLINT', types.integer],
  ['INTEGER', types.integer],
  ['UINTEGER', types.bigint],
  ['BIGINT', types.bigint],
  ['UBIGINT', decimal(20, 0)],
  // FLOAT is left out: widened to a double, its 0.1 would become 0.10000000149011612.
  ['DOUBLE', types.double],
  ['DATE', types.date],
  ['TIME', types.time],
  ['TIMESTAMP', types.timestamp],
  ['TIMESTAMP_S', types.timestamp],
  ['TIMESTAMP_MS', types.timestamp],
  ['TIMESTAMP WITH TIME ZONE', types.timestamptz],
]);

export function storedType(spelling: string): Type {
  const known = byName.get(spelling);
  if (known) return known;
  const sizes = /^DECIMAL\((\d+), ?(\d+)\)$/.exec(spelling);
  return sizes ? decimal(Number(sizes[1]), Number(sizes[2])) : types.unknown;
}

/** A column of the type that DuckDB spells this way. */
export function storedColumn(name: string, spelling: string): StoredColumn {
  const type = storedType(spelling);
  return /^(?:U?TINYINT|U\w+INT|UINTEGER|TIMESTAMP_M?S)$/.test(spelling) && type.kind !== 'unknown'
    ? { name, type, widened: true }
    : { name, type };
}
