import { memoized } from '../model/memoized.ts';
import { form, text } from '../sql/build.ts';
import type { Sql } from '../sql/tree.ts';

// Postgres's own JSON functions take at most 100 arguments, and put spaces in the result.
const object = {
  duckdb: 'cast(json_object($*) as varchar)',
  postgres: "'{' || array_to_string(array[$*], ',') || '}'",
};
const member = { duckdb: '$2, $1', postgres: "$3 || coalesce(cast(to_json(cast($1 as text)) as text), 'null')" };

const spellingsOf = memoized((key: string) => [text(key), text(`${JSON.stringify(key)}:`)]);

/** Text that holds a JSON object of texts. It is spelt the same on every engine. */
export function jsonObject(entries: readonly (readonly [key: string, value: Sql])[]): Sql {
  if (entries.length === 0) return text('{}');
  return form(object, ...entries.map(([key, value]) => form(member, value, ...spellingsOf(key))));
}
