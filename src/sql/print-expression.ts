import { present } from '../model/errors.ts';
import type { Type } from '../model/type.ts';
import type { Dialect } from './dialect.ts';
import { Inexpressible } from './inexpressible.ts';
import { joined, type Layout, lineWidth } from './layout.ts';
import { Tightness, templateOf } from './template.ts';
import type { Form, FrameBound, Operator, Ordering, Query, Respelling, Sql, Window } from './tree.ts';

const operatorTightness: Readonly<Record<Operator, number>> = {
  or: Tightness.or,
  and: Tightness.and,
  '=': Tightness.comparison,
  '<>': Tightness.comparison,
  '<': Tightness.comparison,
  '<=': Tightness.comparison,
  '>': Tightness.comparison,
  '>=': Tightness.comparison,
  '||': Tightness.concat,
  '+': Tightness.sum,
  '-': Tightness.sum,
  '*': Tightness.product,
};

function frameBound(bound: FrameBound, unbounded: string): string {
  if (bound === 'unbounded') return `unbounded ${unbounded}`;
  return bound === 0 ? 'current row' : `${Math.abs(bound)} ${bound < 0 ? 'preceding' : 'following'}`;
}

/** The lines of a CASE. The result of a long test is put below it, where it can be seen. */
function branches(parts: readonly string[]): string[] {
  const lines: string[] = [];
  for (let at = 0; at < parts.length; at += 2) {
    const [test = '', result] = [parts[at], parts[at + 1]];
    if (result === undefined) lines.push(`else ${test}`);
    else if (test.length > lineWidth) lines.push(`when ${test}`, `then ${result}`);
    else lines.push(`when ${test} then ${result}`);
  }
  return lines;
}

export interface ExpressionPrinter {
  /** As a value, such as an item of a select list. */
  expression(sql: Sql): string;
  /** As the test of a WHERE, ON or HAVING. */
  predicate(sql: Sql): string;
  ordering(ordering: Ordering): string;
}

export function expressionPrinter(
  dialect: Dialect,
  name: Dialect['identifier'],
  layout: Layout,
  subquery: (query: Query) => string,
): ExpressionPrinter {
  function spellingOf(form: Form): Respelling {
    const named = dialect.name === 'databricks' ? 'spark' : dialect.name;
    const spelling = dialect.spelling ? dialect.spelling(form) : typeof form === 'string' ? form : form[named];
    if (!spelling) throw new Inexpressible(dialect.name);
    return spelling;
  }

  function literal(value: string | null, type: Type): string {
    if (value === null) return type.kind === 'null' ? 'null' : `cast(null as ${dialect.type(type)})`;
    const own = dialect.literal?.(value, type);
    if (own) return own;
    switch (type.kind) {
      case 'text':
        return dialect.text(value);
      case 'boolean':
      case 'smallint':
      case 'integer':
        return value;
      case 'decimal':
        // Digits alone would be an integer, with an integer's overflow.
        return type.scale > 0 && value.length < 38 ? value : `cast(${dialect.text(value)} as ${dialect.type(type)})`;
      case 'bigint':
        return `cast(${value} as bigint)`;
      default:
        return `${dialect.type(type)} ${dialect.text(value)}`;
    }
  }

  function tightness(sql: Sql): number {
    if (sql.kind === 'operator') return operatorTightness[sql.operator];
    if (sql.kind === 'literal')
      return sql.value?.startsWith('-') && sql.type.kind !== 'text' ? Tightness.sum : Tightness.atom;
    if (sql.kind !== 'form') return Tightness.atom;
    const spelling = spellingOf(sql.form);
    return typeof spelling === 'string' ? templateOf(spelling).tightness : tightness(spelling(...sql.args));
  }

  function operand(sql: Sql, atLeast: number): string {
    return atLeast > 0 && sql.kind !== 'column' && tightness(sql) < atLeast ? `(${expression(sql)})` : expression(sql);
  }

  function operation(operator: Operator, args: readonly Sql[]): string {
    const own = operatorTightness[operator];
    if (operator === 'and' || operator === 'or') {
      // An `and` inside an `or` gets brackets too, for the reader.
      const tests = layout.deeper(args, (arg) => operand(arg, Tightness.not));
      return layout.filled(tests, '', `${operator} `);
    }
    // Engines rank `||` differently among the other operators.
    const needed = operator === '||' ? Tightness.atom : own + 1;
    const first = own >= Tightness.sum ? own : needed;
    const each = (arg: Sql, index: number) => operand(arg, index === 0 ? first : needed);
    // For Teradata's client, a line that starts with a star is a comment.
    return args.length > 2 && operator !== '*'
      ? layout.filled(layout.deeper(args, each), '', `${operator} `)
      : joined(args.map(each), ` ${operator} `);
  }

  function ordering({ by, descending, nulls = descending ? 'last' : 'first' }: Ordering): string {
    return `${expression(by)}${descending ? ' desc' : ''} nulls ${nulls}`;
  }

  function window({ partition, order = [], frame }: Window): string {
    const clauses = [
      partition.length > 0 && `partition by ${partition.map(expression).join(', ')}`,
      order.length > 0 && `order by ${order.map(ordering).join(', ')}`,
      frame && `rows between ${frameBound(frame[0], 'preceding')} and ${frameBound(frame[1], 'following')}`,
    ];
    return clauses.filter(Boolean).join(' ');
  }

  function expression(sql: Sql): string {
    switch (sql.kind) {
      case 'column':
        return sql.table ? `${name(sql.table)}.${name(sql.name)}` : name(sql.name);
      case 'literal':
        return literal(sql.value, sql.type);
      case 'operator':
        return operation(sql.operator, sql.args);
      case 'form': {
        const spelling = spellingOf(sql.form);
        if (typeof spelling !== 'string') return expression(spelling(...sql.args));
        const { texts, slots } = templateOf(spelling);
        let printed = present(texts[0]);
        let index = 0;
        for (const { arg, enclosed } of slots) {
          if (arg === 'all') printed += layout.enclosed(layout.deeper(sql.args, expression));
          else printed += operand(present(sql.args[arg]), enclosed ? 0 : Tightness.atom);
          printed += texts[++index];
        }
        return printed;
      }
      case 'case':
        return layout.fitted('case', branches(layout.deeper(sql.args, expression)), '', 'end');
      case 'window':
        return `${expression(sql.call)} over (${window(dialect.window?.(sql.call, sql.window) ?? sql.window)})`;
      case 'subquery':
        return subquery(sql.query);
      case 'type':
        return dialect.type(sql.type);
      case 'raw': {
        const body = sql.texts
          .map((piece, index) => piece + (sql.args[index] ? operand(sql.args[index], Tightness.atom) : ''))
          .join('');
        // A trailing comment must not swallow the bracket.
        return body.includes('--') ? `(${body}\n)` : `(${body})`;
      }
    }
  }

  const { translation } = dialect;
  if (!translation) return { expression, predicate: expression, ordering };
  return {
    expression: (sql) => expression(translation.value(sql)),
    predicate: (sql) => expression(translation.predicate(sql)),
    ordering: (item) => ordering({ ...item, by: translation.value(item.by) }),
  };
}
