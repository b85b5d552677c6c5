import type { Entry, Node } from '../../yaml/node.ts';
import { entriesOf, itemsOf } from '../nodes.ts';
import { ruleKinds } from '../roles.ts';
import { fieldsOf } from './fields.ts';
import { infoHeader } from './info.ts';
import { nameCell, type Trees } from './tab.ts';
import { type Column, fieldColumns, type Table, tableOf, usedHeaders } from './table.ts';
import { type Cells, childOf, rowOf } from './write-cells.ts';

/** What the checker found out about a column of a target. */
export interface ColumnFacts {
  readonly type: string;
  readonly origins: readonly { readonly dataset: string; readonly column: string }[];
}

const allFields = fieldsOf('targetColumn');
const kindFields = allFields.filter(({ path }) => ruleKinds.includes(path[0] ?? ''));
const fields = allFields.filter((field) => !kindFields.includes(field));
const resultType = infoHeader('Result Type');

const notRead = 'It follows from the rule, and is not read when Rule Kind is filled.';
const lead: readonly Column[] = [
  { header: 'Target Table', role: 'name', note: 'The target, which has a row in Targets.' },
  { header: 'Target Column', role: 'name', note: 'The column. The order of the rows is that of the columns.' },
  { header: 'Key?', role: 'field', note: 'Whether the column is part of the key.', choices: ['yes', 'no'] },
  { header: 'Rule Kind', role: 'field', note: 'How Rule is read. The guide explains each kind.', choices: ruleKinds },
  { header: 'Rule', role: 'field', note: 'What fills the column, as Rule Kind says. Blank for a copy.', code: true },
];
const origins: readonly Column[] = [
  { header: 'Source Table', role: 'info', note: `The datasets that the value comes from. ${notRead}` },
  { header: 'Source Column', role: 'info', note: `The columns that the value comes from. ${notRead}` },
  { header: resultType, role: 'info', note: 'The type that the column had at the export, declared or inferred.' },
];

function ruleCells(column: Node): Cells {
  const { Omit: omit, ...given } = rowOf(kindFields, column);
  if (omit === 'yes') return { 'Rule Kind': 'omit' };
  const [first] = Object.keys(given);
  if (!first) return { 'Rule Kind': 'copy' };
  const [header = first] = first.split(' ');
  const { [header]: rule = '', ...dialects } = given;
  return { 'Rule Kind': header.toLowerCase(), Rule: rule, ...dialects };
}

/** The columns of the key, if `Key?` can mark them all. */
export function listedKey(target: Node): Entry[] {
  const columns = entriesOf(childOf(target, 'columns'));
  const key = itemsOf(childOf(target, 'key')).map((name) =>
    columns.find(({ key }) => name.kind === 'scalar' && key.value === name.value),
  );
  return key.every((column): column is Entry => column !== undefined && !childOf(column.value, 'surrogate')) ? key : [];
}

function originCells({ type, origins }: ColumnFacts): Cells {
  const datasets = [...new Set(origins.map(({ dataset }) => dataset))];
  const lines = datasets.map((name) => origins.flatMap(({ dataset, column }) => (dataset === name ? column : [])));
  return {
    'Source Table': datasets.join('\n'),
    'Source Column': lines.map((columns) => [...new Set(columns)].join(', ')).join('\n'),
    [resultType]: type,
  };
}

export function mappingsTable(
  trees: Trees,
  factsOf: (target: string, column: string) => ColumnFacts | undefined,
): Table {
  const rows = trees.section('targets').flatMap((target) => {
    const key = listedKey(target.value);
    return entriesOf(childOf(target.value, 'columns')).map((column): Cells => {
      const facts = factsOf(target.key.value, column.key.value);
      return {
        'Target Table': nameCell(target),
        'Target Column': nameCell(column),
        'Key?': key.includes(column) ? 'yes' : '',
        ...ruleCells(column.value),
        ...rowOf(fields, column.value),
        ...(facts && originCells(facts)),
      };
    });
  });
  const used = usedHeaders(rows);
  const dialects = [...used].filter((header) => header.startsWith('SQL '));
  const columns: Column[] = [
    ...lead,
    ...dialects.map((header): Column => ({ header, role: 'field', note: 'The SQL for this engine.', code: true })),
    ...origins,
    ...fieldColumns(fields, ['Type', 'Required', 'Default Value', 'Check', 'Description'], used),
  ];
  return tableOf('Mappings', 'A column of a target, with the rule that fills it.', columns, rows);
}
