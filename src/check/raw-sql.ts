import type { Report } from '../model/diagnostic.ts';
import { suggest } from '../model/names.ts';
import { type Text, within } from '../model/position.ts';
import type { RawSql } from '../model/project.ts';
import type { RawText } from '../rule/expr.ts';

export const dialects = ['default', 'duckdb', 'postgres', 'spark', 'databricks', 'teradata'];

/** What a user wrote for a dialect. Databricks runs Spark's SQL. */
export const variantFor = <Variant>(sql: Readonly<Record<string, Variant>>, dialect: string): Variant | undefined =>
  sql[dialect] ?? (dialect === 'databricks' ? sql.spark : undefined) ?? sql.default;

/** Quotes and comments are matched so that braces inside them stay text. */
const piece = /'(?:[^']|'')*'|--[^\n]*|\/\*[\s\S]*?\*\/|"[^"]*"|\{\{(\s*)(.*?)\s*\}\}|;/g;

/** Splits SQL that a user wrote at its `{{ references }}`. */
export function checkRawSql<Reference>(
  sql: RawSql,
  resolve: (name: Text) => Reference,
  report: Report,
): RawText<Reference> {
  const variants = Object.entries(sql).map(([dialect, written]) => {
    if (!dialects.includes(dialect))
      report('unknown-key', written, `\`${dialect}\` is not a dialect.`, suggest(dialect, dialects));
    const body = written.value.replace(/[\s;]+$/, '');
    const texts: string[] = [];
    const references: Reference[] = [];
    let done = 0;
    for (const { 0: whole, 1: gap = '', 2: name, index } of body.matchAll(piece)) {
      if (whole === ';')
        report(
          'syntax',
          within(written, index, index + 1),
          '`sql` holds one query or expression.',
          'Remove the semicolon.',
        );
      if (name === undefined) continue;
      const start = index + 2 + gap.length;
      texts.push(body.slice(done, index));
      references.push(resolve({ ...within(written, start, start + name.length), value: name }));
      done = index + whole.length;
    }
    return [dialect, { texts: [...texts, body.slice(done)], references }] as const;
  });
  return Object.fromEntries(variants);
}
