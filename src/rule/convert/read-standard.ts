import { isExact, type Type } from '../../model/type.ts';
import { and, form, matches, or, TRUE, typeOf, when } from '../../sql/build.ts';
import type { Sql } from '../../sql/tree.ts';
import type { Spelling } from '../expr.ts';
import { isOrdinary } from './ordinary.ts';

const instant =
  '[1-9][0-9]{3}-[0-9]{2}-[0-9]{2}[T ](?:[01][0-9]|2[0-3]):[0-9]{2}:[0-9]{2}(?:\\.[0-9]{1,6})?(?:Z|[+-](?:0[0-9]|1[0-5]):[0-5][0-9])';

/**
 * Reads text that is in the engine's own spelling of a type, and gives NULL for any other. Most values are, and seeing
 * that a lenient cast prints back as it was read costs half as much as trimming and matching. Undefined where the
 * shortcut does not hold. It needs an engine with `try_cast`.
 */
export function readStandard(
  raw: Sql,
  to: Type,
  { format, decimal = '.' }: Spelling,
  share: (sql: Sql) => Sql,
): Sql | undefined {
  const lenient = form('try_cast($1 as $2)', raw, typeOf(to));
  if (to.kind === 'boolean') return form("case when $1 = 'true' then true when $1 = 'false' then false end", raw);
  if (format) return undefined;
  if (to.kind === 'timestamptz') return when(matches(raw, instant), lenient);
  const dated = to.kind === 'date' || to.kind === 'timestamp';
  if (!dated && (!isExact(to) || (decimal !== '.' && to.kind === 'decimal'))) return undefined;
  const guess = share(lenient);
  const printed = form('cast($1 as varchar)', guess);
  const same = or(
    form('$1 = $2', printed, raw),
    ...(to.kind === 'timestamp' ? [form("$1 = replace($2, 'T', ' ')", printed, raw)] : []),
  );
  // `infinity` and the years outside 1 to 9999 print back too.
  return when(and(same, isOrdinary(guess, to, { decimalNaN: false }) ?? TRUE), guess);
}
