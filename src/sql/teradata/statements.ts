import { present } from '../../model/errors.ts';
import type { TableName } from '../../model/stored.ts';
import { and, anyIn, column, exists, integer, op, select, TRUE, table as tableFrom, text } from '../build.ts';
import type { Client, Grammar, PrintKit } from '../grammar.ts';
import { joined } from '../layout.ts';
import type { ColumnDefinition, Select, Sql, Statement, TableLayout } from '../tree.ts';
import { own, refuse } from './expression-forms.ts';
import { refuseManyColumns, refuseOversized } from './limits.ts';
import { queryPrinter } from './queries.ts';
import { quoteText } from './quote.ts';
import { typeSql } from './types.ts';

/** Logging off undoes an open transaction. */
const quitIf = (test: string) => `.IF ${test} THEN .QUIT 8\n`;

/** BTEQ takes a line that starts with `.` or `=` for a command, and sends a request at a line that ends with `;`. */
function onlySql(sql: string): string {
  if (/[\n\r]\s*[.=]|;\s*[\n\r]/.test(sql))
    refuse(
      'BTEQ would take a line of it for a command.',
      'Let no line of `sql` start with `.` or `=`, or end with `;`.',
    );
  return sql;
}

/** BTEQ goes on after an error unless it is told to stop. */
const request = (sql: string) => `${onlySql(sql)};\n${quitIf('ERRORCODE <> 0')}`;

const sessionSettings = [
  "SET TIME ZONE INTERVAL '00:00' HOUR TO MINUTE",
  'SET SESSION DATEFORM = ANSIDATE',
  'SET SESSION COLLATION ASCII',
];

export const bteq: Client = {
  // After a deadlock, a retry would run the last statement alone, outside the transaction that was undone.
  preamble: `.SET RETRY OFF\n.SET WIDTH 500\n${sessionSettings.map(request).join('')}`,
  comment: (line) => `/* ${line.replace(/\*(?=\/)|\/(?=\*)/g, '$& ')} */`,
};

const inDictionary = (view: string, output: Sql, ...tests: readonly (readonly [string, string])[]): Select =>
  select([output], {
    from: tableFrom({ schema: 'DBC', name: view }),
    where: and(...tests.map(([name, value]) => op('=', own('upper($1)', column(name)), own('upper($1)', text(value))))),
  });

/** A table's or a view's row in the data dictionary. */
export const dictionaryEntry = ({ schema = '', name }: TableName, output: Sql): Select =>
  inDictionary('TablesV', output, ['DatabaseName', schema], ['TableName', name]);

export function teradataGrammar(kit: PrintKit): Grammar {
  const { name, names, table, expression, predicate } = kit;
  const { queryLines, whole, columnsOf } = queryPrinter(kit);

  const primaryIndex = (layout: TableLayout | undefined) =>
    layout?.primary.length
      ? `${layout.unique ? 'UNIQUE ' : ''}PRIMARY INDEX (${names(layout.primary)})`
      : 'NO PRIMARY INDEX';

  const definition = ({ name: called, type }: ColumnDefinition) =>
    `  ${name(called)} ${typeSql(type).toUpperCase()}${type.kind === 'date' ? " FORMAT 'YYYY-MM-DD'" : ''}`;

  function statement(node: Statement): string {
    switch (node.kind) {
      case 'select':
      case 'union':
        return whole(node);
      case 'transaction':
        return { begin: 'BEGIN TRANSACTION', commit: 'END TRANSACTION', rollback: 'ROLLBACK' }[node.action];
      case 'stop if': {
        const locking = node.holding ? `LOCKING TABLE ${table(node.holding)} FOR WRITE\n` : '';
        return locking + whole(select([{ sql: node.message, as: 'stop' }], { where: node.test }));
      }
      case 'create table':
        refuseOversized(node.table, node.columns, node.layout);
        return [
          `CREATE MULTISET TABLE ${table(node.table)} (\n${node.columns.map(definition).join(',\n')}\n)`,
          primaryIndex(node.layout),
          ...(node.layout?.secondary ?? []).map((columns) => `INDEX (${names(columns)})`),
        ].join('\n');
      case 'create table as': {
        // A table takes the types of its query, but need not take the attributes.
        const columns = columnsOf(node.query).map(
          (each) => `  ${name(each)}${node.texts?.includes(each) ? ' CASESPECIFIC' : ''}`,
        );
        refuseManyColumns('A staged row', columns.length);
        const head = `CREATE MULTISET VOLATILE TABLE ${name(node.table.name)} (\n${columns.join(',\n')}\n)`;
        return `${head} AS (\n${whole(node.query)}\n) WITH DATA ${primaryIndex(node.layout)} ON COMMIT PRESERVE ROWS`;
      }
      case 'create view':
        return `REPLACE VIEW ${table(node.table)} AS\n${whole(node.query)}`;
      case 'drop':
        return `DROP ${node.object.toUpperCase()} ${table(node.table)}`;
      case 'analyze': {
        const groups = present(node.columns).map((columns) => `COLUMN (${names(columns)})`);
        return `COLLECT STATISTICS ${groups.join(', ')} ON ${table(node.table)}`;
      }
      case 'comment': {
        const [object, part] = node.column ? ['COLUMN', `.${name(node.column)}`] : [node.object.toUpperCase(), ''];
        return `COMMENT ON ${object} ${table(node.table)}${part} IS ${quoteText(node.text)}`;
      }
      case 'insert':
        return `insert into ${table(node.table)} (${names(node.columns)})\n${'kind' in node.rows ? whole(node.rows) : refuse()}`;
      case 'update': {
        // With a FROM, the table is named there and updated by its alias.
        const { from, as = from && 'changed' } = node;
        const updated = kit.from(tableFrom(node.table, as));
        return [
          from && as ? `update ${name(as)}\nfrom ${updated}, ${kit.from(from)}` : `update ${updated}`,
          kit.list('set', node.set, (each) => `${name(each.as)} = ${expression(each.sql)}`),
          `where ${predicate(node.where)}`,
        ].join('\n');
      }
      case 'delete': {
        const { using, where = TRUE } = node;
        const test = using ? anyIn(using, where) : where;
        return `delete from ${kit.from(tableFrom(node.table, node.as))}\nwhere ${predicate(test)}`;
      }
      default:
        return refuse(`Its scripts cannot ${node.kind}.`);
    }
  }

  function step(node: Statement, place: number): string {
    if (node.kind === 'create schema') {
      // A database needs space and an owner, which are not Mapwright's to choose.
      const there = exists(inDictionary('DatabasesV', integer(1), ['DatabaseName', node.schema]));
      const message = text(`The database ${node.schema} does not exist. Create it, and run this again.`);
      return step({ kind: 'stop if', test: own('not $1', there), message }, place);
    }
    const sent = request(statement(node));
    if (node.kind === 'stop if') return sent + quitIf('ACTIVITYCOUNT > 0');
    if (node.kind !== 'create table' || !node.ifMissing) return sent;
    // BTEQ jumps only forward, so a label may come again in a later script.
    const label = `MADE${place + 1}`;
    const lookUp = request(whole(dictionaryEntry(node.table, column('TableName'))));
    return `${lookUp}.IF ACTIVITYCOUNT > 0 THEN .GOTO ${label}\n${sent}.LABEL ${label}\n`;
  }

  return {
    queryLines,
    statement: (node) => onlySql(statement(node)),
    script: (statements) => joined(statements.map(step), '\n'),
  };
}
