export type IntegerKind = 'smallint' | 'integer' | 'bigint';

export interface IntegerType {
  readonly kind: IntegerKind;
  /** The largest magnitude that the value can have, where that is known to be less than the kind allows. */
  readonly bound?: number;
}

export interface DecimalType {
  readonly kind: 'decimal';
  readonly precision: number;
  readonly scale: number;
}

export type Type =
  | IntegerType
  | DecimalType
  | { readonly kind: 'text'; readonly length?: number }
  | { readonly kind: 'double' | 'boolean' | 'date' | 'time' | 'timestamp' | 'timestamptz' }
  /** The constant `null`, which fits every type. */
  | { readonly kind: 'null' }
  /** In a rule, the type of a mistake already reported. In the warehouse, a type that is read through its text. */
  | { readonly kind: 'unknown' };

export const types = {
  text: { kind: 'text' },
  smallint: { kind: 'smallint' },
  integer: { kind: 'integer' },
  bigint: { kind: 'bigint' },
  double: { kind: 'double' },
  boolean: { kind: 'boolean' },
  date: { kind: 'date' },
  time: { kind: 'time' },
  timestamp: { kind: 'timestamp' },
  timestamptz: { kind: 'timestamptz' },
  null: { kind: 'null' },
  unknown: { kind: 'unknown' },
} as const satisfies Record<string, Type>;

export const maxPrecision = 38;

export const integerBits: Readonly<Record<IntegerKind, number>> = { smallint: 15, integer: 31, bigint: 63 };

export function decimal(precision: number, scale: number): DecimalType {
  return { kind: 'decimal', precision: Math.max(1, Math.min(precision, maxPrecision)), scale };
}

export function isInteger(type: Type): type is IntegerType {
  return type.kind === 'integer' || type.kind === 'bigint' || type.kind === 'smallint';
}

export function isExact(type: Type): type is IntegerType | DecimalType {
  return type.kind === 'decimal' || isInteger(type);
}

export function isNumber(type: Type): boolean {
  return type.kind === 'double' || isExact(type);
}

/** A stored type that Mapwright does not know is read through its text. */
export function isReadAsText(type: Type): boolean {
  return type.kind === 'text' || type.kind === 'unknown';
}

/** Whether the type has a calendar day in it. */
export function isDated(type: Type): boolean {
  return type.kind === 'date' || type.kind === 'timestamp' || type.kind === 'timestamptz';
}

export function boundOf(type: IntegerType): number {
  return type.bound ?? 2 ** integerBits[type.kind];
}

export function scaleOf(type: Type): number {
  return type.kind === 'decimal' ? type.scale : 0;
}

/** How many digits an exact number can have before its point. */
export function wholeDigits(type: Type): number {
  if (isInteger(type)) return BigInt(boundOf(type)).toString().length;
  return type.kind === 'decimal' ? type.precision - type.scale : 0;
}

export function typeName(type: Type): string {
  if (type.kind === 'decimal') return `decimal(${type.precision},${type.scale})`;
  return type.kind === 'text' && type.length !== undefined ? `text(${type.length})` : type.kind;
}

/** Whether every value of `from` is a value of `to`. */
export function fits(from: Type, to: Type): boolean {
  if (from.kind === 'null') return true;
  if (from.kind === 'text' && to.kind === 'text') return (from.length ?? Infinity) <= (to.length ?? Infinity);
  if (isInteger(from) && isInteger(to)) {
    return integerBits[from.kind] <= integerBits[to.kind] || boundOf(from) < 2 ** integerBits[to.kind];
  }
  if (!isExact(from)) return from.kind === to.kind;
  if (to.kind === 'decimal') return scaleOf(from) <= to.scale && wholeDigits(from) <= wholeDigits(to);
  if (isInteger(to)) return scaleOf(from) === 0 && 10 ** wholeDigits(from) < 2 ** integerBits[to.kind];
  return to.kind === 'double' && wholeDigits(from) + scaleOf(from) <= 15;
}

/** The exact number among some types that holds the values of all of them. */
export function widestExact(all: readonly Type[]): Type | undefined {
  return all.find((wide) => isExact(wide) && all.every((narrow) => fits(narrow, wide)));
}
