import type { TableName } from '../../model/stored.ts';
import { literal, select } from '../build.ts';
import type { Grammar, PrintKit } from '../grammar.ts';
import { joined } from '../layout.ts';
import type { ColumnDefinition, Query, Statement } from '../tree.ts';
import { quoteText } from './quote.ts';
import type { DeltaStatement, FileLayout } from './tree.ts';
import { sparkType } from './types.ts';

export const isTemporary = ({ schema }: TableName): boolean => !schema;

export const noRows = (columns: readonly ColumnDefinition[]): Query =>
  select(
    columns.map(({ name, type }) => ({ sql: literal(null, type), as: name })),
    { limit: 0 },
  );

export const noteProperty = 'mapwright.note';

/** Delta keeps statistics of this many columns, and clusters only by those. */
const measuredColumns = 32;

function neededProperties(columns: readonly ColumnDefinition[], files: FileLayout | undefined): Record<string, string> {
  const measured = columns.findLastIndex(({ name }) => files?.clusterBy.includes(name)) + 1;
  return {
    ...(columns.some(({ name }) => /[ ,;{}()\n\t=]/.test(name)) && { 'delta.columnMapping.mode': 'name' }),
    ...(measured > measuredColumns && { 'delta.dataSkippingNumIndexedCols': String(measured) }),
  };
}

const commented = (text: string | undefined) => (text === undefined ? '' : ` comment ${quoteText(text)}`);

const properties = (values: Readonly<Record<string, string>>) =>
  `tblproperties (${Object.entries(values)
    .map((pair) => pair.map(quoteText).join(' = '))
    .join(', ')})`;

export function sparkGrammar(kit: PrintKit): Grammar {
  const { name, names, table, expression, query } = kit;

  function deltaTable(node: Extract<DeltaStatement, { kind: 'delta table' }>): string {
    const { columns, rows, comments, files } = node;
    const verb = { fail: 'create table', keep: 'create table if not exists', replace: 'create or replace table' };
    const definitions = columns.map(
      (each) => `  ${name(each.name)} ${sparkType(each.type)}${commented(comments.columns.get(each.name))}`,
    );
    const settings = { ...node.properties, ...neededProperties(columns, files) };
    return [
      `${verb[node.ifThere]} ${table(node.table)}${rows ? '' : ` (\n${definitions.join(',\n')}\n)`}`,
      'using delta',
      files?.partitionBy.length && `partitioned by (${names(files.partitionBy)})`,
      files?.clusterBy.length && `cluster by (${names(files.clusterBy)})`,
      commented(comments.own).trim(),
      Object.keys(settings).length > 0 && properties(settings),
      rows && `as\n${query(rows)}`,
    ]
      .filter(Boolean)
      .join('\n');
  }

  function merge(node: Extract<DeltaStatement, { kind: 'merge' }>): string {
    const given = (column: string) => `${name(node.using.as)}.${name(column)}`;
    return [
      `merge into ${table(node.table)} as ${name(node.as)}`,
      `using ${kit.from(node.using)}`,
      `on ${expression(node.on)}`,
      `when matched and ${expression(node.isDeleted)} then delete`,
      kit.list('when matched then update set', node.columns, (column) => `${name(column)} = ${given(column)}`),
      `when not matched and ${expression(node.isNew)} then insert (${names(node.columns)})`,
      `values (${node.columns.map(given).join(', ')})`,
    ].join('\n');
  }

  function statement(node: Statement): string {
    switch (node.kind) {
      case 'transaction':
        return node.action;
      case 'create table as':
        return `create or replace temporary table ${name(node.table.name)} as\n${query(node.query)}`;
      case 'drop':
        return isTemporary(node.table) && node.object === 'table'
          ? `drop temporary table ${name(node.table.name)}`
          : kit.statement(node);
      case 'delta table':
        return deltaTable(node);
      case 'delta view': {
        const columns = node.columns.map((each) => `  ${name(each)}${commented(node.comments.columns.get(each))}`);
        // Otherwise a column that its table has widened is cast back, and rounded.
        const listed = columns.length > 0 ? ` (\n${columns.join(',\n')}\n)` : '';
        const head = `create or replace view ${table(node.table)}${listed}\nwith schema type evolution`;
        return `${head}${commented(node.comments.own)}\n${properties(node.properties)} as\n${query(node.query)}`;
      }
      case 'overwrite': {
        // A cluster may be set to overwrite only the partitions that get rows, and a script cannot change that everywhere.
        const by = node.partition && name(node.partition);
        const how = by
          ? `into ${table(node.table)} replace where ${by} is null or ${by} is not null`
          : `overwrite ${table(node.table)}`;
        return `insert ${how}\n${query(node.query)}`;
      }
      case 'merge':
        return merge(node);
      case 'column comments':
        return kit.list(
          `alter table ${table(node.table)} alter column`,
          [...node.comments],
          ([column, text]) => name(column) + commented(text),
        );
      case 'cluster':
        return `alter table ${table(node.table)} cluster by (${names(node.columns)})`;
      case 'history':
        return `describe history ${table(node.table)} limit ${node.limit}`;
      case 'fence':
        return `alter table ${table(node.table)} set ${properties({ 'mapwright.fence': node.token })}`;
      case 'restore':
        return `restore table ${table(node.table)} to version as of ${BigInt(node.version)}`;
      case 'note': {
        const note = properties({ [noteProperty]: node.text });
        return node.action === 'create'
          ? `create view ${table(node.table)} ${note} as select 1 as held`
          : `alter view ${table(node.table)} set ${note}`;
      }
      case 'read note':
        return `show tblproperties ${table(node.table)}`;
      default:
        return kit.statement(node);
    }
  }

  return {
    statement,
    script: (statements) =>
      joined(
        statements.map((node) => `${statement(node)};\n`),
        '\n',
      ),
  };
}
