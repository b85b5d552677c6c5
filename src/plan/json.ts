import { form, op, text } from '../sql/build.ts';
import type { Sql } from '../sql/tree.ts';

/** Text that holds a JSON object of texts. It is spelt the same on every engine. */
export function jsonObject(entries: readonly (readonly [key: string, value: Sql])[]): Sql {
  if (entries.length === 0) return text('{}');
  const pairs = form('cast(json_object($*) as varchar)', ...entries.flatMap(([key, value]) => [text(key), value]));
  // Postgres's own JSON functions take at most 100 arguments, and put spaces in the result.
  const members = entries.map(([key, value]) =>
    op('||', text(`${JSON.stringify(key)}:`), form("coalesce(cast(to_json(cast($1 as text)) as text), 'null')", value)),
  );
  return form(
    { duckdb: '$1', postgres: "'{' || array_to_string($2, ',') || '}'" },
    pairs,
    form('array[$*]', ...members),
  );
}
