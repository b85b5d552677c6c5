/** What dbt, pandas and SQL call the keys and choices of a mapping. */
const otherWords = new Map(
  Object.entries({
    from: 'source ref',
    key: 'unique_key primary_key business_key pk',
    load: 'materialized materialization',
    file: 'path filename location',
    separator: 'delimiter delim sep',
    sheet: 'sheet_name tab',
    nulls: 'null_values na_values nullstr',
    type: 'data_type datatype dtype',
    required: 'not_null',
    rule: 'expression expr formula',
    history: 'scd2 snapshot',
    merge: 'incremental upsert scd1',
    inline: 'ephemeral',
  }).flatMap(([ours, theirs]) => theirs.split(' ').map((word) => [word, ours] as const)),
);

/** The one of `known` that another tool calls `word`. */
export function ourWordFor(word: string, known: readonly string[]): string | undefined {
  const ours = otherWords.get(word.toLowerCase());
  return known.find((each) => each === ours);
}
