import {
  boundOf,
  decimal,
  fits,
  integerBits,
  isDated,
  isExact,
  isInteger,
  isNumber,
  scaleOf,
  type Type,
  types,
  wholeDigits,
} from '../model/type.ts';
import { readConstant } from './constants.ts';
import { constant, type Expr, noTraits, type Spelling, type Traits } from './expr.ts';

/** The type that holds the values of both, if they are of one family. */
export function commonType(a: Type, b: Type): Type | undefined {
  if (a === b || b.kind === 'null' || a.kind === 'unknown') return a;
  if (a.kind === 'null' || b.kind === 'unknown') return b;
  if (a.kind === 'text' && b.kind === 'text') return fits(a, b) ? b : a;
  if (isInteger(a) && isInteger(b)) {
    return {
      kind: integerBits[a.kind] > integerBits[b.kind] ? a.kind : b.kind,
      bound: Math.max(boundOf(a), boundOf(b)),
    };
  }
  if (isExact(a) && isExact(b)) {
    const scale = Math.max(scaleOf(a), scaleOf(b));
    return decimal(Math.max(wholeDigits(a), wholeDigits(b)) + scale, scale);
  }
  if (isNumber(a) && isNumber(b)) return types.double;
  if (a.kind === b.kind) return a;
  const wallClock = (type: Type) => type.kind === 'date' || type.kind === 'timestamp';
  return wallClock(a) && wallClock(b) ? types.timestamp : undefined;
}

export function converted(operand: Expr, type: Type, spelling: Spelling = {}, traits: Traits = operand.traits): Expr {
  return { kind: 'convert', args: [operand], spelling, type, traits };
}

/** A text constant that stands beside a date or time is read as one. */
export function adapted(expr: Expr, to: Type): Expr {
  if (expr.kind !== 'constant') return expr;
  if (expr.value === null) return to.kind === 'null' ? expr : constant(null, to);
  const temporal = expr.type.kind === 'text' && (isDated(to) || to.kind === 'time');
  const value = temporal ? readConstant(expr.value, to) : undefined;
  if (value !== undefined) return constant(value, to);
  return to.kind === 'date' ? adapted(expr, types.timestamp) : expr;
}

/** Clocks in two zones show different readings at one moment, so such readings meet as instants. Days meet as days. */
export function spansZones(values: readonly Expr[]): boolean {
  const zoneOf = ({ type, traits }: Expr) =>
    type.kind === 'timestamp' || type.kind === 'date' ? traits.timezone : undefined;
  const first = values.find((value) => value.type.kind === 'timestamp' && zoneOf(value))?.traits.timezone;
  return first !== undefined && values.some((value) => (zoneOf(value) ?? first) !== first);
}

const zoneless: readonly Expr['kind'][] = ['constant', 'param', 'now'];

/** The traits of a value that may be any of these. */
export function mergedTraits(exprs: readonly Expr[]): Traits {
  const carrying = exprs.filter(({ traits }) => traits !== noTraits);
  if (carrying.length === 0) return noTraits;
  const zones = new Set(carrying.map(({ traits }) => traits.timezone).filter(Boolean));
  // One column's zone says nothing of another's values.
  const unzoned = exprs.some(({ kind, type, traits }) => isDated(type) && !traits.timezone && !zoneless.includes(kind));
  return {
    timezone: zones.size === 1 && !unzoned ? [...zones][0] : undefined,
    ignoreCase: carrying.some(({ traits }) => traits.ignoreCase),
  };
}

/** Why a value cannot be converted to a type at all, if it cannot. */
export function conversionProblem(from: Type, to: Type, { format, timezone }: Spelling): 'types' | 'zone' | undefined {
  if (from.kind === 'null' || from.kind === 'unknown' || to.kind === 'unknown') return undefined;
  const spelt = format && (from.kind === 'text' || to.kind === 'text' || isInteger(from) || isInteger(to));
  const crosses = (from.kind === 'timestamptz') !== (to.kind === 'timestamptz');
  if (crosses && !timezone && (spelt || (isDated(from) && isDated(to)))) return 'zone';
  if (spelt || from.kind === 'text' || to.kind === 'text' || from.kind === to.kind) return undefined;
  const countable = (type: Type) => isNumber(type) || type.kind === 'boolean';
  return (countable(from) && countable(to)) || (isDated(from) && isDated(to)) ? undefined : 'types';
}
