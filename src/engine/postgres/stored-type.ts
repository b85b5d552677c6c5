import { decimal, maxPrecision, type Type, types } from '../../model/type.ts';

/** The identifiers of built-in types, which are the same on every server. */
export const oids = {
  boolean: 16,
  bigint: 20,
  smallint: 21,
  integer: 23,
  text: 25,
  real: 700,
  double: 701,
  varchar: 1043,
  date: 1082,
  time: 1083,
  timestamp: 1114,
  timestamptz: 1184,
  numeric: 1700,
} as const;

// `real` is left out: widened to a double, its 0.1 would become 0.10000000149011612.
const kinds = ['boolean', 'bigint', 'smallint', 'integer', 'text', 'double'] as const;
const moments = ['date', 'time', 'timestamp', 'timestamptz'] as const;
const unsized = new Map<number, Type>([...kinds, ...moments].map((kind) => [oids[kind], types[kind]]));

/** What Postgres adds to the sizes in a type's modifier. */
const headerBytes = 4;

export function storedType(oid: number, modifier: number): Type {
  const sizes = modifier - headerBytes;
  if (oid === oids.varchar) return sizes < 0 ? types.text : { kind: 'text', length: sizes };
  if (oid !== oids.numeric || sizes < 0) return unsized.get(oid) ?? types.unknown;
  // Read this way, a negative scale is above any precision.
  const [precision, scale] = [sizes >> 16, sizes & 0xffff];
  return precision <= maxPrecision && scale <= precision ? decimal(precision, scale) : types.unknown;
}
