import type { StoredColumn } from '../../model/stored.ts';
import { decimal, type Type, types } from '../../model/type.ts';

// `float` is left out: widened to a double, its 0.1 would become 0.10000000149011612.
const byName = new Map<string, Type>([
  ['string', types.text],
  ['boolean', types.boolean],
  ['tinyint', types.smallint],
  ['smallint', types.smallint],
  ['int', types.integer],
  ['bigint', types.bigint],
  ['double', types.double],
  ['date', types.date],
  ['timestamp_ntz', types.timestamp],
  ['timestamp', types.timestamptz],
]);

function storedType(spelling: string): Type {
  const [, name, size, scale] = /^(decimal|varchar)\((\d+)(?:,(\d+))?\)$/.exec(spelling) ?? [];
  if (name === 'decimal') return decimal(Number(size), Number(scale));
  return name ? { kind: 'text', length: Number(size) } : (byName.get(spelling) ?? types.unknown);
}

/** A column of the type that DESCRIBE spells this way. */
export function storedColumn(name: string, spelling: string): StoredColumn {
  const [plain = '', collation = 'utf8_binary'] = spelling.toLowerCase().split(' collate ');
  return {
    name,
    type: storedType(plain),
    ...(plain === 'tinyint' && { widened: true }),
    ...(collation !== 'utf8_binary' && { collated: true }),
  };
}
