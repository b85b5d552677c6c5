import { readdirSync, readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { builtinGroups } from '../../src/rule/builtins/index.ts';
import { type Engine, engines } from '../support/engines.ts';
import { type Cell, evaluate } from './evaluate.ts';

// A line of a file in cases/ is `rule => result`. `{type value}` is an input: once a column, once a constant.
const folder = new URL('cases/', import.meta.url);
const input = /\{([a-z]+(?:\([\d,]+\))?) ([^}]*)\}/g;
const builtins = Object.values(builtinGroups).flat();

const groups = readdirSync(folder).flatMap((file) =>
  readFileSync(new URL(file, folder), 'utf8')
    .trim()
    .split('\n\n')
    .map((block) => {
      const [title = '', ...lines] = block.split('\n');
      return { title: title.slice(2), lines, rules: lines.map((line) => line.slice(0, line.lastIndexOf(' => '))) };
    }),
);

function asConstant(_: string, type: string, value: string): string {
  const quoted = `'${value.replaceAll("'", "''")}'`;
  if (value === 'NULL') return `cast(null as ${type})`;
  if (type === 'text') return quoted;
  if (/^(date|time)/.test(type)) return `${type} ${quoted}`;
  return type === 'double' && !value.includes('e') ? `(${value}e0)` : `(${value})`;
}

function fromColumns(engine: Engine, rules: readonly string[]): Promise<Cell[][]> {
  const columns: Record<string, string> = {};
  const row: Cell[] = [];
  const reading = rules.map((rule) =>
    rule.replace(input, (_, type, value) => {
      columns[`c${row.length}`] = type;
      return `c${row.push(value === 'NULL' ? null : value) - 1}`;
    }),
  );
  return evaluate(engine, reading, columns, [row]);
}

function written(rules: readonly string[], [cells = []]: Cell[][]): string[] {
  return cells.map(
    (cell, at) => `${rules[at]} => ${cell !== null && /^$|^ | $/.test(cell) ? `"${cell}"` : (cell ?? 'NULL')}`,
  );
}

describe.each(engines)('on $name', (engine) => {
  test.each(Object.entries(builtinGroups))('the examples of %s hold', async (_, group) => {
    const examples = group.flatMap(({ doc }) => (doc ? [doc.example] : []));
    const [cells = []] = await evaluate(
      engine,
      examples.map(([rule]) => rule),
      { fee: '{ type: integer, unit: cent }' },
      [['125']],
    );
    expect(examples.map(([rule], at) => [rule, cells[at]])).toEqual(examples);
  });

  describe.each(groups)('$title', ({ lines, rules }) => {
    test('in columns', async () => {
      expect(written(rules, await fromColumns(engine, rules))).toEqual(lines);
    });

    test('in constants', async () => {
      const constants = rules.map((rule) => rule.replace(input, asConstant));
      expect(written(rules, await evaluate(engine, constants))).toEqual(lines);
    });
  });
});

test('every alias has a case', () => {
  const words = new Set(groups.flatMap(({ rules }) => rules.flatMap((rule) => rule.split(/\W+/))));
  expect(builtins.flatMap(({ aliases = [] }) => aliases).filter((alias) => !words.has(alias))).toEqual([]);
});
