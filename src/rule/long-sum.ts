import { present } from '../model/errors.ts';
import { decimal, isInteger, typeName, wholeDigits } from '../model/type.ts';
import { builtinNamed } from './builtins/index.ts';
import { type CallSite, checkCall } from './check-call.ts';
import { converted } from './coerce.ts';
import type { Expr } from './expr.ts';

export interface Term {
  readonly value: Expr;
  readonly negative: boolean;
}

const call = (site: CallSite, name: string, ...args: readonly Expr[]) =>
  checkCall(present(builtinNamed(name)), args, site);

/** The sum of exact terms, taking the first for positive. Each level adds one digit, so no part needs a test of its own. */
function inHalves(terms: readonly Term[], site: CallSite): Expr {
  const middle = Math.ceil(terms.length / 2);
  const [first, second] = [present(terms[0]), terms[middle]];
  if (!second) return first.value;
  const halves = [terms.slice(0, middle), terms.slice(middle)].map((half) => inHalves(half, site));
  return call(site, first.negative === second.negative ? '+' : '-', ...halves);
}

/**
 * A long sum in a form that is not as deep as it is long. `partials` are the sums up to each term as they are written,
 * which say what type it has.
 */
export function regrouped(terms: readonly Term[], partials: readonly Expr[], site: CallSite): Expr {
  const { type, traits } = present(partials.at(-1));
  if (type.kind === 'double') {
    // Doubles are added in their order, after the exact terms that come before the first of them.
    const exact = Math.max(
      1,
      terms.findIndex(({ value }) => value.type.kind === 'double'),
    );
    const start = exact > 1 ? regrouped(terms.slice(0, exact), partials.slice(0, exact), site) : present(partials[0]);
    const rest = terms.slice(exact).map(({ value, negative }) => {
      const double = call(site, 'as double', value);
      return negative ? call(site, 'negate', double) : double;
    });
    return { ...call(site, '+ …', call(site, 'as double', start), ...rest), traits };
  }
  const isSafe = isInteger(type) && type.bound !== undefined;
  const roomy = (value: Expr) =>
    !isSafe && value.type.kind === 'bigint' ? converted(value, decimal(wholeDigits(value.type), 0)) : value;
  const total = inHalves(
    terms.map(({ value, negative }) => ({ value: roomy(value), negative })),
    site,
  );
  return { ...(typeName(total.type) === typeName(type) ? total : converted(total, type)), traits };
}
