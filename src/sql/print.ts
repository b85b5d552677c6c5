import { present } from '../model/errors.ts';
import { memoized } from '../model/memoized.ts';
import type { TableName } from '../model/stored.ts';
import type { Dialect } from './dialect.ts';
import { joined, Layout } from './layout.ts';
import { expressionPrinter } from './print-expression.ts';
import type { Chain, From, Output, Query, Select, Sql, Statement } from './tree.ts';

export interface Printer {
  statement(statement: Statement): string;
  /** Statements in order, each with its semicolon. */
  script(statements: readonly Statement[]): string;
  table(table: TableName): string;
}

const star: Output = { sql: { kind: 'form', form: '*', args: [] } };

const isChain = (query: Query): query is Chain => query.kind === 'select' && query.with?.at(-1)?.reads !== undefined;

/** `standIn` may give the text that a template has in a table's place. */
export function printerFor(dialect: Dialect, standIn?: (table: TableName) => string | undefined): Printer {
  const name = memoized(dialect.identifier);
  const layout = new Layout();
  const names = (list: readonly string[]) => layout.enclosed(list.map(name));

  function bracketed(inner: Query, broken = false): string {
    const [lines = []] = layout.deeper([inner], grammar?.queryLines ?? queryLines);
    return layout.fitted('(', lines, '', ')', broken || inner.kind === 'union' || Boolean(inner.with?.length));
  }

  const { expression, predicate, ordering } = expressionPrinter(dialect, name, layout, bracketed);
  const grammar = dialect.grammar?.({
    name,
    names,
    table,
    from,
    list,
    bracketed,
    selectLines,
    query,
    statement,
    atMargin: (print) => layout.atMargin(print),
    expression,
    predicate,
  });

  function list<Item>(keyword: string, items: readonly Item[], print: (item: Item) => string): string {
    const [only] = items;
    if (only !== undefined && items.length === 1) return `${keyword} ${print(only)}`;
    return layout.fitted(keyword, layout.deeper(items, print), ',', '');
  }

  function table(named: TableName): string {
    const other = standIn?.(named);
    if (other !== undefined) return other;
    const { database, schema = dialect.temporarySchema, name: last } = named;
    if (schema === '') return name(last);
    return `${database ? `${name(database)}.` : ''}${name(schema)}.${name(last)}`;
  }

  function values(rows: readonly (readonly Sql[])[]): string {
    return list('values', rows, (row) => `(${joined(row.map(expression), ', ')})`);
  }

  function from(source: From): string {
    const alias = source.as ? ` as ${name(source.as)}` : '';
    switch (source.kind) {
      case 'table':
        return `${table(source.table)}${source.version ? ` version as of ${BigInt(source.version)}` : ''}${alias}`;
      case 'named':
        return name(source.name) + alias;
      case 'query':
        return bracketed(source.query) + alias + (source.columns ? ` (${names(source.columns)})` : '');
      case 'values':
        return `(${values(source.rows)})${alias} (${names(source.columns)})`;
      case 'items':
        return `${present(dialect.items)(expression(source.array))}${alias} (${names(source.columns)})`;
      case 'raw':
        return `(\n${source.texts.map((piece, index) => piece + (source.names[index] ? name(source.names[index]) : '')).join('')}${layout.newline})${alias}`;
    }
  }

  function output({ sql, as }: Output): string {
    const same = as === undefined || (sql.kind === 'column' && sql.name === as);
    return same ? expression(sql) : `${expression(sql)} as ${name(as)}`;
  }

  function selectLines(node: Select): string[] {
    const lines = [list('select', node.star ? [star, ...node.columns] : node.columns, output)];
    if (node.from) lines.push(`from ${from(node.from)}`);
    for (const join of node.joins ?? []) {
      lines.push(`${join.type} join ${from(join.from)}${join.on ? ` on ${predicate(join.on)}` : ''}`);
    }
    if (node.where) lines.push(`where ${predicate(node.where)}`);
    if (node.groupBy?.length) lines.push(list('group by', node.groupBy, expression));
    if (node.having) lines.push(`having ${predicate(node.having)}`);
    if (node.orderBy?.length) lines.push(list('order by', node.orderBy, ordering));
    if (node.limit !== undefined) lines.push(`limit ${node.limit}`);
    if (node.computeOnce && dialect.computeOnce) lines.push(dialect.computeOnce);
    return lines;
  }

  function queryLines(given: Query): string[] {
    const node = isChain(given) ? (dialect.forPlanner?.(given) ?? given) : given;
    const body =
      node.kind === 'select'
        ? selectLines(node)
        : node.parts.flatMap((part, index) => (index > 0 ? ['union all', ...selectLines(part)] : selectLines(part)));
    if (!node.with?.length) return body;
    const apart = dialect.planApart ? `${dialect.planApart} ` : '';
    const named = node.with.map(
      (item) => `${name(item.name)} as ${item.planApart ? apart : ''}${bracketed(item.query, true)}`,
    );
    return [`with ${joined(named, `,${layout.newline}`)}`, ...body];
  }

  function query(node: Query): string {
    return joined(queryLines(node), layout.newline);
  }

  function create(object: string, created: TableName): string {
    return created.schema && created.schema !== dialect.temporarySchema
      ? `${object} ${table(created)}`
      : `temporary ${object} ${name(created.name)}`;
  }

  function statement(node: Statement): string {
    switch (node.kind) {
      case 'select':
      case 'union':
        return query(node);
      case 'transaction':
        return node.action === 'begin' ? dialect.begin : node.action;
      case 'create schema':
        return `create schema if not exists ${name(node.schema)}`;
      case 'create table': {
        const columns = node.columns.map((column) => `  ${name(column.name)} ${dialect.type(column.type)}`);
        return `create ${create(node.ifMissing ? 'table if not exists' : 'table', node.table)} (\n${columns.join(',\n')}\n)`;
      }
      case 'create table as':
        return `create ${create('table', node.table)} as\n${query(node.query)}`;
      case 'create view':
        return `create or replace ${create('view', node.table)} as\n${query(node.query)}`;
      case 'drop':
        return `drop ${node.object}${node.ifThere ? ' if exists' : ''} ${table(node.table)}`;
      case 'rename table':
        return `alter table ${table(node.table)} rename to ${name(node.to)}`;
      case 'create index':
        return `create index if not exists ${name(node.name)} on ${table(node.table)} (${names(node.columns)})`;
      case 'truncate':
      case 'analyze':
        return `${node.kind} ${table(node.table)}`;
      case 'pin':
        return `lock table ${node.tables.map(table).join(', ')} in access share mode`;
      case 'dependents':
        return present(dialect.dependents)[node.action](node.table).replace(/;\s*$/, '');
      case 'seclude':
        return present(dialect.seclude)(node.table, node.ownedLike).replace(/;\s*$/, '');
      case 'add column':
        return `alter table ${table(node.table)} add column ${name(node.column.name)} ${dialect.type(node.column.type)}`;
      case 'retype column':
        return `alter table ${table(node.table)} alter column ${name(node.column.name)} type ${dialect.type(node.column.type)}${node.emptied ? ' using null' : ''}`;
      case 'drop index':
        return `drop index if exists ${table({ ...node.table, name: node.name })}`;
      case 'rename column':
        return `alter table ${table(node.table)} rename column ${name(node.column)} to ${name(node.to)}`;
      case 'drop column':
        return `alter table ${table(node.table)} drop column ${name(node.column)}`;
      case 'comment': {
        const subject = node.column
          ? `column ${table(node.table)}.${name(node.column)}`
          : `${node.object} ${table(node.table)}`;
        return `comment on ${subject} is ${dialect.text(node.text)}`;
      }
      case 'insert':
        return `insert into ${table(node.table)} (${names(node.columns)})\n${'kind' in node.rows ? query(node.rows) : values(node.rows)}`;
      case 'update':
        return [
          `update ${table(node.table)}${node.as ? ` as ${name(node.as)}` : ''}`,
          list('set', node.set, ({ as, sql }) => `${name(as)} = ${expression(sql)}`),
          ...(node.from ? [`from ${from(node.from)}`] : []),
          `where ${expression(node.where)}`,
        ].join('\n');
      case 'delete':
        return [
          `delete from ${table(node.table)}${node.as ? ` as ${name(node.as)}` : ''}`,
          ...(node.using ? [`using ${from(node.using)}`] : []),
          ...(node.where ? [`where ${expression(node.where)}`] : []),
        ].join('\n');
      default:
        throw new Error(`Internal error: ${dialect.name} has no statement \`${node.kind}\`.`);
    }
  }

  if (grammar) return { statement: grammar.statement, script: grammar.script, table };
  return {
    statement,
    table,
    script: (statements) =>
      joined(
        statements.map((node) => `${statement(node)};\n`),
        '\n',
      ),
  };
}
