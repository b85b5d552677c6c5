import type { Report } from '../model/diagnostic.ts';
import { caseless } from '../model/names.ts';
import { unicodePattern } from '../model/pattern.ts';
import type { Text } from '../model/position.ts';
import { reachable } from '../model/reachable.ts';
import { type Expr, operandsOf, type RawText } from '../rule/expr.ts';
import type { CheckedDataset, CheckedTarget } from './checked.ts';
import { scansOf } from './inputs.ts';
import { definitionsIn } from './origins.ts';
import { bareNames, codeOf, quotedPlaces, unnamedColumns, word } from './sql-code.ts';

// A level follows only what a user's SQL has in `{{ braces }}`. An engine finds columns and tables in other ways too.

const dottedName = unicodePattern('gu', String.raw`(\b(?:from|join)\s+)?(${word}(?:\.${word})*)`);

const variantsOf = (sql: RawText<unknown>) => Object.values(sql).map(({ texts }) => texts.join(' ? '));

/** What may be the name of a table or the path of a file. */
const tablesNamed = (sql: RawText<unknown>): string[] =>
  variantsOf(sql).flatMap((text) => [
    ...quotedPlaces(text),
    ...[...codeOf(text).replace(/["`]/g, '').matchAll(dottedName())].flatMap(([, after, name = '']) =>
      after || name.includes('.') ? [name, name.split('.').slice(-2).join('.')] : [],
    ),
  ]);

/** The SQL in some rules, in the functions that they call, and behind the columns that `definitions` has. */
function sqlIn(rules: readonly Expr[], definitions?: ReturnType<typeof definitionsIn>): RawText<unknown>[] {
  const parts = reachable(rules, (rule) => {
    if (rule.kind === 'field') return definitions?.get(rule.field) ?? [];
    return rule.kind === 'apply' ? [rule.body, ...rule.args] : operandsOf(rule);
  });
  return [...parts].flatMap((part) => (part.kind === 'sql' ? [part.sql] : []));
}

export function refuseUnbracedColumns(target: CheckedTarget, report: Report): void {
  const definitions = definitionsIn(target);
  const personal = [
    ...target.personal.all,
    ...target.outputs.flatMap(({ field, masked }) => (masked ? field : [])),
    ...[...definitions.keys(), ...scansOf(target).flatMap(({ fields }) => fields)].filter(({ pii }) => pii),
  ];
  if (!personal[0]) return;
  const codes = sqlIn([...definitions.values()].flat()).flatMap((sql) => variantsOf(sql).map(codeOf));
  const bare = new Set(codes.flatMap(bareNames));
  const named = personal.find(({ name }) => bare.has(caseless(name)));
  if (named)
    report(
      'pii-needs-policy',
      target.definition.name,
      `\`${named.name}\` is personal, and \`sql\` names it without braces, so no mask would follow its value.`,
      `Write \`{{ ${named.name} }}\`, or pass it to the function. Name another table's column with its table.`,
    );
  // The star of a subquery stands for the columns of its own `from`.
  else if (codes.some((code) => unnamedColumns.test(code.replace(/\bselect\s*\*\s*from\b/g, ''))))
    report(
      'pii-needs-policy',
      target.definition.name,
      `\`${personal[0].name}\` is personal, and \`sql\` reads columns without naming them, so no mask would follow its value.`,
      'Name each input in braces, in place of `*`, `columns`, `identifier` or `#`.',
    );
}

/** The columns that have no `pii` of their own, each with the SQL that it may come from. */
function unsaidIn(dataset: CheckedDataset): (readonly [Text, RawText<unknown>[]])[] {
  const { name, columns = [] } = dataset.definition;
  if (dataset.kind === 'source') {
    const unsaid = columns.find(({ pii }) => !pii);
    return dataset.sql && unsaid ? [[unsaid.name, [dataset.sql]]] : [];
  }
  const definitions = definitionsIn(dataset);
  if (sqlIn([...definitions.values()].flat()).length === 0) return [];
  return dataset.outputs.flatMap(({ field, rule }) => {
    const column = columns.find((each) => each.name.value === field.name);
    return column?.pii ? [] : [[column?.name ?? name, sqlIn([rule], definitions)] as const];
  });
}

export function refuseUnbracedTables(datasets: readonly CheckedDataset[], report: Report): void {
  const personal = new Map<string, CheckedDataset>();
  for (const dataset of datasets.filter(({ columns }) => columns.some(({ pii }) => pii))) {
    personal.set(caseless(dataset.name), dataset);
    if (dataset.kind === 'source' && dataset.definition.file)
      personal.set(caseless(dataset.definition.file.path.value), dataset);
  }
  for (const reader of datasets) {
    for (const [column, sql] of unsaidIn(reader)) {
      const isTraced = (table: CheckedDataset) =>
        reader.kind === 'source' && (table === reader || reader.reads.includes(table));
      const named = sql.flatMap(tablesNamed).flatMap((name) => personal.get(name) ?? []);
      const table = named.find((each) => !isTraced(each));
      if (!table) continue;
      report(
        'pii-needs-policy',
        column,
        `\`sql\` names \`${table.name}\`, which has personal columns, and no level follows a value from there.`,
        reader.kind === 'source'
          ? `Write \`{{ ${table.name} }}\`, or give each column its level or \`pii: none\`.`
          : 'Join that dataset instead, or give the column its level or `pii: none`.',
      );
    }
  }
}
