import { createRequire } from 'node:module';
import type { Report } from '../model/diagnostic.ts';
import { messageOf } from '../model/errors.ts';
import { nameKey } from '../model/names.ts';
import { unicodePattern } from '../model/pattern.ts';
import { type Text, within } from '../model/position.ts';

const [mostSteps, mostCharacters] = [200_000, 100_000];
const [mostMegabytes, usualMegabytes] = [64, 4096];

/** Anything but `{{ name }}`, which needs no engine. */
const needsJinja = unicodePattern('u', String.raw`\{[%#]|\{\{(?!\s*[\p{L}_][\p{L}\p{M}\p{N}_]*\s*\}\})`);
const unqualifiedWord = unicodePattern('gu', String.raw`(?<![.\p{L}\p{M}\p{N}_])[\p{L}\p{M}\p{N}_]+`);

const quotedOrComment = /'(?:[^']|'')*'|"[^"]*"|--[^\n]*|\/\*[\s\S]*?\*\//g;

/** An argument while the template is rendered. Any filter that changes text spoils it, and so is noticed. */
const markFor = (index: number) => `\uE000 aZ${index} \uE001`;
const mark = /\uE000 aZ(\d+) \uE001/g;

const valueHint = 'An argument is a value of the row, not known to the template. Work on it in SQL.';

/** The engine is WebAssembly, whose memory lies outside the heap. Only a flag of V8's bounds it. */
function limitEngineMemory(megabytes: number): void {
  process.getBuiltinModule('node:v8').setFlagsFromString(`--wasm-max-mem-pages=${megabytes * 16}`);
}

function render(source: string, params: readonly string[]): string {
  const jinja: typeof import('minijinja-js') = createRequire(import.meta.url)('minijinja-js');
  const environment = new jinja.Environment();
  let trapped = false;
  try {
    limitEngineMemory(mostMegabytes);
    environment.undefinedBehavior = 'strict';
    environment.fuel = mostSteps;
    return environment.renderStr(source, Object.fromEntries(params.map((name, index) => [name, markFor(index)])));
  } catch (error) {
    trapped = error instanceof Error && error.name === 'RuntimeError';
    throw trapped ? new Error(`it needs more than ${mostMegabytes} MB of memory`) : error;
  } finally {
    limitEngineMemory(usualMegabytes);
    if (!trapped) environment.free();
  }
}

function reportFailure(written: Text, error: unknown, report: Report): void {
  const [said = ''] = messageOf(error).split('\n');
  const lines = written.value.split('\n');
  const line = Math.min(Number(/:(\d+)\)$/.exec(said)?.[1] ?? 1), lines.length) - 1;
  const start = lines.slice(0, line).reduce((sum, { length }) => sum + length + 1, 0);
  const at = within(written, start, start + (lines[line]?.length ?? 0));
  if (said.includes('fuel')) report('too-large', at, `The template takes more than ${mostSteps} steps.`);
  else report('syntax', at, `The template cannot be rendered: ${said.replace(/ \(in .*\)$/, '')}.`);
}

function rendered(written: Text, params: readonly string[], report: Report): Text | undefined {
  for (const { 0: tag, 1: test = '', index } of written.value.matchAll(/\{%[-+]?\s*(?:el)?if\b([\s\S]*?)%\}/g)) {
    const tested = test
      .replace(quotedOrComment, '')
      .match(unqualifiedWord())
      ?.find((word) => params.includes(word));
    if (!tested) continue;
    report(
      'misplaced',
      within(written, index, index + tag.length),
      `The template cannot test \`${tested}\`.`,
      valueHint,
    );
    return undefined;
  }
  let value: string;
  try {
    value = render(written.value, params).replace(mark, (_, index) => `{{ ${params[Number(index)]} }}`);
  } catch (error) {
    reportFailure(written, error, report);
    return undefined;
  }
  if (value.length > mostCharacters)
    report('too-large', written, `The template gives more than ${mostCharacters} characters.`);
  else if (/[\uE000\uE001]/.test(value))
    report('misplaced', written, 'The template changes the text of an argument.', valueHint);
  else if (value.trim() === '') report('syntax', written, 'The template gives no SQL.');
  // No place in the result is a place in the file.
  else return { ...written, value, offsets: () => [] };
  return undefined;
}

/** A function's template as SQL in which only its `{{ arguments }}` are left. Undefined after a report. */
export function expandTemplate(written: Text, params: readonly string[], report: Report): Text | undefined {
  const sql = needsJinja().test(written.value) ? rendered(written, params, report) : written;
  if (!sql) return undefined;
  const keys = params.map(nameKey);
  for (const { 0: piece, index } of sql.value.matchAll(quotedOrComment)) {
    const inside =
      /^['"]/.test(piece) &&
      [...piece.matchAll(/\{\{(.*?)\}\}/g)].some(([, name = '']) => keys.includes(nameKey(name)));
    if (!inside) continue;
    const hint = 'An argument is a value already. Leave the quotes out, or join it to text with `||`.';
    report('misplaced', within(sql, index, index + piece.length), 'An argument stands inside quotes.', hint);
    return undefined;
  }
  return sql;
}
