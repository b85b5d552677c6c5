import { compile } from '../../src/commands/check/check.ts';
import { present } from '../../src/model/errors.ts';
import { type Type, types } from '../../src/model/type.ts';
import { settle, sound } from '../../src/plan/faults.ts';
import { lower, type Scope } from '../../src/plan/lower.ts';
import { checkExpressible } from '../../src/plan/scripts/expressible.ts';
import type { Setting } from '../../src/plan/setting.ts';
import { windowCall } from '../../src/plan/windows.ts';
import { toText } from '../../src/rule/convert/to-text.ts';
import { column, literal, op, text, when } from '../../src/sql/build.ts';
import { Layout } from '../../src/sql/layout.ts';
import { expressionPrinter } from '../../src/sql/print-expression.ts';
import { teradata } from '../../src/sql/teradata/dialect.ts';
import type { Sql } from '../../src/sql/tree.ts';
import { input } from '../rule/read-cases.ts';
import { duckdb } from '../support/engines.ts';
import { inSandbox } from '../support/sandbox.ts';

const oneLine = Object.assign(new Layout(), {
  fitted: (open, texts, _, close) => [open, ...texts, close].join(' '),
  filled: (texts, lineEnd, lineStart) => texts.join(`${lineEnd} ${lineStart}`),
  enclosed: (texts) => texts.join(', '),
});

export const printer = expressionPrinter(teradata, teradata.identifier, oneLine, () => '(…)');

export interface Written {
  readonly rule: string;
  /** Why Teradata has no SQL for it. */
  readonly refusal?: string;
  /** A query of the table `given`, with the value as text and then `!` and the code of each fault. */
  readonly query?: string;
  readonly value?: string;
  /** The columns of `given`. */
  readonly inputs: readonly { readonly name: string; readonly type: Type; readonly value: string | null }[];
}

/** Checks a project, and what Teradata can do of it. */
export const compiled = (yaml: string) =>
  inSandbox(duckdb, (sandbox) => {
    sandbox.write('mapwright.yaml', yaml);
    return compile(
      { ...sandbox.project, url: undefined, dialect: 'teradata' },
      { review: (project, report) => checkExpressible(project, teradata, report) },
    );
  });

/** Writes rules in the notation of the rule cases, each on its own, with a named query for each value that it shares. */
export async function writeRules(rules: readonly string[]): Promise<Written[]> {
  const given: { type: string; value: string }[] = [];
  const reading = rules.map((rule) => rule.replace(input, (_, type, value) => `c${given.push({ type, value }) - 1}`));
  const head = [
    'name: rules\ncodes: { country: { NO: Norway } }\nunits: { cent: 0.01 USD }',
    'sources:\n  given:\n    columns:\n      fee: { type: integer, unit: cent }',
    ...given.map(({ type }, at) => `      c${at}: ${type}`),
    'targets:\n  results:\n    from: given\n    columns: { fee: }\n    steps:\n      - derive:',
  ].join('\n');
  const { project, diagnostics } = await compiled(
    `${head}\n${reading.map((rule, at) => `          r${at}: |-\n            ${rule}\n`).join('')}`,
  );
  const errors = diagnostics.filter(({ severity }) => severity === 'error');
  const mistake = errors.find(({ code }) => code !== 'not-in-dialect');
  if (mistake) throw new Error(`${mistake.message} ${mistake.source_line}`);
  const step = project.targets[0]?.steps[0];
  return (step?.kind === 'derive' ? step.columns : []).map(({ rule: expr }, at) => {
    const rule = present(rules[at]);
    const refusal = errors.find(({ line }) => line === head.split('\n').length + 2 * at + 2)?.message;
    if (refusal) return { rule, refusal, inputs: [] };
    const inputs = new Map<string, Written['inputs'][number]>();
    const named: string[] = [];
    const last = () => (named.length > 0 ? `s${named.length - 1}` : 'given');
    const share = (sql: Sql) => {
      if (sql.kind === 'column' || sql.kind === 'literal') return sql;
      named.push(
        `s${named.length} as (select ${last()}.*, ${printer.expression(sql)} as "v${named.length}" from ${last()})`,
      );
      return column(`v${named.length - 1}`);
    };
    const scope: Scope = {
      setting: { dialect: teradata, now: literal('2026-09-18T10:00:00Z', types.timestamptz) } as Setting,
      subject: 'r',
      share,
      field({ name, type }) {
        const value = given[Number(name.slice(1))]?.value ?? '125';
        inputs.set(name, { name, type, value: value === 'NULL' ? null : value });
        return sound(column(name));
      },
      gather(gather) {
        const { partition, order, frame } = present(gather.over);
        const sql = (each: typeof expr) => share(lower(each, scope).sql);
        const window = {
          partition: partition.map(sql),
          order: order.map((key) => ({ ...key, by: sql(key.by) })),
          frame,
        };
        return {
          args: gather.args.map(sql),
          apply: (name, ...args) => share(windowCall(name, args, gather, window, teradata, share)),
        };
      },
    };
    const made = lower(expr, scope);
    const value = [...named.map((each) => /\*, (.*) from \w+\)$/.exec(each)?.[1]), printer.expression(made.sql)].join(
      '\n',
    );
    const result = share(settle(made));
    const faults = made.faults.map((fault) => when(fault.when, text(`!${fault.site.code}`), text('')));
    const outputs = [expr.type.kind === 'double' ? result : toText(result, expr.type), op('||', text(''), ...faults)];
    const select = `select ${outputs.map(printer.expression).join(', ')} from ${last()}`;
    return {
      rule,
      value,
      query: named.length > 0 ? `with ${named.join(', ')} ${select}` : select,
      inputs: [...inputs.values()],
    };
  });
}
