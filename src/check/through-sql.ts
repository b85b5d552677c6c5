import type { Report } from '../model/diagnostic.ts';
import { escapePattern } from '../model/escape-pattern.ts';
import { caseless, lastPart, nameKey } from '../model/names.ts';
import { unicodePattern } from '../model/pattern.ts';
import type { Column, Source } from '../model/project.ts';
import type { Field, RawText } from '../rule/expr.ts';
import type { CheckedDataset } from './checked.ts';
import { anyLevels } from './personal.ts';
import { bareNames, codeOf, unnamedColumns, word } from './sql-code.ts';

// Only a query of a plain shape is known to keep personal values in the columns of their names. In the code below,
// `?` stands for a dataset with personal columns.

const nextClause =
  'where|group|order|having|qualify|window|limit|union|except|intersect|join|left|right|inner|full|cross|on|using';

/** A plain read of a dataset, with its alias. What else may follow, such as a list of new names, has a bracket. */
const plainRead = unicodePattern(
  'gu',
  String.raw`(?:\bfrom|\bjoin|,)\s*\?\s*(?:(?=(?:${nextClause})\b|[,)]|$)|(?:as\s+)?(${word})\s*(?=(?:${nextClause})\b|[,)]|$))`,
);

/** What stands in each pair of brackets and, last, outside them all, each without the brackets inside it. */
function depthsOf(code: string): string[] {
  const inner = /[([{][^()[\]{}]*[)\]}]/.exec(code)?.[0];
  return inner === undefined ? [code] : [inner, ...depthsOf(code.replace(inner, ' _ '))];
}

/** Whether each `?` has a `select` of its own. DuckDB takes a bare `from` for `select *`. */
const isSelectedFrom = (code: string): boolean =>
  depthsOf(code)
    .flatMap((part) => part.split(/\b(?:union|except|intersect)\b/))
    .every((query) => !query.includes('?') || /\bselect\b/.test(query));

/** The columns that a query gives as they are, or under an `as`. */
function givenNames(code: string): string[] {
  const list = /\bselect\b(.*?)\bfrom\b/s.exec(depthsOf(code).at(-1) ?? '')?.[1] ?? '';
  return list.split(',').map((item) => item.replace(/^.*\bas\b|^\s*(?:distinct\b)?\s*(?:\w+\.)?|"/gs, '').trim());
}

/** Whether a query can take values by their place, or a whole row as one value. */
function readsUnnamed(code: string, tables: readonly string[]): boolean {
  const aliases: (string | undefined)[] = [];
  const rest = code.replace(plainRead(), (_, alias) => {
    aliases.push(alias);
    return ' ';
  });
  return (
    rest.includes('?') ||
    !isSelectedFrom(code) ||
    unnamedColumns.test(rest) ||
    // DuckDB reads `p.to_json()` as `to_json(p)`.
    bareNames(rest.replace(/\.(?=\s*\w+\s*\()/g, ' ')).some((name) => aliases.includes(name) || tables.includes(name))
  );
}

/** A query without what gives no personal value: counts, and in a lone `select` what only chooses or orders rows. */
function valuesOf(code: string): string {
  const uncounted = code.replace(/\bcount\s*\([^()?]*\)/g, '0');
  if (!/^\s*select\b/.test(code) || code.match(/\b(?:select|union|except|intersect)\b/g)?.length !== 1)
    return uncounted;
  return uncounted
    .replace(/(\?[^?]*?)\b(?:where|group\s+by|order\s+by)\b[^?]*$/, '$1')
    .replace(/^\s*select\s+\*\s+(?=from\s*\?[\w\s]*$)/, 'select ');
}

/** The personal inputs that may be in a column of another name. One that is mentioned once, as a column of the result, is not. */
function strayInputs({ texts, references }: RawText<CheckedDataset | undefined>[string]) {
  const isPersonal = (dataset?: CheckedDataset) => dataset?.columns.some(({ pii }) => pii);
  const whole = texts.reduce((sql, text, at) => `${sql} ${isPersonal(references[at - 1]) ? '?' : '_'} ${text}`);
  const code = valuesOf(codeOf(whole));
  const datasets = references.flatMap((dataset) => (dataset && isPersonal(dataset) ? dataset : []));
  const tables = datasets.map(({ name }) => caseless(lastPart(name)));
  const isOpaque = datasets.length > 0 && readsUnnamed(code, tables);
  const given = givenNames(code);
  const isStray = ({ name }: Field) => {
    const mentions = code.match(new RegExp(`(?<!\\w)${escapePattern(caseless(name))}(?!\\w)`, 'g'))?.length ?? 0;
    return isOpaque || mentions > (given.includes(caseless(name)) ? 1 : 0);
  };
  return datasets.flatMap((dataset) =>
    dataset.columns.filter((field) => field.pii && isStray(field)).map((field) => ({ dataset, field })),
  );
}

/** What each column of a `sql` source inherits: from the inputs of its name, and from those that could be anywhere. */
export function levelsThroughSql(
  source: Source,
  sql: RawText<CheckedDataset | undefined>,
  report: Report,
): (column: Column) => Field['pii'] {
  const variants = Object.values(sql);
  const inputs = variants.flatMap(({ references }) => references.flatMap((dataset) => dataset?.columns ?? []));
  const namesakes = ({ name }: Column) =>
    inputs.filter((field) => field.pii && nameKey(field.name) === nameKey(name.value));
  const strays = variants.flatMap(strayInputs);
  const unsaid = source.columns
    .filter((column) => !column.pii && namesakes(column).length === 0)
    .map(({ name }) => name);
  if (strays[0] && unsaid[0])
    report(
      'pii-assumed',
      unsaid[0],
      `The \`sql\` of \`${source.name.value}\` can read \`${strays[0].dataset.name}.${strays[0].field.name}\`, so these count as personal: ${unsaid.map(({ value }) => `\`${value}\``).join(', ')}.`,
      'Give each its level, or `pii: none`. Or let the `sql` read an inline target without the personal columns.',
    );
  return (column) => anyLevels([...namesakes(column), ...strays.map(({ field }) => field)].map(({ pii }) => pii));
}
