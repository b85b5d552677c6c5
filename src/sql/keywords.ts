/** Words that DuckDB or Postgres do not take as a bare name everywhere. */
const reserved = new Set(
  `all analyse analyze and anti any array as asc asof asymmetric at authorization between bigint binary bit boolean both
  by case cast char character check coalesce collate collation column columns concurrently constraint create cross
  current_catalog current_date current_role current_schema current_time current_timestamp current_user dec decimal
  default deferrable desc describe distinct do else end except exists extract false fetch float for foreign freeze from
  full generated glob grant greatest group grouping grouping_id having ilike in initially inner inout int integer
  intersect interval into is isnull join json json_array json_arrayagg json_exists json_object json_objectagg json_query
  json_scalar json_serialize json_table json_value lambda lateral leading least left like limit localtime localtimestamp
  map merge_action national natural nchar none normalize not notnull null nullif numeric offset on only or order out
  outer overlaps overlay pivot pivot_longer pivot_wider placing position positional precision primary qualify real
  references returning right row select semi session_user setof show similar smallint some struct substring summarize
  symmetric system_user table tablesample then time timestamp to trailing treat trim true try_cast tuple union unique
  unpack unpivot user using values varchar variadic verbose when where window with`.split(/\s+/),
);

export function isBareName(name: string): boolean {
  return /^[a-z_][a-z0-9_]*$/.test(name) && !reserved.has(name) && !name.startsWith('xml');
}
