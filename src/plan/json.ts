import { present } from '../model/errors.ts';
import { memoized } from '../model/memoized.ts';
import { isDated, isNumber, type Type } from '../model/type.ts';
import { form, op, own, text } from '../sql/build.ts';
import { defaultTextLength } from '../sql/teradata/types.ts';
import type { Sql } from '../sql/tree.ts';

const longestJson = 30_000;
const escapes = ['\\', '"', '\n', '\r', '\t'].map(
  (mark) => [text(mark), text(JSON.stringify(mark).slice(1, -1))] as const,
);

/** A text in Teradata has a greatest length, so each value has its share of that, and is cut before it is escaped. */
function cutMember(member: Sql, room: number): Sql {
  const [value, , key] = member.kind === 'form' ? member.args : [];
  const most = Math.max(1, Math.floor((room - (key?.kind === 'literal' ? (key.value?.length ?? 0) : 0) - 5) / 2));
  const needed = member.kind === 'form' && member.form === plainMember ? [] : escapes;
  const escaped = needed.reduce(
    (rest, [mark, written]) => own('oreplace($*)', rest, mark, written),
    own(`substr($1, 1, ${most})`, present(value)),
  );
  return own(
    `$1 || case when $2 is null then 'null' else '"' || cast(coalesce($3, '') as varchar(${2 * most})) || '"' end`,
    present(key),
    present(value),
    escaped,
  );
}

// Postgres's own JSON functions take at most 100 arguments, and put spaces in the result.
const object = {
  duckdb: 'cast(json_object($*) as varchar)',
  postgres: "'{' || array_to_string(array[$*], ',') || '}'",
  spark: 'to_json(map($*))',
  teradata(...members: Sql[]): Sql {
    const room = Math.min(2 * defaultTextLength, Math.floor(longestJson / members.length));
    const pieces = members.flatMap((each, at) => [text(at === 0 ? '{' : ','), cutMember(each, room)]);
    return op('||', ...pieces, text('}'));
  },
};
const anyMember = {
  duckdb: '$2, $1',
  spark: '$2, $1',
  postgres: "$3 || coalesce(cast(to_json(cast($1 as text)) as text), 'null')",
};
const plainMember = { ...anyMember };

const spellingsOf = memoized((key: string) => [text(key), text(`${JSON.stringify(key)}:`)]);

/** The text of a number or a date has nothing to escape. */
const isPlain = (from: Type | undefined) => from !== undefined && (isNumber(from) || isDated(from));

/** Text that holds a JSON object of texts, each made `from` a value of some type. It is spelt the same on every engine. */
export function jsonObject(entries: readonly (readonly [key: string, value: Sql, from?: Type])[]): Sql {
  if (entries.length === 0) return text('{}');
  return form(
    object,
    ...entries.map(([key, value, from]) => form(isPlain(from) ? plainMember : anyMember, value, ...spellingsOf(key))),
  );
}
