import { mayLack } from '../../model/file-format.ts';
import { nameKey } from '../../model/names.ts';
import { isFilledLine, objectKeys, readJsonLines, selectValues, spellingsOf, uniqueKeys } from '../files/json-lines.ts';
import { complaint, named, type ScriptedReading, type Scripting, unscriptable } from './reading.ts';
import { wholeText } from './whole-text.ts';

export async function scriptJsonLines(scripting: Scripting): Promise<ScriptedReading> {
  const { dialect, request, files, path } = scripting;
  if (dialect.name !== 'duckdb') throw unscriptable(scripting, 'it is JSON Lines', 'Save it as CSV');
  const text = await wholeText(scripting);
  const headers = request.columns.map(({ name }) => name);
  const { headings } =
    files.length > 0
      ? await readJsonLines(scripting, files)
      : { headings: [{ file: path, headers, places: headers.map((_, place) => place) }] };
  const optional = request.columns.map((column) => mayLack(request.settings, column));
  const found = headings.map(spellingsOf);
  // A key that a file may lack is looked for as the other files spell it, or else as it is declared.
  const anywhere = (index: number) =>
    found.map((keys) => keys[index]).find((keys) => keys?.length) ?? headers.slice(index, index + 1);
  const [spellings = [], ...others] = found.map((ofFile) =>
    ofFile.map((keys, index) => (keys.length === 0 && optional[index] ? anywhere(index) : keys)),
  );
  if (others.some((other) => JSON.stringify(other) !== JSON.stringify(spellings)))
    throw unscriptable(scripting, 'its files differ in their keys', 'Give them the same keys');

  const list = (keys: readonly string[]) => `[${keys.map(dialect.text).join(', ')}]`;
  const meant = request.columns.flatMap(({ name, label }) => [name, label ?? []].flat().map(nameKey));
  const known = [...new Set([...headings.flatMap((heading) => heading.headers), ...spellings.flat()])];
  const tests = [
    ...spellings.flatMap((keys, index) =>
      keys.length > 0 && !optional[index] ? `list_has_any(seen, ${list(keys)})` : [],
    ),
    `len(list_filter(seen, lambda key: key not in ${list(known)} and lower(regexp_replace(nfc_normalize(key), '[\\s_]', '', 'g')) in ${list(meant)})) = 0`,
  ];
  const queries = [
    text,
    named(
      'lines',
      'select _file as file_index, ltrim(unnest(found), chr(65279)) as text, generate_subscripts(found, 1) as line',
      "from (select _file, regexp_split_to_array(content, '\\r\\n?|\\n') as found from files)",
    ),
    named(
      'objects',
      `select file_index, line, text, ${uniqueKeys} as keys`,
      `from (select *, ${objectKeys} as keys from lines where ${isFilledLine})`,
    ),
    named(
      'verified',
      'select count(*) as sound',
      'from (',
      '  select _file, list_distinct(flatten(list(distinct keys))) as seen',
      '  from files left join objects on file_index = _file group by _file',
      ')',
      `where case when ${tests.join('\n    and ')}`,
      `  then true else ${complaint(scripting, 'does not have the keys that this script was built for. Mend the file, or build again.')} end`,
    ),
    named(
      'parsed',
      'select *, file_index as _file, row_number() over (partition by file_index order by line) as _row,',
      '  if(_malformed is null, null, line) as _line',
      `from (${selectValues(request, spellings, 'objects')})`,
    ),
  ];
  return { queries, headings, malformed: true, proof: '(from verified) > 0' };
}
