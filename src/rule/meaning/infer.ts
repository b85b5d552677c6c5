import type { Type } from '../../model/type.ts';
import type { CallSite } from '../check-call.ts';
import { constantOf, type Expr, invalid } from '../expr.ts';
import { type CodeSet, holdsCodes, matchingOf } from './code-set.ts';
import { type Meeting, powerMeasure, productMeasure, sharedMeasure } from './infer-units.ts';
import { type Measure, plain } from './unit.ts';
import type { Vocabulary } from './vocabulary.ts';

type Selection = (args: readonly Expr[]) => readonly Expr[];

/** What an operation does with the meaning of its arguments. One that is not listed gives a value with none. */
interface Flow {
  /** The arguments that it tests for equality. */
  readonly equates?: Selection;
  /** The arguments that must be in one unit, although the result is not in it. */
  readonly orders?: Selection;
  /** The arguments of which the result is one, so that it keeps their unit and their codes. */
  readonly chooses?: Selection;
  /** The arguments whose unit the result keeps. */
  readonly keepsUnit?: Selection;
  readonly measure?: (args: readonly Expr[], meeting: Meeting) => Measure | undefined;
}

const all: Selection = (args) => args;
const first: Selection = (args) => args.slice(0, 1);

/** Of arguments that alternate between a test and its result, with an odd last one as the `else`. */
export const caseResults: Selection = (args) => args.filter((_, index) => index % 2 === 1 || index === args.length - 1);

const flowGroups: readonly (readonly [names: readonly string[], Flow])[] = [
  [['=', '<>', 'in', 'is distinct from'], { equates: all }],
  [['<', '<=', '>', '>=', 'between'], { orders: all }],
  [['+', '-', 'mod'], { keepsUnit: all }],
  [['negate', 'abs', 'round', 'trunc', 'floor', 'ceil', 'sum', 'avg', 'trim'], { keepsUnit: first }],
  [['*'], { measure: (args, meeting) => productMeasure(args, 1, meeting) }],
  [['/', 'div'], { measure: (args, meeting) => productMeasure(args, -1, meeting) }],
  [['power'], { measure: powerMeasure }],
  [['count', 'row_number', 'rank', 'dense_rank'], { measure: () => plain }],
  [['coalesce', 'greatest', 'least'], { chooses: all }],
  [['try', 'cast', 'min', 'max', 'first_value', 'last_value'], { chooses: first }],
  [['lag', 'lead'], { chooses: (args) => args.filter((_, index) => index !== 1) }],
  [['nullif'], { equates: all, chooses: first }],
  [['case', 'if'], { chooses: caseResults }],
  [
    ['decode'],
    {
      equates: (args) => args.filter((_, index) => index === 0 || (index % 2 === 1 && index < args.length - 1)),
      chooses: (args) => caseResults(args.slice(1)),
    },
  ],
];

const flows = new Map(flowGroups.flatMap(([names, flow]) => names.map((name) => [name, flow] as const)));

/** The code set that a value is sure to be in, once it has this type. */
export function codesAs({ type, traits }: Expr, to: Type): CodeSet | undefined {
  return holdsCodes(to) && (type.kind === 'text') === (to.kind === 'text') ? traits.codes : undefined;
}

/** The code set that holds whichever of these is taken. */
export function sharedCodes(choices: readonly Expr[], result: Pick<Expr, 'type' | 'traits'>): CodeSet | undefined {
  const set = choices.find(({ traits }) => traits.codes)?.traits.codes;
  const within = (choice: Expr) =>
    choice.kind === 'constant'
      ? choice.value === null || set?.has(choice.value, matchingOf(result))
      : codesAs(choice, result.type) === set;
  return set && choices.every(within) ? set : undefined;
}

function refusesStrangers(operands: readonly Expr[], site: CallSite): boolean {
  const coded = operands.find(({ traits }) => traits.codes);
  const set = coded?.traits.codes;
  if (!set) return false;
  const strangers = operands.flatMap((operand) => {
    const value = constantOf(operand);
    return value === undefined || set.has(value, matchingOf(coded))
      ? []
      : site.refuse('unknown-code', ...set.stranger(value), operand);
  });
  return strangers.length > 0;
}

/** Checks the units and codes that meet in an operation, and gives its result with those that it has. */
export function withMeaning(
  name: string,
  args: readonly Expr[],
  result: Expr,
  site: CallSite,
  vocabulary: Vocabulary,
): Expr {
  if (result.type.kind === 'unknown' || name === 'convert') return result;
  const meeting: Meeting = { vocabulary, report: site.refuse };
  const { equates, orders, chooses, keepsUnit, measure } = flows.get(name) ?? {};
  const [compared, kept] = [(equates ?? orders)?.(args), (chooses ?? keepsUnit)?.(args)];
  if (compared && (sharedMeasure(compared, meeting) === false || (equates && refusesStrangers(compared, site))))
    return invalid;
  const unit = kept ? sharedMeasure(kept, meeting) : measure?.(args, meeting);
  if (unit === false) return invalid;
  const codes = kept && chooses && sharedCodes(kept, result);
  const { traits } = result;
  return unit === traits.unit && codes === traits.codes ? result : { ...result, traits: { ...traits, unit, codes } };
}
